"""Several figures in one picture file."""

import io
import math
import textwrap
import threading
import warnings
from collections.abc import Sequence

import matplotlib
from matplotlib.figure import Figure as Sheet
from matplotlib.figure import SubFigure

from arithnet.errors import ArithnetError, printable
from arithnet.figures.data import (
    CardGrid,
    Chart,
    Diagram,
    Figure,
    HeatMap,
    MarkGrid,
    Preformatted,
    SumTable,
    Table,
)
from arithnet.figures.pictures import grids
from arithnet.figures.pictures.charts import draw_chart
from arithnet.figures.pictures.diagrams import draw_diagram

PANEL_INCHES = 6.4, 4.6
DOTS_PER_INCH = 150
MAX_PANELS = 36

_SETTINGS_LOCK = threading.Lock()  # matplotlib's settings are global


def picture_file(figures: Sequence[Figure], form: str) -> bytes:
    """A PNG, SVG or PDF of the figures. Tables and text are left out if there is anything else."""
    drawings = [each for each in figures if not isinstance(each, Table | Preformatted)]
    shown = (drawings or figures)[:MAX_PANELS]
    if not shown:
        raise ArithnetError("There is nothing to draw.")
    across = min(math.ceil(math.sqrt(len(shown))), 4)
    down = math.ceil(len(shown) / across)
    file = io.BytesIO()
    # A dollar sign in a title is text. Warnings are about a missing glyph or a tight layout.
    with (
        _SETTINGS_LOCK,
        matplotlib.rc_context({"text.parse_math": False}),
        warnings.catch_warnings(action="ignore"),
    ):
        sheet = Sheet((across * PANEL_INCHES[0], down * PANEL_INCHES[1]), layout="constrained")
        panels = sheet.subfigures(down, across, squeeze=False, wspace=0.03, hspace=0.03)
        for panel, figure in zip(panels.flat, shown, strict=False):
            _draw_panel(panel, figure)
        sheet.savefig(file, format=form, dpi=DOTS_PER_INCH)
    return file.getvalue()


def _draw_panel(panel: SubFigure, figure: Figure) -> None:
    panel.suptitle(textwrap.fill(printable(figure.title), 60), weight="bold")
    left_out = ""
    match figure:
        case Chart():
            draw_chart(panel.subplots(), figure)
        case Diagram():
            draw_diagram(panel.subplots(), figure)
        case MarkGrid():
            grids.draw_marks(panel, figure)
        case SumTable():
            grids.draw_sum_table(panel, figure)
        case HeatMap():
            left_out = grids.draw_heat_map(panel, figure)
        case CardGrid():
            left_out = grids.draw_cards(panel, figure)
        case Table():
            left_out = grids.draw_table(panel, figure)
        case Preformatted():
            left_out = grids.draw_lines(panel, figure)
    if note := f"{getattr(figure, 'note', '')} {left_out}".strip():
        panel.supxlabel(textwrap.fill(printable(note), 95), size="small")
