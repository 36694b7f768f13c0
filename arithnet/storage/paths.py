"""Where arithnet's files live, and the paths that users type."""

import os
from itertools import chain, count
from pathlib import Path

from arithnet.errors import ArithnetError, quote


def shipped_folder(folder: str) -> Path:
    """`checkpoints`, `lessons` or `tables`: inside the package in a wheel, beside it in a clone."""
    package = Path(__file__).parent.parent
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
    """The current folder, or the home folder if that has been deleted."""
    try:
        return Path.cwd()
    except OSError:
        return user_path("~")


def exists(path: str | os.PathLike[str]) -> bool:
    """Like `Path.exists`, but False where that raises for a name that cannot be looked up."""
    return os.path.exists(path)  # noqa: PTH110


def unused_name(folder: Path, name: str) -> str:
    """`name`, with a number added if the folder has such a file."""
    numbered = (f"{Path(name).stem}-{copy}{Path(name).suffix}" for copy in count(2))
    return next(each for each in chain([name], numbered) if not exists(folder / each))


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ArithnetError(f"Cannot make the folder {quote(folder)}: {error.strerror}.") from error
