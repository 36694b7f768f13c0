"""The lessons at hand: the shipped ones, then a teacher's own."""

from collections.abc import Iterable
from pathlib import Path

from arithnet.course.lessons.activities import TrainActivity
from arithnet.course.lessons.lesson import Lesson
from arithnet.course.lessons.parser import read_lesson
from arithnet.course.lessons.sections import LessonError
from arithnet.datasets.dataset import Dataset
from arithnet.errors import ArithnetError, quote
from arithnet.experiments.fit.own_table import own_table_in
from arithnet.parsing import choose
from arithnet.storage.paths import shipped_folder
from arithnet.storage.text import read_text

NOT_LESSONS = ("glossary", "readme")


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


class Library:
    """Lessons by id. A file that does not load becomes one of `problems`."""

    def __init__(self, paths: Iterable[Path] = (), with_shipped: bool = True) -> None:
        self.lessons: dict[str, Lesson] = {}
        self.problems: list[str] = []
        places = [shipped_folder("lessons"), *paths] if with_shipped else paths
        for path in (file for place in places for file in lesson_files(place)):
            try:
                lesson = read_lesson(path)
                if (first := self.lessons.setdefault(lesson.id, lesson)) is not lesson:
                    raise LessonError(path, 1, f"{first.path.name} has the same name. Rename it.")
            except LessonError as error:
                self.problems.append(str(error))

    def find(self, name: str) -> Lesson:
        """The lesson with this id, file name or number in the list."""
        numbered = {str(number): each for number, each in enumerate(self.lessons.values(), start=1)}
        others = numbered | {each.path.stem.lower(): each for each in self.lessons.values()}
        key = name.strip().lower().removesuffix(".md")
        found = self.lessons.get(key) or others.get(key) or others.get(key.lstrip("0"))
        return found or self.lessons[choose(name, self.lessons, "lesson")]

    def tables(self) -> list[Dataset]:
        """The tables that the lessons open from their own folders."""
        activities = (step.activity for each in self.lessons.values() for step in each.steps)
        runs = (each for each in activities if isinstance(each, TrainActivity))
        return list(dict.fromkeys(filter(None, (own_table_in(r.recipe.settings) for r in runs))))

    def number(self, lesson: Lesson) -> int:
        return list(self.lessons).index(lesson.id) + 1


def glossary() -> dict[str, str]:
    entries = read_text(shipped_folder("lessons") / "glossary.md").split("\n- **")[1:]
    pairs = (entry.split("**:", 1) for entry in entries)
    return {term: " ".join(meaning.split()) for term, meaning in pairs}
