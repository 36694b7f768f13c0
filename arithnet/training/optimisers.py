"""Gradient descent and AdamW.

torch's own classes import its compiler, which costs every process two seconds and 75 MB.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim.adamw import adamw

from arithnet.training.state import State

Betas = tuple[float, float]  # Adam's memory of the slopes, and of their sizes


class Optimiser(ABC):
    """A rule for moving weights downhill. A tensor with no gradient is left alone."""

    def __init__(self, tensors: Iterable[Tensor], decay: float = 0.0) -> None:
        self.tensors, self.decay = list(tensors), decay
        self.memories: list[dict[str, Tensor]] = []  # of earlier steps, for each tensor

    def zero_grad(self) -> None:
        for weights in self.tensors:
            weights.grad = None

    @abstractmethod
    def step(self, rate: float) -> None: ...

    def state_dict(self) -> State:
        return {str(at): memory for at, memory in enumerate(self.memories)}

    def load_state_dict(self, state: State) -> None:
        for at, memory in enumerate(self.memories):
            for name, tensor in memory.items():
                tensor.copy_(state[str(at)][name])


class GradientDescent(Optimiser):
    """Moves each weight by rate × slope. It remembers nothing between steps."""

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for weights in self.tensors:
            if (slope := weights.grad) is not None:
                slope = slope.add(weights, alpha=self.decay) if self.decay else slope
                weights.add_(slope, alpha=-rate)


class AdamW(Optimiser):
    """Moves each weight by a running mean of its slope, over the usual size of that slope."""

    def __init__(self, tensors: Iterable[Tensor], betas: Betas, decay: float) -> None:
        super().__init__(tensors, decay)
        self._betas = betas
        self.memories = [
            {
                "step": torch.zeros((), device=each.device),
                "exp_avg": torch.zeros_like(each),
                "exp_avg_sq": torch.zeros_like(each),
            }
            for each in self.tensors
        ]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        slopes = {at: each.grad for at, each in enumerate(self.tensors) if each.grad is not None}
        adamw(
            [self.tensors[at] for at in slopes],
            list(slopes.values()),
            exp_avgs=[self.memories[at]["exp_avg"] for at in slopes],
            exp_avg_sqs=[self.memories[at]["exp_avg_sq"] for at in slopes],
            max_exp_avg_sqs=[],
            state_steps=[self.memories[at]["step"] for at in slopes],
            fused=True,  # one call updates every tensor, and reads the step counts on the device
            has_complex=any(each.is_complex() for each in slopes.values()),
            amsgrad=False,
            beta1=self._betas[0],
            beta2=self._betas[1],
            lr=rate,
            weight_decay=self.decay,
            eps=1e-8,
            maximize=False,
        )


def make_optimiser(
    kind: str, tensors: Iterable[Tensor], betas: Betas = (0.9, 0.999), decay: float = 0.0
) -> Optimiser:
    """Plain gradient descent for "sgd", and else AdamW."""
    return GradientDescent(tensors, decay) if kind == "sgd" else AdamW(tensors, betas, decay)
