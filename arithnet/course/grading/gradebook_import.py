"""Scores as Canvas, Moodle and Blackboard import them.

Each takes a column that it does not know for a new grade item, and stops at a student whom it does
not know. So there are only the roster's own students and identifying columns, and the lessons.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from arithnet.course.grading.attendance import Attendance
from arithnet.course.grading.hand_in import HandIn
from arithnet.course.grading.score_sheet import ScoredLessons, plain_number
from arithnet.course.grading.scoring import Scorer, total
from arithnet.course.lessons.lesson import Lesson
from arithnet.errors import quote
from arithnet.tables.writing import csv_file


class GradebookImport:
    """The file to import, and `notes` on whoever is left out of it or has no score."""

    def __init__(
        self,
        hand_ins: Iterable[HandIn],
        attendance: Attendance,
        scorer: Scorer,
        lessons: ScoredLessons,
    ) -> None:
        self._attendance, self._scorer, self._lessons = attendance, scorer, lessons
        self._roster = attendance.roster
        self._names_by_note: dict[str, dict[str, None]] = defaultdict(dict)
        self._work: dict[int | None, list[HandIn]] = defaultdict(list)
        for each in hand_ins:
            self._work[attendance.row_of(each)].append(each)
            if attendance.is_stranger(each):
                self._note("Left out of the gradebook, as they are not on the roster", each.name)
        # With a byte-order mark, Canvas does not know a first heading of LastName.
        self.content = csv_file(self._records(), encoding="utf-8")

    @property
    def notes(self) -> list[str]:
        nobody = HandIn("", "", {})
        maxima = (f"{x.id} {total(self._scorer.lesson(nobody, x))[1]}" for x in self._lessons.every)
        return [
            *(f"{why}: {', '.join(map(quote, n))}." for why, n in self._names_by_note.items()),
            f"The lessons are out of: {', '.join(maxima) or 'nothing, as none has work'}.",
        ]

    def _note(self, why: str, name: str) -> None:
        self._names_by_note[why][name] = None

    def _records(self) -> Iterator[dict[str, object]]:
        headings = self._roster.identifying_headings
        has_identifiers = any(each.identifiers for each in self._roster.entries)
        columns = {self._heading(lesson): lesson for lesson in self._lessons.every}
        for row, entry in enumerate(self._roster.entries):
            if has_identifiers and not entry.identifiers:
                self._note("Left out of the gradebook, as they have no ID or email", entry.name)
                continue
            who: dict[str, object] = {each: entry.details.get(each, "") for each in headings}
            who = who or {"Name": entry.name}
            for title, lesson in columns.items():
                points = self._points(row, lesson)
                # To import a blank would erase what the teacher has entered.
                who[title] = entry.cells.get(title) if points is None else points
            yield who

    def _heading(self, lesson: Lesson) -> str:
        """Ours, or the roster's own if it has the column already, which has the item's ID in it."""
        ours = f"arithnet {lesson.id}"
        theirs = (
            h for h in self._roster.entries[0].cells if h.startswith((f"{ours} (", f"{ours} ["))
        )
        return next(theirs, ours)

    def _points(self, row: int, lesson: Lesson) -> float | None:
        name, attendance = self._roster.entries[row].name, self._attendance
        # One student may have worked on two computers, and so have two hand-ins.
        theirs = [each for each in self._work[row] if each.has_worked_at(lesson.id)]
        scored = [self._scorer.lesson(each, lesson) for each in theirs]
        points = {total(each)[0] for each in scored}
        if row in attendance.shared and not self._work[row]:
            why = "Given no score, as they share a name. Add an ID or email to each file's name"
        elif row in attendance.misspelt:
            why = "Given no score, as a hand-in has a name like theirs"
        elif len(points) > 1:
            why = "Given no score where two hand-ins in their name differ. Take one away"
        else:
            if any(step.awaits_a_mark for each in scored for step in each):
                self._note("Their scores lack writing that you have yet to mark", name)
            return plain_number(max(points)) if points else None
        self._note(why, name)
        return None
