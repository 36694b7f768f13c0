"""The right half of the Lessons pane: the tools and views that a step's driver works with."""

from collections.abc import Callable, Mapping

from textual.app import ComposeResult
from textual.containers import Vertical

from arithnet.course.lessons.lesson import Step
from arithnet.tui.panes.lessons.live import Live, live_for
from arithnet.tui.state import AppState
from arithnet.tui.widgets.controls import Label, Scroller, Toolbar, ToolbarButton
from arithnet.tui.widgets.figure_view import FigureView

Reported = Callable[[Step, Mapping[str, object], Mapping[str, float]], None]


class LivePanel(Vertical):
    """`reported` is told the step, what was run or asked, and the results."""

    def __init__(self, state: AppState, reported: Reported) -> None:
        super().__init__(id="live")
        self.session, self.host, self.course = state
        self.reported = reported
        self.live: Live | None = None

    def compose(self) -> ComposeResult:
        with Toolbar():
            yield ToolbarButton("", "go", id="go", main=True)
            yield ToolbarButton("", "modify", id="modify")
            yield ToolbarButton("", "view", id="view")
        yield FigureView(id="figure")
        yield Scroller(FigureView(scrolls=True, id="answers"))
        yield Label(id="live-status")

    def on_mount(self) -> None:
        self._ticks = self.set_interval(0.3, self.follow, pause=True)

    def on_unmount(self) -> None:
        if self.live:
            self.live.close()

    def open(self, step: Step) -> None:
        if self.live:
            self.live.close()
        self.live = live_for(self, step)
        if self.live:
            self.live.open()

    def view(self, scrolls: bool) -> FigureView:
        return self.query_one("#answers" if scrolls else "#figure", FigureView)

    def follow(self) -> None:
        """The session has news, or a tick has passed."""
        if self.live:
            self.live.follow()
        self.redraw()

    def redraw(self) -> None:
        live = self.live
        self.display = live is not None
        (self._ticks.resume if live and live.needs_ticks else self._ticks.pause)()
        if live:
            labels = {"go": live.go_label, "modify": live.change_label, "view": live.view_label}
            for name, label in labels.items():
                button = self.query_one(f"#{name}", ToolbarButton)
                button.display = bool(label)
                button.relabel(label)
            self.query_one("#live-status", Label).set_text(live.status)
            self.view(scrolls=False).display = not live.scrolls
            self.query_one(Scroller).display = live.scrolls
