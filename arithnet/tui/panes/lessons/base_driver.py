"""What the Lessons pane needs from whatever runs beside a step's text."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from textual.message import Message

from arithnet.course.lessons.lesson import Step
from arithnet.figures.data import Figure
from arithnet.tui.pane import AppState
from arithnet.tui.widgets.figure_view import FigureView

ActivityT = TypeVar("ActivityT")


class Driver(Generic[ActivityT]):
    """Runs an activity in a view. Besides Run, a button appears only if it has a label here."""

    run_label = "▶ Run"
    run_verb = "go"  # what Space would do now, for the pane's last line
    modify_label = view_label = ""
    status = "Press Space."
    scrolls = False  # which of the panel's two views it is given
    needs_ticks = has_dials = takes_tables = takes_questions = False
    is_in_view = False
    outlasts_step = False  # whether it goes on, and keeps its results, while another is shown

    @dataclass
    class Reported(Message):
        """The activity has results. `what` says what was run or asked."""

        step: Step
        what: Mapping[str, object]
        metrics: Mapping[str, float]

    def __init__(self, activity: ActivityT, step: Step, state: AppState, view: FigureView) -> None:
        self.activity, self.step, self.state, self.view = activity, step, state, view
        self.session, self.host, self.course = state

    def open(self) -> None:
        self.show([])

    def run(self) -> None:
        raise NotImplementedError

    def modify(self) -> None: ...

    def paste_table(self, cells: str) -> None: ...

    def turn(self, notches: int, dial: int | None = None) -> None: ...

    def next_view(self) -> None: ...

    def update(self) -> None:
        """The session has changed, or a tick has passed."""

    def close(self) -> None: ...

    def show(self, figures: list[Figure]) -> None:
        if self.is_in_view:
            self.view.show(figures.copy)

    def report(self, what: Mapping[str, object], metrics: Mapping[str, float]) -> None:
        # Textual stops a message at its sender, which would otherwise be the panel.
        self.view.post_message(self.Reported(self.step, what, metrics).set_sender(self.view))
