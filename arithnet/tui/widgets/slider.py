"""A bar with a handle: a run's progress, or a weight."""

from rich.segment import Segment
from textual import events
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from arithnet.tui.widgets.figure_view import on_background, style_of


class Slider(Widget):
    """Shows how much of a bar is filled, and where its handle is."""

    class Dragged(Message):
        """The mouse chose this share of the bar."""

        def __init__(self, share: float) -> None:
            super().__init__()
            self.share = share

    _done = _shown = 0.0

    def move(self, done: float, shown: float) -> None:
        """Set how much is filled, and where the handle is, as shares of the whole."""
        self._done, self._shown = done, shown
        self.refresh()

    def render_line(self, y: int) -> Strip:
        style, last = style_of(self), max(self.size.width - 1, 0)
        done, shown = round(self._done * last), round(self._shown * last)
        filled = "=" if style.ascii else "━"
        line = [
            Segment(filled * shown, style.text("seen")),
            Segment("●", style.text("unseen")),
            Segment(filled * (done - shown), style.text("seen")),
            Segment("─" * (last - done), style.text("guide")),
        ]
        return on_background(line, self)

    def on_mouse_down(self, event: events.MouseEvent) -> None:
        self.post_message(self.Dragged(event.x / max(self.size.width - 1, 1)))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button:
            self.on_mouse_down(event)
