"""A student working through a lesson, with no screen attached."""

from collections.abc import Mapping
from typing import Any, TypeVar

from arithnet.course.lessons.exercises import EXERCISES
from arithnet.course.lessons.goals import goal_sentences
from arithnet.course.lessons.lesson import BETWEEN_CHOICES, Lesson, Step, StepKind
from arithnet.course.students.classroom import Classroom
from arithnet.course.students.progress import Progress
from arithnet.course.students.records import Record
from arithnet.errors import ArithnetError
from arithnet.text.json_values import json_ready

T = TypeVar("T")

LATEST_KEPT = 19  # of a step's tries or runs, besides the first
MAX_EXPLANATION_LENGTH = 10_000
ABOUT_A_RUN = StepKind.QUESTION, StepKind.EXPLAIN  # the run before such a step stays in view


def _first_and_latest(attempts: list[T]) -> list[T]:
    """The first is the one that is marked. Those in the middle go, to keep the file small."""
    first, *later = attempts
    return [first, *later[-LATEST_KEPT:]]


def stored_run(
    step: Step, what: Mapping[str, object], metrics: Mapping[str, float]
) -> dict[str, Any]:
    """What a record keeps of one try: what was run, the results that matter, and if it passed."""
    met = step.goal is None or step.goal.holds(metrics)
    shown = {name: metrics.get(name) for name in step.result_names or metrics.keys() & {"loss"}}
    return dict(json_ready({**what, "results": shown, "met": met}))


def is_held_at_question(classroom: Classroom | None) -> bool:
    """Whether the class is held at a step whose answer could be worked out by trying it."""
    hold = classroom.hold if classroom else None
    return hold is not None and hold[0].steps[hold[1]].kind.takes_answer


