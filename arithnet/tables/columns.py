"""Which of a table's columns are the inputs, and which is the target."""

from collections.abc import Sequence

from arithnet.errors import ArithnetError, quote
from arithnet.tables.dataset import DataColumn, Dataset


def usual_columns(table: Dataset) -> tuple[DataColumn, DataColumn]:
    """x and y: the table's own choice, or else its first and last columns of numbers."""
    if table.usual_columns:
        return table.find(table.usual_columns[0]), table.find(table.usual_columns[-1])
    if len(table.numeric) < 2:
        raise ArithnetError(
            f"{quote(table.name)} needs two columns of numbers, and has {len(table.numeric)}."
        )
    return table.numeric[0], table.numeric[-1]


def choose_columns(table: Dataset, x: Sequence[str], y: str) -> list[DataColumn]:
    """The inputs and then the target, as a user named them, or else the usual ones."""
    usual_x, usual_y = usual_columns(table)
    inputs = [column for typed in x for column in _find_each(table, typed)]
    taken = [each.heading for each in inputs]
    target = table.find(y) if y else _first_free([usual_y, *reversed(table.numeric)], taken)
    inputs = inputs or [_first_free([usual_x, *table.numeric], [target.heading])]
    return [*inputs, target]


def _find_each(table: Dataset, typed: str) -> list[DataColumn]:
    """One column, or several with commas between if no heading has those commas."""
    try:
        return [table.find(typed)]
    except ArithnetError:
        if "," not in typed:
            raise
        return [table.find(each.strip()) for each in typed.split(",")]


def _first_free(columns: Sequence[DataColumn], taken: Sequence[str]) -> DataColumn:
    free = [each for each in columns if each.heading not in taken]
    if not free:
        raise ArithnetError("Every column of numbers is an x. Leave one to predict.")
    return free[0]
