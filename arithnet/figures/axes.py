"""Round limits and ticks for an axis, and the frame around a chart."""

import math
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

_PLOTEXT_LOCK = threading.Lock()  # plotext draws on one global figure
MIN_SIZE = 1e-300  # anything smaller has no ticks that are numbers
_MIN_LOG_RATIO = 2.5  # a log axis whose ends are closer is ticked in equal steps
_TICKS_IN_A_DECADE = (1, 1.5, 2, 3, 5, 7), (1, 2, 3, 5), (1, 2, 5), (1, 3)
_LABEL_WIDTH = 4  # at least, so that the frame stands still while the labels change


class Axis(NamedTuple):
    """An axis's limits, ticks and labels."""

    low: float
    high: float
    ticks: tuple[float, ...]  # as shares of the way from low to high
    labels: tuple[str, ...]
    has_zero: bool = False  # on a log axis: a tick at `low`, for what has no logarithm

    @property
    def places(self) -> NDArray[np.float64]:
        """Where the ticks are, in the units of `low` and `high`."""
        return np.interp(self.ticks, (0, 1), (self.low, self.high))

    def labels_fit(self, width: int) -> bool:
        """Whether the labels have room. plotext drops crowded ones, differently in each process."""
        longest = max(map(len, self.labels), default=0)
        return all((b - a) * width >= 1.5 * longest + 2 for a, b in pairwise(self.ticks))


def round_axis(
    low: float, high: float, max_ticks: int, *, widen: bool = False, integer: bool = False
) -> Axis:
    """Ticks at round values. With `widen`, the limits move out to ticks, and so change seldom."""
    if high - low <= max(1e-12 * max(abs(low), abs(high)), MIN_SIZE):
        margin = abs(low) / 10 if abs(low) >= MIN_SIZE else 1.0
        low, high = low - margin, high + margin
    step = _round_step((high - low) / max(max_ticks - 1, 2))
    step = max(step, 1) if integer else step
    if widen:
        notch = step / 2
        low, high = math.floor(low / notch + 1e-9) * notch, math.ceil(high / notch - 1e-9) * notch
    counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    values = [count * step for count in counts]
    return _axis(low, high, values, _labels(values))


def log_axis(values: ArrayLike, max_ticks: int) -> Axis:
    """An axis of exponents for these values.

    Zero has no logarithm, so it gets a tick of its own below the scale. Negative values share that
    tick. plotext's log scale raises on zero, and matplotlib's leaves it out.
    """
    finite = np.asarray(values)[np.isfinite(values)]
    positive = finite[finite > 0].clip(MIN_SIZE)
    least, most = (float(positive.min()), float(positive.max())) if len(positive) else (1, 10)
    if len(positive) == len(finite):
        return _positive_log_axis(least, most, max_ticks)
    scale = _positive_log_axis(least, most, max_ticks - 1)
    gap = 1 / max(max_ticks - 1, 2)  # as a share of the whole axis
    return Axis(
        scale.high - (scale.high - scale.low) / (1 - gap),
        scale.high,
        (0, *(gap + (1 - gap) * tick for tick in scale.ticks)),
        ("≤0" if (finite < 0).any() else "0", *scale.labels),
        has_zero=True,
    )


def _positive_log_axis(least: float, most: float, max_ticks: int) -> Axis:
    """The finest round ticks that are few enough: equal steps, some in each decade, or decades."""
    if most < _MIN_LOG_RATIO * least:
        even = round_axis(least, most, max_ticks, widen=True)
        low, high = np.log10([even.low, even.high])
        return _axis(low, high, np.log10(even.places), even.labels)
    first, last = math.floor(math.log10(least)), math.ceil(math.log10(most))
    for factors in _TICKS_IN_A_DECADE:
        values = np.outer(10.0 ** np.arange(first - 1, last + 1), factors).ravel()
        start, end = np.searchsorted(values, [least * (1 + 1e-9), most * (1 - 1e-9)])
        values = values[start - 1 : end + 1]
        if len(values) <= max_ticks:
            places = np.log10(values)
            return _axis(places[0], places[-1], places, [_labels([each])[0] for each in values])
    places = round_axis(first, last, max_ticks, integer=True).places.round()
    return _axis(first, last, places, [_labels([10**each])[0] for each in places])


