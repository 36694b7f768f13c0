"""Settings that name a user's own files. Pass only their own words here, never a checkpoint's."""

from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from arithnet.experiments.arithmetic.own.unit import own_unit_in
from arithnet.runs.recipe import own_list_in, own_table_in
from arithnet.storage.paths import exists

if TYPE_CHECKING:
    from arithnet.tables.dataset import Dataset

# Each is imported only if its setting is given, as most runs read no file.
_READERS = {
    "unit": "arithnet.experiments.arithmetic.own.unit:read_unit",
    "table": "arithnet.experiments.fit.reading:read_own_table",
    "text": "arithnet.experiments.writer.own_list:read_own_list",
}


def read_own_files(settings: Mapping[str, object]) -> dict[str, object]:
    """The settings, with any unit, table or list that they name found and checked."""
    return {k: resolve_name(_READERS[k])(v) if k in _READERS else v for k, v in settings.items()}


def own_files(settings: Mapping[str, object]) -> list[Path]:
    """The files that a run's unit, table and list were read from."""
    table = own_table_in(settings)
    sources = own_unit_in(settings), table.origin if table else None, own_list_in(settings)
    return [each.path for each in sources if each and each.path]


def changed_table(settings: Mapping[str, object]) -> "Dataset | None":
    """The table as its file has it now, if it came from a file that has since been changed."""
    table = own_table_in(settings)
    if not (table and table.origin and exists(table.origin.path)):
        return None
    from arithnet.tables.reading import read_file  # only now, for a quick start

    now = read_file(table.origin.path, table.origin.sheet).known_as(table.argument)
    return None if now == table else now
