"""The one file that a student gives to the teacher, and a folder of them."""

from pathlib import Path
from typing import NamedTuple

from arithnet.course.lessons.lesson import Lesson, Step
from arithnet.course.students.names import check_visible, clean_name
from arithnet.course.students.progress import PROGRESS_FILE, Progress, read_progress
from arithnet.course.students.records import HAND_IN, Record, Records, StoredWork, encode
from arithnet.course.students.registry import LOCK, STUDENT_FILE, read_student
from arithnet.errors import ArithnetError, printable, quote
from arithnet.storage.paths import exists
from arithnet.storage.text import read_text


class HandIn(NamedTuple):
    """One student's work, and the file that it came from."""

    name: str
    file: str
    records: Records

    def record(self, lesson: Lesson, step: Step) -> Record:
        return self.records.get(lesson.id, {}).get(step.key) or Record()


def hand_in_file(progress: Progress, name: str) -> bytes:
    if not progress.records:
        raise ArithnetError(
            "There is no progress to hand in. If you started with --student NAME, give it here too."
        )
    name = clean_name(name)
    check_visible(name)
    return encode(HAND_IN, progress.records, name=name)


def collect(folder: Path) -> tuple[list[HandIn], list[str]]:
    """The work in a folder, at any depth, and a line about each file that was skipped.

    A served student's folder counts as one hand-in.
    """
    if not folder.is_dir():
        raise ArithnetError(f"There is no folder {quote(folder)}.")
    files = sorted(path for path in folder.rglob("*") if not path.is_dir() and path.name != LOCK)
    served = {path.parent for path in files if _is_student_file(path)}
    hand_ins, skipped = [], []
    for path in [*sorted(served), *(path for path in files if served.isdisjoint(path.parents))]:
        shown = printable(path.relative_to(folder).as_posix())
        try:
            name, records = _served_work(path) if path in served else _handed_in(path)
            hand_ins.append(HandIn(name, shown, records))
        except ArithnetError as error:
            skipped.append(f"Skipped {quote(shown)}: {error}")
    return sorted(hand_ins, key=lambda each: each.name.casefold()), skipped


def _is_student_file(path: Path) -> bool:
    """Whether this describes a served student, and is not a hand-in of the same name."""
    is_in_place = path.name == STUDENT_FILE and path.resolve().parent.parent.name == "students"
    return is_in_place and not _is_hand_in(path)


def _is_hand_in(path: Path) -> bool:
    try:
        _handed_in(path)
    except ArithnetError:
        return False
    return True


def _handed_in(path: Path) -> tuple[str, Records]:
    work = HAND_IN.read(read_text(path), StoredWork)
    return clean_name(work.name), work.lessons


def _served_work(folder: Path) -> tuple[str, Records]:
    path = folder / PROGRESS_FILE
    return read_student(folder).name, read_progress(path)[0] if exists(path) else {}
