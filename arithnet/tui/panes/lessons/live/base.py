"""What the Lessons pane needs from a step's live half."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from arithnet.course.lessons.lesson import Step
from arithnet.figures.data import Figure

if TYPE_CHECKING:
    from arithnet.tui.panes.lessons.panel import LivePanel


class Live:
    """Space calls `go`. The other tools appear only where the driver gives them a label."""

    go_label = "▶ Run"
    change_label = view_label = ""
    scrolls = False
    needs_ticks = False

    def __init__(self, panel: "LivePanel", step: Step) -> None:
        self.panel, self.step, self.status = panel, step, "Press Space."

    def open(self) -> None:
        self.show([])

    def go(self) -> None:
        raise NotImplementedError

    def change(self) -> None: ...

    def view(self) -> None: ...

    def follow(self) -> None:
        """The session has news, or a tick has passed."""

    def close(self) -> None: ...

    def show(self, figures: list[Figure]) -> None:
        self.panel.view(self.scrolls).show(figures.copy)

    def report(self, what: Mapping[str, object], metrics: Mapping[str, float]) -> None:
        self.panel.reported(self.step, what, metrics)
