import asyncio
import time
from contextlib import asynccontextmanager

import pytest
from textual._context import visible_screen_stack
from textual._xterm_parser import XTermParser
from textual.pilot import Pilot

from arithnet.tui.app import ArithnetApp
from arithnet.tui.widgets.controls import TextField, ToolbarButton
from arithnet.tui.widgets.figure_view import FigureView
from tests.helpers import small_recipe
from tests.tui.quick_textual import skip_painting, wait_only_for_busy_widgets

ESCAPE, SHIFT_ENTER = "\x1b[27u", "\x1b[13;2u"


def click_at(x, y):
    return f"\x1b[<0;{x + 1};{y + 1}M\x1b[<0;{x + 1};{y + 1}m"


def pasted(text):
    return f"\x1b[200~{text}\x1b[201~"


def ctrl(letter):
    return chr(ord(letter) - ord("a") + 1)


class Student:
    """Presses keys, clicks, and reads the screen."""

    def __init__(self, pilot: Pilot):
        self.pilot, self.app, self.session = pilot, pilot.app, pilot.app.session

    @property
    def screen(self):
        visible_screen_stack.set(self.app._background_screens)  # what shows through a dialog
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def words(self):
        return " ".join(self.screen.replace("│", " ").replace("▌", " ").split())

    @property
    def snapshot(self):
        return self.session.frame.snapshot

    async def until(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, f"it never happened:\n{self.screen}"
            await asyncio.sleep(0.02)

    async def sees(self, text):
        await self.until(lambda: text in self.words)

    async def settle(self):
        await self.pilot.pause()
        await self.app.workers.wait_for_complete()
        views = self.app.main_screen.query(FigureView)
        await self.until(lambda: self.session.playing or not any(view.busy for view in views))
        await self.pilot.pause()
        self._render_widgets()

    def _render_widgets(self):
        """Fill their caches, as painting does. One that later fails to refresh is then stale."""
        visible_screen_stack.set(self.app._background_screens)
        list(self.app.screen._compositor._get_renders())

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.settle()

    async def send(self, text, settle=True):
        """Send what a terminal would, all at once, as a slow network delivers it."""
        for event in XTermParser().feed(text):
            self.app.post_message(event)
        await self.caught_up()
        if settle:
            await self.settle()

    async def caught_up(self):
        handled = asyncio.Event()
        self.app.call_later(handled.set)
        await self.until(handled.is_set)

    def click_on(self, text):
        """What a terminal sends for a click on these words."""
        y, line = next((y, line) for y, line in enumerate(self.screen.split("\n")) if text in line)
        return click_at(line.index(text), y)

    async def answer(self, text):
        """Replace what is in the focused box, and press Enter."""
        assert isinstance(self.app.focused, TextField)
        self.app.focused.value = text
        await self.press("enter")

    async def click(self, label):
        tools = self.app.screen.query(ToolbarButton)
        await self.pilot.click(next(t for t in tools if label in str(t.label) and t.region.width))
        await self.settle()

    async def train(self):
        await self.until(lambda: self.session.frame)
        await self.press("space")
        await self.until(lambda: self.session.over)
        await self.settle()


@asynccontextmanager
async def at_the_app(recipe=None, size=(80, 24), paints=False, **options):
    """With `paints`, every frame is painted. Otherwise widgets render when settled or read."""
    app = ArithnetApp(recipe or small_recipe("arithmetic"), **options)
    with pytest.MonkeyPatch.context() as patch:
        wait_only_for_busy_widgets(patch)
        if not paints:
            skip_painting(patch)
            for rest in ("BAND_REST", "SCROLLING_REST"):
                patch.setattr(f"arithnet.tui.widgets.figure_view.{rest}", 0.01)
        async with app.run_test(size=size, notifications=True) as pilot:
            student = Student(pilot)
            await student.until(lambda: student.session.frame or student.session.problem)
            await student.settle()
            yield student
            app.exit()  # as a real quit does, or timers still tick while the widgets are removed
