"""Reading a table as people save one: CSV, TSV or .xlsx, with titles, gaps and later sections."""

import csv
import io
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from arithnet.errors import ArithnetError, quote
from arithnet.storage.text import decode, read_bytes

SEPARATORS = ",;\t|"
MAX_ROWS_ABOVE_HEADING = 50
MAX_TITLE_ROWS = 5

Row = list[str]
IsHeading = Callable[[Row], bool]


class Section(NamedTuple):
    """A heading and the rows under it. Without a heading, each row is one whole line."""

    heading: Row
    rows: list[Row]


class SavedTable(NamedTuple):
    """A file's sections, one for each different heading, and warnings for the user."""

    sections: list[Section]
    warnings: list[str]


def read_table(path: Path, is_heading: IsHeading, sheet: str = "") -> SavedTable:
    """Read a table. Only the caller can tell a heading from a title, so it gives the test."""
    content = read_bytes(path)
    if content.startswith(b"PK\x03\x04"):
        from arithnet.storage.workbooks import read_sheet

        rows, warnings = read_sheet(content, path.name, sheet)
        lines = ["\t".join(row) for row in rows]
    else:
        if sheet:
            raise ArithnetError(
                f"{quote(path.name)} is not an .xlsx workbook, so it has no sheets."
            )
        text, warnings = decode(content, path.name)
        rows, lines = _split(text, path.name, is_heading), text.splitlines()
    rows = [_tidy(row) for row in rows]
    if (start := _first_heading(rows, is_heading)) is None:
        return SavedTable([Section([], [[line] for line in lines if line.strip()])], warnings)
    return SavedTable(_sections(rows[start:], is_heading), warnings)


def _tidy(row: Row) -> Row:
    """A row without stray spaces, or the empty cells that a spreadsheet pads it with."""
    cells = [" ".join(cell.split()) for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _split(text: str, name: str, is_heading: IsHeading) -> list[Row]:
    """The rows, by whichever separator gives the widest heading. None, if none gives one."""
    best: list[Row] = []
    widest = 0
    for separator in SEPARATORS:
        # The added row is swallowed if a quote is never closed.
        source = io.StringIO(f"{text}\nend", newline=None)
        try:
            rows = list(csv.reader(source, delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise ArithnetError(f"{quote(name)} is not CSV: {error}.") from error
        top = [_tidy(row) for row in rows[:MAX_ROWS_ABOVE_HEADING]]
        if (start := _first_heading(top, is_heading)) is not None and len(rows[start]) > widest:
            best, widest = rows, len(rows[start])
    if best and best[-1] != ["end"]:
        raise ArithnetError(
            f"In {quote(name)}, the quote before {quote(best[-1][-1][:20])} is not closed."
        )
    return best[:-1]


def _first_heading(rows: list[Row], is_heading: IsHeading) -> int | None:
    found = [at for at, row in enumerate(rows[:MAX_ROWS_ABOVE_HEADING]) if is_heading(row)]
    if not found:
        return None
    # A lone word just above a wider heading is a title, such as "Students".
    wide = (at for at in found if _filled(rows[at]) > 1 and at - found[0] <= MAX_TITLE_ROWS)
    return next(wide, found[0])


def _sections(rows: list[Row], is_heading: IsHeading) -> list[Section]:
    by_heading: dict[tuple[str, ...], list[Row]] = {}
    starts = [
        at
        for at, row in enumerate(rows)
        if any(a and a == b for a, b in zip(row, rows[0], strict=False)) and is_heading(row)
    ]
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        under = rows[start + 1 : end] if end is None else _without_title(rows[start + 1 : end])
        by_heading.setdefault(tuple(rows[start]), []).extend(filter(None, under))
    return [Section(list(heading), under) for heading, under in by_heading.items()]


def _without_title(rows: list[Row]) -> list[Row]:
    """A section's rows, less the next section's title: a lone cell that follows a blank row."""
    last = max((at for at, row in enumerate(rows) if row), default=0)
    return rows[:last] if last and not rows[last - 1] and _filled(rows[last]) == 1 else rows
