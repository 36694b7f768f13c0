"""What a run is asked to do."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from arithnet.runs.hand_changes import HandChange
from arithnet.text.json_values import json_ready
from arithnet.text.word_list import WordList

if TYPE_CHECKING:
    from arithnet.tables.dataset import Dataset

MAX_SEED = 2**32 - 1
UNIT_FILE_PLACEHOLDER = "YOUR_FILE.py"  # stands for the file of a user's unit, and is never opened
RATE_LIMITS = (1e-9, 1000)  # of a learning rate


class Recipe(NamedTuple):
    """Everything that decides a run's numbers. `catalogue.plan` makes a checked one."""

    experiment: str
    preset: str
    settings: Mapping[str, Any]
    seed: int
    device: str
    rate_changes: tuple[tuple[int, float], ...] = ()  # (steps done, new learning rate)
    hand_changes: tuple[HandChange, ...] = ()

    def as_record(self) -> dict[str, Any]:
        return self._asdict() | {"hand_changes": [*map(str, self.hand_changes)]}

    @property
    def key(self) -> str:
        """A cache key, equal for two recipes only if they give the same run."""
        # A table or a list is known by its contents, as its file may change.
        settings = {
            name: getattr(each, "fingerprint", each) for name, each in self.settings.items()
        }
        return json.dumps(json_ready(self._replace(settings=settings)), sort_keys=True)


def own_table_in(settings: Mapping[str, object]) -> "Dataset | None":
    """The user's own table, if these settings have one."""
    if "table" not in settings:
        return None
    from arithnet.tables.dataset import Dataset  # only now, as most runs start sooner without it

    return table if isinstance(table := settings["table"], Dataset) else None


def own_list_in(settings: Mapping[str, object]) -> WordList | None:
    """The user's own list of words, if these settings have one."""
    return words if isinstance(words := settings.get("text"), WordList) else None
