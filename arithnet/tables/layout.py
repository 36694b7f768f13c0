"""Finding the table in what was saved: its headings, and which rows are measurements."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import NamedTuple

from arithnet.errors import ArithnetError, quote
from arithnet.tables.cells import Row
from arithnet.tables.numbers import has_two_numbers, is_blank, is_number
from arithnet.tables.separators import SAMPLE_LINES, RowsByLine

MAX_LABEL = 30

_SUMMARY = re.compile(
    r"\b((sub)?totals?|sum|mean|averages?|avg|median|sd|st(an)?d?(ard)?\.? ?dev(iation)?"
    r"|uncertainty|summe|gesamt|mittelwert|moyenne|promedio)\b",
    re.IGNORECASE,
)
_EXTREME = re.compile(r"(min|max)(imum|\.)?:?", re.IGNORECASE)  # also a unit, and a name
_UNIT = re.compile(
    r"[(\[].*[)\]]|[%°]|°[CF]|[kcmµn]?([mgsNJWVAK]|Hz|Pa)([/^²³·].*)?|m[lL]|min|h"
    r"|(kilo|centi|milli)?(metre|meter|gram|second|minute|hour|day|newton|volt|amp|degree)s"
)


class Layout(NamedTuple):
    """A table's headings, and its rows by line. A row that must not be used has no cells."""

    headings: Row  # empty if it has none
    rows: RowsByLine
    notes: list[str]


class _Block(NamedTuple):
    headings: Row
    rows: RowsByLine


def find_table(saved: RowsByLine, name: str, is_workbook: bool) -> Layout:
    """The longest table, without titles, blank rows and repeats of its headings."""
    stripped = {line: [cell.strip() for cell in row] for line, row in saved.items()}
    rows = {line: row for line, row in stripped.items() if not all(map(is_blank, row))}
    tables: dict[tuple[str, ...], list[RowsByLine]] = {}
    for block in _blocks(rows):
        tables.setdefault(tuple(block.headings), []).append(block.rows)
    if not tables:
        raise _no_table(rows, name)
    headings, parts = max(tables.items(), key=lambda table: sum(map(len, table[1])))
    body = {line: row for part in parts for line, row in part.items()}
    if headings and not is_workbook:
        _check_widths(body, len(headings), name)

    notes = []
    if sum(sum(map(len, each)) > 1 for each in tables.values()) > 1:
        notes.append(
            f"There are several tables. Only the longest, from line {min(body):,}, is read."
        )
    if len(parts) > 1:
        notes.append(
            f"The table from line {min(parts[1]):,} has the same headings, and is joined on."
        )
    if not headings:
        notes.append(f"There are no headings, so line {min(body):,} is the first row of numbers.")
    return Layout(list(headings), body | {line: [] for line in _summary_lines(body)}, notes)


def _blocks(rows: RowsByLine) -> Iterator[_Block]:
    """Each stretch of rows under one line of headings, or under none."""
    block: _Block | None = None
    waiting: RowsByLine = {}  # rows without two numbers, since the last that had them
    for line, row in rows.items():
        is_first = block is None and not _headings_among(waiting, row, least_words=2)
        if not has_two_numbers(row) or (is_first and _is_over_numbers(row, rows.get(line + 1, []))):
            waiting[line] = row
            continue
        found = _headings_among(waiting, row, least_words=2 if block else 1)
        if found or block is None:
            if block:
                yield block
            block = found or _Block(
                [], {n: r for n, r in waiting.items() if any(map(is_number, r))}
            )
        else:
            block.rows.update(waiting)
        block.rows[line], waiting = row, {}
    if block:  # below the last full row, a lone cell of words is a footnote
        block.rows.update(
            {n: r for n, r in waiting.items() if (len(r) > 1 and any(r[1:])) or is_number(r[0])}
        )
        yield block


def _is_word(cell: str) -> bool:
    return not is_blank(cell) and not is_number(cell)


def _is_over_numbers(row: Row, below: Row) -> bool:
    """Whether a first row with numbers, such as "length, 1, 2, 3", is the headings."""
    return any(_is_word(top) and is_number(cell) for top, cell in zip(row, below, strict=False))


def _headings_among(above: RowsByLine, first: Row, least_words: int) -> _Block | None:
    """The last headings in the rows above a `first` row of numbers, and the rows after them."""
    if not above:
        return None
    numeric = [at for at, cell in enumerate(first) if is_number(cell)]
    # Counting different words tells headings from a failed trial, such as "error, error".
    words = {
        line: len({row[at] for at in numeric if at < len(row) and _is_word(row[at])})
        for line, row in above.items()
        if sum(map(bool, row)) > 1
    }
    found = [line for line in words if words[line] >= 2]
    found = found or [line for line in words if words[line] >= least_words][-1:]
    if not found:
        return None
    line = found[-1]
    headings = [above[line][0].removeprefix("# "), *above[line][1:]]
    if line - 1 in found and all(map(_UNIT.fullmatch, filter(None, headings))):
        pairs = zip_longest(above[line - 1], headings, fillvalue="")
        headings = [f"{top} ({unit.strip('()[]')})" if unit else top for top, unit in pairs]
    return _Block(headings, {n: row for n, row in above.items() if n > line})


def _summary_lines(body: RowsByLine) -> list[int]:
    """The rows that are labelled as a total, a mean or the like."""
    labels = {line: _labels(row) for line, row in body.items()}
    counts = Counter(label for each in labels.values() for label in each)
    rare = [label for label, count in counts.items() if 2 * count < len(body)]
    summing = set(filter(_SUMMARY.search, rare))
    summing.update(filter(_EXTREME.fullmatch, rare if summing else []))
    lines = [line for line, each in labels.items() if not summing.isdisjoint(each)]
    below_a_label = [n + 1 for n in lines if not any(map(is_number, body[n])) and n + 1 in body]
    return lines + below_a_label


def _labels(row: Row) -> list[str]:
    """The short texts at either end. One between numbers belongs to a block at the side."""
    cells = list(filter(None, row))
    ends = dict.fromkeys([*cells[:1], *cells[-1:]])
    return [cell for cell in ends if len(cell) <= MAX_LABEL and not cell[-1].isdigit()]


def _check_widths(body: RowsByLine, width: int, name: str) -> None:
    """Refuse a row in which a number seems to have been cut in two."""
    counts = Counter(sum(map(is_number, row)) for row in islice(body.values(), SAMPLE_LINES))
    usual = min(counts.most_common(1)[0][0], width)
    for line, row in body.items():
        if len(row) > width and sum(map(is_number, row)) > usual:
            raise ArithnetError(
                f"Line {line:,} of {quote(name)} has {len(row)} cells under {width} headings. "
                "If a comma is part of a number, put semicolons between the cells."
            )


def _no_table(rows: RowsByLine, name: str) -> ArithnetError:
    advice = "Give each quantity a column, and each measurement a row."
    for line, row in islice(rows.items(), SAMPLE_LINES):
        unread = [cell for cell in row if cell[:1].isdigit() and not is_number(cell)]
        if unread and len(row) > 1:
            advice = f"On line {line:,}, {quote(unread[0])} is not a plain number, such as 1.6e-19."
    return ArithnetError(f"{quote(name)} has no rows with two numbers. {advice}")