class LessonSession:
    """The current step, and what the student can do there. Each action is saved to `progress`."""

    def __init__(
        self,
        lesson: Lesson,
        progress: Progress,
        classroom: Classroom | None = None,
        index: int | None = None,
    ) -> None:
        """Open at `index`, or where the student left off, or as near to that as is allowed."""
        self.lesson, self.progress, self.classroom = lesson, progress, classroom
        hold = classroom.hold if classroom else None
        wanted = progress.next_step(lesson) if index is None else index
        self.go_to(min(wanted, self.last_open_step, hold[1] if hold else wanted))

    @property
    def last_open_step(self) -> int:
        """The last that predictions allow. The teacher can bring a student past one."""
        brought = self.classroom.brought_to if self.classroom else None
        start = brought[1] if brought and brought[0].id == self.lesson.id else 0
        records = (self.progress.record(self.lesson, step) for step in self.lesson.steps)
        worked_at = [at for at, each in enumerate(records) if each.done or each.tries]
        reached, steps = max([start, *worked_at]), self.lesson.steps
        ahead = (at for at in self.progress.undone(self.lesson) if at >= reached)
        return next((at for at in ahead if steps[at].kind is StepKind.PREDICT), len(steps) - 1)

    @property
    def is_held(self) -> bool:
        """Whether the teacher's hold keeps the student from going on from here."""
        return self.classroom is not None and not self.classroom.allows(self.lesson, self.index + 1)

    def check_may_vary(self, step: Step | None = None) -> None:
        """Refuse to vary a step's activity, or to reset, where that could answer a held question.

        Those who are behind may go on working, and a question may use the run that it is about.
        """
        hold = self.classroom.hold if self.classroom else None
        if not hold or not is_held_at_question(self.classroom):
            return
        lesson, index = hold
        held = lesson.steps[index]
        about = (each for each in lesson.steps[index::-1] if each.kind not in ABOUT_A_RUN)
        is_about_it = held.kind is StepKind.QUESTION and step and step is next(about, None)
        if self.progress.record(lesson, held).wording and not is_about_it:  # they have been there
            raise ArithnetError(
                f"While your teacher holds the class at step {index + 1}, earlier steps stay as "
                "they are, so that everyone answers for themselves."
            )

    def feedback(self, step: Step) -> str:
        """The teacher's mark and comment, once they are released."""
        stored = self.progress.records.get(self.lesson.id, {})
        found = self.classroom.feedback(self.lesson, step, stored) if self.classroom else None
        return found.text(step.out_of) if found else ""

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]

    @property
    def record(self) -> Record:
        return self.progress.record(self.lesson, self.step)

    @property
    def prediction(self) -> str:
        """The guess that this step's run settles: one made since the run before."""
        for step in reversed(self.lesson.steps[: self.index]):
            if step.activity or step.kind is StepKind.PREDICT:
                return self.progress.record(self.lesson, step).first_try
        return ""

    @property
    def solution(self) -> str:
        step = self.step
        return EXERCISES[step.exercise].solution if step.exercise else step.worked_solution

    @property
    def goal_sentences(self) -> list[str]:
        """The step's goal, if it has one, with the figures of the try that met it, or the last."""
        runs, goal = self.record.runs, self.step.goal
        if not goal:
            return []
        if not runs:
            return goal_sentences(goal, None)
        shown = next((each for each in reversed(runs) if each.get("met")), runs[-1])
        results = shown.get("results")
        which_try = "your try" if shown is runs[-1] else "your earlier try"
        return goal_sentences(goal, results if isinstance(results, dict) else None, which_try)

    @property
    def findings(self) -> list[str]:
        """The lesson's takeaway, or else the result of each run that was done."""
        if takeaway := self.lesson.notes.get("takeaway"):
            return [takeaway]
        runs = (step for step in self.lesson.steps if step.activity and step.result)
        return [step.result for step in runs if self.progress.record(self.lesson, step).done]

    def go_to(self, index: int) -> None:
        if self.classroom:
            self.classroom.check_allows(self.lesson, index)
        if index > self.last_open_step:
            raise ArithnetError("Make your prediction first. It is never marked wrong.")
        self.index = max(index, 0)
        self.ticked: set[int] = set()  # where all that apply are wanted
        is_reading = self.step.kind is StepKind.READ

        def arrive(record: Record) -> None:
            record.done |= is_reading

        self.progress.update(self.lesson, self.step, arrive)

    def choose(self, index: int) -> None:
        """Answer with an option, or tick or untick it if the step wants all that apply."""
        if not self.step.wants_all:
            self.answer(self.step.options[index].text)
        elif not self.record.done:
            self.ticked ^= {index}

    @property
    def ticked_text(self) -> str:
        return BETWEEN_CHOICES.join(self.step.options[at].text for at in sorted(self.ticked))

    def answer(self, typed: str) -> None:
        """Record a choice's text, or what was typed. A prediction or a right answer is final."""
        step, is_late = self.step, self.class_was_shown(self.step)
        if not step.options:
            step.check_readable(typed)

        def add(record: Record) -> None:
            if not record.done:
                if is_late:
                    record.note_answer_shown()
                record.tries = _first_and_latest([*record.tries, typed])
                record.done = step.kind is StepKind.PREDICT or step.is_right(typed)

        self.progress.update(self.lesson, step, add)

    def explain(self, text: str, step: Step | None = None) -> None:
        """Store a written answer. If it is too long, store what fits and then raise."""
        kept = text[:MAX_EXPLANATION_LENGTH]

        def write(record: Record) -> None:
            record.tries, record.done = [kept], bool(kept.strip())

        self.progress.update(self.lesson, step or self.step, write)
        if kept != text:
            raise ArithnetError(
                f"Only the first {MAX_EXPLANATION_LENGTH:,} characters are kept: that is the limit."
            )

    def report(
        self, what: Mapping[str, object], metrics: Mapping[str, float], step: Step | None = None
    ) -> None:
        """Record a finished run or question. It completes the step unless it misses a goal."""
        step = step or self.step
        run, is_late = stored_run(step, what, metrics), self.class_was_shown(step)

        def add(record: Record) -> None:
            if is_late and not record.done:
                record.note_answer_shown()
            record.runs = _first_and_latest([*record.runs, run])
            record.done |= run["met"]

        self.progress.update(self.lesson, step, add)

    def take_hint(self) -> None:
        limit = len(self.step.hints)
        if self.record.hints >= limit:
            raise ArithnetError("There are no more hints." if limit else "This step has no hints.")

        def add(record: Record) -> None:
            record.hints = min(record.hints + 1, limit)

        self.progress.update(self.lesson, self.step, add)

    def reveal(self) -> None:
        def mark(record: Record) -> None:
            record.note_answer_shown()
            record.revealed = True

        self.progress.update(self.lesson, self.step, mark)

    def class_was_shown(self, step: Step) -> bool:
        return self.classroom is not None and self.classroom.was_shown(self.lesson, step)
