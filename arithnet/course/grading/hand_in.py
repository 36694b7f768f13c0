"""The one file that a student gives to the teacher, and a folder of them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from zipfile import ZipInfo

from arithnet.course.lessons.lesson import Lesson, Step
from arithnet.course.students.marks import MARKS_FILE, MARKS_LOCK
from arithnet.course.students.names import check_visible, clean_name
from arithnet.course.students.pacing import PACING_FILE
from arithnet.course.students.progress import PROGRESS_FILE, Progress, folder_name, read_progress
from arithnet.course.students.record_lookup import find_record
from arithnet.course.students.records import HAND_IN, Record, Records, StoredWork, encode
from arithnet.course.students.registry import LOCK, STUDENT_FILE, read_student
from arithnet.errors import ArithnetError, printable, quote
from arithnet.storage.archives import archived_files, open_archive, read_member
from arithnet.storage.paths import exists
from arithnet.storage.text import decode, read_text

_OURS = LOCK, MARKS_FILE, MARKS_LOCK, PACING_FILE

_Source = tuple[str, Callable[[], tuple[str, Records]]]  # a file's name, and how to read it


class HandIn(NamedTuple):
    """One student's work, and the file that it came from."""

    name: str
    file: str
    records: Records
    folder: str = ""  # the name of a served student's

    @property
    def key(self) -> str:
        """What marks are filed under, which a second hand-in shares with the first."""
        return self.folder or folder_name(self.name)

    def record(self, lesson: Lesson, step: Step) -> Record:
        return find_record(lesson, step, self.records.get(lesson.id, {}))[1]


def hand_in_file(progress: Progress, name: str) -> bytes:
    if not progress.records:
        raise ArithnetError(
            "There is no progress to hand in. If you started with --student NAME, give it here too."
        )
    name = clean_name(name)
    check_visible(name)
    return encode(HAND_IN, progress.records, name=name)


def collect(folder: Path) -> tuple[list[HandIn], list[str]]:
    """The work in a folder or ZIP file, at any depth, and a line about each file that was skipped.

    A served student's folder counts as one hand-in.
    """
    if folder.suffix.lower() == ".zip" and folder.is_file():
        return _collect(_in_archive(folder))
    if not folder.is_dir():
        raise ArithnetError(f"There is no folder {quote(folder)}.")
    files = sorted(
        path for path in folder.rglob("*") if not path.is_dir() and path.name not in _OURS
    )
    served = {path.parent for path in files if _is_student_file(path)}
    sources: list[_Source] = []
    for path in [*sorted(served), *(path for path in files if served.isdisjoint(path.parents))]:
        shown = path.relative_to(folder).as_posix()
        sources.append((shown, partial(_served_work if path in served else _handed_in, path)))
    hand_ins, skipped = _collect(sources)
    skipped += [
        f"The marks in {quote(path)} are not used. To use them, give that folder alone."
        for path in sorted(folder.rglob(MARKS_FILE))
        if path.parent != folder
    ]
    keys = {printable(path.relative_to(folder).as_posix()): path.resolve().name for path in served}
    return [each._replace(folder=keys.get(each.file, "")) for each in hand_ins], skipped


def _collect(sources: Iterable[_Source]) -> tuple[list[HandIn], list[str]]:
    hand_ins, skipped = [], []
    for shown, read in sources:
        try:
            name, records = read()
            hand_ins.append(HandIn(name, printable(shown), records))
        except ArithnetError as error:
            skipped.append(f"Skipped {quote(shown)}: {error}")
    return sorted(hand_ins, key=lambda each: each.name.casefold()), skipped


def _in_archive(path: Path) -> Iterator[_Source]:
    def read(member: ZipInfo) -> tuple[str, Records]:
        return _parse(decode(read_member(archive, member), member.filename).text)

    with open_archive(path) as archive:
        members = archived_files(archive)
        if any(
            PurePosixPath(each.filename).match(f"students/*/{STUDENT_FILE}") for each in members
        ):
            raise ArithnetError(
                f"{quote(path)} holds a served class. Unpack it, and grade its folder."
            )
        for member in (each for each in members if PurePosixPath(each.filename).name not in _OURS):
            yield member.filename, partial(read, member)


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
    if path.suffix.lower() == ".zip":
        raise ArithnetError("It is a ZIP file. Unpack it, or grade it in place of the folder.")
    return _parse(read_text(path))


def _parse(text: str) -> tuple[str, Records]:
    work = HAND_IN.read(text, StoredWork)
    return clean_name(work.name), work.lessons


def _served_work(folder: Path) -> tuple[str, Records]:
    path = folder / PROGRESS_FILE
    return read_student(folder).name, read_progress(path)[0] if exists(path) else {}


def distinct(hand_ins: Sequence[HandIn]) -> list[HandIn]:
    """Those that `collect` gave, less any second copy."""
    pairs = pairwise([HandIn("", "", {}), *hand_ins])
    return [each for last, each in pairs if (each.name, each.records) != (last.name, last.records)]
