"""Work that something else has taken the place of, kept so that it can be brought back."""

from collections.abc import Callable
from typing import NamedTuple

MAX_KEPT = 30


class Replaced(NamedTuple):
    """A run, an arena's results or the like: a line about it, and how and where it comes back."""

    name: str
    pane: str
    restore: Callable[[], None]


class ReplacedWork:
    """The latest things that were replaced, newest first."""

    def __init__(self) -> None:
        self.items: list[Replaced] = []
        self.on_change: Callable[[], None] = lambda: None

    def keep(self, name: str, pane: str, restore: Callable[[], None]) -> None:
        self.items = [Replaced(name, pane, restore), *self.items][:MAX_KEPT]
        self.on_change()

    def bring_back(self, item: Replaced) -> None:
        """Restore it. Whatever that replaces is kept in its turn."""
        item.restore()
        self.items = [each for each in self.items if each is not item]
        self.on_change()
