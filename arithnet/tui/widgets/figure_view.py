"""Figures on screen. They are drawn on another thread, and the lines are kept until replaced."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import cast

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from arithnet.errors import ArithnetError
from arithnet.figures.data import Figure, message_table
from arithnet.figures.style import ChartStyle
from arithnet.tui.themes import ThemedApp

Figures = Callable[[], Sequence[Figure]]

CHART_WIDTH, CHART_HEIGHT = 64, 15  # in a view that scrolls
CELLS_AT_ONCE = 1250  # all of the charts at 80 × 24
BAND_REST, SCROLLING_REST = 0.04, 0.1  # seconds

_DRAWING_THREAD = ThreadPoolExecutor(1, "drawing")


def style_of(widget: Widget) -> ChartStyle:
    return cast(ThemedApp, widget.app).chart_style


def on_background(line: Sequence[Segment], widget: Widget) -> Strip:
    theme = widget.app.current_theme
    background = _background(theme.foreground, theme.background)
    return Strip(Segment.apply_style(line, background)).adjust_cell_length(
        widget.size.width, background
    )


@cache
def _background(text: str, paper: str) -> Style:
    return Style(color=text, bgcolor=paper)


class FigureView(Widget):
    """Shows figures. It fills its space, or with `scrolls` is as tall as they are."""

    def __init__(
        self, *, scrolls: bool = False, id: str | None = None, chart_height: int = CHART_HEIGHT
    ) -> None:
        super().__init__(id=id, classes="scrolls" if scrolls else "")
        self._scrolls, self._chart_height = scrolls, chart_height
        self.paints_at_once = False  # for a view that changes only when a key is pressed
        self._figures: Figures = list
        self.figures: Figures = list  # with any part that is still to be revealed
        self._columns = 1
        self._lines: list[list[Segment]] = []
        self._drawn_for: object = None
        self._drawing: asyncio.Task[None] | None = None

    @property
    def busy(self) -> bool:
        return self._drawing is not None and not self._drawing.done()

    def show(self, figures: Figures, columns: int = 1, in_full: Figures | None = None) -> None:
        """`figures` is called on the drawing thread. If frames come too fast, some are skipped."""
        self._figures, self._columns, self.figures = figures, columns, in_full or figures
        self.redraw()

    def redraw(self) -> None:
        if not self.busy:
            self._drawing = asyncio.create_task(self._draw_until_current())

    def on_mount(self) -> None:
        self.watch(self.app, "theme", self.redraw, init=False)

    def on_resize(self) -> None:
        self.redraw()

    def on_unmount(self) -> None:
        if self._drawing:
            self._drawing.cancel()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return max(len(self._lines), 1)

    def render_line(self, y: int) -> Strip:
        return on_background(self._lines[y] if y < len(self._lines) else [], self)

    async def _draw_until_current(self) -> None:
        while self.size.width:
            height = None if self._scrolls else self.size.height
            wanted = (self._figures, self._columns, self.size.width, height, style_of(self))
            if wanted == self._drawn_for:
                return
            try:
                lines = await asyncio.get_running_loop().run_in_executor(
                    _DRAWING_THREAD, _draw, *wanted, self._chart_height
                )
            except Exception as error:
                self.call_later(_raise, error)  # on the app's own path, not lost in this task
                return
            self._drawn_for = wanted
            await self._paint(lines)

    async def _paint(self, lines: list[list[Segment]]) -> None:
        """Painting holds up the keys, so a large view is painted a band at a time."""
        band = max(CELLS_AT_ONCE // max(self.size.width, 1), 1)
        if self.paints_at_once and len(lines) == len(self._lines) and not self._scrolls:
            await self._paint_changes(lines)
            return
        if len(lines) != len(self._lines) or len(lines) <= band or self._scrolls:
            resized, self._lines = self._scrolls and len(lines) != len(self._lines), lines
            self.refresh(layout=resized)
            await asyncio.sleep(SCROLLING_REST if self._scrolls else 0)
            return
        for top in range(0, len(lines), band):
            self._lines[top : top + band] = lines[top : top + band]
            self.refresh(Region(0, top, self.size.width, band))
            await asyncio.sleep(BAND_REST)

    async def _paint_changes(self, lines: list[list[Segment]]) -> None:
        """Paint what differs, and wait for that: the next drawing would compete with it."""
        for y, (old, new) in enumerate(zip(self._lines, lines, strict=True)):
            if old != new:
                self.refresh(Region(0, y, self.size.width, 1))
        self._lines, painted = lines, asyncio.Event()
        self.call_after_refresh(painted.set)
        with suppress(TimeoutError):
            await asyncio.wait_for(painted.wait(), SCROLLING_REST)


def _raise(error: Exception) -> None:
    raise error


def _draw(
    make: Figures,
    columns: int,
    width: int,
    height: int | None,
    style: ChartStyle,
    chart_height: int,
) -> list[list[Segment]]:
    try:
        figures = make()
    except ArithnetError as error:
        figures = [message_table("Nothing to show", str(error))]
    if not figures:
        return []
    from arithnet.figures.sheet import draw_page, draw_sheet  # the first screen need not wait

    if height is None:
        return draw_sheet(figures, width, style, max(width // CHART_WIDTH, 1), chart_height)
    return draw_page(figures, width, height, style, columns)
