"""CSV that a spreadsheet opens safely."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping
from typing import TextIO

from arithnet.errors import printable

_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[+-]?\d+)?")
# A terminal would obey these, or show what follows backwards.
_CONTROL = re.compile(r"(?![\t\n]|\r\n)[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# A spreadsheet that splits at semicolons or tabs also misses our quotes, so a cell may start there.
_FORMULA_START = re.compile(r'(?:^|(?<=[;\t\n]))(?=(?:[^\S\t\n]|")*[=+\-@＝＋－＠])|^(?=[\t\r])')


def cell(value: object) -> str:
    """A value as CSV text. What a spreadsheet would run as a formula gets an apostrophe."""
    if isinstance(value, list | tuple):
        return "; ".join(map(cell, value))
    if isinstance(value, bool):
        return str(value).lower()
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return ""
    if isinstance(value, str) and not _NUMBER.fullmatch(value):
        return _FORMULA_START.sub("'", _CONTROL.sub(lambda found: printable(found[0]), value))
    return str(value)


def write_records(file: TextIO, records: Iterable[Mapping[str, object]]) -> None:
    """Write CSV, with the first record's keys as the header."""
    writer = csv.writer(file, lineterminator="\n")
    for index, record in enumerate(records):
        if index == 0:
            writer.writerow(map(cell, record))
        writer.writerow(map(cell, record.values()))


def csv_file(records: Iterable[Mapping[str, object]], encoding: str = "utf-8-sig") -> bytes:
    """A whole file. Excel takes it for UTF-8 only if it starts with a byte-order mark."""
    text = io.StringIO()
    write_records(text, records)
    return text.getvalue().encode(encoding, "replace")
