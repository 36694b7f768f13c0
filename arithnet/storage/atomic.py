"""Writing a file so that a failure leaves the old one as it was."""

import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from arithnet.errors import ArithnetError, quote

STALE_SECONDS = 600


def atomic_write(path: Path, content: bytes) -> None:
    """Write all of `content` or none: a crash or a full disk leaves the old file as it was."""
    with _temporary_beside(path) as temporary:
        with suppress(OSError):  # there is no old file, or the disk has no modes
            temporary.chmod(stat.S_IMODE(path.stat().st_mode))
        with temporary.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        _replace(temporary, path.resolve())
    _remove_stale(temporary.parent)


def _remove_stale(folder: Path) -> None:
    """Delete the temporary files that killed processes left. A recent one may still be in use."""
    for each in folder.glob(f".arithnet-{'[0-9a-f]' * 12}.tmp"):
        with suppress(OSError):
            if time.time() - each.stat().st_mtime > STALE_SECONDS:
                each.unlink()


def check_writable(path: Path) -> None:
    """Fail now if `atomic_write` would fail later."""
    with _temporary_beside(path) as temporary:
        temporary.write_bytes(bytes(8192))  # a full disk may still allow an empty file


def _replace(temporary: Path, path: Path) -> None:
    """Rename, retrying while Windows refuses because another program has the old file open."""
    for pause in (0.01, 0.03, 0.1, 0.3):
        with suppress(PermissionError):
            temporary.replace(path)
            return
        time.sleep(pause)
    temporary.replace(path)


@contextmanager
def _temporary_beside(path: Path) -> Iterator[Path]:
    """An empty file beside `path`, since a rename is atomic only within one disk."""
    try:
        if path.exists() and not path.is_file():
            raise OSError(0, "it is a folder" if path.is_dir() else "it is not an ordinary file")
        if path.exists() and not os.access(path, os.W_OK):
            raise OSError(0, "it is read-only")
        if not path.resolve().parent.is_dir():
            raise OSError(0, "its folder does not exist")
        temporary = path.resolve().with_name(f".arithnet-{os.urandom(6).hex()}.tmp")
        temporary.touch(exist_ok=False)
        try:
            yield temporary
        finally:
            with suppress(OSError):
                temporary.unlink()
    except (OSError, ValueError, RuntimeError) as error:  # a NUL in the name; a loop of links
        cause = getattr(error, "strerror", None) or "the name is not usable"
        raise ArithnetError(f"Cannot write {quote(path)}: {cause}. Choose another file.") from error
