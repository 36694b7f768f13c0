"""Splitting a table's text into cells, at whichever separator it uses."""

import re
from collections import Counter
from itertools import islice

from arithnet.tables.cells import Row, Split
from arithnet.tables.numbers import has_two_numbers, is_number

SAMPLE_LINES = 200

RowsByLine = dict[int, Row]


def split_text(text: str, name: str) -> RowsByLine:
    sample = list(islice(filter(str.strip, text.splitlines()), SAMPLE_LINES))
    separator = _separator(sample, name)
    split = _split(text, separator, name)
    split.check_quotes()
    return _aligned(split.rows, text) if separator == " " else split.rows


def _split(text: str, separator: str, name: str) -> Split:
    text = text.replace("\t", " ") if separator == " " else text
    return Split(text, separator, name, keep_blank=False)


def _separator(sample: list[str], name: str) -> str:
    trials = {each: _split("\n".join(sample), each, name).rows for each in "\t;|, "}
    counts = {each: sum(map(has_two_numbers, rows.values())) for each, rows in trials.items()}
    for separator in "\t;|":  # these are never part of a number
        cut = sum(len(list(filter(None, row))) > 1 for row in trials[separator].values())
        if cut and 2 * cut >= max(counts.values()) and (counts[separator] or not counts[","]):
            return separator
    if 2 * counts[","] < counts[" "] or 2 * counts[" "] <= counts[","]:
        return max(", ", key=counts.__getitem__)
    return max(", ", key=lambda each: _tidiness(trials[each]))


def _tidiness(rows: RowsByLine) -> tuple[float, int]:
    """The share of numbers in the rows of numbers, and then how many rows are split at all."""
    cells = [cell for row in rows.values() if has_two_numbers(row) for cell in row if cell]
    return sum(map(is_number, cells)) / len(cells), sum(len(row) > 1 for row in rows.values())


def _aligned(rows: RowsByLine, text: str) -> RowsByLine:
    """Rows that were split at spaces, which cannot show an empty cell or a space in a heading."""
    rows = {line: list(filter(None, row)) for line, row in rows.items()}
    sample = islice(filter(has_two_numbers, rows.values()), SAMPLE_LINES)
    widths, lines = Counter(map(len, sample)), re.split(r"\r\n?|\n", text)
    width = max(widths, key=widths.__getitem__, default=0)
    for line, row in rows.items():
        if len(row) != width and any(map(is_number, row)):
            rows[line] = [" ".join(row)]
        elif len(row) != width:
            words = lines[line - 1].strip("# ")
            trials = (re.split(gap, words) for gap in (r"\s{2,}", r"\s+(?![\s(\[])"))
            rows[line] = next((each for each in trials if len(each) == width), [words])
    return rows
