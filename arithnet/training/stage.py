"""One stretch of training: which weights move, against which loss, for how long."""

import copy
import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

from arithnet.training.state import State, Stateful

# The share of the learning rate to use, by the share of the stage that is done.
SCHEDULES: dict[str, Callable[[float], float]] = {
    "constant": lambda done: 1.0,
    "cosine": lambda done: (1 + math.cos(math.pi * done)) / 2,
}


def make_optimiser(
    kind: str,
    parameters: Iterable[nn.Parameter],
    betas: tuple[float, float] = (0.9, 0.999),
    decay: float = 0.0,
) -> torch.optim.Optimizer:
    """Plain gradient descent for "sgd", and else AdamW. The loop sets the rate at every step."""
    parameters = list(parameters)
    if kind == "sgd":
        return torch.optim.SGD(parameters, weight_decay=decay)
    fused = parameters[0].device.type in ("cpu", "cuda")  # one call for all tensors
    return torch.optim.AdamW(parameters, betas=betas, weight_decay=decay, fused=fused)


@dataclass
class Stage:
    """Some networks, their losses and their optimiser, and the gradient step that trains them."""

    name: str
    steps: int
    networks: Sequence[str]
    losses: Callable[[], Tensor]  # (networks,), on the next batch
    optimiser: torch.optim.Optimizer
    schedule: Callable[[float], float]
    # Both take the number of steps done. The first may return a name for the kind of step that
    # follows (see `cuda_graphs`), and the second returns True to end the stage early.
    before_step: Callable[[int], Hashable] = lambda steps_done: None
    after_step: Callable[[int], bool] = lambda steps_done: False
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
        tensors = self.optimiser.param_groups[0]["params"]
        with torch.enable_grad():
            slopes = torch.autograd.grad(self.losses().sum(), tensors)
        trial = copy.deepcopy(self.optimiser)  # with copies of the weights
        (group,) = trial.param_groups
        group["lr"] = learning_rate * self.schedule(steps_done / self.steps)
        for weights, slope in zip(group["params"], slopes, strict=True):
            weights.grad = slope.contiguous()
        trial.step()
        before = [each.detach().clone() for each in tensors]
        try:
            _copy_into(tensors, group["params"])
            yield
        finally:
            _copy_into(tensors, before)

    def state_dict(self) -> State:
        others = {name: each.state_dict() for name, each in self.stateful.items()}
        return {"adam": self._moments()} | others

    def _moments(self) -> dict[int, State]:
        """Adam's running means for each tensor. Plain gradient descent remembers nothing."""
        if isinstance(self.optimiser, torch.optim.SGD):
            return {}
        moments = {}
        for index, weights in enumerate(self.optimiser.param_groups[0]["params"]):
            zeros = torch.zeros_like(weights)
            fresh = {"step": torch.zeros(()), "exp_avg": zeros, "exp_avg_sq": zeros}
            moments[index] = self.optimiser.state.get(weights) or fresh
        return moments

    def load_state_dict(self, state: State) -> None:
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": state["adam"]})
        for name, each in self.stateful.items():
            each.load_state_dict(state[name])

    def _update(self, rate: float, variant: Hashable) -> Tensor:
        for group in self.optimiser.param_groups:
            group["lr"] = rate
        self.optimiser.zero_grad()
        losses = self.losses()
        # The networks share no weights, so in a sum each gets the gradient of its own loss.
        torch.autograd.backward(losses.sum())
        self.optimiser.step()
        return losses.detach()


@torch.no_grad()
def _copy_into(tensors: Sequence[Tensor], values: Sequence[Tensor]) -> None:
    for tensor, value in zip(tensors, values, strict=True):
        tensor.copy_(value)
