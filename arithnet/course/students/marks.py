"""The teacher's marks and comments on written answers, in a file of their own beside the work."""

from collections.abc import Callable, Collection
from dataclasses import asdict, astuple, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from arithnet.course.lessons.lesson import Lesson, Step
from arithnet.course.students.registry import STUDENT_FILE
from arithnet.errors import ArithnetError, quote
from arithnet.storage.atomic import atomic_write
from arithnet.storage.documents import Format
from arithnet.storage.paths import exists

MARKS = Format("marks", 1)
MARKS_FILE, MARKS_LOCK = "arithnet-marks.json", "arithnet-marks.lock"
LOCK_SECONDS = 5
MAX_COMMENT_LENGTH = 2000


@dataclass(frozen=True)
class Mark:
    """What one answer was given."""

    student: str  # their key
    lesson: str
    step: str
    answer: str  # as it stood when it was marked
    points: int | None = None
    comment: str = ""
    file: str = ""  # of the hand-in, to tell namesakes apart


class Feedback(NamedTuple):
    """The mark that belongs to an answer as it now stands."""

    points: int | None
    comment: str
    is_outdated: bool  # the answer has changed since
    marked_answer: str

    def text(self, out_of: int) -> str:
        points = "" if self.points is None else f"{self.points} out of {out_of}."
        earlier = "(That was for an earlier version of the answer.)" if self.is_outdated else ""
        return " ".join(filter(None, [points, self.comment, earlier]))


@dataclass
class Marks:
    """All marks, the latest last, and the lessons whose marks served students may see."""

    marks: list[Mark] = field(default_factory=list)
    released: list[str] = field(default_factory=list)

    @cached_property
    def _by_student(self) -> dict[tuple[str, str], list[Mark]]:
        grouped: dict[tuple[str, str], list[Mark]] = {}
        for each in reversed(self.marks):
            grouped.setdefault((each.student, each.lesson), []).append(each)
        return grouped

    def feedback(
        self, student: str, lesson: Lesson, step: Step, answer: str, file: str = ""
    ) -> Feedback | None:
        """The mark and comment for an answer, if it has any.

        Give the `file` if several hand-ins have this name, or one could get another's mark.
        """
        theirs = self._by_student.get((student, lesson.id), [])
        here = [each for each in theirs if each.step in (step.key, *step.former_keys)]
        reworded = [each for each in theirs if each.step not in lesson.keys]
        same = [each for each in (*here, *reworded) if each.answer == answer]
        earlier = [each for each in here if file in ("", each.file)]
        found = next(iter(same or earlier), None)
        if found is None or not answer.strip() or (found.points is None and not found.comment):
            return None
        points = None if found.points is None else min(max(found.points, 0), step.out_of)
        return Feedback(points, found.comment, not same, found.answer)


def marks_path(work: Path) -> Path:
    """The file of marks: in a folder of work, or beside its ZIP file. A served class has one."""
    for folder in (work.resolve(), work.resolve().parent):
        if folder.name == "students" and any(folder.glob(f"*/{STUDENT_FILE}")):
            return folder.parent / MARKS_FILE
    return work / MARKS_FILE if work.is_dir() else work.with_name(f"{work.stem}-{MARKS_FILE}")


def read_marks(path: Path) -> Marks:
    try:
        return (
            MARKS.read(path.read_text("utf-8-sig", "replace"), Marks) if exists(path) else Marks()
        )
    except (ArithnetError, OSError) as error:
        raise ArithnetError(f"The marks in {quote(path)} cannot be used. {error}") from error


def change_marks(path: Path, change: Callable[[Marks], Marks]) -> Marks:
    """Change the file as it now is, since the board and a marker may both have it open."""
    try:
        with FileLock(path.with_name(MARKS_LOCK), timeout=LOCK_SECONDS):
            changed = change(read_marks(path))
            atomic_write(path, MARKS.write(asdict(changed)))
    except OSError as error:
        raise ArithnetError(f"Cannot write {quote(path)}: {error.strerror or error}.") from error
    return changed


def add_mark(path: Path, mark: Mark) -> Marks:
    def is_replaced(old: Mark) -> bool:
        return astuple(old)[:4] == astuple(mark)[:4]  # the same student, step and answer

    return change_marks(
        path, lambda now: Marks([*(m for m in now.marks if not is_replaced(m)), mark], now.released)
    )


def release(path: Path, lesson_ids: Collection[str], is_released: bool = True) -> Marks:
    def change(now: Marks) -> Marks:
        others = [each for each in now.released if each not in lesson_ids]
        return Marks(now.marks, [*others, *lesson_ids] if is_released else others)

    return change_marks(path, change)
