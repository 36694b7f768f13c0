"""A class list, as a spreadsheet or a school's system saves it."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from arithnet.course.students.names import exact_key
from arithnet.errors import ArithnetError, printable, quote
from arithnet.storage.cells import Row
from arithnet.storage.table_reader import Section, read_table

_WHOLE_NAME = re.compile(r"(full |student |pupil )?names?|students?|pupils?|nom|nome|nombres?|naam")
_NAME_PART = re.compile(
    r"(student |pupil )?(first|last|given|family|sur|fore) ?name|(vor|nach|familien)name"
    r"|pr[ée]nom|nom de famille|apellidos?|cognome|sobrenome|(voor|achter)naam"
)
_IDENTIFYING = re.compile(
    r"mail|courriel|correo|login|matrikel|\b(s?id|upn|idnumber|user ?(name|id)|studentid)\b"
    r"|^(student|pupil|candidate|admission|roll) ?(number|no|nr)?$"
    r"|^(number|no|nr|user|section|class|klasse|group)$"
)
_NOT_STUDENTS = {("points", "possible"), ("student", "test")}  # rows that Canvas adds
_FOOTER = re.compile(
    r"(grand |class )?(totals?|average|count|summe|gesamt)( students| pupils)?[ \d]*"
)


class Roster(NamedTuple):
    """The names on a class list, with namesakes repeated, and warnings for the teacher."""

    names: list[str]
    warnings: list[str]
    details: list[dict[str, str]]  # for each name, the columns that identify the student


def read_roster(path: Path, headings: Sequence[str] = (), sheet: str = "") -> Roster:
    """The names under `headings`, or under ones such as Name; or else one name a line."""
    columns_in = partial(_chosen_columns, headings) if headings else _name_columns
    sections, warnings = read_table(path, lambda row: bool(columns_in(row)), sheet)
    has_heading = bool(sections[0].heading)
    if headings and not has_heading:
        raise ArithnetError(f"No row of {quote(path)} has {' and '.join(map(quote, headings))}.")
    names, details = list[str](), list[dict[str, str]]()
    for section in sections:  # a later one may list the same people again, as attendance does
        cells = (
            _name_cells(section, columns_in(section.heading)) if has_heading else _lines(section)
        )
        known = {*map(exact_key, names), *_NOT_STUDENTS}
        for cell, row in zip(cells, section.rows, strict=False):
            is_new = any(map(str.isalpha, cell)) and exact_key(cell) not in known
            if is_new and not _FOOTER.fullmatch(_plain(cell)):
                names.append(printable(cell))
                details.append(_details(section.heading, row, columns_in(section.heading)))
    if not names:
        raise ArithnetError(
            f"{quote(path)} has no column of names. "
            "Give one the heading 'Name', or give its heading with --name-column."
        )
    if not has_heading:
        warnings.append(
            f"Every line of {quote(path.name)} is taken as a name, from {quote(names[0])} on. "
            "If that is a heading, give it with --name-column."
        )
    return Roster(names, warnings, details)


def _details(heading: Row, row: Row, name_columns: list[int]) -> dict[str, str]:
    return {
        printable(title): printable(row[at]) if at < len(row) else ""
        for at, title in enumerate(heading)
        if at in name_columns or _IDENTIFYING.search(_plain(title))
    }


def _name_cells(section: Section, columns: list[int]) -> list[str]:
    return [
        " ".join(filter(None, (row[at] for at in columns if at < len(row)))) for row in section.rows
    ]


def _lines(section: Section) -> list[str]:
    """The lines of a file with no heading, unless they seem to hold more than names."""
    lines = [line.strip(' ",;\t') for (line,) in section.rows]
    has_other_columns = any(re.search(r"[;\t@\d]|,.*,", line) for line in lines)
    return [] if has_other_columns else [" ".join(line.split()) for line in lines]


def _plain(heading: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", heading.casefold()))


def _chosen_columns(wanted: Sequence[str], row: Row) -> list[int]:
    headings, chosen = [*map(_plain, row)], [*map(_plain, wanted)]
    return [*map(headings.index, chosen)] if all(chosen) and set(chosen) <= set(headings) else []


def _name_columns(row: Row) -> list[int]:
    headings = [*map(_plain, row)]
    parts = [at for at, heading in enumerate(headings) if _NAME_PART.fullmatch(heading)]
    whole = [at for at, heading in enumerate(headings) if _WHOLE_NAME.fullmatch(heading)]
    whole.sort(key=lambda at: headings[at].rstrip("s") in ("student", "pupil"))  # may be a number
    return parts if len(parts) > 1 else whole[:1] + parts
