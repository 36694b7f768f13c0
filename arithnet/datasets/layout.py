"""Finding a table of numbers in what was saved: its separator, its headings and its rows."""

import re
from collections import Counter
from itertools import islice, zip_longest
from typing import NamedTuple

from arithnet.datasets.numbers import read_numeral
from arithnet.errors import ArithnetError, quote
from arithnet.storage.cells import Row, Split

SAMPLE_LINES = 200  # enough to tell the separator
MAX_UNIT_LENGTH = 6

Rows = dict[int, Row]  # by line

# What stands for a missing number, and the rules of a table that is drawn in text.
_BLANK = re.compile(r"[-–—:+=?.*_ ]*|#?n/?a|n\.[ad]\.|na[nt]|none|null|#\S+[!?]", re.IGNORECASE)
_SUMMARY = re.compile(
    r"(grand |sub)?(totals?|sum|mean|averages?|avg|median|st(an)?d?(ard)?\.? ?dev(iation)?|"
    r"min(imum)?|max(imum)?|summe|mittelwert|moyenne)\W*",
    re.IGNORECASE,
)


class Layout(NamedTuple):
    """A table's headings, and its rows by line. A row that must not be used has no cells."""

    headings: Row  # empty if it has none
    rows: Rows
    notes: list[str]


def is_blank(cell: str) -> bool:
    return not cell or (not cell[-1].isdigit() and _BLANK.fullmatch(cell) is not None)


def split_text(text: str, name: str) -> Rows:
    """Split at whichever separator gives rows of numbers."""
    sample = "\n".join(islice(text.splitlines(), SAMPLE_LINES))
    trials = {separator: _split(sample, separator, name) for separator in "\t;|, "}
    counts = {key: sum(map(_is_data, each.rows.values())) for key, each in trials.items()}
    viable = [key for key, count in counts.items() if 2 * count >= max(counts.values())]
    separator = viable[0]
    if viable == [",", " "]:  # both may also be inside a number
        separator = max(viable, key=lambda each: _share_of_numbers(trials[each].rows))
    split = _split(text, separator, name)
    split.check_quotes()
    if separator == " ":
        return _aligned(split.rows, text)
    return split.rows


def _split(text: str, separator: str, name: str) -> Split:
    return Split(text.replace("\t", " ") if separator == " " else text, separator, name)


def _share_of_numbers(rows: Rows) -> float:
    cells = [cell for row in rows.values() if _is_data(row) for cell in row if cell]
    return sum(map(_is_number, cells)) / max(len(cells), 1)


def _aligned(rows: Rows, text: str) -> Rows:
    """Rows that were split at spaces, which cannot show an empty cell or a space in a heading."""
    rows = {line: list(filter(None, row)) for line, row in rows.items()}
    widths = Counter(len(row) for row in islice(rows.values(), SAMPLE_LINES) if _is_data(row))
    width, lines = max(widths, key=widths.__getitem__, default=0), re.split(r"\r\n?|\n", text)
    for line, row in rows.items():
        if len(row) != width and any(map(_is_number, row)):
            rows[line] = [" ".join(row)]
        elif len(row) != width:
            words = lines[line - 1].strip("# ")
            trials = (re.split(gap, words) for gap in (r"\s{2,}", r"\s+(?![\s(\[])"))
            rows[line] = next((each for each in trials if len(each) == width), [words])
    return rows


def _is_number(cell: str) -> bool:
    return read_numeral(cell.strip()) is not None


def _is_data(row: Row) -> bool:
    """Whether it has two numbers."""
    return len(list(islice(filter(_is_number, row), 2))) == 2


def _words(row: Row) -> int:
    return sum(not is_blank(cell) and not _is_number(cell) for cell in row)


