"""Marking a folder of hand-ins. Questions are marked afresh; runs can only be taken on trust."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from arithnet.course.grading.hand_in import HandIn, collect
from arithnet.course.grading.roster import name_key
from arithnet.course.lessons.lesson import Lesson, Step, StepKind
from arithnet.course.students.records import Record


class StudentMarks(NamedTuple):
    name: str
    file: str
    questions: int  # in the lessons that are being marked
    answered: int
    right_first_try: int  # both leave out questions whose solution was shown
    right_finally: int
    solutions_shown: int
    hints: int
    predictions: int
    written: int
    challenges_self_reported: int
    flag: str


class Missed(NamedTuple):
    lesson: str
    question: str
    wrong: int
    answered: int
    commonest_wrong_answer: str


class Gradebook:
    def __init__(self, folder: Path, lessons: Sequence[Lesson]) -> None:
        self.steps = [(lesson, step) for lesson in lessons for step in lesson.steps]
        self.hand_ins, self.skipped = collect(folder)
        self.sources = [folder / each.file for each in self.hand_ins]
        self._names = Counter(name_key(each.name) for each in self.hand_ins)

    def _work(self, hand_in: HandIn, kind: StepKind | None = None) -> Iterator[tuple[Step, Record]]:
        for lesson, step in self.steps:
            if kind in (None, step.kind) and (
                record := hand_in.records.get(lesson.id, {}).get(step.key)
            ):
                yield step, record

    def marks(self, roster: Sequence[str] = ()) -> list[StudentMarks]:
        """A row for each hand-in, then one for each student on the roster who has none."""
        expected = set(map(name_key, roster))
        rows = [
            self._mark(each, not roster or name_key(each.name) in expected)
            for each in self.hand_ins
        ]
        missing = [HandIn(name, "", {}) for name in roster if name_key(name) not in self._names]
        return rows + [self._mark(each, True)._replace(flag="missing") for each in missing]

    def _mark(self, hand_in: HandIn, on_roster: bool) -> StudentMarks:
        answered = [
            (step, record)
            for step, record in self._work(hand_in, StepKind.QUESTION)
            if record.tries
        ]
        unaided = [(step, record.tries) for step, record in answered if not record.revealed]
        records = [record for _, record in self._work(hand_in)]
        known = {(lesson.id, step.key) for lesson, step in self.steps}
        marked = {id for id, _ in known}
        outdated = any(
            record.tries and id in marked and (id, key) not in known
            for id, steps in hand_in.records.items()
            for key, record in steps.items()
        )
        flags = {
            "duplicate name": self._names[name_key(hand_in.name)] > 1,
            "not on the roster": not on_roster,
            "answers to steps since changed": outdated,
        }
        return StudentMarks(
            hand_in.name,
            hand_in.file,
            sum(step.kind is StepKind.QUESTION for _, step in self.steps),
            len(answered),
            sum(step.is_right(tries[0]) for step, tries in unaided),
            sum(step.is_right(tries[-1]) for step, tries in unaided),
            sum(record.revealed for record in records),
            sum(record.hints for record in records),
            sum(bool(record.tries) for _, record in self._work(hand_in, StepKind.PREDICT)),
            sum(
                bool("".join(record.tries).strip())
                for _, record in self._work(hand_in, StepKind.EXPLAIN)
            ),
            sum(
                record.done and not record.revealed
                for _, record in self._work(hand_in, StepKind.CHALLENGE)
            ),
            "; ".join(flag for flag, raised in flags.items() if raised),
        )

    def _answers(
        self, kind: StepKind
    ) -> Iterator[tuple[Lesson, Step, list[tuple[str, list[str]]]]]:
        """For each step of a kind, every student's name and tries."""
        for lesson, step in (each for each in self.steps if each[1].kind is kind):
            records = (
                (each.name, each.records.get(lesson.id, {}).get(step.key)) for each in self.hand_ins
            )
            yield (
                lesson,
                step,
                [(name, record.tries) for name, record in records if record and record.tries],
            )

    def most_missed(self, count: int = 5) -> list[Missed]:
        """By first tries."""
        missed = []
        for lesson, step, answers in self._answers(StepKind.QUESTION):
            firsts = Counter(tries[0] for _, tries in answers)
            wrong = [
                (answer, times)
                for answer, times in firsts.most_common()
                if not step.is_right(answer)
            ]
            if wrong:
                total = sum(times for _, times in wrong)
                missed.append(Missed(lesson.id, step.title, total, len(answers), wrong[0][0]))
        return sorted(missed, key=lambda each: -each.wrong)[:count]

    def written(self) -> list[dict[str, str]]:
        """Every explanation, question by question."""
        return [
            {
                "lesson": lesson.id,
                "question": step.title,
                "rubric": step.rubric,
                "name": name,
                "answer": tries[-1],
            }
            for lesson, step, answers in self._answers(StepKind.EXPLAIN)
            for name, tries in answers
            if tries[-1].strip()
        ]
