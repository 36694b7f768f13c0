"""The lessons at hand: the twelve numbered ones, then a teacher's own, then the lettered ones."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

from arithnet.course.lessons.activities import TrainActivity
from arithnet.course.lessons.lesson import Lesson
from arithnet.course.lessons.parser import read_lesson
from arithnet.course.lessons.routes import ROUTES
from arithnet.course.lessons.sections import LessonError
from arithnet.errors import ArithnetError, quote
from arithnet.runs.recipe import own_table_in
from arithnet.storage.paths import shipped_folder
from arithnet.tables.dataset import Dataset
from arithnet.text.parsing import choose

NOT_LESSONS = ("glossary", "readme")
# These have letters, and ids that no file's name can give, so that a teacher's keep theirs.
LETTERED = "more"


def lesson_files(path: Path) -> list[Path]:
    """The file itself, or a folder's .md and .txt files in order of their leading numbers."""
    try:
        if path.is_file():
            return [path]
        files = [each for each in path.iterdir() if each.suffix.lower() in (".md", ".txt")]
    except OSError as error:
        raise ArithnetError(f"Cannot read {quote(path)}: {error.strerror}.") from error

    def order(file: Path) -> tuple[int, str]:
        return len(file.name) - len(file.name.lstrip("0123456789")), file.name.lower()

    wanted = (f for f in files if f.stem.lower() not in NOT_LESSONS and f.name[0] not in ".~")
    return sorted(wanted, key=order)


@cache
def _read_shipped(path: Path, changed_at: int) -> Lesson:
    """A shipped lesson, kept until its file changes, so that a served class's apps share it.

    A teacher's is read each time, as a table that it opens may have changed.
    """
    return read_lesson(path)


class Library:
    """Lessons by id. A file that does not load becomes one of `problems`."""

    def __init__(self, paths: Iterable[Path] = (), with_shipped: bool = True) -> None:
        self.lessons: dict[str, Lesson] = {}
        self.problems: list[str] = []
        self.files: list[Path] = []
        self._labels: dict[str, str] = {}
        shipped = shipped_folder("lessons")
        for place in [shipped, *paths] if with_shipped else paths:
            for path in lesson_files(place):
                self._add(path, str(len(self.lessons) + 1))
        for path in lesson_files(shipped / LETTERED) if with_shipped else ():
            letter, _, name = path.stem.partition("-")
            self._add(path, letter, f"{LETTERED}/{name}")

    def _add(self, path: Path, label: str, id: str = "") -> None:
        self.files.append(path)
        try:
            is_shipped = path.is_relative_to(shipped_folder("lessons")) and path.is_file()
            lesson = (
                _read_shipped(path, path.stat().st_mtime_ns) if is_shipped else read_lesson(path)
            )
            if first := self.lessons.get(id := id or lesson.id):
                raise LessonError(path, 1, f"{first.path.name} has the same name. Rename it.")
        except LessonError as error:
            self.problems.append(str(error))
        else:
            self.lessons[id], self._labels[id] = replace(lesson, id=id), label

    @property
    def notes(self) -> list[str]:
        """What every user of the lessons is told: any problems, and any doubt about letters."""
        doubts = (doubt for each in self.lessons.values() for doubt in each.encoding_doubts)
        return [*(f"A lesson did not load. {each}" for each in self.problems), *doubts]

    def find(self, name: str) -> Lesson:
        """The lesson with this id, file name, number or letter. A teacher's names come first."""
        lessons = self.lessons.values()
        names = {self.short_id(each): each for each in lessons}
        names |= {self.label(each).lower(): each for each in lessons}
        names |= {each.path.stem.lower(): each for each in reversed(lessons)} | self.lessons
        key = name.strip().lower().removesuffix(".md")
        found = names.get(key) or names.get(key.lstrip("0"))
        return found or self.lessons[choose(name, self.lessons, "lesson")]

    def tables(self) -> list[Dataset]:
        """The tables that the lessons open from their own folders."""
        activities = (step.activity for each in self.lessons.values() for step in each.steps)
        runs = (each for each in activities if isinstance(each, TrainActivity))
        return list(dict.fromkeys(filter(None, (own_table_in(r.recipe.settings) for r in runs))))

    def label(self, lesson: Lesson) -> str:
        """Its number or letter."""
        return self._labels[lesson.id]

    def short_id(self, lesson: Lesson) -> str:
        return lesson.id.removeprefix(f"{LETTERED}/")

    def heading(self, lesson: Lesson) -> str:
        return f"{self.label(lesson)}. {lesson.title}"

    def along(self, route: str) -> list[Lesson]:
        """The lessons of a route, in its order. Without a known route, all of them."""
        if route not in ROUTES:
            return list(self.lessons.values())
        return [self.lessons[id] for id in ROUTES[route].lessons if id in self.lessons]

    def after(self, lesson: Lesson, route: str) -> Lesson | None:
        """The next lesson on the route, or in the whole list for one that is off the route."""
        lessons = self.along(route if lesson in self.along(route) else "")
        return next(iter(lessons[lessons.index(lesson) + 1 :]), None)
