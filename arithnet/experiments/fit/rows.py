"""The inputs and the target, picked from a table or made by a formula."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from arithnet.errors import ArithnetError, quote, shorten
from arithnet.inside.problems import Array
from arithnet.laws.sample import Names, Sample
from arithnet.tables.dataset import MAX_VALUE, DataColumn, Dataset, first_few
from arithnet.tables.formula import Formula, parse_formula
from arithnet.tables.used_columns import NO_ERRORS, UsedColumns, used_columns
from arithnet.text.formatting import listed
from arithnet.text.parsing import choose

MAX_INPUTS = 10
DEFAULT_RANGE = 1.0, 10.0


class Rows(NamedTuple):
    """The rows that have every number that is needed."""

    source: str
    x_names: tuple[str, ...]
    y_name: str
    x: Array  # (rows, inputs)
    y: Array  # (rows,)
    lines: Array  # where each came from; a formula's are counted from 1
    skipped: tuple[int, ...]  # the other rows' lines
    notes: tuple[str, ...]  # whatever the user did not say, or may not know
    formula: Formula | None = None
    errors: Array | None = None  # y's error bars
    unused: tuple[str, ...] = ()  # as in `Names`

    @property
    def sample(self) -> Sample:
        return Sample(self.x, self.y, self.errors)

    @property
    def names(self) -> Names:
        return Names(self.x_names, self.y_name, None if self.formula else self.lines, self.unused)


def table_rows(table: Dataset, x: Sequence[str], y: str, error: str = "", law: str = "") -> Rows:
    used = used_columns(table, {"kind": "numbers", "x": x, "y": y, "error": error, "law": law})
    check_columns(used)
    inputs, target, bars, headings = used.inputs, used.target, used.error, used.headings
    *x_names, y_name = headings
    values = np.column_stack([_numbers(each) for each in (*inputs, target)])
    is_complete = np.isfinite(values).all(axis=1)
    skipped = tuple(table.lines[~is_complete].tolist())
    notes = column_notes(table, used, is_chosen=bool(x and y))
    spare = [
        each.heading for each in table.usable if each.heading not in headings and each is not bars
    ]
    if spare and not (x and y) and not table.usual_columns:
        notes.append(f"x or y could also be {shorten(', '.join(map(quote, spare)), 200)}.")
    if skipped:
        notes.append(skipped_note(skipped))
    values = values[is_complete]
    x_values, y_values, lines = values[:, :-1], values[:, -1], table.lines[is_complete]
    rows = Rows(
        table.name, tuple(x_names), y_name, x_values, y_values, lines, skipped, tuple(notes)
    )
    rows = rows._replace(unused=() if x else tuple(spare))
    errors = _numbers(bars) if bars and (error or bars.values is not None) else target.errors
    if errors is None or error.lower() == NO_ERRORS:
        return rows
    if bars and bars.heading in headings:
        raise ArithnetError(f"{quote(bars.heading)} is chosen twice.")
    source = quote(bars.heading) if bars else f"the ± in {quote(y_name)}"
    return _with_errors(rows, errors[is_complete], source, is_asked_for=bool(error))


def check_columns(used: UsedColumns) -> None:
    if len(set(headings := used.headings)) < len(headings):
        raise ArithnetError(f"{quote(max(headings, key=headings.count))} is chosen twice.")
    _check_count(len(used.inputs))


def column_notes(table: Dataset, used: UsedColumns, is_chosen: bool) -> list[str]:
    *x_names, y_name = map(quote, used.headings)
    notes = [*table.notes, *(each.note for each in (*used.inputs, used.target) if each.note)]
    return notes if is_chosen else [*notes, f"Predicting {y_name} from {listed(x_names)}."]


def _with_errors(rows: Rows, errors: Array, source: str, is_asked_for: bool) -> Rows:
    """Error bars weight the rows, so every row needs one, above 0."""
    if not len(lacking := rows.lines[~(errors > 0)]):
        return rows._replace(
            errors=errors, notes=(*rows.notes, f"The error bars are from {source}.")
        )
    cause = f"Line {lacking[0]:,} has no error bar above 0 from {source}"
    if is_asked_for:
        raise ArithnetError(f"{cause}. Give it one, such as half of its last digit.")
    return rows._replace(notes=(*rows.notes, f"{cause}, so none is used."))


def _numbers(column: DataColumn) -> Array:
    if column.values is None:
        raise ArithnetError(
            (column.problem or f"{quote(column.heading)} is not a column of numbers.")
            + (" If it holds labels, set kind to labels." if column.has_kinds else "")
        )
    return column.values


def _check_count(inputs: int) -> None:
    if inputs > MAX_INPUTS:
        raise ArithnetError(f"A fit can have up to {MAX_INPUTS} inputs. Choose some as x.")


def skipped_note(lines: Sequence[int]) -> str:
    named = first_few(lines)
    if len(lines) == 1:
        return f"Skipped 1 row that lacks a value or sums up others: line {named}."
    return f"Skipped {len(lines):,} rows that lack a value or sum up others: lines {named}."


def formula_rows(
    text: str,
    ranges: Mapping[str, tuple[float, float]],
    points: int,
    noise: float,
    rng: "np.random.Generator",
) -> Rows:
    """The first variable is evenly spaced, and any others are drawn at random."""
    formula = parse_formula(text)
    _check_count(len(formula.variables))
    for name in filter(None, ranges):
        if name not in formula.variables:
            meant = choose(name, formula.variables, "variable")  # in another letter case
            raise ArithnetError(f"The formula has {meant}, and the range is for {name}.")
    limits = {name: ranges.get(name) or ranges.get("") for name in formula.variables}
    notes = [
        f"{name} goes from {DEFAULT_RANGE[0]:g} to {DEFAULT_RANGE[1]:g}, as it has no range."
        for name, given in limits.items()
        if given is None
    ]
    first, *others = (each or DEFAULT_RANGE for each in limits.values())
    x = np.column_stack([np.linspace(*first, points), *(rng.uniform(*r, points) for r in others)])
    y = formula.at(x) + noise * rng.standard_normal(points)
    has_value = np.abs(y) <= MAX_VALUE
    skipped = tuple((np.flatnonzero(~has_value) + 1).tolist())
    if skipped:
        notes.append(f"Skipped {len(skipped):,} of the points, where the formula has no value.")
    return Rows(
        text,
        formula.variables,
        formula.result,
        x[has_value],
        y[has_value],
        np.flatnonzero(has_value) + 1,
        skipped,
        tuple(notes),
        formula,
    )
