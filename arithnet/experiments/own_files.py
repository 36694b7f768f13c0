"""Settings that name a user's own files. Pass only their own words here, never a checkpoint's."""

from collections.abc import Callable, Mapping
from pathlib import Path

from arithnet.experiments.arithmetic.own.unit import own_unit_in, read_unit
from arithnet.experiments.fit.own_table import own_table_in, read_own_table

_READERS: dict[str, Callable[[object], object]] = {"unit": read_unit, "table": read_own_table}


def read_own_files(settings: Mapping[str, object]) -> dict[str, object]:
    """The settings, with any unit or table that they name found and checked."""
    return {k: _READERS[k](v) if k in _READERS else v for k, v in settings.items()}


def own_files(settings: Mapping[str, object]) -> list[Path]:
    """The files that a run's unit and table were read from."""
    unit, table = own_unit_in(settings), own_table_in(settings)
    paths = unit.path if unit else None, table.origin.path if table and table.origin else None
    return [each for each in paths if each]
