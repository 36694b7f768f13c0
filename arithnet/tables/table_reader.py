"""Reading a table as people save one: CSV, TSV or .xlsx, with titles, gaps and later sections."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from arithnet.errors import quote
from arithnet.storage.text import decode, read_bytes
from arithnet.tables.cells import Row, Split, check_no_sheet, is_workbook

SEPARATORS = ",;\t|"
MAX_ROWS_ABOVE_HEADING = 50
MAX_TITLE_ROWS = 5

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
    if is_workbook(content):
        from arithnet.tables.workbooks import read_sheet

        rows, warnings = read_sheet(content, path.name, sheet)
        lines = ["\t".join(row) for row in rows]
        rows = [[*row, ""] for row in rows]  # so that its cells are never joined
    else:
        check_no_sheet(path.name, sheet)
        text, warnings = decode(content, path.name)
        rows, lines = _split(text, path.name, is_heading), text.splitlines()
    if (start := _first_heading(rows, is_heading)) is None:
        return SavedTable([Section([], [[line] for line in lines if line.strip()])], warnings)
    sections, titles = _sections(rows[start:], is_heading)
    warnings += [f"In {quote(path.name)}, {quote(each)} is taken as a title." for each in titles]
    return SavedTable(sections, warnings)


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
    best, widest = None, 0
    for split in (Split(text, separator, name) for separator in SEPARATORS):
        rows = list(split.rows.values())
        if (start := _first_heading(rows, is_heading)) is not None and len(rows[start]) > widest:
            best, widest = split, len(rows[start])
    if best is None:
        return []
    best.check_quotes()
    return list(best.rows.values())


def _first_heading(rows: list[Row], is_heading: IsHeading) -> int | None:
    top = [_tidy(row) for row in rows[:MAX_ROWS_ABOVE_HEADING]]
    found = [at for at, row in enumerate(top) if is_heading(row)]
    first = next(iter(found), None)
    if first is None or _filled(top[first]) > 1:
        return first
    # A lone word just above a wider heading is a title, such as "Students", unless that repeats it.
    wider = (at for at in found if at - first <= MAX_TITLE_ROWS and _filled(top[at]) > 1)
    return next((at for at in wider if not _share_a_column(top[at], top[first])), first)


def _share_a_column(one: Row, other: Row) -> bool:
    return any(a and a == b for a, b in zip(one, other, strict=False))


def _sections(saved: list[Row], is_heading: IsHeading) -> tuple[list[Section], list[str]]:
    """The sections, and the titles left out that might have been rows."""
    rows = [_tidy(row) for row in saved]
    starts = [
        at for at, row in enumerate(rows) if _share_a_column(row, rows[0]) and is_heading(row)
    ]
    by_heading: dict[tuple[str, ...], list[Row]] = {}
    doubtful_titles = []
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        under = rows[start + 1 : end]
        if end and (title_at := _title_of_next(under)):
            doubtful_titles += under[title_at] if len(rows[start]) == 1 else []
            under = under[:title_at]
        if len(saved[start]) == 1:  # with no second column, a comma is part of the cell
            under = [[", ".join(row)] for row in under if row]
        by_heading.setdefault(tuple(rows[start]), []).extend(filter(None, under))
    return [Section(list(heading), under) for heading, under in by_heading.items()], doubtful_titles


def _title_of_next(rows: list[Row]) -> int | None:
    """Where a section's rows end in the next one's title: a lone cell that follows a blank row."""
    last = max((at for at, row in enumerate(rows) if row), default=0)
    return last if last and not rows[last - 1] and _filled(rows[last]) == 1 else None
