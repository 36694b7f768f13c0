"""One stretch of training: which weights move, against which loss, for how long."""

import copy
import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import torch
from torch import Tensor

from arithnet.training.optimisers import Optimiser
from arithnet.training.state import State, Stateful

# The share of the learning rate to use, by the share of the stage that is done.
SCHEDULES: dict[str, Callable[[float], float]] = {
    "constant": lambda done: 1.0,
    "cosine": lambda done: (1 + math.cos(math.pi * done)) / 2,
}


@dataclass
class Stage:
    """Some networks, their losses and their optimiser, and the gradient step that trains them."""

    name: str
    steps: int
    networks: Sequence[str]
    losses: Callable[[], Tensor]  # (networks,), on the next batch
    optimiser: Optimiser
    schedule: Callable[[float], float]
    # Both take the number of steps done. The first may return a name for the kind of step that
    # follows (see `cuda_graphs`), and the second returns True to end the stage early.
    before_step: Callable[[int], Hashable] = lambda steps_done: None
    after_step: Callable[[int], bool] = lambda steps_done: False
    # Either side of the optimiser's move, to clip the gradients or to clamp the weights.
    before_move: Callable[[], object] = lambda: None
    after_move: Callable[[], object] = lambda: None
    # Whatever else changes as it trains, and so must be saved for it to be continued.
    stateful: Mapping[str, Stateful] = field(default_factory=dict)

    def take_step(self, steps_done: int, learning_rate: float) -> Tensor:
        """Move every weight a little downhill, and return the losses from before the move."""
        variant = self.before_step(steps_done)
        return self._update(learning_rate * self.schedule(steps_done / self.steps), variant)

    @contextmanager
    def trial_step(self, steps_done: int, learning_rate: float) -> Iterator[None]:
        """Within this, the weights have taken the next step. Afterwards it leaves no trace.

        It asks for the next batch, so it suits only a stage whose batches depend on the step alone.
        """
        self.before_step(steps_done)
        tensors = self.optimiser.tensors
        with torch.enable_grad():
            slopes = torch.autograd.grad(self.losses().sum(), tensors)
        trial = copy.deepcopy(self.optimiser)  # with copies of the weights
        for weights, slope in zip(trial.tensors, slopes, strict=True):
            weights.grad = slope.contiguous()
        trial.step(learning_rate * self.schedule(steps_done / self.steps))
        before = [each.detach().clone() for each in tensors]
        try:
            _copy_into(tensors, trial.tensors)
            self.after_move()
            yield
        finally:
            _copy_into(tensors, before)

    def state_dict(self) -> State:
        others = {name: each.state_dict() for name, each in self.stateful.items()}
        return {"adam": self.optimiser.state_dict()} | others

    def load_state_dict(self, state: State) -> None:
        self.optimiser.load_state_dict(state["adam"])
        for name, each in self.stateful.items():
            each.load_state_dict(state[name])

    def _update(self, rate: float, variant: Hashable) -> Tensor:
        self.optimiser.zero_grad()
        losses = self.losses()
        # The networks share no weights, so in a sum each gets the gradient of its own loss.
        torch.autograd.backward(losses.sum())
        self.before_move()
        self.optimiser.step(rate)
        self.after_move()
        return losses.detach()


@torch.no_grad()
def _copy_into(tensors: Sequence[Tensor], values: Sequence[Tensor]) -> None:
    for tensor, value in zip(tensors, values, strict=True):
        tensor.copy_(value)
