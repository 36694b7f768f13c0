"""The FizzBuzz post's network, and what goes in and comes out of it."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Generator, Tensor, nn

from arithnet.experiments.fizzbuzz_nalu.settings import CLASSES, FizzBuzzNaluSettings, true_class
from arithnet.nn import NALU
from arithnet.training.fast_layers import use_fast_forwards

THE_NUMBER = 3
NO_ANSWER = -1


class FizzBuzzNALU(nn.Module):
    """Two NALU layers that classify (n, 3, 5)."""

    def __init__(self, settings: FizzBuzzNaluSettings, generator: Generator | None = None) -> None:
        super().__init__()
        units, shared = settings.units, settings.shared
        self.hidden = NALU(3, units, shared=shared, generator=generator)
        self.output = NALU(units, len(CLASSES), shared=shared, generator=generator)
        use_fast_forwards(self)

    def forward(self, x: Tensor) -> Tensor:
        """(batch, 3) -> (batch, 4), the logarithm of each class's probability."""
        return torch.log_softmax(self.output(self.hidden(x)), dim=-1)


def inputs(numbers: range) -> NDArray[np.float32]:
    """A row (n, 3, 5) for each number."""
    return np.array([(n, 3, 5) for n in numbers], dtype=np.float32)


def true_classes(numbers: range) -> NDArray[np.int64]:
    return np.array([*map(true_class, numbers)], dtype=np.int64)


def chosen_classes(log_probabilities: NDArray[np.float32]) -> NDArray[np.intp]:
    """The likeliest class, or `NO_ANSWER` where the network's sums overflowed."""
    overflowed = np.isnan(log_probabilities).any(axis=1)
    return np.where(overflowed, NO_ANSWER, log_probabilities.argmax(axis=1))
