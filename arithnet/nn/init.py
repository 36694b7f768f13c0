"""Ways to fill a matrix of (outputs, inputs) with starting weights.

They draw on the CPU, so that a seed gives the same start on every device.
"""

import math
from functools import cache

import torch
from torch import Generator, Tensor


@torch.no_grad()
def uniform_(weight: Tensor, low: float, high: float, generator: Generator | None) -> None:
    weight.copy_(torch.empty(weight.shape).uniform_(low, high, generator=generator))


def xavier_(weight: Tensor, generator: Generator | None) -> None:
    bound = (6 / sum(weight.shape[-2:])) ** 0.5
    uniform_(weight, -bound, bound, generator)


@torch.no_grad()
def normal_(weight: Tensor, mean: float, spread: float, generator: Generator | None) -> None:
    """Fill from a normal distribution, one input at a time as the FizzBuzz post does."""
    weight.copy_(mean + spread * torch.randn(weight.mT.shape, generator=generator).mT)


@cache
def nac_bound(inputs: int, outputs: int) -> float:
    """The r for which Ŵ and M̂ uniform in ±r give max(inputs + outputs, 5) · Var(W) = 2."""
    low, high = 0.0, 100.0
    for _ in range(50):  # the variance rises with r, so halving the interval finds it
        r = (low + high) / 2
        variance = (1 - math.tanh(r) / r) * (r - math.tanh(r / 2)) / (2 * r)
        low, high = (r, high) if max(inputs + outputs, 5) * variance < 2 else (low, r)
    return low
