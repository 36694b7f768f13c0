"""Round limits and ticks for an axis, and the frame around a chart."""

import math
import threading
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from types import ModuleType
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

_PLOTEXT_LOCK = threading.Lock()  # plotext draws on one global figure
MIN_ON_LOG_AXIS = 1e-300  # so that its tick is a number too
_LABEL_WIDTH = 4  # at least, so that the frame stands still while the labels change


class Axis(NamedTuple):
    """An axis's limits, ticks and labels."""

    low: float
    high: float
    ticks: tuple[float, ...]  # as shares of the way from low to high
    labels: tuple[str, ...]

    def labels_fit(self, width: int) -> bool:
        """Whether the labels have room. plotext drops crowded ones, differently in each process."""
        longest = max(map(len, self.labels), default=0)
        return all((b - a) * width >= 1.5 * longest + 2 for a, b in pairwise(self.ticks))


def round_axis(
    low: float,
    high: float,
    max_ticks: int,
    *,
    log: bool = False,
    widen: bool = False,
    integer: bool = False,
) -> Axis:
    """Ticks at round values. With `widen`, the limits move out to ticks, and so change seldom.

    On a log axis the values are already exponents: plotext's own log scale takes the logarithm
    again at every redraw, and raises on zero.
    """
    if high - low <= 1e-9 * max(abs(low), abs(high), 1e-30):
        margin = 1.0 if log or abs(low) < 1e-30 else abs(low) / 10
        low, high = low - margin, high + margin
    step = _round_step((high - low) / max(max_ticks - 1, 2))
    step = max(step, 1) if log or integer else step
    if log:
        low, high = math.floor(low), math.ceil(high)
    elif widen:
        notch = step / 2
        low, high = math.floor(low / notch + 1e-9) * notch, math.ceil(high / notch - 1e-9) * notch
    values = [
        count * step
        for count in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    ]
    shares = tuple(min(max((value - low) / (high - low), 0), 1) for value in values)
    return Axis(low, high, shares, tuple(_label(10**value if log else value) for value in values))


def log_axis(values: ArrayLike, max_ticks: int) -> Axis:
    """An axis of exponents for these values.

    Zero has no logarithm, so it gets a tick of its own below the scale, at the axis's `low`.
    Negative values share that tick.
    """
    finite = np.asarray(values)[np.isfinite(values)]
    exponents = np.log10(finite[finite > 0].clip(MIN_ON_LOG_AXIS))
    least, most = (exponents.min(), exponents.max()) if len(exponents) else (0, 1)
    if (finite > 0).all():
        return round_axis(least, most, max_ticks, log=True)
    low, high, ticks, labels = round_axis(least, most, max_ticks - 1, log=True)
    gap = 1 / max(max_ticks - 1, 2)  # as a share of the whole axis
    return Axis(
        high - (high - low) / (1 - gap),
        high,
        (0, *(gap + (1 - gap) * tick for tick in ticks)),
        ("≤0" if (finite < 0).any() else "0", *labels),
    )


def exponents_on(axis: Axis, values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Where the values stand on a `log_axis`. NaN stays NaN."""
    return np.where(values <= 0, axis.low, np.log10(values.clip(MIN_ON_LOG_AXIS)))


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


def _label(value: float) -> str:
    if value and not 1e-2 <= abs(value) < 1e5:
        mantissa, exponent = f"{value:.3e}".split("e")
        return f"{float(mantissa):g}e{int(exponent)}"
    return f"{value:.6g}"


@lru_cache(maxsize=64)
def frame(x: Axis, y: Axis, width: int, height: int) -> tuple[str, ...]:
    """The left and bottom axes with their labels: `height` lines, the last two for the x axis."""
    plotext = load_plotext()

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


def load_plotext() -> ModuleType:
    """Import plotext, which is slow to load and so waits until it is needed."""
    import plotext

    module: ModuleType = plotext
    return module
