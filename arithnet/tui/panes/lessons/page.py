"""The left half of the Lessons pane."""

from collections.abc import Iterator

from rich.markdown import Markdown
from rich.theme import Theme
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from arithnet.course.lessons.lesson import LETTERS, StepKind
from arithnet.course.lessons.prose import parse_prose, unmarked_field
from arithnet.course.students.lesson_session import LessonSession
from arithnet.tui.widgets.controls import Label

_PLAIN_CODE = Theme({"markdown.code": "bold", "markdown.item.bullet": "bold"})


class OptionLabel(Label):
    """One choice of a question, which can be clicked."""

    def __init__(self, index: int) -> None:
        super().__init__(classes="choice")
        self.index = index

    def on_click(self) -> None:
        self.app.call_later(
            self.app.run_action, f"choose({self.index})", self.query_ancestor("Pane")
        )


class Page(VerticalScroll, can_focus=False):
    """A step's prose, choices and feedback."""

    def compose(self) -> ComposeResult:
        yield Label(id="heading")
        yield Static(id="prose")
        yield from map(OptionLabel, range(len(LETTERS)))
        yield Label(id="feedback")
        yield Label(id="what-now")

    def on_mount(self) -> None:
        self.app.console.push_theme(_PLAIN_CODE)

    def show(self, session: LessonSession, remark: str, is_new: bool) -> None:
        step, record = session.step, session.record
        if is_new:
            heading = f"{step.kind.capitalize()}: {step.title}"
            self.query_one("#heading", Label).set_text(heading, layout=True)
            prose = Markdown("", "ansi_dark", hyperlinks=False)
            prose.parsed = parse_prose(step.text)
            self.query_one("#prose", Static).update(prose)
        tried = [step.option(each) for each in record.tries]
        for choice in self.query(OptionLabel):
            choice.display = choice.index < len(step.options)
            if choice.display:
                option = step.options[choice.index]
                mark = "▶" if step.kind is StepKind.PREDICT else "✓" if option.right else "✗"
                mark = mark if option in tried else " "
                if step.wants_all:
                    is_ticked = option.right if record.done else choice.index in session.ticked
                    mark = "[x]" if is_ticked else "[ ]"
                start = f"{mark} {LETTERS[choice.index]}) "
                text = unmarked_field(option.text).replace("\n", "\n" + " " * len(start))
                choice.set_text(start + text, layout=True)
        feedback = self.query_one("#feedback", Label)
        text = "\n\n".join(filter(None, _feedback(session, remark)))
        changed, feedback.display = text != feedback.text, bool(text)
        feedback.set_text(text, layout=True)
        self.query_one("#what-now", Label).set_text(_what_now(session), layout=True)
        if is_new:
            self.scroll_home(animate=False)
        elif changed:
            self.call_after_refresh(self.scroll_to_widget, feedback, animate=False, top=True)


def _feedback(session: LessonSession, remark: str) -> Iterator[str]:
    step, record = session.step, session.record
    yield from (
        f"Hint: {unmarked_field(hint)}" for hint in step.hints[: record.hints] if not record.done
    )
    if record.revealed:
        is_code = step.kind is not StepKind.QUESTION
        yield f"Solution: {session.solution if is_code else unmarked_field(session.solution)}"
    last = record.tries[-1] if record.tries else ""
    if step.kind is StepKind.PREDICT and last:
        yield f"Your prediction: {unmarked_field(last)}"
    elif step.kind is StepKind.EXPLAIN:
        yield last and f"You wrote: {last}"
    elif step.wants_all and last:
        reasons = [
            unmarked_field(each.why)
            for each in step.picked(last)
            if each.right == step.is_right(last)
        ]
        yield " ".join(["✓ Right." if step.is_right(last) else "✗ Not those.", *reasons]).strip()
    elif step.kind is StepKind.QUESTION and last:
        option = step.option(last)
        verdict = (
            "✓ Right." if step.is_right(last) else "✗ Not that." if option else f"✗ Not {last}."
        )
        yield f"{verdict} {unmarked_field(option.why) if option else ''}".strip()
    yield remark
    if record.done and step.kind is StepKind.CHALLENGE:
        yield "✓ Solved."
    if record.done and step.activity and session.prediction:
        yield f"You predicted: {unmarked_field(session.prediction)}"
    if record.done:
        yield unmarked_field(step.result)


def _what_now(session: LessonSession) -> str:
    step = session.step
    if session.record.done:
        last = session.index == len(session.lesson.steps) - 1
        onward = f"Enter: next {'lesson' if last else 'step'}."
        return f"Space edits. {onward}" if step.kind is StepKind.EXPLAIN else onward
    if step.wants_all:
        return "Tick all that apply, by their letters. Then press Enter."
    if step.options:
        return f"Press a letter, a to {LETTERS[len(step.options) - 1]}."
    if step.kind.takes_answer or step.kind is StepKind.EXPLAIN:
        return "Enter: type your answer."
    if step.kind is StepKind.CODE:
        return "Optional. Space starts it, and → skips it."
    return "Space: go. h: hint. s: solution." if step.kind is StepKind.CHALLENGE else "Space: go."
