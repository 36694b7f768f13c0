"""Reading a column's cells as numbers. What a comma or a point means depends on the other cells."""

import math
import re
from collections.abc import Sequence
from itertools import islice
from statistics import mode

from arithnet.errors import quote
from arithnet.tables.dataset import DataColumn, number_column
from arithnet.text.parsing import CURRENCY, Numeral, ascii_forms, read_numeral

_AFTER_NUMBER = re.compile(
    rf"""(?:\s?(?:±|\+/?-)\s?[\d.,]+)?  # an uncertainty, which is not used
    \s?(?P<unit>(?:[^\W\d_]|[%°]|{CURRENCY})(?:[^\W\d_]|[/·]|\^-?\d){{0,11}})?""",
    re.VERBOSE,
)
# What stands for a missing number, and the rules of a table that is drawn in text.
_BLANK = re.compile(r"[-–—:+=?.*_ ]*|#?n/?a|n\.[ad]\.|na[nt]|none|null|#\S+[!?]", re.IGNORECASE)
_NOT_A_UNIT = re.compile(r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*|st|nd|rd|th")
_OTHER_MARK = {".": ",", ",": "."}


def is_blank(cell: str) -> bool:
    return not cell or (not cell[-1].isdigit() and _BLANK.fullmatch(cell) is not None)


def is_number(cell: str) -> bool:
    return read_cell(cell) is not None


def has_two_numbers(row: Sequence[str]) -> bool:
    return len(list(islice(filter(is_number, row), 2))) == 2


def read_cell(cell: str) -> Numeral | None:
    """A cell's number. Its `rest` is only its unit."""
    text = cell.removeprefix("'")  # a spreadsheet's mark for text
    text = ascii_forms(text)
    if text[:1] + text[-1:] == "()" or text.endswith("-"):  # as accountants write a negative
        text = "-" + text[:-1].lstrip("(-")
    found = read_numeral(text, may_be_list=False)
    if not found or found.divisor or "_" in found.digits:  # 1/2 may be a date, and 1_001 a label
        return None
    if not found.rest:
        return found
    after = _AFTER_NUMBER.fullmatch(found.rest)
    unit = after["unit"] or "" if after else ""
    if not after or unit[:1].isnumeric() or _NOT_A_UNIT.fullmatch(unit):
        return None  # as in 1½, 2², 1 Jan and 2nd
    return found._replace(rest=unit)


def read_column(
    heading: str, numerals: Sequence[Numeral | None], lines: Sequence[int], has_decimal_commas: bool
) -> DataColumn:
    """A column's numbers. If the table anywhere `has_decimal_commas`, 1.000 is in doubt."""
    present = {line: each for line, each in zip(lines, numerals, strict=True) if each}
    if problem := _mixed_units(heading, present):
        return DataColumn(heading, None, problem)
    meanings, note = dict[str, str](), ""  # a doubtful cell's decimal mark, by the mark in it
    for line, cell in present.items():
        if own_mark(cell) != "?" or (mark := cell.digits[-4]) in meanings:
            continue
        meanings[mark] = _decimal_mark(mark, list(present.values()), has_decimal_commas)
        where = f"In {quote(heading)}, {cell.digits} on line {line:,}"
        whole, decimal = (float(cell.readings[each]) for each in (_OTHER_MARK[mark], mark))
        if not meanings[mark]:
            problem = (
                f"{where} could be {whole:g} or {decimal:g}, and the rest of the column does not "
                "settle it. Take out the marks between thousands, or give a decimal a fourth place."
            )
            return DataColumn(heading, None, problem)
        if meanings[mark] != mark:
            note = f"{where} is read as {whole:g}."

    def value(cell: Numeral) -> float:
        mark = own_mark(cell) or "."
        return float(cell.readings[meanings[cell.digits[-4]] if mark == "?" else mark])

    return number_column(heading, [value(each) if each else math.nan for each in numerals], note)


def own_mark(cell: Numeral) -> str:
    """The decimal mark that a cell shows by itself: ? for 1,000 or 1.000, and none for 25."""
    if len(cell.readings) == 1:
        return next(iter(cell.readings))
    if not cell.is_ambiguous:
        return ""
    return "?" if cell.exponent is None else cell.digits[-4]


def _decimal_mark(mark: str, column: Sequence[Numeral], has_decimal_commas: bool) -> str:
    """The decimal mark of cells such as 1,000 that have `mark` in them. Empty if it is unclear."""
    other = _OTHER_MARK[mark]
    is_decimal = any(own_mark(each) == mark for each in column)
    is_grouping = any(own_mark(each) == other and mark in each.digits for each in column)
    if is_decimal:
        return "" if is_grouping else mark
    if any(own_mark(each) == other for each in column):
        return other
    # Plain hundreds stand beside thousands far more often than beside 1.125.
    plain = {len(each.digits) for each in column if not own_mark(each)}
    if mark == ",":
        return other if 3 in plain and not has_decimal_commas else ""
    if has_decimal_commas:
        return other if 3 in plain else ""
    has_last_zero = any(own_mark(each) == "?" and each.digits[-1] == "0" for each in column)
    return "" if 3 in plain or (2 in plain and has_last_zero) else mark


def _mixed_units(heading: str, cells: dict[int, Numeral]) -> str:
    units = {line: each.currency + each.rest for line, each in cells.items()}
    usual = mode(units.values())
    line = next((line for line, unit in units.items() if unit != usual), None)
    if line is None:
        return ""
    return (
        f"In {quote(heading)}, line {line:,} has {quote(cells[line].digits + units[line])}, and "
        f"others have {'the unit ' + quote(usual) if usual else 'no unit'}. Mend it, or keep to "
        "one unit."
    )
