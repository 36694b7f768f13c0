"""Where each student of a served class has got to."""

import time
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from arithnet.course.lessons.library import Library
from arithnet.course.students.progress import PROGRESS_FILE, Position, read_progress
from arithnet.course.students.record_lookup import find_record
from arithnet.course.students.records import Records
from arithnet.course.students.registry import MAX_STUDENTS, Student
from arithnet.errors import ArithnetError, printable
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


class Work(NamedTuple):
    """A student's progress file as it now is."""

    records: Records
    place: Position | None
    saved_at: float | None  # by time.time; None if there is no file to read


def work_of(student: Student) -> Work:
    path = student.folder / PROGRESS_FILE
    try:
        stat = path.stat()
        return Work(*_progress_as_of(path, stat.st_mtime_ns, stat.st_size), stat.st_mtime)
    except (OSError, ArithnetError):
        return Work({}, None, None)


def student_status(student: Student, library: Library) -> StudentStatus:
    records, place, saved_at = work_of(student)
    if saved_at is None:
        return StudentStatus(student.name)
    lesson_id, key = place or ("", "")
    lesson, answers = library.lessons.get(lesson_id), records.get(lesson_id, {})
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
def _progress_as_of(path: Path, modified: int, size: int) -> tuple[Records, Position | None]:
    return read_progress(path)
