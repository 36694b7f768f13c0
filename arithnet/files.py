"""Where arithnet's files live, and how to write one without risking what was there."""

import codecs
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path

from arithnet.errors import ArithnetError, quote

LARGEST_TEXT_FILE = 5_000_000


def shipped(folder: str) -> Path:
    """`checkpoints` or `lessons`: inside the package in a wheel, beside it in a clone."""
    package = Path(__file__).parent
    installed = package / "shipped" / folder
    return installed if installed.is_dir() else package.parent / folder


def data_folder() -> Path:
    """The folder for a user's runs and preferences. It may not exist yet."""
    from platformdirs import user_data_path

    chosen = os.environ.get("ARITHNET_HOME")
    return user_path(chosen) if chosen else user_data_path("arithnet", appauthor=False)


def user_path(typed: str | os.PathLike[str]) -> Path:
    """A path with ~ expanded, which not every shell does, and no form does."""
    # Path.expanduser raises on a name like ~notes, which is a good file name.
    return Path(os.path.expanduser(typed))  # noqa: PTH111


def working_folder() -> Path:
    """The home folder stands in for one that has been deleted."""
    try:
        return Path.cwd()
    except OSError:
        return user_path("~")


def exists(path: str | os.PathLike[str]) -> bool:
    """False for a name that cannot be looked up, where `Path.exists` raises."""
    return os.path.exists(path)  # noqa: PTH110


def free_name(folder: Path, name: str) -> str:
    """`name`, with a number added if the folder has such a file."""
    numbered = (f"{Path(name).stem}-{copy}{Path(name).suffix}" for copy in count(2))
    return next(each for each in chain([name], numbered) if not exists(folder / each))


def encoding_by_mark(start: bytes) -> str:
    return "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def read_text(path: Path) -> str:
    """A text file as editors and spreadsheets save it: UTF-8, UTF-16, or else Windows-1252."""
    try:
        if path.exists() and not path.is_file():
            raise OSError(0, "it is not an ordinary file")
        with path.open("rb") as file:
            content = file.read(LARGEST_TEXT_FILE + 1)
    except OSError as error:
        raise ArithnetError(f"Cannot read {quote(path)}: {error.strerror}.") from error
    if len(content) > LARGEST_TEXT_FILE:
        raise ArithnetError(f"{quote(path.name)} is past the limit of 5 MB.")
    try:
        text = content.decode(encoding_by_mark(content))
    except UnicodeDecodeError:
        text = content.decode("cp1252", errors="replace")
    if "\0" in text:
        raise ArithnetError(f"{quote(path.name)} is not plain text. Save it as UTF-8 text or CSV.")
    return text


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ArithnetError(f"Cannot make the folder {quote(folder)}: {error.strerror}.") from error


def check_writable(path: Path) -> None:
    """Fail now if `write_whole` would fail later."""
    with _draft_for(path):
        pass


def check_not_among(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse to write over one of `inputs`, or over a file in one that is a folder."""
    for source in filter(exists, inputs if exists(path) else ()):
        if path.samefile(source) or source.resolve() in path.resolve().parents:
            raise ArithnetError(f"{quote(path)} is one of the files being read. Choose another.")


def write_whole(path: Path, content: bytes) -> None:
    """Write all of `content` or none: a crash or a full disk leaves the old file as it was."""
    with _draft_for(path) as draft:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        _replace(draft, path.resolve())


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses while anyone has the old file open: the teacher's board, a virus scanner."""
    for pause in (0.01, 0.03, 0.1, 0.3):
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)


@contextmanager
def _draft_for(path: Path) -> Iterator[Path]:
    """An empty file beside `path`, since a rename is atomic only within one disk."""
    try:
        if path.exists() and not path.is_file():
            raise OSError(0, "it is a folder" if path.is_dir() else "it is not an ordinary file")
        if path.exists() and not os.access(path, os.W_OK):
            raise OSError(0, "it is read-only")
        if not path.resolve().parent.is_dir():
            raise OSError(0, "its folder does not exist")
        draft = path.resolve().with_name(f".arithnet-{os.urandom(6).hex()}.tmp")
        draft.touch(exist_ok=False)
        try:
            yield draft
        finally:
            with suppress(OSError):
                draft.unlink()
    except (OSError, ValueError, RuntimeError) as error:  # a NUL in the name; a loop of links
        cause = getattr(error, "strerror", None) or "the name is not usable"
        raise ArithnetError(f"Cannot write {quote(path)}: {cause}. Choose another file.") from error
