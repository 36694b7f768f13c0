"""Drawing a `Chart`."""

from functools import partial

import numpy as np
from rich.segment import Segment

from arithnet.figures.axes import (
    Axis,
    exponents_on,
    frame,
    log_axis,
    named_axis,
    round_axis,
    uncrowded,
)
from arithnet.figures.canvas import Array, Canvas
from arithnet.figures.data import Chart
from arithnet.figures.layout import Block, flow, paragraph
from arithnet.figures.style import ChartStyle
from arithnet.figures.traces import MAX_VALUE, Trace, traces_of, values_for_log_x, values_for_log_y

MIN_PLOT_SIZE = (16, 5)
MARKERS_PER_LINE = 2
USUAL_MARGIN = 7
_SHADES = {False: " ·∙:░▒", True: " .,:;%"}  # by `ascii`, from low to high
_REGIONS = ".'-,`:_~^;"  # one for each numbered colour, so that they differ without it


def draw_chart(chart: Chart, width: int, height: int, style: ChartStyle) -> Block:
    traces = [trace.only(np.isfinite(trace.x + trace.y)) for trace in traces_of(chart)]
    left_out = sum(np.size(trace.series.x) - len(trace.x) for trace in traces)
    dot = "." if style.ascii else "·"
    entries = [
        [[Segment(f"{_marker(t, style) or dot} {t.series.label}", style.text(t.colour))]]
        for t in traces
        if t.series.label
    ]
    note = f"{chart.note} {left_out:,} not finite, left out." if left_out else chart.note
    below = flow(entries, width, gap=2) + paragraph(note.strip(), width, style)
    if chart.x_label:
        below.insert(0, [Segment(chart.x_label.center(width), style.text("guide"))])
    plot_height = max(height - len(below), min(height, MIN_PLOT_SIZE[1]))
    if width < MIN_PLOT_SIZE[0] or plot_height < MIN_PLOT_SIZE[1]:
        return paragraph("Too small to draw.", width, style)
    return _plot(chart, traces, width, plot_height, style) + below


def _marker(trace: Trace, style: ChartStyle) -> str:
    return trace.series.marker or style.marker(trace.colour)


def _limits(columns: list[Array]) -> tuple[float, float]:
    values = np.concatenate([np.empty(0), *columns])
    values = values[np.isfinite(values)]
    return (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)


def _share(values: Array, axis: Axis) -> Array:
    shares: Array = ((values - axis.low) / (axis.high - axis.low)).clip(0, 1)
    return shares


def _side_of(axis: Axis, values: Array) -> Array:
    """1 above the axis, −1 below it, and 0 on it or within rounding of its ends."""
    slack = (axis.high - axis.low) / 1000
    return np.digitize(values, [axis.low - slack, axis.high + slack]) - 1


def _stretches_in_view(y: Array, axis: Axis) -> list[Array]:
    """A line's indices, less the parts off the scale, which would seem to run along its edge."""
    side = _side_of(axis, y)
    stretches = np.split(np.arange(len(y)), np.flatnonzero(side[:-1] * side[1:] > 0) + 1)
    return [each for each in stretches if len(each) > 1 or side[each[0]] == 0]


def _slid_to_columns(trace: Trace, axis: Axis, width: int) -> Trace:
    """Each point moved along the diagonal to its column's middle, so exact ones share a row."""
    per_column = (axis.high - axis.low) / max(width - 1, 1)
    x = axis.low + np.round((trace.x - axis.low) / per_column) * per_column
    return trace._replace(x=x, y=trace.y + (x - trace.x), bars=trace.bars + (x - trace.x))


def _bands(values: Array, count: int) -> Array:
    """Which band each value is in. The low bands hold the fewest, to show where the bottom is."""
    values = np.nan_to_num(values, nan=MAX_VALUE, posinf=MAX_VALUE)
    edges = np.quantile(values, (np.arange(1, count) / count) ** 2)
    return np.digitize(values, edges, right=True)


