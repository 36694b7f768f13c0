"""Measurements to fit, and the ways in which their noise may vary from row to row."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# The same size in every row, a share of y, or as the user's error bars say.
Noise = Literal["even", "proportional", "stated"]


class Names(NamedTuple):
    """A table's own names for its columns and rows."""

    x: Sequence[str]
    y: str
    lines: Array | None  # none if a formula made the rows
    unused: Sequence[str] = ()  # other columns of numbers, if the user did not choose the inputs


class Sample(NamedTuple):
    """Rows of inputs, each with its y and perhaps that y's error bar."""

    x: Array  # (rows, inputs)
    y: Array
    errors: Array | None = None

    def take(self, rows: Array) -> "Sample":
        return Sample(*(each if each is None else each[rows] for each in self))  # type: ignore[arg-type]

    def at_most(self, count: int) -> "Sample":
        """Always the same rows, with each input's extremes. Evenly spaced ones may hide a wave."""
        if len(self.y) <= count:
            return self
        drawn = np.random.default_rng(0).choice(len(self.y), count, replace=False)
        return self.take(np.unique([*drawn, *self.x.argmin(0), *self.x.argmax(0)]))

    @property
    def noises(self) -> list[Noise]:
        """The kinds of noise that it may have, the usual one first."""
        if self.errors is not None:
            return ["stated"]
        sizes = self.y * np.sign(self.y[0])
        return ["even", "proportional"] if 0 < 2 * sizes.min() < sizes.max() else ["even"]

    def sigmas(self, noise: Noise) -> Array:
        """Each row's noise, but for a factor that they all share."""
        if self.errors is not None:
            return self.errors
        return np.abs(self.y) if noise == "proportional" else np.full(len(self.y), self.size)

    @property
    def size(self) -> float:
        """How large y usually is."""
        return float(np.abs(self.y).mean()) or 1.0

    @np.errstate(all="ignore")
    def misses(self, answers: Array, noise: Noise) -> Array:
        """The answers' errors, in units of `sigmas`. A share is measured between logarithms."""
        if noise == "proportional":
            return np.asarray(np.log(answers / self.y) * np.sign(self.y))
        return np.asarray((answers - self.y) / self.sigmas(noise))
