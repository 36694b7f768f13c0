"""Mini-batches that stay on the device."""

import math
from collections.abc import Sequence

import torch
from torch import Generator, Tensor

from arithnet.training.state import State


class Batches:
    """Endless batches of the same rows of each tensor, in a new order every epoch."""

    def __init__(self, tensors: Sequence[Tensor], size: int, generator: Generator) -> None:
        self.per_epoch = math.ceil(len(tensors[0]) / size)
        self._tensors, self._size, self._generator = tensors, size, generator
        self._taken = 0  # in this epoch
        self._shuffled_from = generator.get_state()  # far smaller to save than the order itself

    def __next__(self) -> list[Tensor]:
        if self._taken == 0:
            self._shuffled_from = self._generator.get_state()
            self._shuffle(self._generator)
        rows = self._order[self._taken * self._size :][: self._size]
        self._taken = (self._taken + 1) % self.per_epoch
        return [tensor.index_select(0, rows) for tensor in self._tensors]

    def state_dict(self) -> State:
        return {"taken": self._taken, "shuffled_from": self._shuffled_from}

    def load_state_dict(self, state: State) -> None:
        self._taken, self._shuffled_from = state["taken"] % self.per_epoch, state["shuffled_from"]
        self._shuffle(Generator().set_state(self._shuffled_from))

    def _shuffle(self, generator: Generator) -> None:
        # Drawn on the CPU, so that a seed gives the same order on every device.
        first = self._tensors[0]
        self._order = torch.randperm(len(first), generator=generator).to(first.device)
