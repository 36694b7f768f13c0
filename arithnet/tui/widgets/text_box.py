"""A box for several lines. It stands apart, as importing it would delay the first screen."""

from typing import Any

from textual.binding import Binding
from textual.widgets import TextArea


class TextBox(TextArea):
    """A box for several lines of text."""

    BINDINGS = [
        Binding("ctrl+a,super+a", "select_all", show=False),
        Binding("shift+enter,ctrl+j", "type('\\n')", show=False),
    ]

    def __init__(self, text: str = "", **options: Any) -> None:
        super().__init__(text, compact=True, **options)
        self.cursor_blink = False

    def action_type(self, text: str) -> None:
        self.replace(text, *self.selection, maintain_selection_offset=False)
