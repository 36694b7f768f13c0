"""The one file that a student gives to the teacher, and a folder of them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from zipfile import ZipInfo

from arithnet.course.lessons.lesson import Lesson, Step
from arithnet.course.students.marks import MARKS_FILE, MARKS_LOCK
from arithnet.course.students.names import check_visible, clean_name, exact_key
from arithnet.course.students.pacing import PACING_FILE
from arithnet.course.students.progress import PROGRESS_FILE, Progress, folder_name, read_progress
from arithnet.course.students.record_lookup import find_record
from arithnet.course.students.records import HAND_IN, Record, Records, StoredWork
from arithnet.course.students.registry import LOCK, STUDENT_FILE, read_student
from arithnet.errors import ArithnetError, printable, quote
from arithnet.storage.archives import archived_files, open_archive, read_member
from arithnet.storage.paths import exists
from arithnet.storage.text import decode, read_text

_OURS = LOCK, MARKS_FILE, MARKS_LOCK, PACING_FILE


class HandIn(NamedTuple):
    """One student's work, and the file that it came from."""

    name: str
    file: str
    records: Records
    folder: str = ""  # the name of a served student's
    id: str = ""  # empty in older hand-ins
    began_without_id: bool = False
    changes: int = 0
    earlier_files: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """What marks are filed under. A shared account has one id, so the name counts too."""
        if self.folder or not self.id:
            return self.folder or folder_name(self.name)
        # A student may add their school's ID or their email to their name, or turn it round.
        words = (each for each in self.name.split() if not re.search(r"@|\d{3}", each))
        return f"{folder_name(' '.join(exact_key(' '.join(words))))}-{self.id}"

    @property
    def identity(self) -> str:
        """What tells this student from every other. With no id, that takes the file's name."""
        return self.key if self.folder or self.id else f"{self.key}/{self.file}"

    def stored(self, lesson: Lesson) -> dict[str, Record]:
        return self.records.get(lesson.id, {})

    def record(self, lesson: Lesson, step: Step) -> Record:
        return find_record(lesson, step, self.stored(lesson))[1]

    def first_tries(self, lesson: Lesson) -> set[str]:
        """Those that can never change, and so are the same in each of a student's hand-ins."""
        asked = (step for step in lesson.steps if step.kind.takes_answer)
        return {self.record(lesson, step).first_try for step in asked} - {""}

    def steps_done(self, lesson_id: str) -> int:
        return sum(each.done for each in self.records.get(lesson_id, {}).values())

    def has_worked_at(self, lesson_id: str) -> bool:
        return any(each.all_tries or each.runs for each in self.records.get(lesson_id, {}).values())


_Source = tuple[str, Callable[[], HandIn]]  # a file's name, and how to read it


def hand_in_file(progress: Progress, name: str) -> bytes:
    if not progress.records:
        raise ArithnetError(
            "There is no progress to hand in. If you started with --student NAME, give it here too."
        )
    name = clean_name(name)
    check_visible(name)
    progress.store_id()
    return progress.encode(HAND_IN, name=name)


def is_same_students(content: bytes, path: Path) -> bool:
    """Whether a file is an earlier hand-in of this one's student, and has no more work in it."""
    new, old = _parse(content.decode()), _handed_in(path)
    if old.id:
        is_theirs = old.key == new.key
    else:
        has_name = new.began_without_id and old.key == folder_name(new.name)
        is_theirs = has_name and _first_answers(old) <= _first_answers(new)
    return is_theirs and all(new.steps_done(id) >= old.steps_done(id) for id in old.records)


def _first_answers(hand_in: HandIn) -> set[str]:
    records = (each for steps in hand_in.records.values() for each in steps.values())
    return {r.first_try for r in records if not r.wording or r.wording.kind != "explain"} - {""}


def collect(folder: Path) -> tuple[list[HandIn], list[str]]:
    """The work in a folder or ZIP file, at any depth, and a line about each file that was skipped.

    A served student's folder counts as one hand-in, and so do all of one student's files.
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
    return hand_ins, skipped


def _collect(sources: Iterable[_Source]) -> tuple[list[HandIn], list[str]]:
    by_student: dict[str, list[HandIn]] = defaultdict(list)
    skipped = []
    for shown, read in sources:
        try:
            hand_in = read()._replace(file=printable(shown))
        except ArithnetError as error:
            skipped.append(f"Skipped {quote(shown)}: {error}")
            continue
        # With no id, only an exact copy is known to be the same student's.
        student = hand_in.key if hand_in.id else hand_in.key + repr(hand_in.records)
        by_student[student].append(hand_in)
    if again := [files for files in by_student.values() if len(files) > 1]:
        skipped.append(
            f"Students with more than one file: {len(again):,}, such as {quote(again[0][0].name)}. "
            "Their latest work counts."
        )
    return sorted(map(_joined, by_student.values()), key=lambda h: h.name.casefold()), skipped


def _joined(files: list[HandIn]) -> HandIn:
    """One student's latest hand-in. A lesson that they have since reset comes from an earlier."""
    latest, *earlier = sorted(files, key=lambda each: -each.changes)
    for each in earlier:
        fuller = [id for id in each.records if each.steps_done(id) > latest.steps_done(id)]
        latest = latest._replace(records=latest.records | {id: each.records[id] for id in fuller})
    return latest._replace(earlier_files=tuple(each.file for each in earlier))


def _in_archive(path: Path) -> Iterator[_Source]:
    def read(member: ZipInfo) -> HandIn:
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
    if path.name != STUDENT_FILE or path.resolve().parent.parent.name != "students":
        return False
    try:
        _handed_in(path)
    except ArithnetError:
        return True
    return False


def _handed_in(path: Path) -> HandIn:
    if path.suffix.lower() == ".zip":
        raise ArithnetError("It is a ZIP file. Unpack it, or grade it in place of the folder.")
    return _parse(read_text(path))


def _parse(text: str) -> HandIn:
    work = HAND_IN.read(text, StoredWork)
    return HandIn(
        clean_name(work.name), "", work.lessons, "", work.id, work.began_without_id, work.changes
    )


def _served_work(folder: Path) -> HandIn:
    path = folder / PROGRESS_FILE
    records = read_progress(path).lessons if exists(path) else {}
    return HandIn(read_student(folder).name, "", records, folder.resolve().name)
