"""The right half of the Lessons pane."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.reactive import var

from arithnet.course.lessons.dials import NAMES
from arithnet.course.lessons.lesson import Step
from arithnet.course.students.kept_tables import with_kept_table
from arithnet.course.students.lesson_session import LessonSession
from arithnet.errors import ArithnetError
from arithnet.tui.pane import AppState
from arithnet.tui.panes.lessons.base_driver import Driver
from arithnet.tui.panes.lessons.drivers import DRIVERS
from arithnet.tui.panes.lessons.exercise_drivers import ExerciseDriver, ReadOnlyExerciseDriver
from arithnet.tui.widgets.controls import Label, Scroller, Toolbar, ToolbarButton
from arithnet.tui.widgets.figure_view import FigureView


class ActivityPanel(Vertical):
    """Holds the driver of a step's activity, and shows its buttons, figures and status."""

    run_verb = var(Driver.run_verb)

    def __init__(self, state: AppState) -> None:
        super().__init__(id="live")
        self._state = state
        self._views = {False: FigureView(), True: FigureView(scrolls=True)}  # by `scrolls`
        self.driver: Driver[Any] | None = None
        self._changed: dict[Step, Any] = {}  # each activity as the student left it
        self._kept: dict[Step, Driver[Any]] = {}  # those that outlast their step

    def compose(self) -> ComposeResult:
        with Toolbar():
            yield ToolbarButton("", "go", id="go", classes="main")
            yield ToolbarButton("", "modify", id="modify")
            yield ToolbarButton("", "view", id="view")
        with Toolbar(id="dials"):
            for dial, name in enumerate(NAMES):
                yield ToolbarButton(f"{name} −", f"turn(-1, {dial})")
                yield ToolbarButton(f"{name} +", f"turn(1, {dial})")
        yield self._views[False]
        yield Scroller(self._views[True])
        yield Label(id="live-status")

    def on_mount(self) -> None:
        self._ticks = self.set_interval(0.3, self.redraw, pause=True)

    def on_unmount(self) -> None:
        self.forget_changes(list(self._kept))

    @property
    def has_unfinished_arena(self) -> bool:
        return any(each.needs_ticks for each in self._kept.values())

    @property
    def is_training(self) -> bool:
        return self.driver is not None and self.run_verb != Driver.run_verb

    def open(self, session: LessonSession) -> None:
        """Start the step's activity, with any changes that the student made to it before.

        If it is already training, it is left to go on.
        """
        step = session.step
        if self.driver and self.driver.step is step and self.is_training:
            return
        self.close()
        if activity := step.activity:
            # A stored run may be of an older lesson, or of a table that is no longer at hand.
            with suppress(ArithnetError, LookupError, TypeError):
                run, folder = session.record.runs[-1], session.progress.folder
                run_with_table = with_kept_table(folder, session.lesson.recall(step), run)
                activity = activity.as_last_run(run_with_table)
            self._start(DRIVERS[type(activity)], self._changed.get(step, activity), session)
        elif step.exercise:
            kind = ExerciseDriver if self._state.host.allows_code else ReadOnlyExerciseDriver
            self._start(kind, step.exercise, session)

    def redraw(self) -> None:
        driver = self.driver
        self.display = driver is not None
        if driver is None:
            return
        driver.update()
        self.run_verb = driver.run_verb
        (self._ticks.resume if driver.needs_ticks else self._ticks.pause)()
        labels = {"go": driver.run_label, "modify": driver.modify_label, "view": driver.view_label}
        for name, label in labels.items():
            button = self.query_one(f"#{name}", ToolbarButton)
            button.display = bool(label)
            button.set_text(label)
        self.query_one("#dials").display = driver.has_dials
        self.query_one("#live-status", Label).set_text(driver.status)
        self._views[False].display = not driver.scrolls
        self.query_one(Scroller).display = driver.scrolls

    def update_kept(self, steps: Sequence[Step]) -> None:
        """Let what goes on behind these steps finish, and so count."""
        for step in self._kept.keys() & steps:
            if (driver := self._kept[step]) is not self.driver:
                driver.update()

    def _start(self, kind: type[Driver[Any]], activity: object, session: LessonSession) -> None:
        step, view = session.step, self._views[kind.scrolls]
        self.driver = self._kept.get(step) or kind(activity, step, self._state, view)
        if kind.outlasts_step:
            self._kept[step] = self.driver
        self.driver.is_in_view = True
        if session.record.runs and self.driver.status == Driver.status:
            self.driver.status = "You did this earlier. Press Space to do it again."
        self.driver.open()

    def forget_changes(self, steps: Sequence[Step]) -> None:
        self.close()
        self._changed = {step: each for step, each in self._changed.items() if step not in steps}
        for step in self._kept.keys() & steps:
            self._kept.pop(step).close()

    def close(self) -> None:
        self._ticks.pause()
        if self.driver:
            self._changed[self.driver.step], self.driver.is_in_view = self.driver.activity, False
            if not self.driver.outlasts_step:
                self.driver.close()
        self.driver = None
