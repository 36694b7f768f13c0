"""The FizzBuzz post's network, and what goes in and comes out of it."""

import numpy as np
from numpy.typing import NDArray

from arithnet.experiments.fizzbuzz_nalu.settings import CLASSES, FizzBuzzNaluSettings
from arithnet.networks.nalu import NALU
from arithnet.networks.network import Network, record
from arithnet.networks.operations import Array

THE_NUMBER = 3
NO_ANSWER = -1


class FizzBuzzNALU(Network):
    """Two NALU layers that classify (n, 3, 5)."""

    def __init__(self, settings: FizzBuzzNaluSettings) -> None:
        self.hidden = NALU(3, settings.units, shared=settings.shared)
        self.output = NALU(settings.units, len(CLASSES), shared=settings.shared)

    def forward(self, x: Array) -> Array:
        """(batch, 3) -> (batch, 4), a score for each class."""
        hidden = self.hidden(x)
        record(NALU=hidden)
        return self.output(hidden)


def inputs(numbers: range) -> NDArray[np.float32]:
    """A row (n, 3, 5) for each number."""
    return np.array([(n, 3, 5) for n in numbers], dtype=np.float32)


def true_classes(x: NDArray[np.floating]) -> NDArray[np.int64]:
    """For each row of `inputs`, the place of its true answer in `CLASSES`."""
    return np.asarray(2 * (x[:, 0] % 3 != 0) + (x[:, 0] % 5 != 0), np.int64)


def chosen_classes(scores: NDArray[np.float32]) -> NDArray[np.intp]:
    """The class with the highest score, or `NO_ANSWER` where the network's sums overflowed."""
    return np.where(np.isfinite(scores.max(axis=1)), scores.argmax(axis=1), NO_ANSWER)
