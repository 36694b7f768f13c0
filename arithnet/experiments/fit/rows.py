"""The inputs and the target, picked from a table or made by a formula."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from arithnet.errors import ArithnetError, quote, shorten
from arithnet.inside.problems import Array
from arithnet.tables.columns import choose_columns
from arithnet.tables.dataset import MAX_VALUE, DataColumn, Dataset
from arithnet.tables.formula import Formula, parse_formula
from arithnet.text.parsing import choose

MAX_INPUTS = 10
DEFAULT_RANGE = 1.0, 10.0
MAX_LINES_NAMED = 10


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


def table_rows(table: Dataset, x: Sequence[str], y: str) -> Rows:
    *inputs, target = choose_columns(table, x, y)
    *x_names, y_name = headings = [each.heading for each in (*inputs, target)]
    if len(set(headings)) < len(headings):
        raise ArithnetError(f"{quote(max(headings, key=headings.count))} is chosen twice.")
    _check_count(len(inputs))

    values = np.column_stack([_numbers(each) for each in (*inputs, target)])
    is_complete = np.isfinite(values).all(axis=1)
    skipped = tuple(table.lines[~is_complete].tolist())
    notes = [*table.notes, *(each.note for each in (*inputs, target) if each.note)]
    if not (x and y):
        notes.append(f"Predicting {quote(y_name)} from {' and '.join(map(quote, x_names))}.")
    spare = [each.heading for each in table.numeric if each.heading not in headings]
    if spare and not (x and y) and not table.usual_columns:
        notes.append(f"x or y could also be {shorten(', '.join(map(quote, spare)), 200)}.")
    if skipped:
        notes.append(_skipped_note(skipped))
    values = values[is_complete]
    x_values, y_values, lines = values[:, :-1], values[:, -1], table.lines[is_complete]
    return Rows(
        table.name, tuple(x_names), y_name, x_values, y_values, lines, skipped, tuple(notes)
    )


def _numbers(column: DataColumn) -> Array:
    if column.values is None:
        raise ArithnetError(
            column.problem or f"{quote(column.heading)} is not a column of numbers."
        )
    return column.values


def _check_count(inputs: int) -> None:
    if inputs > MAX_INPUTS:
        raise ArithnetError(f"A fit can have up to {MAX_INPUTS} inputs.")


def _skipped_note(lines: Sequence[int]) -> str:
    named = ", ".join(map(str, lines[:MAX_LINES_NAMED]))
    if len(lines) == 1:
        return f"Skipped 1 row that lacks a number or sums up others: line {named}."
    more = f" and {len(lines) - MAX_LINES_NAMED:,} more" if len(lines) > MAX_LINES_NAMED else ""
    return f"Skipped {len(lines):,} rows that lack a number or sum up others: lines {named}{more}."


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
