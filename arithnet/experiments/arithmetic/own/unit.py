"""Naming a unit of the user's own. Nothing here imports torch, or the unit until it is built.

Only `read_unit` makes an `OwnUnit` that can be imported, and only the commands and the library
call it. Text from a checkpoint, a lesson or the app's form stays text, and is refused.
"""

import runpy
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arithnet.errors import ArithnetError, UnitError, quote
from arithnet.experiments.arithmetic.own.imports import import_from, sources_of
from arithnet.experiments.settings import Choice
from arithnet.runs.recipe import UNIT_FILE_PLACEHOLDER
from arithnet.storage.paths import exists, user_path

EXAMPLE = "my_unit.py:MyUnit"


@dataclass(frozen=True)
class OwnUnit:
    """A module class, in a file or given from Python. A checkpoint's has only its name."""

    name: str
    path: Path | None = None
    typed_path: str = UNIT_FILE_PLACEHOLDER
    given_class: Callable[[int, int], Any] | None = None
    label: str = ""  # in an arena where another unit has its name

    def __str__(self) -> str:
        return f"{self.typed_path}:{self.name}"

    def load(self) -> Callable[[int, int], Any]:
        """The class. A file is run afresh each time, so an edit shows in the next run."""
        if self.given_class:
            return self.given_class
        if self.path is None:
            raise ArithnetError(
                f"This run trained a unit of your own, {self.name}, and a checkpoint never imports "
                f"code.\nName it again with --set unit={self}, or in Python with unit={self.name}."
            )
        import_from(self.path.parent)
        with self.reporting_errors():
            names = runpy.run_path(str(self.path), run_name=self.path.stem + "_unit")
        if not callable(found := names.get(self.name)):
            units = [k for k, v in names.items() if isinstance(v, type) and hasattr(v, "forward")]
            hint = f" It has {', '.join(units)}." if units else ""
            raise ArithnetError(f"{quote(self.typed_path)} has no class {self.name}.{hint}")
        return found  # type: ignore[no-any-return]

    def fingerprint(self) -> str:
        """A hash of the class's name, its file, and the modules that it imports from beside it."""
        import hashlib  # only now, for a quick start

        assert self.path
        digest = hashlib.sha256(self.name.encode())
        for source in sources_of(self.path).values():
            digest.update(source)
        return digest.hexdigest()

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        """Turn any error into a `UnitError`, with the user's own part of the traceback."""
        try:
            yield
        except UnitError:
            raise
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            theirs = traceback.format_list([each for each in frames if _is_users(each.filename)])
            ending = traceback.format_exception_only(error)
            lines = "".join(["Traceback (most recent call last):\n", *theirs, *ending]).rstrip()
            raise UnitError(f"{self.name} failed with {type(error).__name__}.\n{lines}") from error


class UnitChoice(Choice):
    """The name of a built-in unit, or an `OwnUnit`."""

    @property
    def allowed(self) -> str:
        return f"{super().allowed}, or FILE.py:CLASS"

    def check(self, value: object) -> Any:
        if _names_a_file(value):
            raise ArithnetError(
                "A unit of your own can be named only on your own command line, or in Python."
            )
        return value if isinstance(value, OwnUnit) else super().check(value)


def read_unit(given: object) -> Any:
    """An `OwnUnit` for a class or for FILE.py:CLASS. Anything else is returned as it is."""
    if callable(given):
        if hasattr(given, "forward") and not isinstance(given, type):
            raise ArithnetError(f"Give the class {type(given).__name__}, not an instance of it.")
        name = getattr(getattr(given, "func", given), "__name__", "")  # a partial has a `func`
        return OwnUnit(name if name.isidentifier() else "unit", given_class=given)
    if not _names_a_file(given):
        return given
    file, _, name = (part.strip() for part in str(given).rpartition(":"))
    if not (file and name.isidentifier()):
        raise ArithnetError(f"{quote(given)} needs a file and a class, as in {EXAMPLE}.")
    if file == UNIT_FILE_PLACEHOLDER:
        raise ArithnetError(f"Put the path of the file that has {name} in place of {file}.")
    if not (exists(path := user_path(file)) and path.is_file()):
        example = f"{file}.py:{name}" if exists(f"{path}.py") else EXAMPLE
        raise ArithnetError(f"There is no file {quote(file)}. Name a unit as in {example}.")
    return OwnUnit(name, path.absolute(), file)


def own_unit_in(settings: Mapping[str, object]) -> OwnUnit | None:
    return unit if isinstance(unit := settings.get("unit"), OwnUnit) else None


def _names_a_file(given: object) -> bool:
    return isinstance(given, str) and (":" in given or given.strip().lower().endswith(".py"))


def _is_users(filename: str) -> bool:
    """Whether a traceback's frame is outside arithnet, torch and the plumbing that calls it."""
    path = Path(filename)
    loaded = (sys.modules[name] for name in ("arithnet", "torch") if name in sys.modules)
    is_plumbing = filename.startswith("<frozen") or path.name in ("contextlib.py", "runpy.py")
    return not is_plumbing and not any(path.is_relative_to(each.__path__[0]) for each in loaded)
