"""Answers that a student has typed or ticked but not yet sent, kept in their folder."""

from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from arithnet.course.lessons.lesson import Lesson, Step
from arithnet.errors import ArithnetError
from arithnet.storage.atomic import atomic_write
from arithnet.storage.documents import Format, NewerFormatError
from arithnet.storage.paths import make_folder
from arithnet.storage.text import read_text

DRAFTS, DRAFTS_FILE = Format("drafts", 1), "drafts.json"


@dataclass
class Draft:
    """An unsent answer. The step's heading finds it again if the step is reworded."""

    lesson: str
    key: str
    heading: str
    text: str

    def is_for(self, lesson: Lesson, step: Step) -> bool:
        if self.lesson != lesson.id:
            return False
        is_reworded = self.heading == step.heading and not lesson.knows(self.key)
        return is_reworded or lesson.is_key_of(step, self.key)


@dataclass
class _Stored:
    drafts: list[Draft] = field(default_factory=list)


class Drafts:
    """One student's drafts. Where the file cannot be written, they last as long as the app."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / DRAFTS_FILE
        self._drafts: list[Draft] = []
        self._is_saved = self._may_write = True

    def text(self, lesson: Lesson, step: Step) -> str:
        return next((each.text for each in self._load() if each.is_for(lesson, step)), "")

    def keep(self, lesson: Lesson, step: Step, text: str) -> None:
        if text != self.text(lesson, step) or not self._is_saved:
            others = [each for each in self._drafts if not each.is_for(lesson, step)]
            self._save([*others, Draft(lesson.id, step.key, step.heading, text)])

    def forget(self, lesson_id: str | None = None) -> None:
        """Delete one lesson's drafts, or else all."""
        if drafts := self._load():
            self._save([each for each in drafts if lesson_id not in (None, each.lesson)])

    def _load(self) -> list[Draft]:
        """Take in what another window has saved."""
        try:
            if self._is_saved:
                self._drafts = DRAFTS.read(read_text(self._path), _Stored).drafts
        except ArithnetError as error:
            self._may_write = not isinstance(error, NewerFormatError)
        return self._drafts

    def _save(self, drafts: list[Draft]) -> None:
        self._drafts, self._is_saved = [each for each in drafts if each.text], False
        with suppress(ArithnetError):  # the student is told already if nothing can be saved
            if self._may_write:
                make_folder(self._path.parent)
                atomic_write(self._path, DRAFTS.write(asdict(_Stored(self._drafts))))
                self._is_saved = True
