"""A progress bar that is also the handle for scrubbing back."""

from rich.segment import Segment
from textual import events
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from arithnet.tui.widgets.figure_view import on_background, style_of


class Timeline(Widget):
    """Shows how far a run has got, and which step is on screen."""

    class Dragged(Message):
        """The mouse chose this share of the run."""

        def __init__(self, share: float) -> None:
            super().__init__()
            self.share = share

    _done = _shown = 0.0

    def move(self, done: float, shown: float) -> None:
        """Set how much is done, and which point is shown, as shares of the whole run."""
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
