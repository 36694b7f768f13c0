"""The cells of one sheet of an .xlsx workbook, as text."""

import io
import warnings
import zipfile
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

import openpyxl

from arithnet.errors import ArithnetError, quote
from arithnet.text.parsing import choose

MAX_UNPACKED_BYTES = 50_000_000
MAX_CELLS = 2_000_000

AsText = Callable[[object], str]


class Sheet(NamedTuple):
    """A sheet's rows, with a warning for the user if other sheets were passed over."""

    rows: list[list[str]]
    warnings: list[str]


def read_sheet(content: bytes, name: str, sheet: str = "", as_text: AsText = str) -> Sheet:
    """The sheet of this title, or else the one that was showing when the file was saved."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(each.file_size for each in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ArithnetError(f"{quote(name)} unpacks to more than the limit of 50 MB.")
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            return _read_sheet(content, name, sheet, as_text)
    except ArithnetError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise ArithnetError(
            f"{quote(name)} is not a whole .xlsx workbook. Save it as .xlsx or CSV."
        ) from error


def _read_sheet(content: bytes, name: str, wanted: str, as_text: AsText) -> Sheet:
    with closing(
        openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    ) as book:
        titles = [each.title for each in book.worksheets if each.sheet_state == "visible"]
        showing = book.active.title if book.active and book.active.title in titles else titles[0]
        by_lower_case = {title.lower(): title for title in titles}
        title = by_lower_case[choose(wanted.lower(), by_lower_case, "sheet")] if wanted else showing
        sheet = book[title]
        sheet.reset_dimensions()  # some programs state them wrongly
        rows, cells = [], 0
        for row in sheet.iter_rows(values_only=True):
            if (cells := cells + len(row) + 1) > MAX_CELLS:
                raise ArithnetError(f"{quote(name)} is past the limit of {MAX_CELLS:,} cells.")
            rows.append(["" if value is None else as_text(value) for value in row])
    warning = f"Only the sheet {quote(title)} of {quote(name)} was read. --sheet picks another."
    return Sheet(rows, [warning] if len(titles) > 1 and not wanted else [])
