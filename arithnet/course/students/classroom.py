"""What a served student's app reads of the teacher's files. It never writes them."""

import time
from collections.abc import Mapping
from pathlib import Path

from arithnet.course.lessons.lesson import Lesson, Step
from arithnet.course.lessons.library import Library
from arithnet.course.students.marks import MARKS_FILE, Feedback, Marks, find_feedback, read_marks
from arithnet.course.students.pacing import (
    PACING_FILE,
    Pacing,
    Place,
    describe,
    find_place,
    read_pacing,
)
from arithnet.course.students.records import Record
from arithnet.errors import ArithnetError
from arithnet.storage.watched import WatchedFile

PERIOD_SECONDS = 3600  # for this long, what the teacher did applies to whoever joins


class Classroom:
    """The class's pacing, and one student's released marks."""

    def __init__(self, student_folder: Path, library: Library) -> None:
        self._student, self._library = student_folder.name, library
        folder = student_folder.parents[1]
        self._pacing = WatchedFile(folder / PACING_FILE, read_pacing, Pacing())
        self._marks = WatchedFile(folder / MARKS_FILE, self._own_marks, Marks())

    def _own_marks(self, path: Path) -> Marks:
        every = read_marks(path)
        own = (each for each in every.marks if each.student == self._student)
        return Marks([each for each in own if each.lesson in every.released])

    @property
    def pacing(self) -> Pacing:
        return self._pacing.value

    @property
    def marks(self) -> Marks:
        return self._marks.value

    @property
    def hold(self) -> Place | None:
        return find_place(self.pacing.held_at, self._library)

    @property
    def brought_to(self) -> Place | None:
        is_recent = time.time() - self.pacing.brought_when < PERIOD_SECONDS
        return find_place(self.pacing.brought_to, self._library) if is_recent else None

    def was_shown(self, lesson: Lesson, step: Step) -> bool:
        """Whether the student could have seen the step's answer on the projector."""
        return any(
            self._student in each.students or time.time() - each.when < PERIOD_SECONDS
            for each in self.pacing.reveals
            if each.position[0] == lesson.id and lesson.is_key_of(step, each.position[1])
        )

    def allows(self, lesson: Lesson, index: int) -> bool:
        hold = self.hold
        return hold is None or (lesson.id == hold[0].id and index <= hold[1])

    def check_allows(self, lesson: Lesson, index: int) -> None:
        if (hold := self.hold) and not self.allows(lesson, index):
            where = describe(hold, self._library)
            raise ArithnetError(f"Your teacher is holding the class at {where}. Please wait.")

    def feedback(self, lesson: Lesson, step: Step, stored: Mapping[str, Record]) -> Feedback | None:
        return find_feedback(lesson, step, stored, self.marks.of(self._student, lesson))
