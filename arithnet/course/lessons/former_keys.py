"""The table of the keys that steps had before their Ids. It lies beside the lessons."""

from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from arithnet.course.lessons.lesson import StepHistory
from arithnet.errors import ArithnetError, quote
from arithnet.storage.atomic import atomic_write
from arithnet.storage.documents import Format
from arithnet.storage.paths import exists, shipped_folder
from arithnet.storage.text import read_text

FORMER_KEYS, FORMER_KEYS_FILE = Format("former-keys", 1), "arithnet-former-keys.json"


@dataclass
class _Table:
    lessons: dict[str, dict[str, StepHistory]] = field(default_factory=dict)  # then by a step's key


class FormerKeys:
    """One lesson's part of the table. Only a teacher's own table is ever added to."""

    def __init__(self, folder: Path, lesson_id: str) -> None:
        shipped = shipped_folder("lessons")
        self._is_shipped = folder.resolve().is_relative_to(shipped.resolve())
        self._path = path = (shipped if self._is_shipped else folder) / FORMER_KEYS_FILE
        try:
            self._table = FORMER_KEYS.read(read_text(path), _Table) if exists(path) else _Table()
        except ArithnetError as error:
            raise ArithnetError(f"{quote(path)} cannot be used. {error} Or delete it.") from error
        self.steps = self._table.lessons.setdefault(lesson_id, {})

    def add(self, steps: dict[str, StepHistory]) -> None:
        """Keep these for when the steps are reworded. A student's copy may be read-only."""
        self.steps |= steps
        if not self._is_shipped:
            with suppress(ArithnetError):
                atomic_write(self._path, FORMER_KEYS.write(asdict(self._table)))
