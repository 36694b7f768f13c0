"""How the teacher paces a served class. It is kept in a file, to outlast a restart."""

import time
from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

from arithnet.course.lessons.lesson import Lesson
from arithnet.course.lessons.library import Library
from arithnet.course.students.records import Position
from arithnet.errors import ArithnetError, quote
from arithnet.storage.atomic import atomic_write
from arithnet.storage.documents import Format
from arithnet.storage.paths import exists
from arithnet.storage.text import read_text

PACING, PACING_FILE = Format("pacing", 1), "arithnet-pacing.json"

Place = tuple[Lesson, int]  # and the index of a step


@dataclass(frozen=True)
class Reveal:
    """A step whose answer was on the projector."""

    position: Position
    students: tuple[str, ...]  # the keys of those who had the app open
    when: float  # by time.time


@dataclass(frozen=True)
class Pacing:
    """What the teacher has asked for."""

    is_paused: bool = False
    held_at: Position | None = None  # nobody may go past it, or to another lesson
    brought_to: Position | None = None
    brought_when: float = 0.0  # by time.time; each student is brought once for each
    reveals: tuple[Reveal, ...] = ()

    def holding(self, place: Place | None) -> Self:
        return replace(self, held_at=place and _position(place))

    def bringing(self, place: Place) -> Self:
        """A copy that calls the class to a step. Any hold moves too, or it might send them back."""
        position = _position(place)
        held_at = self.held_at and position
        return replace(self, held_at=held_at, brought_to=position, brought_when=time.time())

    def revealing(self, place: Place, students: Collection[str]) -> Self:
        """A copy that notes who can see a step's answer, unless that was noted just now."""
        position, now = _position(place), time.time()
        last = next((r for r in self.reveals if r.position == position), Reveal(position, (), 0))
        latest = Reveal(position, tuple(sorted({*last.students, *students})), now)
        if latest.students == last.students and now - last.when < 60:
            return self
        return replace(self, reveals=(*(each for each in self.reveals if each != last), latest))

    def save(self, folder: Path) -> None:
        atomic_write(folder / PACING_FILE, PACING.write(asdict(self)))


def _position(place: Place) -> Position:
    lesson, index = place
    return lesson.id, lesson.steps[index].key


def find_place(position: Position | None, library: Library) -> Place | None:
    """The lesson and step at a stored position. None if there is none, or the step has gone."""
    lesson = library.lessons.get(position[0]) if position else None
    index = lesson.index_of(position[1]) if lesson and position else None
    return (lesson, index) if lesson and index is not None else None


def describe(place: Place, library: Library) -> str:
    lesson, index = place
    return f"step {index + 1} of lesson {library.label(lesson)}"


def forget_last_period(folder: Path) -> None:
    """Drop what applies to latecomers, as whoever joins now may be another class."""
    pacing = read_pacing(folder / PACING_FILE)
    reveals = tuple(replace(each, when=0.0) for each in pacing.reveals)
    if (fresh := replace(pacing, brought_to=None, reveals=reveals)) != pacing:
        fresh.save(folder)


def read_pacing(path: Path) -> Pacing:
    try:
        return PACING.read(read_text(path), Pacing) if exists(path) else Pacing()
    except ArithnetError as error:
        raise ArithnetError(f"{quote(path)} cannot be used. {error} Or delete it.") from error
