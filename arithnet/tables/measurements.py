"""Finding a table of numbers among a file's rows, and which of its rows are measurements."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise, zip_longest

from arithnet.errors import ArithnetError, quote
from arithnet.tables.cell_numbers import has_two_numbers, is_blank, is_number
from arithnet.tables.headings import HeadedRows, divided, joined
from arithnet.tables.splitting import SAMPLE_LINES, Row, RowsByLine, SavedRows, filled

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


def find_measurements(saved: SavedRows, name: str) -> tuple[HeadedRows, list[str]]:
    """The longest table, and notes for the user. A row that must not be used has no cells."""
    rows = {line: row for line, row in saved.rows.items() if not all(map(is_blank, row))}
    parts = list(_parts(rows))
    if not parts:  # it may be on another sheet, which a warning would say
        raise ArithnetError("\n".join([_no_table(rows, name), *saved.warnings]))
    tables = joined(parts)
    table = max(tables, key=lambda each: len(each.rows))
    headings, body, _ = table
    if headings and saved.separator:
        _check_widths(body, len(headings), name)

    notes = list(saved.warnings)
    if sum(len(each.rows) > 1 for each in tables) > 1:
        notes.append(
            f"There are several tables. Only the longest, from line {min(body):,}, is read."
        )
    if later := [start for each in parts if (start := min(each.rows)) in body][1:]:
        notes.append(f"The table from line {later[0]:,} has the same headings, and is joined on.")
    if not headings:
        notes.append(f"There are no headings, so line {min(body):,} is the first row of numbers.")
    body.update({line: [] for line in _summary_lines(body)})
    return table, notes


def _parts(rows: RowsByLine) -> Iterator[HeadedRows]:
    """Each stretch of numbers with its headings, and without titles and footnotes."""
    full = [line for line, row in rows.items() if has_two_numbers(row)]
    heading_lines = _heading_lines(rows, full) if full else set()
    is_full = set(full).__contains__
    parts = divided(rows, heading_lines.__contains__)
    for above, part in pairwise([HeadedRows([], {}), *parts]):
        if not (own := list(filter(is_full, part.rows))):
            continue
        for line, row in list(part.rows.items()):
            is_title = line < own[0] and not part.headings and not any(map(is_number, row))
            is_note = own[-1] != full[-1] or not (any(row[1:]) or is_number(row[0]))
            if is_title or (line > own[-1] and is_note):
                del part.rows[line]
        yield part._replace(headings=_with_units(part, above))


def _heading_lines(rows: RowsByLine, full: list[int]) -> set[int]:
    """The rows with words over the numbers of the next `full` row, which has two or more."""

    def words(line: int, below: int) -> int:
        # Counting different words tells headings from a failed trial, such as "error, error".
        pairs = zip(rows[line], rows.get(below, []), strict=False)
        found = {top for top, cell in pairs if _is_word(top) and is_number(cell)}
        return len(found) if filled(rows[line]) > 1 else 0

    has_headings = any(words(line, full[0]) > 1 for line in rows if line < full[0])
    if not has_headings and len(full) > 1 and words(full[0], full[0] + 1):
        full = full[1:]  # they have numbers of their own, as in "length, 1, 2, 3"
    others = sorted(line for line in rows.keys() - full if line < full[-1])
    counts = {line: words(line, full[bisect(full, line)]) for line in others}
    at_top = [line for line in others if line < full[0] and counts[line]]
    lines = {line for line in others if counts[line] > 1}
    return lines.union(at_top[-1:] if lines.isdisjoint(at_top) else [])  # there, one word will do


def _is_word(cell: str) -> bool:
    return not is_blank(cell) and not is_number(cell)


def _with_units(part: HeadedRows, above: HeadedRows) -> Row:
    """Its headings, joined to those straight above if they are only units."""
    headings = [*(cell.removeprefix("# ") for cell in part.headings[:1]), *part.headings[1:]]
    is_second_row = above.headings and above.line == part.line - 1
    if not (is_second_row and all(map(_UNIT.fullmatch, filter(None, headings)))):
        return headings
    pairs = zip_longest(above.headings, headings, fillvalue="")
    return [f"{top} ({unit.strip('()[]')})" if unit else top for top, unit in pairs]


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


def _no_table(rows: RowsByLine, name: str) -> str:
    advice = "Give each quantity a column, and each measurement a row."
    for line, row in islice(rows.items(), SAMPLE_LINES):
        unread = [cell for cell in row if cell[:1].isdigit() and not is_number(cell)]
        if unread and len(row) > 1:
            advice = f"On line {line:,}, {quote(unread[0])} is not a plain number, such as 1.6e-19."
    return f"{quote(name)} has no rows with two numbers. {advice}"
