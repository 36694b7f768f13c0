"""Step through a lesson, with its text on the left and whatever is live on the right."""

from collections.abc import Callable
from functools import partial

from anyascii import anyascii
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.timer import Timer
from textual.widget import Widget

from arithnet.course.grading.hand_in import hand_in_file
from arithnet.course.lessons.lesson import LETTERS, Lesson
from arithnet.course.lessons.terms import glossary
from arithnet.course.students.drafts import Drafts
from arithnet.course.students.lesson_session import ABOUT_A_RUN, LessonSession
from arithnet.course.students.progress import folder_name
from arithnet.errors import ArithnetError
from arithnet.tui.pane import BROUGHT, AppState, Pane, hidden
from arithnet.tui.panes.lessons.base_driver import Driver
from arithnet.tui.panes.lessons.menus import confirmation, lesson_menu, route_menu, step_menu
from arithnet.tui.panes.lessons.page import Page, what_now
from arithnet.tui.panes.lessons.panel import ActivityPanel
from arithnet.tui.widgets.controls import Label, Toolbar, ToolbarButton, set_texts
from arithnet.tui.widgets.dialogs import InputDialog, MessageDialog

RETRY_SECONDS = 3
DRAFT_SECONDS = 0.3  # from a key until the draft is on disk


class LessonsPane(Pane):
    """The Lessons pane: a `Page` beside an `ActivityPanel`."""

    TITLE = "Lessons"
    HELP = (
        "Each lesson asks you to guess, and then lets a real run settle it. A prediction is never "
        "marked wrong. The last line says what to press. "
        "Where there is a box, what you type goes into it; Esc leaves the box, so "
        "that letters work as keys again. Shift+Enter or Ctrl+J starts a new line.\n\n"
        "Your place and your answers are saved as you go. A lesson's run is also in the Train and "
        "Inside panes, if you want a closer look."
    )
    BINDINGS = [
        Binding("enter", "onward", "Next", tooltip="Answer this step, or go on once it is done"),
        Binding("left", "move(-1)", "Back", tooltip="Previous step"),
        hidden("right", "move(1)", "Next step, done or not"),
        Binding("space", "go", "Run", tooltip="Run, pause, or ask"),
        Binding("l", "lessons", "Lessons", tooltip="Choose a lesson or a route"),
        hidden("m", "modify", "Modify what this step lets you"),
        hidden("v", "view", "Another figure or view"),
        hidden("h,tab", "hint", "Take a hint (or Tab)"),
        hidden("plus,equals_sign", "turn(1)", "Turn a dial up", "+"),
        hidden("minus", "turn(-1)", "Turn it down"),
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
        self.classroom = classroom = self.course.classroom
        lesson = classroom.hold[0] if classroom and classroom.hold else self.course.lesson_to_offer
        self.lesson_session = LessonSession(lesson, self.progress, classroom)
        self._teachers_last: object = None  # the pacing and marks that are on the screen
        self.page, self.panel = Page(), ActivityPanel(state)
        self._marked: set[str] = set()  # the lessons whose feedback has been mentioned
        self._remark = ""
        self._is_at_the_end = False
        self._drafts = Drafts(self.progress.folder)
        self._draft_timer: Timer | None = None

    def compose(self) -> ComposeResult:
        with Toolbar():
            yield ToolbarButton("Lessons ▼", "lessons")
            yield ToolbarButton("Steps ▼", "jump")
            yield ToolbarButton("◀", "move(-1)", classes="once")
            yield ToolbarButton("Next ▶", "onward", classes="main")
            yield ToolbarButton("Hint", "hint", id="hint", classes="once")
            yield ToolbarButton("Solution", "solution", id="solution")
            yield ToolbarButton("Glossary", "glossary")
            yield ToolbarButton("Hand in", "hand_in")
        yield Label(id="status")
        with Horizontal():
            yield self.page
            yield self.panel
        yield Label(id="what-now")

    def on_mount(self) -> None:
        self._arrive()
        self.watch(self.panel, "run_verb", self._say_what_now, init=False)
        self.set_interval(RETRY_SECONDS, self._retry_saving)
        self.set_interval(1, lambda: self.panel.update_kept(self.lesson_session.lesson.steps))
        for line in self.library.notes[:3]:
            self.notify(line, markup=False, timeout=15)

    def _retry_saving(self) -> None:
        if not self.progress.saving:
            self.progress.save()
            if self.progress.saving:
                self.redraw()

    def enter(self) -> None:
        self.session.want_inside(True)
        self.redraw()
        self.enter_box()

    def leave(self) -> None:
        self.session.want_inside(False)

    # Showing

    def redraw(self, is_new: bool = False) -> None:
        session, is_at_a_step = self.lesson_session, not self._is_at_the_end
        step_number = f"step {session.index + 1} of {len(session.lesson.steps)}"
        place = [self.library.heading(session.lesson), step_number if is_at_a_step else "the end"]
        set_texts(self, status=" · ".join(place if self.progress.saving else [*place, "not saved"]))
        self.query_one("#hint").display = is_at_a_step and bool(session.step.hints)
        self.query_one("#solution").display = is_at_a_step and bool(session.solution)
        if is_at_a_step:
            self.page.show(session, self._remark or self.page.writing_box.problem, is_new)
        else:
            self.page.show_ending(session)
        self._say_what_now()
        while self.progress.notes:
            self.notify(self.progress.notes.pop(0), markup=False, severity="warning", timeout=15)
        self.session_changed()

    def _say_what_now(self) -> None:
        box = self.page.box
        is_typing = box is not None and self.screen.focused is box
        text = what_now(self.lesson_session, is_typing, self.panel.run_verb)
        if self._is_at_the_end:
            following = self._following
            onward = (
                f"Enter: lesson {self.library.heading(following)}" if following else "l: lessons."
            )
            text = f"x: hand in. {onward}"
        set_texts(self, **{"what-now": text})

    @property
    def box(self) -> Widget | None:
        return self.page.box

    @property
    def loss_on_quitting(self) -> str:
        return "The lesson's arena has not finished." if self.panel.has_unfinished_arena else ""

    def enter_box(self) -> None:
        super().enter_box()
        self._say_what_now()

    def on_descendant_focus(self) -> None:
        self._say_what_now()

    def on_descendant_blur(self) -> None:
        if self.is_running:
            self._say_what_now()

    def session_changed(self) -> None:
        self.panel.redraw()

    def on_driver_reported(self, message: Driver.Reported) -> None:
        # A run may finish while the student is at a question about it.
        if any(step is message.step for step in self.lesson_session.lesson.steps):
            self.lesson_session.report(message.what, message.metrics, message.step)
            self.redraw()

    def _arrive(self, from_step_before: bool = False) -> None:
        """Show the current step. A question about a run keeps that run in view."""
        step, self._remark, self._is_at_the_end = self.lesson_session.step, "", False
        if not (from_step_before and step.kind in ABOUT_A_RUN):
            self.panel.open(self.lesson_session)
        draft = self._drafts.text(self.lesson_session.lesson, step)
        self.page.short_box.start_with("" if step.options else draft)
        if step.wants_all:
            self.lesson_session.ticked = {step.options.index(each) for each in step.picked(draft)}
        self.redraw(is_new=True)
        self.enter_box()

    @property
    def _following(self) -> Lesson | None:
        return self.library.after(self.lesson_session.lesson, self.progress.route)

    def _keep_typing(self) -> None:
        self.page.writing_box.save()
        self._keep_draft()

    def _keep_draft(self) -> None:
        session, self._draft_timer = self.lesson_session, None
        text = "" if session.record.done else session.ticked_text or self.page.short_box.value
        self._drafts.keep(session.lesson, session.step, text)

    def _keep_draft_soon(self) -> None:
        self._draft_timer = self._draft_timer or self.set_timer(DRAFT_SECONDS, self._keep_draft)

    def on_input_changed(self) -> None:
        self._keep_draft_soon()

    def on_unmount(self) -> None:
        self._keep_draft()

    def _attempt(self, action: Callable[[], None]) -> None:
        try:
            action()
        except ArithnetError as error:
            self.show_message(str(error))
        self.redraw()

    def _vary(self, action: Callable[[], None]) -> None:
        """Do something to the activity in view that the lesson did not write."""

        def vary() -> None:
            driver = self.panel.driver
            self.lesson_session.check_may_vary(driver.step if driver else None)
            action()

        self._attempt(vary)

    # Moving

    def _open(self, lesson: Lesson, index: int | None = None) -> None:
        self._keep_typing()
        self.lesson_session = LessonSession(lesson, self.progress, self.classroom, index)
        self._arrive()

    def teacher_changed(self, is_brought: bool) -> str:
        classroom, session = self.classroom, self.lesson_session
        if classroom is None or self._teachers_last == (classroom.pacing, classroom.marks):
            return ""
        self._teachers_last = classroom.pacing, classroom.marks
        place, why = classroom.brought_to if is_brought else None, ""
        lesson, index = place or (session.lesson, session.index + self._is_at_the_end)
        if (hold := classroom.hold) and not classroom.allows(lesson, index):
            why = "Your teacher is holding the class, so you are here for now."
            self._open(hold[0], hold[1] if lesson is hold[0] else None)
        elif place and (place != (session.lesson, session.index) or self._is_at_the_end):
            why = BROUGHT
            self._open(*place)
        else:
            self.redraw()
        self._mention_feedback()
        return why

    def _mention_feedback(self) -> None:
        assert self.classroom
        marked = {each.lesson for each in self.classroom.marks.marks}
        lessons = [each for each in self.library.lessons.values() if each.id in marked]
        if marked - self._marked:
            labels = ", ".join(map(self.library.label, lessons))
            self.notify(
                f"Your teacher's marks are beside your writing in lesson {labels}.", timeout=10
            )
        self._marked = marked

    def _go_to(self, index: int) -> None:
        self._keep_typing()
        before = self.lesson_session.index
        self.lesson_session.go_to(index)
        self._arrive(from_step_before=index == before + 1)

    def action_move(self, by: int) -> None:
        session = self.lesson_session
        if self._is_at_the_end and by < 0:
            self._arrive()
        elif self._is_at_the_end and (following := self._following):
            self._attempt(partial(self._open, following))
        elif self._is_at_the_end:
            self.show_message(
                "That was your route's last lesson. Press x to hand in, or l for more."
            )
        elif session.index + by < len(session.lesson.steps) or session.is_held:
            self._attempt(partial(self._go_to, session.index + by))
        else:
            self._keep_typing()
            self._is_at_the_end = True
            self.panel.close()
            self.redraw()
            self.enter_box()

    def action_lessons(self) -> None:
        def follow(route: str) -> None:
            self._open(self.course.start_of(route))  # first, as a hold may refuse it
            self.progress.choose_route(route)
            self.redraw()

        def change_route() -> None:
            self.app.push_screen(route_menu(self.course, follow))

        current = self.lesson_session.lesson
        self.app.push_screen(lesson_menu(self.course, current, self._open, change_route))

    def action_jump(self) -> None:
        self.app.push_screen(step_menu(self.lesson_session, self._go_to))

    def action_scroll_by(self, which: str, lines: int) -> None:
        self.query_one(which).scroll_relative(y=lines, animate=False)

    # Answering

    def action_onward(self) -> None:
        step = self.lesson_session.step
        self.page.writing_box.save()
        if self._is_at_the_end or self.lesson_session.record.done:
            self.action_move(1)
        elif self.page.short_box.display and self.page.short_box.value.strip():
            self.on_input_submitted()
        elif ticked := self.lesson_session.ticked_text:
            self._attempt(partial(self.lesson_session.answer, ticked))
        elif step.options:
            self.show_message("Press the letter of your choice.")
        elif self.panel.driver and self.panel.driver.has_dials and not self.page.box:
            self.show_message("Turn a dial with + or -, or press → to skip this step.")
        elif self.panel.is_training and not self.page.box:
            self.show_message("Wait for the run to finish, or press → to skip it.")
        else:
            self.action_go()

    def on_input_submitted(self) -> None:
        box = self.page.short_box
        try:
            self.lesson_session.answer(box.value)
            box.value = self._remark = ""
        except ArithnetError as error:
            self._remark = str(error)
        self.redraw()
        self.enter_box()

    def on_writing_box_saved(self) -> None:
        self.redraw()

    def on_writing_box_submitted(self) -> None:
        if self.page.writing_box.problem:  # it has been on the page, but may have been missed
            self.show_message(self.page.writing_box.problem)
        if self.lesson_session.record.done:
            self.action_move(1)
        else:
            self.show_message("Type your answer first, or press → to skip it.")

    def action_go(self) -> None:
        if self.page.box:
            self.enter_box()
        elif driver := self.panel.driver:
            (self._vary if driver.takes_questions else self._attempt)(driver.run)

    def action_turn(self, notches: int, dial: int | None = None) -> None:
        if self.panel.driver:
            self._vary(partial(self.panel.driver.turn, notches, dial))

    def paste_table(self, cells: str) -> None:
        if self.panel.driver and self.panel.driver.takes_tables:
            self._vary(partial(self.panel.driver.paste_table, cells))
        else:
            super().paste_table(cells)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not self._is_at_the_end or action not in ("choose", "hint", "solution")

    def action_choose(self, index: int) -> None:
        if index < len(self.lesson_session.step.options):
            self._attempt(partial(self.lesson_session.choose, index))
            self._keep_draft_soon()

    def action_modify(self) -> None:
        if self.panel.driver and self.panel.driver.modify_label:
            self._vary(self.panel.driver.modify)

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
        lesson = self.lesson_session.lesson  # the teacher may move the class while this asks

        def reset() -> None:
            if lesson is not self.lesson_session.lesson:
                return
            self.lesson_session.check_may_vary()
            self.page.writing_box.write_for(None)
            self.page.short_box.value, self.lesson_session.ticked = "", set()
            self._drafts.forget(lesson.id)
            self.panel.forget_changes(lesson.steps)
            self.progress.reset(lesson.id)
            self._open(lesson)

        self.app.push_screen(
            confirmation("Reset this lesson", "answers go, but first tries stand", reset)
        )

    def action_glossary(self) -> None:
        self.app.push_screen(
            MessageDialog(
                "Glossary", [f"{term}: {meaning}" for term, meaning in glossary().items()]
            )
        )

    def action_hand_in(self) -> None:
        self._keep_typing()

        def save(name: str) -> None:
            file = f"hand-in-{folder_name(anyascii(name))}.json", hand_in_file(self.progress, name)
            # Later, once the question has closed.
            self.app.call_later(self.host.save, self.app, "Hand in", *file)

        if self.host.asks_for_name:
            prompt = "Your name, as your teacher knows it:"
            self.app.push_screen(InputDialog("Hand in", prompt, save, self.progress.student))
        else:
            self._attempt(partial(save, self.progress.student))
