"""The models, drawn through the rows."""

from collections.abc import Callable, Mapping

import numpy as np

from arithnet.experiments.fit.examples import Examples
from arithnet.figures.data import Chart, Series
from arithnet.inside.problems import Array, evenly_spaced

CURVE_POINTS = 161
MAX_ROWS_DRAWN, FEW_ROWS_DRAWN = 500, 18  # of each side
COLOURS = {"line": "7", "power": "2", "mlp": "3"}  # none is like seen or unseen

Predict = Callable[[Array], Mapping[str, Array]]


def fit_chart(
    examples: Examples, predict: Predict, caption: str, most_rows: int = MAX_ROWS_DRAWN
) -> Chart:
    rows = examples.rows
    sides = {
        "seen": evenly_spaced(examples.seen, most_rows),
        "unseen": evenly_spaced(examples.unseen, most_rows),
    }
    drawn = sum(map(len, sides.values()))
    note = f"{drawn:,} of the {len(rows.y):,} rows are drawn." if drawn < len(rows.y) else ""
    draw = _curves if len(rows.x_names) == 1 else _answers_against_truth
    chart = draw(examples, predict, sides)
    return chart._replace(note=" ".join(filter(None, [caption, chart.note, note])))


def mlp_chart(examples: Examples, predict: Predict) -> Chart:
    """The MLP with little else, so that its bends can be seen even on a small screen."""
    chart = fit_chart(examples, lambda x: {"mlp": predict(x)["mlp"]}, "", FEW_ROWS_DRAWN)
    heights = np.concatenate([np.ravel(each.y) for each in chart.series])
    return chart._replace(
        title=f"The MLP alone: {chart.title}",
        name="mlp-alone",
        x_label="",
        y_range=(heights.min(), heights.max()),
    )


def _is_in_view(answers: Array, y: Array) -> Array:
    """Which answers are near enough to draw. Those that soar would flatten the rest."""
    margin = np.ptp(y) / 4
    in_view: Array = (answers >= y.min() - margin) & (answers <= y.max() + margin)
    return in_view


def _curves(examples: Examples, predict: Predict, sides: Mapping[str, Array]) -> Chart:
    rows = examples.rows
    x = np.linspace(rows.x.min(), rows.x.max(), CURVE_POINTS)
    curves = {"formula": rows.formula.at(x[:, None])} if rows.formula else {}
    curves |= predict(x[:, None])
    series = []
    for name, y in curves.items():
        in_view = _is_in_view(y, rows.y)
        series.append(Series(name, x[in_view], y[in_view], COLOURS.get(name, "guide")))
    series += [Series(side, rows.x[at, 0], rows.y[at], side, False) for side, at in sides.items()]
    edge = examples.seen_range[1]
    return Chart(
        f"{rows.y_name} against {rows.x_names[0]}",
        series,
        rows.x_names[0] + ("; seen up to the line" if edge < x[-1] else ""),
        x_marks=[edge] if edge < x[-1] else [],
        y_label=rows.y_name,
        name="answer",
    )


def _answers_against_truth(
    examples: Examples, predict: Predict, sides: Mapping[str, Array]
) -> Chart:
    rows = examples.rows
    ends = [rows.y.min(), rows.y.max()]
    series, left_off = [Series("exact", ends, ends, "guide")], 0
    for side, at in sides.items():
        for name, answers in predict(rows.x[at]).items():
            in_view = _is_in_view(answers, rows.y)
            left_off += int((~in_view).sum())
            marker = name[0] if side == "seen" else name[0].upper()
            points = rows.y[at][in_view], answers[in_view]
            series.append(Series(f"{name}, {side}", *points, COLOURS[name], False, marker))
    return Chart(
        f"Answers against the true {rows.y_name}",
        series,
        f"true {rows.y_name}",
        note=f"Answers off the chart: {left_off:,}." if left_off else "",
        against_truth=True,
        y_label="answer",
        name="answer",
    )


def validation_chart(history: Array, best_step: float) -> Chart:
    """`history` has a row for each check: its step, or 0 if it is still to come, and two losses."""
    steps, training, validation = history[(history[:, 0] > 0) & np.isfinite(history[:, 2])].T
    return Chart(
        "Early stopping: the MLP's loss by step",
        [Series("training", steps, training, "seen"), Series("validation", steps, validation, "3")],
        y_range=(0, 1.5 * float(np.median(validation))) if np.any(validation > 0) else None,
        x_marks=[best_step],
        note=f"It ends with its weights of step {best_step:,.0f}.",
        y_label="loss",
        name="early-stopping",
    )