def _x_axis(chart: Chart, traces: list[Trace], width: int, margin: int) -> Axis:
    if chart.x_names:
        return named_axis(chart.x_names, width - margin)
    if chart.log_x:
        axis_with = partial(log_axis, values_for_log_x(chart, traces))
    else:
        limits = chart.x_range or _limits([trace.x for trace in traces])
        axis_with = partial(round_axis, *limits, integer=chart.integer_x)
    return uncrowded(axis_with, width - margin, min(width // 7 + 1, 11))


def _y_axis(chart: Chart, traces: list[Trace], height: int) -> Axis:
    max_ticks = min(height // 2 + 1, 7)
    if chart.log_y:
        return log_axis(values_for_log_y(chart, traces), max_ticks)
    limits = chart.y_range or _limits([each for t in traces for each in (t.y, *t.bars)])
    return round_axis(*limits, max_ticks, widen=not chart.y_range)


def _plot(chart: Chart, traces: list[Trace], width: int, height: int, style: ChartStyle) -> Block:
    y_axis = _y_axis(chart, traces, height)
    margin = max([USUAL_MARGIN, *(len(label) + 1 for label in y_axis.labels)])
    if chart.framed and margin > USUAL_MARGIN and width < margin + MIN_PLOT_SIZE[0]:
        return paragraph("Too small to draw.", width, style)
    x_axis = _x_axis(chart, traces, width, margin)
    if chart.log_y:
        traces = [trace.with_log_y(y_axis) for trace in traces]
    if chart.log_x:
        traces = [trace.with_log_x(x_axis) for trace in traces]
        traces = [trace.only(_side_of(x_axis, trace.x) == 0) for trace in traces]
        marks = exponents_on(x_axis, np.array(chart.x_marks, dtype=float))
        chart = chart._replace(x_marks=marks[_side_of(x_axis, marks) == 0].tolist())
    if not chart.framed:
        return _data_lines(chart, traces, x_axis, y_axis, Canvas(width, height), style)
    *sides, bottom, x_labels = frame(x_axis, y_axis, width, height)
    margin = bottom.index("└") + 1
    canvas = Canvas(max(width - margin, 1), len(sides))
    guide = style.text("guide")
    plot = zip(sides, _data_lines(chart, traces, x_axis, y_axis, canvas, style), strict=True)
    return [
        *([Segment(side[:margin], guide), *line] for side, line in plot),
        [Segment(bottom, guide)],
        [Segment(x_labels, guide)],
    ]


def _data_lines(
    chart: Chart,
    traces: list[Trace],
    x_axis: Axis,
    y_axis: Axis,
    canvas: Canvas,
    style: ChartStyle,
) -> Block:
    if chart.shading is not None:
        shades = _SHADES[style.ascii]
        canvas.shade(_bands(chart.shading, len(shades)), shades, ["guide"] * len(shades))
    if chart.regions is not None:
        canvas.shade(chart.regions, _REGIONS, [*map(str, range(len(_REGIONS)))])
    for mark in _share(np.array(chart.x_marks, dtype=float), x_axis):
        canvas.line(np.array([mark, mark]), np.array([0, 1]), "guide", "│")
    if chart.against_truth:
        slid = partial(_slid_to_columns, axis=x_axis, width=canvas.width)
        traces = [trace if trace.series.joined else slid(trace) for trace in traces]
    placed = [(t, _share(t.x, x_axis), _share(t.y, y_axis)) for t in traces if len(t.x)]
    lines = [(trace, x, y) for trace, x, y in placed if trace.series.joined]
    for trace, x, y in lines:
        glyph = (_marker(trace, style) or ".") if style.ascii else ""
        for stretch in _stretches_in_view(trace.y, y_axis):
            canvas.line(x[stretch], y[stretch], trace.colour, glyph)
    marked = [(trace, x, y) for trace, x, y in lines if _marker(trace, style)]
    for position, (trace, x, y) in enumerate(marked):
        # Staggered, so that lines that run together still show their own markers.
        along = (np.arange(MARKERS_PER_LINE) + (position + 1) / len(marked)) / MARKERS_PER_LINE
        rows = (along * (len(x) - 1)).astype(int)
        rows = rows[_side_of(y_axis, trace.y[rows]) == 0]
        canvas.points(x[rows], y[rows], trace.colour, _marker(trace, style))
    for trace, x, _ in placed:
        if (has_bar := np.isfinite(trace.bars[0])).any():
            ends = _share(trace.bars[:, has_bar], y_axis)
            canvas.bars(x[has_bar], ends, trace.colour, "|" if style.ascii else "")
    for trace, x, y in placed:
        if not trace.series.joined:  # last, so that no line hides a point
            canvas.points(x, y, trace.colour, _marker(trace, style) or "·")
    return canvas.lines(style)
