"""Step through a lesson, with its text on the left and whatever is live on the right."""

from collections.abc import Callable
from functools import partial

from anyascii import anyascii
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from arithnet.course.grading.hand_in import hand_in_file
from arithnet.course.lessons.lesson import LETTERS, Lesson, StepKind
from arithnet.course.lessons.library import glossary
from arithnet.course.lessons.prose import last_paragraph
from arithnet.course.students.lesson_session import LessonSession
from arithnet.course.students.progress import folder_name
from arithnet.errors import ArithnetError
from arithnet.tui.pane import Pane, hidden
from arithnet.tui.panes.lessons.base_driver import Driver
from arithnet.tui.panes.lessons.menus import confirmation, lesson_menu, step_menu
from arithnet.tui.panes.lessons.page import Page
from arithnet.tui.panes.lessons.panel import ActivityPanel
from arithnet.tui.panes.lessons.writing import WritingDialog
from arithnet.tui.state import AppState
from arithnet.tui.widgets.controls import Label, Toolbar, ToolbarButton, set_texts
from arithnet.tui.widgets.dialogs import InputDialog, MessageDialog

RETRY_SECONDS = 3


class LessonsPane(Pane):
    """The Lessons pane: a `Page` beside an `ActivityPanel`."""

    TITLE = "Lessons"
    HELP = (
        "Each lesson asks you to guess, and then lets a real run settle it. A prediction is never "
        "marked wrong. The last line of each step says what to press.\n\n"
        "Your place and your answers are saved as you go. A lesson's run is also in the Train and "
        "Inside panes, if you want a closer look."
    )
    BINDINGS = [
        Binding("enter", "onward", "Next", tooltip="Answer this step, or go on once it is done"),
        Binding("left", "move(-1)", "Back", tooltip="Previous step"),
        hidden("right", "move(1)", "Next step, done or not"),
        Binding("space", "go", "Run", tooltip="Run, pause, or ask"),
        Binding("l", "lessons", "Lessons", tooltip="Choose a lesson"),
        hidden("m", "modify", "Modify what this step lets you"),
        hidden("v", "view", "Another figure or view"),
        hidden("h", "hint", "Take a hint"),
        hidden("s", "solution", "Show the solution"),
        hidden("j", "jump", "Jump to a step"),
        hidden("g", "glossary", "Open the glossary"),
        hidden("r", "reset", "Clear this lesson's answers"),
        hidden("x", "hand_in", "Save a file for your teacher"),
        hidden("down", "scroll_by('Page', 3)", "Scroll the text", "↑ ↓"),
        hidden("up", "scroll_by('Page', -3)"),
        hidden("pagedown", "scroll_by('Scroller', 10)", "Scroll the answers"),
        hidden("pageup", "scroll_by('Scroller', -10)"),
        *(hidden(letter, f"choose({index})") for index, letter in enumerate(LETTERS)),
    ]

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.library, self.progress = self.course.library, self.course.progress
        self.lesson_session = LessonSession(self.course.lesson_to_offer, self.progress)
        self.panel = ActivityPanel(state)
        self._remark = ""

    def compose(self) -> ComposeResult:
        with Toolbar():
            yield ToolbarButton("Lessons ▼", "lessons")
            yield ToolbarButton("Steps ▼", "jump")
            yield ToolbarButton("◀", "move(-1)")
            yield ToolbarButton("Next ▶", "onward", main=True)
            yield ToolbarButton("Hint", "hint", id="hint")
            yield ToolbarButton("Solution", "solution", id="solution")
            yield ToolbarButton("Glossary", "glossary")
            yield ToolbarButton("Hand in", "hand_in")
        yield Label(id="status")
        with Horizontal():
            yield Page()
            yield self.panel

    def on_mount(self) -> None:
        self._arrive()
        self.set_interval(RETRY_SECONDS, self._retry_saving)
        for problem in self.library.problems[:3]:
            self.notify(f"A lesson did not load. {problem}", markup=False, timeout=15)

    def _retry_saving(self) -> None:
        if not self.progress.saving:
            self.progress.save()
            if self.progress.saving:
                self.redraw()

    def enter(self) -> None:
        self.session.want_inside(True)
        super().enter()

    def leave(self) -> None:
        self.session.want_inside(False)

    # Showing

    def redraw(self, is_new: bool = False) -> None:
        lesson_session, lesson = self.lesson_session, self.lesson_session.lesson
        place = f"{self.library.number(lesson)}. {lesson.title}"
        place += f" · step {lesson_session.index + 1} of {len(lesson.steps)}"
        set_texts(self, status=place if self.progress.saving else f"{place} · not saved")
        self.query_one("#hint").display = bool(lesson_session.step.hints)
        self.query_one("#solution").display = bool(lesson_session.solution)
        self.query_one(Page).show(lesson_session, self._remark, is_new)
        while self.progress.notes:
            self.notify(self.progress.notes.pop(0), markup=False, severity="warning", timeout=15)
        self.session_changed()

    def session_changed(self) -> None:
        self.panel.redraw()

    def on_driver_reported(self, message: Driver.Reported) -> None:
        if message.step is self.lesson_session.step:
            self.lesson_session.report(message.what, message.metrics)
            self._remark = (
                "" if self.lesson_session.record.done else "✗ Not yet. Try something else."
            )
            self.redraw()

    def _arrive(self, from_step_before: bool = False) -> None:
        """Show the current step. A question about a run keeps that run in view."""
        step, self._remark = self.lesson_session.step, ""
        if not (from_step_before and step.kind in (StepKind.QUESTION, StepKind.EXPLAIN)):
            self.panel.open(step)
        self.redraw(is_new=True)

    def _attempt(self, action: Callable[[], None]) -> None:
        try:
            action()
        except ArithnetError as error:
            self.show_message(str(error))
        self.redraw()

    # Moving

    def _open(self, lesson: Lesson) -> None:
        self.lesson_session = LessonSession(lesson, self.progress)
        self._arrive()

    def _go_to(self, index: int) -> None:
        before = self.lesson_session.index
        self.lesson_session.go_to(index)
        self._arrive(from_step_before=index == before + 1)

    def action_move(self, by: int) -> None:
        lessons = list(self.library.lessons.values())
        number = self.library.number(self.lesson_session.lesson)
        if self.lesson_session.index + by < len(self.lesson_session.lesson.steps):
            self._attempt(partial(self._go_to, self.lesson_session.index + by))
        elif number < len(lessons):
            self._open(lessons[number])
        else:
            self.show_message(
                "That was the last lesson. Press x to save a hand-in for your teacher."
            )

    def action_lessons(self) -> None:
        self.app.push_screen(lesson_menu(self.library, self.lesson_session, self._open))

    def action_jump(self) -> None:
        self.app.push_screen(step_menu(self.lesson_session, self._go_to))

    def action_scroll_by(self, which: str, lines: int) -> None:
        self.query_one(which).scroll_relative(y=lines, animate=False)

    # Answering

    def action_onward(self) -> None:
        step = self.lesson_session.step
        if self.lesson_session.record.done:
            self.action_move(1)
        elif self.lesson_session.ticked:
            self._attempt(self.lesson_session.answer_with_ticked)
        elif step.options:
            self.show_message("Press the letter of your choice.")
        else:
            self.action_go()

    def action_go(self) -> None:
        step, record = self.lesson_session.step, self.lesson_session.record
        prompt = "\n".join(last_paragraph(step.text)[:400].split("\n")[:8])

        if step.kind is StepKind.EXPLAIN:
            writing = WritingDialog(prompt, self.lesson_session)
            self.app.push_screen(writing, lambda _: self.redraw())
        elif step.kind.takes_answer and not step.options and not record.done:
            question = InputDialog(step.title, prompt, self.lesson_session.answer)
            self.app.push_screen(question, lambda _: self.redraw())
        elif self.panel.driver:
            self._attempt(self.panel.driver.run)

    def action_choose(self, index: int) -> None:
        if index < len(self.lesson_session.step.options):
            self._attempt(partial(self.lesson_session.choose, index))

    def action_modify(self) -> None:
        if self.panel.driver and self.panel.driver.modify_label:
            self._attempt(self.panel.driver.modify)

    def action_view(self) -> None:
        if self.panel.driver:
            self._attempt(self.panel.driver.next_view)

    def action_hint(self) -> None:
        self._attempt(self.lesson_session.take_hint)

    def action_solution(self) -> None:
        if self.lesson_session.solution and not self.lesson_session.record.done:
            reveal = partial(self._attempt, self.lesson_session.reveal)
            self.app.push_screen(
                confirmation("Show the solution", "your record will say so", reveal)
            )

    def action_reset(self) -> None:
        def reset() -> None:
            self.progress.reset(self.lesson_session.lesson.id)
            self._open(self.lesson_session.lesson)

        self.app.push_screen(confirmation("Reset this lesson", "its answers are deleted", reset))

    def action_glossary(self) -> None:
        self.app.push_screen(
            MessageDialog(
                "Glossary", [f"{term}: {meaning}" for term, meaning in glossary().items()]
            )
        )

    def action_hand_in(self) -> None:
        def save(name: str) -> None:
            file = f"hand-in-{folder_name(anyascii(name))}.json", hand_in_file(self.progress, name)
            # Later, once the question has closed.
            self.app.call_later(self.host.save, self.app, "Hand in", *file)

        if self.host.asks_for_name:
            prompt = "Your name, as your teacher knows it:"
            self.app.push_screen(InputDialog("Hand in", prompt, save, self.progress.student))
        else:
            self._attempt(partial(save, self.progress.student))