def find_table(saved: Rows, name: str, is_workbook: bool) -> Layout:
    """The headings and rows, without titles, blank rows and repeats of the headings."""
    rows = {line: [cell.strip() for cell in row] for line, row in saved.items()}
    rows = {line: row for line, row in rows.items() if not all(map(is_blank, row))}
    tables = _tables(rows, blank_lines=saved.keys() - rows.keys())
    if not tables:
        raise ArithnetError(
            f"{quote(name)} has no rows with two numbers. "
            "Give each quantity a column, and each measurement a row."
        )
    headings, body = max(tables.items(), key=lambda table: len(table[1]))
    notes = []
    if sum(len(each) > 1 for each in tables.values()) > 1:
        notes.append(
            f"There are several tables. Only the longest, from line {min(body):,}, is read."
        )
    if not headings:
        notes.append(f"There are no headings, so line {min(body):,} is the first row of numbers.")
    for line, row in body.items():
        if headings and not is_workbook and any(map(_is_number, row[len(headings) :])):
            raise ArithnetError(
                f"Line {line:,} of {quote(name)} has {len(row)} cells under {len(headings)} "
                "headings. If a comma is part of a number, put semicolons between the cells."
            )
        if any(map(_SUMMARY.fullmatch, row)):
            body[line] = []
    return Layout(list(headings), body, notes)


def _tables(rows: Rows, blank_lines: set[int]) -> dict[tuple[str, ...], Rows]:
    """The rows under each different set of headings."""
    tables: dict[tuple[str, ...], Rows] = {}
    body: Rows | None = None
    waiting: Rows = {}  # rows without two numbers, since the last that had them
    for line, row in rows.items():
        is_data = _is_data(row)
        if is_data and body is None and _is_numbered_heading(row, rows.get(line + 1, []), waiting):
            body = tables[tuple(row)] = {}
            waiting = {}
        elif not is_data:
            waiting[line] = row
        else:
            if body is None or waiting:
                headings, below = _headings_in(waiting, row)
                follows_a_gap = any(each - 1 in blank_lines for each in waiting)
                follows_a_title = body is tables.get(()) and len(body or ()) == 1
                is_new = follows_a_gap or follows_a_title or headings in tables
                if body is None or (headings and is_new):
                    body, waiting = tables.setdefault(headings, {}), below
                body |= waiting
            body[line], waiting = row, {}
    if body is not None:
        body |= {line: row for line, row in waiting.items() if any(map(_is_number, row))}
    return tables


def _is_numbered_heading(row: Row, below: Row, above: Rows) -> bool:
    """Whether a first row with numbers, such as "length, 1, 2, 3", is the headings."""
    has_word_over_number = any(
        _words([cell]) and _is_number(under) for cell, under in zip(row, below, strict=False)
    )
    return has_word_over_number and not _headings_in(above, below)[0]


def _headings_in(above: Rows, first: Row) -> tuple[tuple[str, ...], Rows]:
    """The headings among the rows above a `first` row of numbers, and the rows below them."""
    numeric = [at for at, cell in enumerate(first) if _is_number(cell)]

    def is_heading(row: Row, words: int) -> bool:
        over_numbers = [row[at] for at in numeric if at < len(row)]
        return _words(over_numbers) >= words and sum(map(bool, row)) >= 2

    found = [line for line, row in above.items() if is_heading(row, words=2)]
    found = found or [line for line, row in above.items() if is_heading(row, words=1)][-1:]
    if not found:
        return (), {line: row for line, row in above.items() if any(map(_is_number, row))}
    headings = above[found[-1]]
    if found[-1] - 1 in found and _is_units(headings):
        pairs = zip_longest(above[found[-1] - 1], headings, fillvalue="")
        headings = [
            f"{top} ({unit.strip('()[]')})" if top and unit else top + unit for top, unit in pairs
        ]
    below = {line: row for line, row in above.items() if line > found[-1]}
    return (headings[0].removeprefix("# "), *headings[1:]), below


def _is_units(row: Row) -> bool:
    cells = list(filter(None, row))
    are_short = all(len(cell) <= MAX_UNIT_LENGTH for cell in cells) and min(map(len, cells)) <= 3
    return are_short or all(cell[0] in "([" for cell in cells)
