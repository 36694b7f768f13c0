"""Reading a column's cells as numbers. What a comma or a point means depends on the other cells."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from arithnet.errors import quote
from arithnet.tables.dataset import Column, number_column
from arithnet.text.parsing import ascii_forms

_CURRENCY = "[$€£¥₹]"
_CELL = re.compile(
    rf"""'?                                     # a spreadsheet's mark for text
    (?P<sign>[+-]?)\s?(?P<currency>{_CURRENCY}?)\s?(?P<late_sign>-?)
    (?P<digits>[.,]?\d(?:[\d.,]|[\s'’]\d{{3}}(?!\d))*)
    (?:[eE](?P<exponent>[+-]?\d{{1,4}})|\s?[x×*·]\s?10\^(?P<power>[+-]?\d{{1,4}}))?
    (?:\s?(?:±|\+/?-)\s?[\d.,]+)?                # an uncertainty, which is not used
    \s?(?P<unit>(?:[^\W\d_]|[%°]|{_CURRENCY})(?:[^\W\d_]|[/·]|\^-?\d){{0,11}})?""",
    re.VERBOSE,
)
# What stands for a missing number, and the rules of a table that is drawn in text.
_BLANK = re.compile(r"[-–—:+=?.*_ ]*|#?n/?a|n\.[ad]\.|na[nt]|none|null|#\S+[!?]", re.IGNORECASE)
_NOT_A_UNIT = re.compile(r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*|st|nd|rd|th")
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_RAISED_POWER = re.compile("(?<=10)[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
_SPACES = re.compile(r"[\s'’]")
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_OTHER_MARK = {".": ",", ",": "."}
# By decimal mark. Indian grouping, as in 12,34,567, is in twos.
_WRITTEN_WITH = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}([{other}]\d{{2,3}})*[{other}]\d{{3}})([{mark}]\d*)?")
    for mark, other in _OTHER_MARK.items()
}


class Numeral(NamedTuple):
    """A cell that holds a number."""

    sign: str
    digits: str  # with its commas and points
    exponent: str
    unit: str
    decimal_mark: str  # "." or ","; "?" for 1,000 or 1.000; empty for plain digits

    def value(self, decimal_mark: str) -> float:
        digits = self.digits.replace(_OTHER_MARK[decimal_mark], "").replace(",", ".")
        return float(f"{self.sign}{digits}e{self.exponent or 0}")


def is_blank(cell: str) -> bool:
    return not cell or (not cell[-1].isdigit() and _BLANK.fullmatch(cell) is not None)


def is_number(cell: str) -> bool:
    return read_numeral(cell.strip()) is not None


def has_two_numbers(row: Sequence[str]) -> bool:
    return len(list(islice(filter(is_number, row), 2))) == 2


def read_numeral(cell: str) -> Numeral | None:
    text = cell
    if not cell.isascii():
        text = _RAISED_POWER.sub(lambda found: f"^{found[0].translate(_RAISED)}", ascii_forms(cell))
    if text.endswith((")", "-")):  # as accountants write a negative number
        text = "-" + (text[1:-1] if text[0] + text[-1] == "()" else text.removesuffix("-"))
    if not (found := _CELL.fullmatch(text)):
        return None
    if (unit := found["unit"]) and (unit[0].isnumeric() or _NOT_A_UNIT.fullmatch(unit)):
        return None  # as in 1½, 2², 1 Jan and 2nd
    digits, exponent = _SPACES.sub("", found["digits"]), found["exponent"] or found["power"] or ""
    if digits.isdecimal():
        mark = ""
    elif _EITHER.fullmatch(found["digits"]):
        mark = digits[-4] if exponent else "?"
    elif not (mark := next((m for m, form in _WRITTEN_WITH.items() if form.fullmatch(digits)), "")):
        return None
    sign = "-" if "-" in found["sign"] + found["late_sign"] else ""
    return Numeral(sign, digits, exponent, found["currency"] + (found["unit"] or ""), mark)


def read_column(
    heading: str, numerals: Sequence[Numeral | None], lines: Sequence[int], has_decimal_commas: bool
) -> Column:
    """A column's numbers. If the table anywhere `has_decimal_commas`, 1.000 is in doubt."""
    present = {line: each for line, each in zip(lines, numerals, strict=True) if each}
    if problem := _mixed_units(heading, present):
        return Column(heading, None, problem)
    first_with: dict[str, tuple[int, Numeral]] = {}  # the first doubtful cell with each mark
    for line, cell in present.items():
        if cell.decimal_mark == "?":
            first_with.setdefault(cell.digits[-4], (line, cell))
    meanings, note = {}, ""  # the decimal mark of a doubtful cell, by the mark that is in it
    for mark, (line, cell) in first_with.items():
        meanings[mark] = _decimal_mark(mark, list(present.values()), has_decimal_commas)
        where = f"In {quote(heading)}, {cell.digits} on line {line:,}"
        if not meanings[mark]:
            whole, decimal = (cell.value(each) for each in (_OTHER_MARK[mark], mark))
            problem = (
                f"{where} could be {whole:g} or {decimal:g}, and the rest of the column does not "
                "settle it. Take out the marks between thousands, or give a decimal a fourth place."
            )
            return Column(heading, None, problem)
        if meanings[mark] != mark:
            note = f"{where} is read as {cell.value(meanings[mark]):g}."

    def value(cell: Numeral) -> float:
        is_doubtful = cell.decimal_mark == "?"
        return cell.value(meanings[cell.digits[-4]] if is_doubtful else cell.decimal_mark or ".")

    return number_column(heading, [value(each) if each else math.nan for each in numerals], note)


def _decimal_mark(mark: str, column: Sequence[Numeral], has_decimal_commas: bool) -> str:
    """The decimal mark of cells such as 1,000 that have `mark` in them. Empty if it is unclear."""
    other = _OTHER_MARK[mark]
    is_decimal = any(each.decimal_mark == mark for each in column)
    is_grouping = any(each.decimal_mark == other and mark in each.digits for each in column)
    if is_decimal:
        return "" if is_grouping else mark
    if any(each.decimal_mark == other for each in column):
        return other
    # Plain hundreds stand beside thousands far more often than beside 1.125.
    plain = {len(each.digits) for each in column if not each.decimal_mark}
    if mark == ",":
        return other if 3 in plain and not has_decimal_commas else ""
    if has_decimal_commas:
        return other if 3 in plain else ""
    has_last_zero = any(each.decimal_mark == "?" and each.digits[-1] == "0" for each in column)
    return "" if 3 in plain or (2 in plain and has_last_zero) else mark


def _mixed_units(heading: str, cells: dict[int, Numeral]) -> str:
    units = Counter(each.unit for each in cells.values())
    if len(units) <= 1:
        return ""
    usual = units.most_common(1)[0][0]
    line, odd = next((line, each) for line, each in cells.items() if each.unit != usual)
    return (
        f"In {quote(heading)}, line {line:,} has {quote(odd.digits + odd.unit)}, and others have "
        f"{'the unit ' + quote(usual) if usual else 'no unit'}. Mend it, or keep to one unit."
    )
