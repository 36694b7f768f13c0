"""Settings that name a user's own files. Pass only their own words here, never a checkpoint's."""

from collections.abc import Callable, Mapping

from arithnet.experiments.arithmetic.own.unit import read_unit
from arithnet.experiments.fit.own_table import read_own_table

_READERS: dict[str, Callable[[object], object]] = {"unit": read_unit, "table": read_own_table}


def read_own_files(settings: Mapping[str, object]) -> dict[str, object]:
    """The settings, with any unit or table that they name found and checked."""
    return {k: _READERS[k](v) if k in _READERS else v for k, v in settings.items()}
