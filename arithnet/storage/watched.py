"""A file that another process changes, read again only when it has changed."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from arithnet.errors import ArithnetError

T = TypeVar("T")


def stamp(path: Path) -> object:
    """Something that differs whenever the file has changed. None if it cannot be seen."""
    try:
        stat = path.stat()
    except OSError:
        return None
    return stat.st_mtime_ns, stat.st_size, stat.st_ino


class WatchedFile(Generic[T]):
    """A file's latest value. While it is missing or cannot be read, the last good one stands."""

    def __init__(self, path: Path, read: Callable[[Path], T], at_first: T) -> None:
        self.path, self._read, self._value = path, read, at_first
        self._stamp: object = None

    @property
    def value(self) -> T:
        with suppress(OSError, ArithnetError):
            if (now := stamp(self.path)) not in (None, self._stamp):
                self._value, self._stamp = self._read(self.path), now
        return self._value
