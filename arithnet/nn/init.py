"""Ways to draw a starting matrix of (outputs, inputs)."""

import math

import torch
from torch import Generator, nn


def uniform_weights(
    inputs: int, outputs: int, low: float, high: float, generator: Generator | None
) -> nn.Parameter:
    return nn.Parameter(torch.empty(outputs, inputs).uniform_(low, high, generator=generator))


def xavier_weights(inputs: int, outputs: int, generator: Generator | None) -> nn.Parameter:
    bound = (6 / (inputs + outputs)) ** 0.5
    return uniform_weights(inputs, outputs, -bound, bound, generator)


def normal_weights(
    inputs: int, outputs: int, spread: float, generator: Generator | None, mean: float = 0.0
) -> nn.Parameter:
    """Drawn one input at a time, as the FizzBuzz post does."""
    drawn = torch.randn(inputs, outputs, generator=generator)
    return nn.Parameter(mean + spread * drawn.T.contiguous())


def nac_bound(inputs: int, outputs: int) -> float:
    """The r for which Ŵ and M̂ uniform in ±r give max(inputs + outputs, 5) · Var(W) = 2."""
    low, high = 0.0, 100.0
    for _ in range(50):  # the variance rises with r, so halving the interval finds it
        r = (low + high) / 2
        variance = (1 - math.tanh(r) / r) * (r - math.tanh(r / 2)) / (2 * r)
        low, high = (r, high) if max(inputs + outputs, 5) * variance < 2 else (low, r)
    return low
