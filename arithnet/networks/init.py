"""Ways to fill weights with their starting values.

Only a network that is to be trained needs these, so they work on torch's tensors. They draw on the
CPU, so that a seed gives the same start on every device.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias

from arithnet.networks.operations import Array

if TYPE_CHECKING:
    import torch

Generator: TypeAlias = "torch.Generator | None"  # None is torch's global one


def fill_(weight: Array, values: Array) -> None:
    """Fill with a number, an array or a tensor."""
    import torch

    weight.detach().copy_(torch.as_tensor(values).detach())


def standard_normal(shape: Sequence[int], generator: Generator) -> Array:
    import torch

    return torch.randn(shape, generator=generator)


def uniform_(weight: Array, low: float, high: float, generator: Generator) -> None:
    import torch

    fill_(weight, torch.empty(weight.shape).uniform_(low, high, generator=generator))


def xavier_(weight: Array, generator: Generator) -> None:
    bound = (6 / sum(weight.shape[-2:])) ** 0.5
    uniform_(weight, -bound, bound, generator)


def normal_(weight: Array, mean: float, spread: float, generator: Generator) -> None:
    """Fill a matrix from a normal distribution, one input at a time as the FizzBuzz post does."""
    fill_(weight, mean + spread * standard_normal(weight.mT.shape, generator).mT)


def reset_children(parent: Any, generator: Generator) -> None:
    """Draw the weights of each module within, in order."""
    for child in parent.children():
        if not hasattr(child, "reset_parameters"):
            reset_children(child, generator)
        elif generator is not None and hasattr(child, "with_weights"):
            child.reset_parameters(generator)
        else:  # torch's own, such as a PReLU, take no generator
            child.reset_parameters()


@cache
def nac_bound(inputs: int, outputs: int) -> float:
    """The r for which Ŵ and M̂ uniform in ±r give max(inputs + outputs, 5) · Var(W) = 2."""
    low, high = 0.0, 100.0
    for _ in range(50):  # the variance rises with r, so halving the interval finds it
        r = (low + high) / 2
        variance = (1 - math.tanh(r) / r) * (r - math.tanh(r / 2)) / (2 * r)
        low, high = (r, high) if max(inputs + outputs, 5) * variance < 2 else (low, r)
    return low
