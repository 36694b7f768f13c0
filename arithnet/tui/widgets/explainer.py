"""Explaining the terms on the screen, each where it stands."""

import textwrap
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from rich.cells import cell_len
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.geometry import Region
from textual.screen import ModalScreen, Screen

from arithnet.course.lessons.terms import find_terms
from arithnet.tui.widgets.controls import Label

NOTE_WIDTH = 48


class TermOnScreen(NamedTuple):
    """A word on the screen, and what it means."""

    y: int
    x: int
    text: str
    meaning: str


def terms_on(screen: Screen[Any], meanings: Mapping[str, str]) -> Iterator[TermOnScreen]:
    for widget in screen.query("*"):
        region = widget.region.intersection(screen.region)
        if widget.children or not region:
            continue
        lines = widget.render_lines(Region(*(region.offset - widget.region.offset), *region.size))
        for y, line in enumerate(lines, start=region.y):
            for start, text, meaning in find_terms(line.text, meanings):
                x = region.x + cell_len(line.text[:start])
                if screen.get_widget_at(x, y)[0] is widget:  # not covered, or scrolled away
                    yield TermOnScreen(y, x, text, meaning)


class Explainer(ModalScreen[None]):
    """A clear sheet over the screen, which underlines its terms and explains one at a time."""

    BINDINGS = [
        Binding("right,down,tab,space", "move(1)"),
        Binding("left,up,shift+tab", "move(-1)"),
        Binding("escape,enter,k,q", "close"),
    ]

    def __init__(self, terms: list[TermOnScreen]) -> None:
        super().__init__()
        self._terms = terms
        self._at = next((at for at, term in enumerate(terms) if term.y > 1), 0)  # past the buttons
        self._marks = [Label(term.text, classes="term") for term in terms]
        self._note = Label(id="meaning")
        self._size_seen: object = None

    def compose(self) -> ComposeResult:
        for mark, term in zip(self._marks, self._terms, strict=True):
            mark.styles.offset = term.x, term.y
            yield mark
        self._note.border_subtitle = "arrows or click: another · Esc"
        yield self._note

    def on_mount(self) -> None:
        self._show(self._at)

    def _show(self, at: int) -> None:
        self._marks[self._at].remove_class("current")
        self._marks[at].add_class("current")
        self._at, term, (width, height) = at, self._terms[at], self.app.size
        lines = len(textwrap.wrap(term.meaning, NOTE_WIDTH - 4)) + 2  # within its frame and padding
        y = term.y + 1 if term.y + lines < height else max(term.y - lines, 0)
        self._note.styles.offset = max(min(term.x, width - NOTE_WIDTH), 0), y
        self._note.set_text(term.meaning)

    def action_move(self, by: int) -> None:
        """Go to the next word with another meaning."""
        count, meaning = len(self._terms), self._terms[self._at].meaning
        order = [(self._at + by * steps) % count for steps in range(1, count)]
        self._show(next((at for at in order if self._terms[at].meaning != meaning), self._at))

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss()

    def on_click(self, event: events.Click) -> None:
        for at, mark in enumerate(self._marks):
            if mark.region.contains_point(event.screen_offset):
                self._show(at)
                return
        self.action_close()

    def on_resize(self, event: events.Resize) -> None:
        if self._size_seen not in (None, event.size):  # the words have moved
            self.action_close()
        self._size_seen = event.size
