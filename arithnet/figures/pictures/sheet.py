"""Several figures in one picture file."""

import io
import logging
import math
import threading
import warnings
from collections.abc import Sequence

import matplotlib
from matplotlib.figure import Figure as Sheet
from matplotlib.figure import SubFigure

from arithnet.errors import ArithnetError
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
from arithnet.figures.pictures.fonts import in_lines, letter
from arithnet.figures.pictures.text import text_sheet

PANEL_INCHES = 6.4, 4.6
DOTS_PER_INCH, MAX_DOTS_DOWN = 150, 20_000
MAX_PANELS = 36

_SETTINGS_LOCK = threading.Lock()  # matplotlib's settings are global
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # a font may have no bold


def picture_file(figures: Sequence[Figure], form: str) -> bytes:
    """A PNG, SVG or PDF of the figures. Tables and text are left out if there is anything else."""
    if not figures:
        raise ArithnetError("There is nothing to draw.")
    drawings = [each for each in figures if not isinstance(each, Table | Preformatted)]
    file = io.BytesIO()
    with _SETTINGS_LOCK, warnings.catch_warnings(action="ignore"):  # about a tight layout
        shown, families, note = letter(drawings or figures)
        # A dollar sign in a title is text.
        with matplotlib.rc_context({"text.parse_math": False, "font.family": families}):
            sheet = _panels(shown, note) if drawings else text_sheet(shown, note)
            dots_per_inch = min(DOTS_PER_INCH, MAX_DOTS_DOWN / sheet.get_figheight())
            sheet.savefig(file, format=form, dpi=dots_per_inch)
    return file.getvalue()


def _panels(figures: Sequence[Figure], note: str) -> Sheet:
    count = min(len(figures), MAX_PANELS)
    across = min(math.ceil(math.sqrt(count)), 4)
    down = math.ceil(count / across)
    sheet = Sheet((across * PANEL_INCHES[0], down * PANEL_INCHES[1]), layout="constrained")
    panels = sheet.subfigures(down, across, squeeze=False, wspace=0.03, hspace=0.03)
    for panel, figure in zip(panels.flat, figures[:count], strict=False):
        _draw_panel(panel, figure)
    if note := f"{note} {grids.left_out(len(figures), MAX_PANELS, 'charts')}".strip():
        sheet.supxlabel(note, size="small")
    return sheet


def _draw_panel(panel: SubFigure, figure: Figure) -> None:
    panel.suptitle(in_lines(figure.title, 55), weight="bold")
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
    if note := f"{getattr(figure, 'note', '')} {left_out}".strip():
        panel.supxlabel(in_lines(note, 95), size="small")
