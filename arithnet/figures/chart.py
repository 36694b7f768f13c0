"""Drawing a `Chart`."""

from itertools import count
from typing import NamedTuple

import numpy as np
from rich.segment import Segment

from arithnet.figures.axes import Axis, exponents_on, frame, log_axis, named_axis, round_axis
from arithnet.figures.canvas import Array, Canvas
from arithnet.figures.data import Chart
from arithnet.figures.layout import Block, flow, paragraph
from arithnet.figures.style import NUMBERED_COLOURS, ChartStyle

MAX_VALUE = 1e39  # just past float32
MIN_PLOT_SIZE = (16, 5)
MARKERS_PER_LINE = 2
MAX_MARGIN = 7
_SHADES = {False: " ·∙:░▒", True: " .,:;%"}  # by `ascii`, from low to high


class _Trace(NamedTuple):
    """A series that is ready to draw: finite, and with its colour decided."""

    label: str
    x: Array
    y: Array
    colour: str
    marker: str
    joined: bool


def draw_chart(chart: Chart, width: int, height: int, style: ChartStyle) -> Block:
    traces, left_out = _prepare(chart, style)
    dot = "." if style.ascii else "·"
    entries = [
        [[Segment(f"{trace.marker or dot} {trace.label}", style.text(trace.colour))]]
        for trace in traces
        if trace.label
    ]
    note = f"{chart.note} {left_out:,} not finite, left out." if left_out else chart.note
    below = flow(entries, width, gap=2) + paragraph(note.strip(), width, style)
    if chart.x_label:
        below.insert(0, [Segment(chart.x_label.center(width), style.text("guide"))])
    plot_height = max(height - len(below), min(height, MIN_PLOT_SIZE[1]))
    if width < MIN_PLOT_SIZE[0] or plot_height < MIN_PLOT_SIZE[1]:
        return paragraph("Too small to draw.", width, style)
    return _plot(chart, traces, width, plot_height, style) + below


def _prepare(chart: Chart, style: ChartStyle) -> tuple[list[_Trace], int]:
    traces, left_out, numbered = [], 0, count()
    for series in chart.series:
        x, y = np.asarray(series.x, dtype=float), np.asarray(series.y, dtype=float)
        finite = np.isfinite(x) & np.isfinite(y)
        left_out += int((~finite).sum())
        x, y = (values[finite].clip(-MAX_VALUE, MAX_VALUE) for values in (x, y))
        colour = series.colour or str(next(numbered) % NUMBERED_COLOURS)
        traces.append(
            _Trace(series.label, x, y, colour, series.marker or style.marker(colour), series.joined)
        )
    return traces, left_out


def _limits(columns: list[Array]) -> tuple[float, float]:
    values = np.concatenate([np.empty(0), *columns])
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


def _slid_to_columns(trace: _Trace, axis: Axis, width: int) -> _Trace:
    """Each point moved along the diagonal to its column's middle, so exact ones share a row."""
    per_column = (axis.high - axis.low) / max(width - 1, 1)
    x = axis.low + np.round((trace.x - axis.low) / per_column) * per_column
    return trace._replace(x=x, y=trace.y + (x - trace.x))


def _bands(values: Array, count: int) -> Array:
    """Which band each value is in. The low bands hold the fewest, to show where the bottom is."""
    values = np.nan_to_num(values, nan=MAX_VALUE, posinf=MAX_VALUE)
    edges = np.quantile(values, (np.arange(1, count) / count) ** 2)
    return np.digitize(values, edges, right=True)


def _plot(chart: Chart, traces: list[_Trace], width: int, height: int, style: ChartStyle) -> Block:
    x_limits = chart.x_range or _limits([trace.x for trace in traces])
    for max_ticks in range(min(width // 7 + 1, 11), 1, -1):
        x_axis = round_axis(*x_limits, max_ticks, integer=chart.integer_x)
        if x_axis.labels_fit(width - MAX_MARGIN):
            break
    if chart.x_names:
        x_axis = named_axis(chart.x_names, width - MAX_MARGIN)
    y_ticks, heights = min(height // 2 + 1, 7), [trace.y for trace in traces]
    if chart.log_y:
        y_axis = log_axis(np.concatenate([[], *heights]), y_ticks)
        traces = [trace._replace(y=exponents_on(y_axis, trace.y)) for trace in traces]
    else:
        y_axis = round_axis(*chart.y_range or _limits(heights), y_ticks, widen=not chart.y_range)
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
    traces: list[_Trace],
    x_axis: Axis,
    y_axis: Axis,
    canvas: Canvas,
    style: ChartStyle,
) -> Block:
    if chart.shading is not None:
        shades = _SHADES[style.ascii]
        canvas.shade(_bands(chart.shading, len(shades)), shades, "guide")
    for mark in _share(np.array(chart.x_marks, dtype=float), x_axis):
        canvas.line(np.array([mark, mark]), np.array([0, 1]), "guide", "│")
    if chart.against_truth:
        traces = [t if t.joined else _slid_to_columns(t, x_axis, canvas.width) for t in traces]
    placed = [(t, _share(t.x, x_axis), _share(t.y, y_axis)) for t in traces if len(t.x)]
    for trace, x, y in placed:
        if trace.joined:
            glyph = (trace.marker or ".") if style.ascii else ""
            for stretch in _stretches_in_view(trace.y, y_axis):
                canvas.line(x[stretch], y[stretch], trace.colour, glyph)
    marked = [(trace, x, y) for trace, x, y in placed if trace.joined and trace.marker]
    for position, (trace, x, y) in enumerate(marked):
        # Staggered, so that lines that run together still show their own markers.
        along = (np.arange(MARKERS_PER_LINE) + (position + 1) / len(marked)) / MARKERS_PER_LINE
        rows = (along * (len(x) - 1)).astype(int)
        rows = rows[_side_of(y_axis, trace.y[rows]) == 0]
        canvas.points(x[rows], y[rows], trace.colour, trace.marker)
    for trace, x, y in placed:
        if not trace.joined:  # last, so that no line hides a point
            canvas.points(x, y, trace.colour, trace.marker or "·")
    return canvas.lines(style)
