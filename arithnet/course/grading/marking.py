"""A teacher going through the written answers, with no screen attached."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from arithnet.course.grading.hand_in import HandIn, distinct
from arithnet.course.grading.scoring import Scored, Scorer
from arithnet.course.lessons.lesson import Lesson, Step, StepKind
from arithnet.course.students.marks import (
    MAX_COMMENT_LENGTH,
    Mark,
    add_mark,
    marks_path,
    read_marks,
    release,
)
from arithnet.errors import ArithnetError, quote


class Answer(NamedTuple):
    """Where one written answer is."""

    lesson: Lesson
    step: Step
    hand_in: HandIn


class MarkingSession:
    """Every written answer, question by question. Each mark is on disk before the next is shown."""

    def __init__(self, work: Path, hand_ins: Sequence[HandIn], lessons: Sequence[Lesson]) -> None:
        self._path, everyone = marks_path(work), distinct(hand_ins)
        self._scorer = Scorer(everyone, read_marks(self._path))
        self.is_served = any(each.folder for each in hand_ins)
        self.answers = [
            Answer(lesson, step, each)
            for lesson in lessons
            for step in lesson.all_steps
            if step.kind is StepKind.EXPLAIN
            for each in everyone
            if each.record(lesson, step).last_try.strip()
        ]
        if not self.answers:
            raise ArithnetError(f"There is no written answer to mark in {quote(work)}.")
        self.index = next(iter(self.waiting), 0)

    @property
    def answer(self) -> Answer:
        return self.answers[self.index]

    @property
    def scored(self) -> Scored:
        return self._scored(self.answer)

    @property
    def waiting(self) -> list[int]:
        """The indices of the answers that need a mark."""
        return [at for at, each in enumerate(self.answers) if self._scored(each).awaits_a_mark]

    @property
    def same_question(self) -> list[int]:
        return [at for at, each in enumerate(self.answers) if each.step is self.answer.step]

    @property
    def earlier_comments(self) -> list[str]:
        """Those on this question, the most used first, and then those on others."""
        marks = [each for each in self._scorer.marks.marks if each.comment]
        here = Counter(each.comment for each in marks if each.step == self.answer.step.key)
        every = Counter(each.comment for each in marks)
        return sorted(every, key=lambda comment: (-here[comment], -every[comment]))

    @property
    def is_released(self) -> bool:
        return self.answer.lesson.id in self._scorer.marks.released

    def move(self, by: int) -> None:
        self.index = min(max(self.index + by, 0), len(self.answers) - 1)

    def move_question(self, by: int) -> None:
        self.index = self.same_question[-1 if by > 0 else 0]
        self.move(by)
        self.index = self.same_question[0]

    def give_points(self, points: int) -> None:
        """Mark this answer, and go on to the next that needs a mark."""
        if points > (out_of := self.answer.step.out_of):
            raise ArithnetError(f"This question is marked from 0 to {out_of}.")
        given = self.scored.feedback
        self._store(self.scored.answer, points, given.comment if given else "")
        waiting = self.waiting
        self.index = next((at for at in waiting if at > self.index), [*waiting, self.index][0])

    def give_comment(self, comment: str) -> None:
        if len(comment) > MAX_COMMENT_LENGTH:
            raise ArithnetError(f"A comment can have up to {MAX_COMMENT_LENGTH:,} characters.")
        given = self.scored.feedback
        if given and given.points is not None:  # if the answer has changed, it stays flagged
            self._store(given.marked_answer, given.points, comment)
        else:
            self._store(self.scored.answer, None, comment)

    def switch_release(self) -> None:
        self._scorer.marks = release(self._path, [self.answer.lesson.id], not self.is_released)

    def _scored(self, answer: Answer) -> Scored:
        return self._scorer.writing(answer.hand_in, answer.lesson, answer.step)

    def _store(self, answer: str, points: int | None, comment: str) -> None:
        lesson, step, hand_in = self.answer
        mark = Mark(hand_in.key, lesson.id, step.key, answer, points, comment, hand_in.file)
        self._scorer.marks = add_mark(self._path, mark)
