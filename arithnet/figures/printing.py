"""Figures on standard output."""

from collections.abc import Iterable

from rich.console import Console
from rich.segment import SegmentLines

from arithnet.figures.data import Figure
from arithnet.figures.sheet import draw_sheet
from arithnet.figures.style import ChartStyle

MIN_CHART_WIDTH = 56


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # rich would exit with 1, which here means that a check failed


def print_figures(
    figures: Iterable[Figure], *, ascii: bool = False, height: int | None = None
) -> None:
    """Print figures, side by side where there is room, and in colour only on a terminal."""
    console = _Console()
    console.width = console.width or 80  # COLUMNS=0
    style = ChartStyle(ascii=ascii or not console.encoding.startswith("utf"))
    columns = 2 if console.width >= 2 * MIN_CHART_WIDTH else 1
    lines = draw_sheet(list(figures), console.width, style, columns=columns, chart_height=height)
    console.print(SegmentLines(lines, new_lines=True), crop=False)
