"""The figures that every run has: its scores, and their course over time."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from arithnet.figures.data import Chart, Series, Table
from arithnet.runs.results import Curve, Score, Spread, finite_mean
from arithnet.text.formatting import measured, number

if TYPE_CHECKING:
    from numpy.typing import NDArray

SIDES = ("seen", "unseen")
PINNED_COLOURS = {"A": "highlight", "B": "text", "C": "2", "D": "4", "E": "6", "F": "9"}


def scores_table(scores: Sequence[Score]) -> Table:
    cells = {
        (s.network, s.measure): f"{measured(s.measure, s.seen)} / {measured(s.measure, s.unseen)}"
        for s in scores
    }
    networks = dict.fromkeys(score.network for score in scores)
    measures = dict.fromkeys(score.measure for score in scores)
    rows = [[name, *(cells.get((name, each), "") for each in measures)] for name in networks]
    return Table("Scores: seen / unseen", ["network", *measures], rows, name="scores")


def spread_table(runs: Sequence[Sequence[Score]]) -> Table:
    grouped: dict[tuple[str, str], list[Score]] = {}
    for score in (score for run in runs for score in run):
        grouped.setdefault((score.network, score.measure), []).append(score)

    def cell(measure: str, values: Iterable[float]) -> str:
        middle, lowest, *_, highest = (measured(measure, value) for value in Spread.of(values))
        return f"{middle} ({lowest} to {highest})"

    rows = [
        [
            network,
            measure,
            cell(measure, (s.seen for s in each)),
            cell(measure, (s.unseen for s in each)),
        ]
        for (network, measure), each in grouped.items()
    ]
    title = f"Median (lowest to highest) of {len(runs)} seeds"
    return Table(title, ["network", "measure", "seen", "unseen"], rows)


def weights_table(weights: Mapping[str, "NDArray[Any]"]) -> Table:
    rows = [
        [name, "×".join(map(str, array.shape)), number(array.min()), number(array.max())]
        for name, array in sorted(weights.items())
        if array.size
    ]
    total = sum(array.size for array in weights.values())
    return Table(f"Weights: {total:,} numbers", ["tensor", "shape", "lowest", "highest"], rows)


def loss_chart(
    runs: Mapping[str, Sequence[Curve]],
    log: bool = True,
    steps: int = 0,
    names: Mapping[str, str] | None = None,
) -> Chart:
    """Seen and unseen loss, as the mean over each run's networks.

    Runs after the first go by a letter, which marks their curves, and are drawn in front. `names`
    has what files call each run.
    """
    series: list[Series] = []
    for position, (letter, curves) in enumerate(runs.items()):
        for side in SIDES:
            by_step: dict[int, list[float]] = {}
            for curve in (curve for curve in curves if curve.measure == "loss"):
                for step, value in zip(curve.steps, getattr(curve, side), strict=True):
                    by_step.setdefault(step, []).append(value)
            at = sorted(by_step)
            means = [finite_mean(by_step[step]) for step in at]
            line = Series(side, at, means, side, name=f"{names[letter]}, {side}" if names else "")
            if position:
                marker = letter if side == "seen" else letter.lower()
                line = line._replace(colour=PINNED_COLOURS[letter], marker=marker)
            series.append(line)
    several = any(sum(curve.measure == "loss" for curve in each) > 1 for each in runs.values())
    losses = [curve for each in runs.values() for curve in each if curve.measure == "loss"]
    chart = _by_step("Mean loss" if several else "Loss", series, log, _last_step(losses) or steps)
    later_stages = sorted({curve.steps[0] for curve in next(iter(runs.values()))} - {0})
    return chart._replace(
        x_marks=later_stages, x_label="a new stage starts at the line" if later_stages else ""
    )


def with_baseline(chart: Chart, baseline: Score) -> Chart:
    """A chart by step, with a baseline's unseen score as a level line behind its curves."""
    steps, name = chart.x_range or (0, 1), f"{baseline.network}, unseen"
    level = Series(baseline.network, steps, [baseline.unseen] * 2, "guide", name=name)
    return chart._replace(series=[level, *chart.series])


def curve_charts(curves: Sequence[Curve], log: bool = True, steps: int = 0) -> list[Chart]:
    """The loss chart, then whatever it does not show: other measures, and each network's loss.

    Until a step has been taken, their x axes run to `steps`.
    """
    charts = [loss_chart({"": curves}, log, steps)]
    for measure in dict.fromkeys(curve.measure for curve in curves):
        ours = [curve for curve in curves if curve.measure == measure]
        title = "% right" if measure == "accuracy" else measure.capitalize()
        end = _last_step(ours) or steps
        if len(ours) > 1:
            for side in SIDES:
                series = [_series(curve.network, curve, side) for curve in ours]
                chart = _by_step(f"{title} on {side} numbers", series, log, end, measure)
                charts.append(chart._replace(name=f"{measure}-{side}"))
        elif measure != "loss":
            series = [_series(side, ours[0], side)._replace(colour=side) for side in SIDES]
            charts.append(_by_step(title, series, log, end, measure))
    return charts


def _series(label: str, curve: Curve, side: str) -> Series:
    scale = 100 if curve.measure == "accuracy" else 1
    return Series(label, curve.steps, [scale * each for each in getattr(curve, side)])


def _last_step(curves: Iterable[Curve]) -> int:
    return max((curve.steps[-1] for curve in curves), default=0)


def _by_step(
    title: str, series: Sequence[Series], log: bool, end: int, measure: str = "loss"
) -> Chart:
    chart = Chart(f"{title} by step", series, x_range=(0, max(end, 10)), name=measure)
    if measure == "accuracy":
        return chart._replace(y_range=(0, 100))
    return chart._replace(title=f"{chart.title} (log)", log_y=True) if log else chart
