"""Where each student of a served class has got to."""

import time
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from arithnet.course.lessons.library import Library
from arithnet.course.students.progress import PROGRESS_FILE, read_progress
from arithnet.course.students.record_lookup import find_record
from arithnet.course.students.records import StoredWork
from arithnet.course.students.registry import MAX_STUDENTS, Student
from arithnet.errors import ArithnetError, printable
from arithnet.storage.watched import stamp
from arithnet.text.formatting import duration

HEADER = ("name", "lesson", "step", "done", "idle")


class StudentStatus(NamedTuple):
    """A student's lesson and step, and how long they have been idle."""

    name: str
    lesson: str = ""  # its id
    step: int = 0  # from 1
    steps: int = 0
    done: int = 0  # of this lesson's steps
    seconds_idle: int | None = None

    def cells(self, library: Library) -> list[str]:
        """A row to go under `HEADER`."""
        lesson = library.lessons.get(self.lesson)
        return [
            self.name,
            f"{library.label(lesson)}. {library.short_id(lesson)}" if lesson else self.lesson,
            f"{self.step} of {self.steps}" if self.step else "",
            str(self.done) if self.steps else "",
            "" if self.seconds_idle is None else duration(self.seconds_idle),
        ]


def work_of(student: Student) -> StoredWork:
    """A student's progress file as it now is. It is empty if there is none to read."""
    path = student.folder / PROGRESS_FILE
    try:
        return _progress_as_of(path, stamp(path))
    except ArithnetError:
        return StoredWork({})


def student_status(student: Student, library: Library) -> StudentStatus:
    try:
        saved_at = (student.folder / PROGRESS_FILE).stat().st_mtime
    except OSError:
        return StudentStatus(student.name)
    work = work_of(student)
    lesson_id, key = work.position or ("", "")
    lesson, answers = library.lessons.get(lesson_id), work.lessons.get(lesson_id, {})
    found = [find_record(lesson, step, answers) for step in lesson.steps] if lesson else []
    keys = [key for key, _ in found]
    return StudentStatus(
        student.name,
        printable(lesson_id),
        keys.index(key) + 1 if key in keys else 0,
        len(keys),
        sum(record.done for _, record in found),
        max(round(time.time() - saved_at), 0),
    )


@lru_cache(maxsize=MAX_STUDENTS)
def _progress_as_of(path: Path, stamp: object) -> StoredWork:
    return read_progress(path)
