"""A file that another process changes, read again only when it has changed."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from arithnet.errors import ArithnetError

T = TypeVar("T")


class WatchedFile(Generic[T]):
    """A file's latest value. While it is missing or cannot be read, the last good one stands."""

    def __init__(self, path: Path, read: Callable[[Path], T], at_first: T) -> None:
        self.path, self._read, self._value = path, read, at_first
        self._stamp: object = None

    @property
    def value(self) -> T:
        with suppress(OSError, ArithnetError):
            stat = self.path.stat()
            if (stamp := (stat.st_mtime_ns, stat.st_size, stat.st_ino)) != self._stamp:
                self._value, self._stamp = self._read(self.path), stamp
        return self._value
