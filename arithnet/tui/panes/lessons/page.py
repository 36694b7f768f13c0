"""The left half of the Lessons pane."""

from collections.abc import Iterator

from rich.markdown import Markdown
from rich.theme import Theme
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from arithnet.course.lessons.activities import DialsActivity
from arithnet.course.lessons.lesson import LETTERS, StepKind
from arithnet.course.lessons.prose import parse_prose, unmarked_field
from arithnet.course.students.lesson_session import LessonSession
from arithnet.errors import printable
from arithnet.tui.panes.lessons.answer_boxes import ShortAnswerBox, WritingBox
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
    """A step's prose, its choices or its box, and its feedback."""

    def __init__(self) -> None:
        super().__init__()
        self.short_box, self.writing_box = ShortAnswerBox(), WritingBox()

    @property
    def box(self) -> ShortAnswerBox | WritingBox | None:
        """The one that the step has, if any."""
        return next((each for each in (self.short_box, self.writing_box) if each.display), None)

    def compose(self) -> ComposeResult:
        yield Label(id="heading")
        yield Static(id="prose")
        yield from map(OptionLabel, range(len(LETTERS)))
        yield self.short_box
        yield self.writing_box
        yield Label(id="feedback")

    def on_mount(self) -> None:
        self.app.console.push_theme(_PLAIN_CODE)

    def show_ending(self, session: LessonSession) -> None:
        """What the lesson found, and what the student left out."""
        self.writing_box.write_for(None)
        self.query("OptionLabel, ShortAnswerBox, WritingBox").set(display=False)
        findings = "\n\n".join(session.findings) or "You have reached the end."
        self._show_prose("What you found", findings)
        undone = session.progress.undone(session.lesson)
        skipped = [f"{at + 1}. {session.lesson.steps[at].heading}" for at in undone]
        summary = "Skipped, and j goes back to them:" if skipped else "✓ Every step is done."
        marked = ((step, session.feedback(step)) for step in session.lesson.steps)
        comments = [
            f"Your teacher, on {step.title}: {printable(text)}" for step, text in marked if text
        ]
        self._show_feedback("\n".join([summary, *skipped, *comments]))
        self.scroll_home(animate=False)

    def _show_prose(self, heading: str, text: str) -> None:
        self.query_one("#heading", Label).set_text(heading)
        prose = Markdown("", "ansi_dark", hyperlinks=False)
        prose.parsed = parse_prose(text)
        self.query_one("#prose", Static).update(prose)

    def _show_feedback(self, text: str) -> bool:
        """Show the text, and return whether it has changed."""
        feedback = self.query_one("#feedback", Label)
        changed, feedback.display = text != feedback.text, bool(text)
        feedback.set_text(text)
        return changed

    def show(self, session: LessonSession, remark: str, is_new: bool) -> None:
        step, record = session.step, session.record
        if is_new:
            self._show_prose(step.heading, step.text)
            self.writing_box.write_for(session if step.kind is StepKind.EXPLAIN else None)
        self.writing_box.display = step.kind is StepKind.EXPLAIN
        self.short_box.display = step.kind.takes_answer and not step.options and not record.done
        tries = [record.first_try] if step.kind is StepKind.PREDICT else record.tries
        tried = [*map(step.option, tries)]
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
                choice.set_text(start + text)
        changed = self._show_feedback("\n\n".join(filter(None, _feedback(session, remark))))
        if is_new:
            self.scroll_home(animate=False)
        elif changed:
            feedback = self.query_one("#feedback")
            self.call_after_refresh(self.scroll_to_widget, feedback, animate=False)


def _feedback(session: LessonSession, remark: str) -> Iterator[str]:
    step, record = session.step, session.record
    yield from (
        f"Hint: {unmarked_field(hint)}" for hint in step.hints[: record.hints] if not record.done
    )
    if record.revealed:
        is_code = step.kind is not StepKind.QUESTION
        yield f"Solution: {session.solution if is_code else unmarked_field(session.solution)}"
    elif record.was_shown or (not record.done and session.class_was_shown(step)):
        yield "The class has been shown the answer, so tries since then earn no point."
    last = record.first_try if step.kind is StepKind.PREDICT else record.last_try
    last = last if step.options else printable(last)
    if step.kind is StepKind.PREDICT and last:
        yield f"Your prediction: {unmarked_field(last)}"
    elif picked := step.picked(last):
        is_right = step.is_right(last)
        miss = "✗ Not those." if step.wants_all else "✗ Not that."
        reasons = [unmarked_field(each.why) for each in picked if each.right == is_right]
        yield " ".join(["✓ Right." if is_right else miss, *reasons]).strip()
    elif step.kind is StepKind.QUESTION and last:
        yield f"✓ Right: {last}." if step.is_right(last) else f"✗ Not {last}."
    yield "\n".join(session.goal_sentences)
    if feedback := session.feedback(step):
        yield f"Your teacher: {printable(feedback)}"
    yield remark
    if record.done and step.kind is StepKind.CHALLENGE:
        yield "✓ Solved."
    if record.done and step.activity and session.prediction:
        yield f"You predicted: {unmarked_field(session.prediction)}"
    if record.done:
        yield unmarked_field(step.result)


def what_now(session: LessonSession, is_typing: bool, run_verb: str) -> str:
    """The keys that matter at this step."""
    step = session.step
    if is_typing and step.kind is StepKind.EXPLAIN:
        return "Type your answer; it saves itself. Enter: go on. Esc: leave the box."
    if is_typing:
        hint = " Tab: hint." if step.hints else ""
        return f"Type your answer, then Enter.{hint} Esc: leave the box."
    if session.record.done and session.is_held:
        return "Please wait: your teacher is holding the class here."
    if session.record.done:
        onward = "Enter: finish." if step is session.lesson.steps[-1] else "Enter: next step."
        return f"Space edits. {onward}" if step.kind is StepKind.EXPLAIN else onward
    if step.wants_all:
        return "Tick all that apply, by their letters. Then press Enter."
    if step.options:
        return f"Press a letter, a to {LETTERS[len(step.options) - 1]}."
    if step.kind.takes_answer or step.kind is StepKind.EXPLAIN:
        return "Enter: type your answer."
    if step.kind is StepKind.CODE:
        return "Optional. Space starts it, and → skips it."
    if isinstance(step.activity, DialsActivity):
        return f"Press + or - to turn a dial.{' h: hint. s: solution.' if step.goal else ''}"
    go = f"Space: {run_verb}."
    return f"{go} h: hint. s: solution." if step.kind is StepKind.CHALLENGE else go
