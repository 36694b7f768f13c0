"""A `Chart` on matplotlib's axes."""

import re
from itertools import count

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.ticker import MaxNLocator

from arithnet.figures.axes import exponents_on, log_axis
from arithnet.figures.chart import MAX_VALUE
from arithnet.figures.data import Chart, Series
from arithnet.figures.pictures.fonts import in_lines
from arithnet.figures.style import NUMBERED_COLOURS, PALETTES

COLOURS = PALETTES["light"]
MAX_LOG_TICKS = 9
LABEL_WIDTH = 45  # in characters

_MARKERS = "os^Dvph*X<"  # one for each numbered colour
_DASHES = "-.", "-", ":", "--"
_SHAPES = {"•": ".", "●": "o", "○": "o", "+": "P", "@": "*", "o": "o", "x": "x", "*": "*"}


def draw_chart(axes: Axes, chart: Chart) -> None:
    if chart.log_y:
        chart = _on_log_axis(axes, chart)
    if chart.shading is not None and chart.x_range and chart.y_range:
        ranks = np.argsort(np.argsort(chart.shading, axis=None)).reshape(chart.shading.shape)
        extent = (*chart.x_range, *chart.y_range)
        axes.contourf(np.sqrt(ranks[::-1]), 10, cmap="Greys", alpha=0.5, extent=extent)
    for mark in chart.x_marks:
        axes.axvline(mark, color=COLOURS["guide"], linewidth=0.8, linestyle=":")
    has_points = not all(each.joined for each in chart.series)
    numbered, handles, labels = count(), list[Line2D](), []
    for series in chart.series:
        colour = series.colour or str(next(numbered) % NUMBERED_COLOURS)
        handle = _draw_series(axes, series, colour)
        if series.joined and colour.isdigit() and has_points:  # a marker would pass for one
            handle.set(marker="", linestyle=_DASHES[len(handles) % len(_DASHES)])
        if series.label:
            handles.append(handle)
            labels.append(in_lines(series.name or series.label, LABEL_WIDTH))
    if labels:
        axes.legend(handles, labels, fontsize="small", ncols=1 + len(labels) // 7, framealpha=0.7)
    _set_axes(axes, chart)


def _on_log_axis(axes: Axes, chart: Chart) -> Chart:
    """Tick the y axis, and return the chart in its terms. matplotlib's log scale has no zero."""
    heights = [np.asarray(each.y, float).clip(-MAX_VALUE, MAX_VALUE) for each in chart.series]
    axis = log_axis(np.concatenate([[], *heights]), MAX_LOG_TICKS)
    axes.set_yticks(np.interp(axis.ticks, (0, 1), (axis.low, axis.high)), axis.labels)
    series = [
        each._replace(y=exponents_on(axis, y))
        for each, y in zip(chart.series, heights, strict=True)
    ]
    return chart._replace(series=series, y_range=(axis.low, axis.high))


def _draw_series(axes: Axes, series: Series, colour: str) -> Line2D:
    x, y = (np.asarray(each, float).clip(-MAX_VALUE, MAX_VALUE) for each in (series.x, series.y))
    usual = _MARKERS[int(colour)] if colour.isdigit() else {"unseen": "x", "seen": "o"}.get(colour)
    shape: str | Path | None = _SHAPES.get(series.marker) or usual
    size = 5
    if series.marker and series.marker not in _SHAPES:  # a letter, a digit or an arrow
        outline = TextPath((0, 0), series.marker.strip())
        shape = Path(outline.vertices - outline.get_extents().get_points().mean(0), outline.codes)
        size = 11 if len(series.marker) == 1 else 7 * len(series.marker.strip())
    if series.joined:
        dashes = "--" if colour == "guide" else "-"
        every = max(len(x) // 4, 1) if len(x) > 12 else 1
        return axes.plot(x, y, dashes, c=COLOURS[colour], marker=shape, ms=size, markevery=every)[0]
    fill = "none" if series.marker == "○" else COLOURS[colour]
    return axes.plot(x, y, " ", marker=shape or "o", c=COLOURS[colour], mfc=fill, ms=size)[0]


def _set_axes(axes: Axes, chart: Chart) -> None:
    # A title has the form "Y against X" or "Y by X", which names both axes.
    subject, *rest = re.split(" against | by | over ", chart.title.rpartition(": ")[2], maxsplit=1)
    x_label = chart.x_label or "".join(rest).removesuffix(" (log)")
    y_label = chart.y_label or (subject[:1].lower() + subject[1:] if rest else "")
    axes.set(xlabel=in_lines(x_label, LABEL_WIDTH), ylabel=in_lines(y_label, LABEL_WIDTH))
    if chart.x_range:
        axes.set_xlim(chart.x_range)
    if chart.y_range:
        margin = 0 if chart.shading is not None else (chart.y_range[1] - chart.y_range[0]) / 30
        axes.set_ylim(chart.y_range[0] - margin, chart.y_range[1] + margin)
    if chart.integer_x:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if chart.x_names:
        axes.set_xticks(range(len(chart.x_names)), chart.x_names)
    axes.spines[["top", "right"]].set_visible(False)
    if not chart.framed:
        axes.set_axis_off()
