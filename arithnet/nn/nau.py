"""The neural addition and multiplication units, from Madsen and Johansen, "Neural Arithmetic
Units" (2020). Their weights are plain numbers, which training clamps to `bounds`."""

from functools import reduce

import torch
from torch import Generator, Tensor, nn

from arithnet.nn.init import uniform_weights
from arithnet.nn.linear import by_input, weighted_sum


def weighted_product(x: Tensor, weight: Tensor) -> Tensor:
    """Π(Wx + 1 − W): a weight of 1 multiplies by that input, and a weight of 0 by one."""
    factors = ((w * column).add_(1 - w) for w, column in by_input(weight, x))
    return reduce(torch.mul, factors).mT  # torch.prod's gradient is several times slower


class NAU(nn.Module):
    """y = Wx, with W in [−1, 1]."""

    bounds = (-1.0, 1.0)

    def __init__(self, inputs: int, outputs: int, *, generator: Generator | None = None) -> None:
        super().__init__()
        self.weight = uniform_weights(inputs, outputs, -0.5, 0.5, generator)

    def forward(self, x: Tensor) -> Tensor:
        return weighted_sum(x, self.weight)


class NMU(nn.Module):
    """y = Π(Wx + 1 − W), with W in [0, 1]. It takes no logarithm, so it keeps signs."""

    bounds = (0.0, 1.0)

    def __init__(self, inputs: int, outputs: int, *, generator: Generator | None = None) -> None:
        super().__init__()
        self.weight = uniform_weights(inputs, outputs, 0.25, 0.75, generator)

    def forward(self, x: Tensor) -> Tensor:
        return weighted_product(x, self.weight)
