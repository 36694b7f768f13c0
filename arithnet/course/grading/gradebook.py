"""Marking a folder of hand-ins. Questions are marked afresh; runs can only be taken on trust."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import NamedTuple

from arithnet.course.grading.attendance import Attendance
from arithnet.course.grading.collecting import collect
from arithnet.course.grading.hand_in import HandIn
from arithnet.course.grading.roster import NO_ROSTER, Roster, RosterEntry
from arithnet.course.lessons.lesson import Lesson, Step, StepKind
from arithnet.course.lessons.rewording import is_guess
from arithnet.course.students.record_lookup import find_record
from arithnet.course.students.records import Record
from arithnet.errors import quote

MAX_MISSED_LISTED = 5


class StudentMarks(NamedTuple):
    """One student's row in the table of marks."""

    name: str
    file: str
    questions: int  # in the lessons that are being marked
    answered: int
    right_first_try: int  # both leave out what came after the solution was shown
    right_finally: int
    solutions_shown: int
    hints: int
    predictions: int
    written: int
    challenges_self_reported: int
    flag: str


class Missed(NamedTuple):
    """A question, and how many got it wrong at the first try."""

    lesson: str
    question: str
    wrong: int
    answered: int
    commonest_wrong_answer: str


class Gradebook:
    """The hand-ins in a folder, marked against some lessons."""

    def __init__(self, folder: Path, lessons: Sequence[Lesson], roster: Roster = NO_ROSTER) -> None:
        self.lessons = lessons
        self.steps = [(lesson, step) for lesson in lessons for step in lesson.all_steps]
        self.hand_ins, self.skipped = collect(folder, roster)
        files = (folder / file for each in self.hand_ins for file in each.files)
        # A hand-in's parents include any ZIP file that it is in.
        self.sources = [folder, *(p for f in files for p in (f, *f.parents) if p.is_file())]
        self.sources += [p for h in self.hand_ins if h.folder for p in (folder / h.file).rglob("*")]
        self.attendance = Attendance(self.hand_ins, roster)

    def _work(self, hand_in: HandIn) -> list[tuple[Step, Record]]:
        """A student's record of each step. A retired one counts only if tried."""
        work = [(step, hand_in.record(lesson, step)) for lesson, step in self.steps]
        return [
            (step, record) for step, record in work if not step.is_retired or record != Record()
        ]

    @cached_property
    def marks(self) -> list[StudentMarks]:
        return [self._mark(each) for each, _ in self.students()]

    def students(self) -> list[tuple[HandIn, RosterEntry | None]]:
        """Each hand-in, then an empty one for each who is missing, with any sure entry."""
        attendance, entries = self.attendance, self.attendance.roster.entries
        rows = [(each, attendance.row_of(each)) for each in self.hand_ins]
        rows += [
            (HandIn(entries[row].name, "", {}), None if row in attendance.shared else row)
            for row in attendance.missing
        ]
        return [(each, None if row is None else entries[row]) for each, row in rows]

    def _mark(self, hand_in: HandIn) -> StudentMarks:
        work = self._work(hand_in)

        def records(*kinds: StepKind) -> list[Record]:
            return [record for step, record in work if step.kind in kinds]

        questions = [(step, record) for step, record in work if step.kind is StepKind.QUESTION]
        unaided = [(step, tries) for step, each in questions if (tries := each.unaided_tries)]
        outdated = any(
            record.tries and not lesson.knows(key)
            for lesson in self.lessons
            for part in hand_in.parts
            for key, record in part.stored(lesson).items()
        )
        flags = {
            "missing": not hand_in.file,
            "duplicate name": hand_in.file and self.attendance.is_duplicate(hand_in),
            "not on the roster": hand_in.file and self.attendance.is_stranger(hand_in),
            "namesakes on the roster": self.attendance.has_namesake(hand_in),
            "answers to steps since changed": outdated,
        }
        return StudentMarks(
            hand_in.name,
            hand_in.file,
            len(questions),
            sum(bool(each.all_tries) for _, each in questions),
            sum(step.is_right(tries[0]) for step, tries in unaided),
            sum(step.is_right(tries[-1]) for step, tries in unaided),
            sum(each.was_shown for each in records(*StepKind)),
            sum(each.hints for each in records(*StepKind)),
            sum(bool(each.tries) for each in records(StepKind.PREDICT)),
            sum(bool("".join(each.tries).strip()) for each in records(StepKind.EXPLAIN)),
            sum(each.done and not each.was_shown for each in records(StepKind.CHALLENGE)),
            "; ".join(flag for flag, raised in flags.items() if raised),
        )

    def _answers(
        self, kind: StepKind
    ) -> Iterator[tuple[Lesson, Step, list[tuple[str, list[str]]]]]:
        """For each step of a kind, every student's name and tries."""
        for lesson, step in self.steps:
            if step.kind is kind:
                everyone = ((h.name, h.record(lesson, step).all_tries) for h in self.hand_ins)
                yield lesson, step, [(name, tries) for name, tries in everyone if tries]

    def unclaimed(self) -> list[str]:
        """A line for any work that now belongs to no step, and any choice that is in doubt."""
        lines = {}
        for lesson, part in product(self.lessons, (p for h in self.hand_ins for p in h.parts)):
            stored = part.stored(lesson)
            claimed = set()
            for step in lesson.all_steps:
                key, now = find_record(lesson, step, stored)
                claimed |= {key, *step.former_keys}
                old = stored.get(key, now)
                if old.wording and is_guess(step, old.wording, old.last_try, now.last_try):
                    lines[step.key, old.last_try] = (
                        f"In {quote(lesson.id)}, {quote(old.last_try)} is taken to have become "
                        f"{quote(now.last_try)}, which keeps its mark. If not, put 'Formerly:' and "
                        "its old words under the choice that it is."
                    )
            for key, record in stored.items():
                has_lost_runs = record.runs and not lesson.knows(key)
                if key not in claimed and (record.all_tries or has_lost_runs):
                    lines[lesson.id, key] = (
                        f"In {quote(lesson.id)}, {_described(record)} belong to no step. If it was "
                        f"reworded, and not deleted, give it the line {quote(f'Formerly: {key}')}."
                    )
        for lesson, step, answers in self._answers(StepKind.QUESTION):
            for answer in (each for _, tries in answers for each in tries):
                if step.options and not step.picked(answer):
                    lines[step.key, answer] = (
                        f"In {quote(lesson.id)}, {quote(answer)} is no longer a choice of "
                        f"{quote(step.title)}, so it is marked wrong. If it was reworded, put "
                        "'Formerly:' and its old words under the choice."
                    )
        return list(lines.values())

    def most_missed(self) -> list[Missed]:
        """The questions with the most wrong first tries."""
        missed = []
        for lesson, step, answers in self._answers(StepKind.QUESTION):
            wrong = Counter(tries[0] for _, tries in answers if not step.is_right(tries[0]))
            if wrong:
                ((commonest, _),) = wrong.most_common(1)
                missed.append(Missed(lesson.id, step.title, wrong.total(), len(answers), commonest))
        return sorted(missed, key=lambda each: -each.wrong)[:MAX_MISSED_LISTED]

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


def _described(record: Record) -> str:
    """Some work, so that a teacher can tell which step it was done at."""
    work = f"answers such as {quote(record.all_tries[-1])}" if record.all_tries else "runs"
    title = record.wording.title if record.wording else ""
    return f"{work} at {quote(title)}" if title else work
