"""The single-module task of Mistry, Farrahi and Hare, "A Primer for Neural Arithmetic Logic
Modules" (arXiv 2101.09530): its operations, ranges and standard of success. Needs no torch."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

STEPS, SEEDS, RATE, POINTS = 50_000, 25, 1e-3, 10_000
BATCH = 128
SCORINGS = 50  # in a run, evenly spaced
EPSILON = 1e-5


class Operation(NamedTuple):
    """An operation to learn, and the error that still counts as success."""

    symbol: str
    result: Callable[[Any, Any], Any]
    near_miss: Callable[[Any, Any], Any]  # the error of a model whose weights are off by EPSILON


def _sum_miss(a: Any, b: Any) -> Any:
    return EPSILON * (abs(a) + abs(b))


OPERATIONS = {
    "add": Operation("+", operator.add, _sum_miss),
    "sub": Operation("−", operator.sub, _sum_miss),
    "mul": Operation("×", operator.mul, lambda a, b: (1 - (1 - EPSILON) ** 2) * a * b),
    "div": Operation(
        "÷", operator.truediv, lambda a, b: (1 - (1 - EPSILON) / (1 + EPSILON)) * a / b
    ),
}

Interval = tuple[float, float]


class Ranges(NamedTuple):
    """A training interval and a test interval. Test points leave out any overlap."""

    train: Interval
    test: Interval

    @property
    def unseen_parts(self) -> list[Interval]:
        (low, high), (test_low, test_high) = self
        parts = [(test_low, min(test_high, low)), (max(test_low, high), test_high)]
        return [(start, end) for start, end in parts if start < end]

    def points(self, count: int) -> NDArray[np.float32]:
        """(seen and unseen, a and b, count): the same for every seed."""
        seen, unseen = np.random.default_rng(0).random((2, 2, count))
        parts = np.array(self.unseen_parts)
        ends = np.cumsum(parts[:, 1] - parts[:, 0])  # of the parts, laid end to end
        along = unseen * ends[-1]
        part = np.searchsorted(ends, along)
        low, high = self.train
        both = [low + (high - low) * seen, parts[part, 1] - (ends[part] - along)]
        return np.array(both, dtype=np.float32)

    def threshold(self, operation: str, count: int) -> float:
        """The test MSE below which a run succeeds."""
        a, b = self.points(count)[1].astype(np.float64)
        return float(np.square(OPERATIONS[operation].near_miss(a, b)).mean())


RANGES = (
    Ranges((-20, -10), (-40, -20)),
    Ranges((-2, -1), (-6, -2)),
    Ranges((-1.2, -1.1), (-6.1, -1.2)),
    Ranges((-0.2, -0.1), (-2, -0.2)),
    Ranges((-2, 2), (-6, 6)),
    Ranges((0.1, 0.2), (0.2, 2)),
    Ranges((1, 2), (2, 6)),
    Ranges((1.1, 1.2), (1.2, 6)),
    Ranges((10, 20), (20, 40)),
)


class Outcome(NamedTuple):
    """One run, at its best step so far on the training range."""

    seed: int
    solved: bool
    test_error: float  # MSE
    threshold: float
    solved_at: int | None  # the first scored step that was under the threshold
    sparsity_error: float  # the largest distance of a weight from −1, 0 or 1
    diverged: bool
