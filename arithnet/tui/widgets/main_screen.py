"""The screen that holds the panes."""

from textual.geometry import Size
from textual.screen import Screen


class MainScreen(Screen[None]):
    """A screen that is laid out in full after a scroll too.

    Textual's shortcut for scrolling leaves its map of the widgets to be rebuilt when next read. If
    widgets have moved by then, it sees no change, and their old text stays on the terminal.
    """

    def _refresh_layout(self, size: Size | None = None, scroll: bool = False) -> None:
        super()._refresh_layout(size, scroll=False)
