"""Finding the step at which a network's loss stopped being a number."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from arithnet.training.state import State
from arithnet.training.task import to_numpy


class Divergence:
    """Collects each step's losses on the device. It reads them seldom, as that makes a GPU wait."""

    def __init__(self) -> None:
        self.found: dict[str, int] = {}  # by network, as of the last `check`
        self._first_failure: dict[str, int] = {}  # each network's step, or 0 for none so far
        self._networks: Sequence[str] = ()
        self._unread: list[Tensor] = []
        self._last_step = 0

    def begin_stage(self, networks: Sequence[str]) -> None:
        self._networks = networks
        self._first_failure = dict.fromkeys(networks, 0) | self._first_failure

    def add(self, step: int, losses: Tensor) -> None:
        self._unread.append(losses)
        self._last_step = step

    def check(self) -> bool:
        """Whether all of this stage's networks have diverged."""
        self._read()
        self.found = {name: step for name, step in self._first_failure.items() if step}
        return all(network in self.found for network in self._networks)

    def state_dict(self) -> State:
        self._read()
        diverged = {name: name in self.found for name in self._first_failure}
        return {"first_failure": self._first_failure, "diverged": diverged}

    def load_state_dict(self, state: State) -> None:
        self._first_failure = state["first_failure"]
        self.found = {k: step for k, step in self._first_failure.items() if state["diverged"][k]}

    def _read(self) -> None:
        if not self._unread:
            return
        failed = ~np.isfinite(to_numpy(torch.stack(self._unread)))  # (steps, networks)
        self._unread.clear()
        first_step = self._last_step - len(failed) + 1
        for network, failures in zip(self._networks, failed.T, strict=True):
            if failures.any() and not self._first_failure[network]:
                self._first_failure[network] = first_step + int(failures.argmax())
