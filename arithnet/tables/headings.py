"""Dividing a file's rows at its headings, which may be below titles, or come again."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from arithnet.tables.splitting import Row, RowsByLine, without_padding


class HeadedRows(NamedTuple):
    """A row of headings, and the rows under it."""

    headings: Row  # empty if there are none
    rows: RowsByLine
    line: int = 0  # of the headings


def divided(rows: RowsByLine, is_heading: Callable[[int], bool]) -> list[HeadedRows]:
    """What is above the first line that `is_heading`, and then what is under each."""
    parts = [HeadedRows([], {})]
    for line, row in rows.items():
        if is_heading(line):
            parts.append(HeadedRows(row, {}, line))
        else:
            parts[-1].rows[line] = row
    return parts


def joined(parts: Iterable[HeadedRows]) -> list[HeadedRows]:
    """One table for each different row of headings."""
    tables: dict[tuple[str, ...], HeadedRows] = {}
    for part in parts:
        key = tuple(without_padding(part.headings))
        tables.setdefault(key, part._replace(rows={})).rows.update(part.rows)
    return list(tables.values())
