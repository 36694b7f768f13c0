"""Reading a text file that a person saved."""

import codecs
from pathlib import Path

from arithnet.errors import ArithnetError, quote

MAX_TEXT_BYTES = 5_000_000


def encoding_from_bom(start: bytes) -> str:
    return "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def read_text(path: Path) -> str:
    """A text file as editors and spreadsheets save it: UTF-8, UTF-16, or else Windows-1252."""
    try:
        if path.exists() and not path.is_file():
            raise OSError(0, "it is not an ordinary file")
        with path.open("rb") as file:
            content = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise ArithnetError(f"Cannot read {quote(path)}: {error.strerror}.") from error
    if len(content) > MAX_TEXT_BYTES:
        raise ArithnetError(f"{quote(path.name)} is past the limit of 5 MB.")
    try:
        text = content.decode(encoding_from_bom(content))
    except UnicodeDecodeError:
        text = content.decode("cp1252", errors="replace")
    if "\0" in text:
        raise ArithnetError(f"{quote(path.name)} is not plain text. Save it as UTF-8 text or CSV.")
    return text
