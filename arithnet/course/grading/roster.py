"""A class list, as a spreadsheet saves it."""

import csv
import io
import re
import unicodedata
from pathlib import Path

from arithnet.errors import ArithnetError, printable, quote
from arithnet.storage.text import read_text

_WHOLE_NAME = re.compile(r"(full |student |pupil )?names?|students?|pupils?")
_NAME_PART = re.compile(r"(first|last|given|family|sur|fore) ?name")


def name_key(name: str) -> tuple[str, ...]:
    """A key to match names by: the same for 'Núñez, José' and 'jose nunez'."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    unaccented = re.sub(r"(?<=[a-z])[\u0300-\u036f]+|['’]", "", letters)
    return tuple(sorted(re.split(r"[\s,.-]+", unaccented.strip(" ,.-"))))


def read_roster(path: Path) -> list[str]:
    """The names under a heading such as Name, or First name and Last name; or else one a line."""
    names = [printable(" ".join(each.split())) for each in _name_cells(path)]
    if names := [name for name in names if any(map(str.isalpha, name))]:
        return names
    raise ArithnetError(f"{quote(path)} has no column of names. Give one the heading 'Name'.")


def _name_cells(path: Path) -> list[str]:
    text = read_text(path)
    for delimiter in ",;\t|":
        try:
            rows = list(csv.reader(io.StringIO(text, newline=None), delimiter=delimiter))
        except csv.Error as error:
            raise ArithnetError(f"{quote(path)} is not CSV: {error}.") from error
        for at, row in enumerate(rows[:20]):
            if columns := _name_columns(row):
                if _ends_inside_quotes(text, delimiter):
                    cell = quote(rows[-1][-1][:20])
                    raise ArithnetError(f"In {quote(path)}, the quote before {cell} is not closed.")
                if len(row) == 1:  # then a comma belongs to the name
                    return [", ".join(each) for each in rows[at + 1 :]]
                return [
                    " ".join(each[c] for c in columns if c < len(each)) for each in rows[at + 1 :]
                ]
    lines = [line.strip(' ",;\t') for line in text.splitlines()]
    has_other_columns = any(re.search(r"[;\t@\d]|,.*,", line) for line in lines)
    return [] if has_other_columns else lines


def _ends_inside_quotes(text: str, delimiter: str) -> bool:
    """Whether a quote is never closed, so that the last cell has swallowed the rest."""
    *_, last = csv.reader(io.StringIO(f"{text}\nmore", newline=None), delimiter=delimiter)
    return last != ["more"]


def _name_columns(row: list[str]) -> list[int]:
    headings = [" ".join(re.findall(r"[^\W_]+", cell.casefold())) for cell in row]
    parts = [at for at, heading in enumerate(headings) if _NAME_PART.fullmatch(heading)]
    whole = [at for at, heading in enumerate(headings) if _WHOLE_NAME.fullmatch(heading)]
    whole.sort(key=lambda at: "name" not in headings[at])  # "Student" may be a number
    return parts if len(parts) > 1 else whole[:1] + parts
