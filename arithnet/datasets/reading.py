"""A user's table, from a file, from pasted text, or from columns in Python."""

import dataclasses
import math
import os
from collections.abc import Iterable, Mapping
from decimal import Decimal
from itertools import zip_longest
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from arithnet.datasets.dataset import (
    MAX_COLUMNS,
    MAX_ROWS,
    TABLE_FILE_PLACEHOLDER,
    Column,
    Dataset,
    Origin,
    tidy_heading,
    unique_headings,
)
from arithnet.datasets.layout import Layout, Rows, find_table, is_blank, split_text
from arithnet.datasets.numbers import read_column, read_numeral
from arithnet.errors import ArithnetError, quote
from arithnet.storage.cells import check_no_sheet, is_workbook
from arithnet.storage.paths import user_path
from arithnet.storage.text import check_size, decode, read_bytes

MAX_OTHER_ROWS = 1000  # titles, headings and notes


def read_file(typed: str | os.PathLike[str], sheet: str = "") -> Dataset:
    path = user_path(typed)
    dataset = read_content(read_bytes(path), path.name, sheet)
    origin = Origin(path.absolute(), sheet)
    return dataclasses.replace(dataset, argument=os.fspath(typed), origin=origin)


def read_lesson_file(folder: Path, name: str) -> Dataset:
    """A table inside a lesson's folder. Where that folder is stays unknown to students."""
    path = folder / name.replace("\\", "/")
    if "\0" in name or not path.resolve().is_relative_to(folder.resolve()):
        raise ArithnetError(
            f"{quote(name)} is outside the lesson's folder. Copy the table into it."
        )
    return read_content(read_bytes(path), path.name).known_as(name)


def read_content(content: bytes, name: str, sheet: str = "") -> Dataset:
    """A workbook or a text file, with cells between commas, semicolons, tabs, bars or spaces."""
    check_size(content, name)
    if is_workbook(content):
        from arithnet.storage.workbooks import read_sheet

        cells, warnings = read_sheet(content, name, sheet, _exact_text)
        rows = dict(enumerate(cells, start=1))
    else:
        check_no_sheet(name, sheet)
        text, warnings = decode(content, name)
        rows = split_text(text, name)
    _check_shape(sum(map(any, rows.values())) - MAX_OTHER_ROWS, 0, name)
    return _dataset(find_table(rows, name, is_workbook(content)), name, warnings)


def read_pasted(text: str) -> Dataset:
    return read_content(text.encode(errors="replace"), "pasted table")


def read_mapping(given: Mapping[Any, Iterable[Any]]) -> Dataset:
    """Columns by heading, as in a dict or a DataFrame. Rows are numbered from 1."""
    name, keys = "your table", list(given.keys())
    if any(isinstance(given[key], str) or not isinstance(given[key], Iterable) for key in keys):
        raise ArithnetError('Give a list of values for each heading, as in {"x": [1, 2, 3]}.')
    columns = [list(given[key]) for key in keys]
    if len(lengths := {len(each) for each in columns}) != 1:
        raise ArithnetError("The table needs columns, all of the same length.")
    _check_shape(lengths.pop(), len(columns), name)
    cells = zip(*([*map(_exact_text, column)] for column in columns), strict=True)
    rows = {line: list(row) for line, row in enumerate(cells, start=1)}
    return _dataset(Layout([*map(str, keys)], rows, []), name, [])


def _exact_text(value: object) -> str:
    """A cell's value as text. A number gets an exponent, so that 1.125 cannot pass for 1125."""
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        number = float(
            Decimal(value) if isinstance(value, int) else value
        )  # a long int would raise
        if number.is_integer() and abs(number) < 1e15:
            return str(int(number))
        return f"{number!r}{'' if 'e' in repr(number) else 'e0'}" if math.isfinite(number) else ""
    return "" if value is None else str(value).strip()


def _check_shape(rows: int, columns: int, name: str) -> None:
    if rows > MAX_ROWS:
        raise ArithnetError(f"{quote(name)} is past the limit of {MAX_ROWS:,} rows.")
    if columns > MAX_COLUMNS:
        raise ArithnetError(f"{quote(name)} is past the limit of {MAX_COLUMNS:,} columns.")


def _dataset(layout: Layout, name: str, warnings: list[str]) -> Dataset:
    lines = list(layout.rows)
    headings, cells = _filled_columns(layout.headings, layout.rows, name)
    numerals = [[*map(read_numeral, column)] for column in cells]
    has_decimal_commas = any(n and n.decimal_mark == "," for column in numerals for n in column)
    columns = []
    for heading, texts, numbers in zip(unique_headings(headings), cells, numerals, strict=True):
        count = len(numbers) - numbers.count(None)
        if count and 2 * count >= sum(not is_blank(text) for text in texts):
            columns.append(read_column(heading, numbers, lines, has_decimal_commas))
        else:
            columns.append(Column(heading))
    return Dataset(
        tidy_heading(name),
        TABLE_FILE_PLACEHOLDER,
        tuple(columns),
        np.array(lines, dtype=np.int64),
        (*warnings, *layout.notes),
    )


def _filled_columns(
    headings: list[str], rows: Rows, name: str
) -> tuple[list[str], list[list[str]]]:
    """The heading and the cells of each column that has anything in it."""
    all_rows = [headings, *rows.values()]
    _check_shape(len(rows), max(len(row) for row in all_rows if any(row)), name)
    columns = [list(each) for each in zip_longest(*all_rows, fillvalue="") if any(each)]
    return [each[0] for each in columns], [each[1:] for each in columns]
