"""What a network is asked to learn: its inputs, its examples and its loss."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from arithnet.inside.drawable import Input

Array = NDArray[Any]

CURVE_POINTS = 65


@dataclass(frozen=True)
class Regression:
    """Answering with a number, scored by the mean squared error."""

    inputs: Sequence[Input]  # curves run along the first
    truth: Callable[[Array], Array]  # (points, inputs) -> (points,)
    seen: Array  # (points, inputs)
    unseen: Array
    constants: Sequence[float] = ()  # further inputs, which never change
    measured: Array | None = None  # (points, 2): a table's x and y, where `truth` knows nothing

    has_true_curve: ClassVar[bool] = True

    @property
    def trained_range(self) -> tuple[float, float]:
        return float(self.seen[:, 0].min()), float(self.seen[:, 0].max())

    def sweep(self, given: Sequence[float]) -> Array:
        """(points, inputs): the given point, then the first input from lowest to highest."""
        points = np.tile(np.array([*given, *self.constants], float), (1 + CURVE_POINTS, 1))
        points[1:, 0] = np.linspace(self.inputs[0].low, self.inputs[0].high, CURVE_POINTS)
        return points

    @np.errstate(all="ignore")
    def loss(self, outputs: Array, x: Array) -> float:
        return float(np.square(outputs[:, 0] - self.truth(x)).mean())


class Classification(Regression):
    """Picking a class, scored by cross-entropy. `truth` gives each point's class."""

    has_true_curve = False

    @np.errstate(all="ignore")
    def loss(self, outputs: Array, x: Array) -> float:
        right = outputs[np.arange(len(x)), self.truth(x)]
        return float((np.logaddexp.reduce(outputs, axis=1) - right).mean())


def evenly_spaced(points: Array, limit: int) -> Array:
    rows = np.linspace(0, len(points) - 1, min(len(points), limit)).round().astype(int)
    return np.take(points, rows, axis=0)