def _axis(low: float, high: float, places: ArrayLike, labels: Sequence[str]) -> Axis:
    shares = ((np.asarray(places) - low) / (high - low)).clip(0, 1)
    return Axis(float(low), float(high), tuple(shares.tolist()), tuple(labels))


def exponents_on(axis: Axis, values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Where the values stand on a `log_axis`. With no tick for it, zero is far off the scale."""
    zero = axis.low if axis.has_zero else axis.low - 10 * (axis.high - axis.low)
    return np.where(values <= 0, zero, np.log10(values.clip(MIN_SIZE)))


def uncrowded(axis_with: Callable[[int], Axis], width: int, max_ticks: int) -> Axis:
    """The axis with the most ticks whose labels have room side by side."""
    for count in range(max(max_ticks, 2), 1, -1):
        axis = axis_with(count)
        if axis.labels_fit(width):
            return axis
    return axis._replace(ticks=axis.ticks[:1], labels=axis.labels[:1])


def named_axis(names: Sequence[str], width: int) -> Axis:
    """A tick for each name, or for every few if they would be crowded."""
    count = len(names)
    ticks = tuple((at + 0.5) / count for at in range(count))
    # The last always has one, in place of its neighbour's.
    picks = ([*range(0, count - step, step), count - 1] for step in range(1, count + 1))
    axes = (
        Axis(-0.5, count - 0.5, tuple(ticks[at] for at in each), tuple(names[at] for at in each))
        for each in picks
    )
    return next(axis for axis in axes if axis.labels_fit(width))


def usual_range(values: ArrayLike) -> tuple[float, float]:
    """A range with zero and the values, less any that soar, as a quotient does at its pole."""
    finite = np.append(np.asarray(values)[np.isfinite(values)], 0)
    usual = finite[np.abs(finite) <= 20 * np.median(np.abs(finite))]
    return (float(usual.min()), float(usual.max())) if np.ptp(usual) else (-1.0, 1.0)


def _round_step(at_least: float) -> float:
    power = 10.0 ** math.floor(math.log10(at_least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= at_least * 0.999)


def _labels(values: Sequence[float]) -> list[str]:
    """Round values with all their digits, and all with an exponent or all without."""
    plain = [f"{value:.14g}" for value in values]
    parts = (f"{value:.13e}".split("e") for value in values)
    powers = [f"{float(digits):.14g}e{int(power)}" for digits, power in parts]
    powers = ["0" if each == "0e0" else each for each in powers]
    is_ordinary = 1e-2 <= max(map(abs, values), default=1) < 1e5
    is_shorter = max(map(len, plain), default=0) < max(map(len, powers), default=0)
    return plain if is_ordinary or is_shorter else powers


@lru_cache(maxsize=64)
def frame(x: Axis, y: Axis, width: int, height: int) -> tuple[str, ...]:
    """The left and bottom axes with their labels: `height` lines, the last two for the x axis."""
    import plotext  # slow to load, so it waits until it is needed

    with _PLOTEXT_LOCK:
        plotext.clear_figure()
        plotext.limit_size(False, False)
        plotext.plot_size(width, height)
        plotext.xaxes(lower=True, upper=False)
        plotext.yaxes(left=True, right=False)
        plotext.scatter([0, 1], [0, 1], marker=" ")  # it draws no axes without data
        plotext.xticks(x.ticks, x.labels)
        plotext.yticks(y.ticks, [label.rjust(_LABEL_WIDTH) for label in y.labels])
        return tuple(plotext.uncolorize(plotext.build()).splitlines())
