"""The teacher's screen for marking written answers."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Footer

from arithnet.course.grading.marking import MarkingSession
from arithnet.course.lessons.lesson import MAX_MARKS
from arithnet.course.lessons.library import Library
from arithnet.course.lessons.prose import plain_paragraphs, unmarked_field
from arithnet.errors import ArithnetError, printable, shorten
from arithnet.tui.pane import hidden
from arithnet.tui.themes import ThemedApp
from arithnet.tui.widgets.controls import Label, Scroller, set_texts
from arithnet.tui.widgets.dialogs import ChoiceDialog, InputDialog, MessageDialog, errors_notified

RELOAD_SECONDS = 2
HELP = [
    "A digit gives that mark, and goes on to the next answer that needs one. So add any comment "
    "first, or come back with ←. Everything is saved at once.",
    "c writes a comment, and e picks one that you wrote earlier. ← and → move between answers, "
    "[ and ] between questions, and ↑ ↓ scroll. Names are hidden until you press n.",
    "In a served class, r lets students see their marks for this lesson, or stops that. For "
    "hand-ins, 'arithnet lessons feedback' writes a page for each student.",
]


class MarkingApp(ThemedApp):
    """One answer at a time, under its question and rubric."""

    ENABLE_COMMAND_PALETTE = False
    CSS_PATH = "app.tcss"
    CSS = """
    #place { padding: 0 1; background: $surface; color: $accent; text-style: bold; }
    Scroller { padding: 0 1; }
    Scroller Label { margin-top: 1; }
    #rubric { color: $primary; }
    #answer { padding-left: 1; border-left: solid $accent; }
    #given { padding: 0 1; text-style: bold; background: $surface; }
    """
    BINDINGS = [
        Binding("c", "comment", "Comment"),
        Binding("e", "earlier", "Earlier ones"),
        Binding("right", "move(1)", "Answers", key_display="←→"),
        Binding("n", "names", "Names"),
        Binding("r", "release", "Release"),
        Binding("question_mark", "help", "Help", key_display="?"),
        Binding("q", "quit", "Quit"),
        hidden("enter", "move(0)"),
        hidden("left", "move(-1)"),
        hidden("right_square_bracket,pagedown", "move_question(1)"),
        hidden("left_square_bracket,pageup", "move_question(-1)"),
        hidden("down", "scroll_by(3)"),
        hidden("up", "scroll_by(-3)"),
        hidden("t", "switch_theme"),
        *(hidden(str(points), f"give({points})") for points in range(MAX_MARKS + 1)),
    ]

    def __init__(self, session: MarkingSession, library: Library) -> None:
        super().__init__()
        self.session, self._library, self._shows_names = session, library, False

    def compose(self) -> ComposeResult:
        yield Label(id="place")
        yield Scroller(Label(id="question"), Label(id="rubric"), Label(id="answer"))
        yield Label(id="given")
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self.redraw()
        self.run_worker(self._follow_changes())

    async def _follow_changes(self) -> None:
        while True:
            await asyncio.sleep(RELOAD_SECONDS)
            with suppress(ArithnetError):  # the next mark will say so, if it lasts
                new_work = await asyncio.to_thread(self.session.read_new_work)
                self.session.refresh(new_work)
                if self.is_running:  # or the app is closing, and its widgets are gone
                    self.redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "release" or self.session.is_served

    def redraw(self) -> None:
        session, (lesson, step, hand_in) = self.session, self.session.answer
        same, left = session.same_question, len(session.waiting)
        place = [
            f"Lesson {self._library.label(lesson)}: {step.title}",
            f"answer {same.index(session.index) + 1} of {len(same)}",
            f"{left:,} to mark in all" if left else "all marked",
            *(["released"] if session.is_released else []),
        ]
        answer = "\n".join(map(printable, session.scored.answer.strip().splitlines()))
        set_texts(
            self.screen_stack[0],
            place=" · ".join(place),
            question="\n".join(plain_paragraphs(step.text)),
            rubric=f"Rubric: {unmarked_field(step.rubric) or 'none is given.'}",
            answer=f"{hand_in.name}:\n{answer}" if self._shows_names else answer,
            given=self._given(),
        )

    def _given(self) -> str:
        given, out_of = self.session.scored.feedback, self.session.answer.step.out_of
        lines = [f"Press 0 to {out_of} to mark it."]
        if given and given.points is not None:
            lines = [f"Mark: {given.points} out of {out_of}."]
        if given and given.is_outdated:
            lines.append(f"The answer has changed since. Press 0 to {out_of} to mark it again.")
        if self.session.has_changed:
            lines.append("The student has just changed this. Press Enter to see the new version.")
        if given and given.comment:
            lines.append(f"Comment: {shorten(printable(given.comment), 300)}")
        return "\n".join(lines)

    def _attempt(self, action: Callable[[], None]) -> None:
        with errors_notified(self):
            action()
        self.screen_stack[0].query_one(Scroller).scroll_home(animate=False)
        self.redraw()

    def action_give(self, points: int) -> None:
        self._attempt(partial(self.session.give_points, points))

    def action_move(self, by: int) -> None:
        self._attempt(partial(self.session.move, by))

    def action_move_question(self, by: int) -> None:
        self._attempt(partial(self.session.move_question, by))

    def action_scroll_by(self, lines: int) -> None:
        self.query_one(Scroller).scroll_relative(y=lines, animate=False)

    def action_names(self) -> None:
        self._shows_names = not self._shows_names
        self.redraw()

    def action_release(self) -> None:
        self._attempt(self.session.switch_release)

    def _comment(self, text: str) -> None:
        self.session.give_comment(text)
        self.redraw()

    def action_comment(self) -> None:
        given = self.session.scored.feedback
        prompt, now = "For the student to read:", given.comment if given else ""
        self.push_screen(InputDialog("Comment", prompt, self._comment, now))

    def action_earlier(self) -> None:
        if comments := {printable(each): each for each in self.session.earlier_comments}:
            options = dict.fromkeys(comments, "")
            self.push_screen(
                ChoiceDialog("Earlier comments", options, lambda c: self._comment(comments[c]))
            )
        else:
            self.notify("You have written no comment yet. Press c.")

    def action_help(self) -> None:
        self.push_screen(MessageDialog("Marking", HELP))
