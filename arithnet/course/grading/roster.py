"""A class list, as a spreadsheet or a school's system saves it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from arithnet.course.grading.roster_columns import (
    chosen_columns,
    has_names,
    is_identifying,
    is_personal,
    name_columns,
    plain,
)
from arithnet.course.students.names import NameKey, exact_key
from arithnet.errors import ArithnetError, printable, quote, shorten
from arithnet.storage.cells import Row
from arithnet.storage.table_reader import Section, read_table

_CANVAS_TEST_STUDENT = ("student", "test")
_LABEL = re.compile(
    r"(grand |class )?(totals?|average|count|summe|gesamt)( students| pupils)?[ \d]*"
    r"|(due )?dates?|(max |maximum )?points( possible)?|out of"
)
_LIST_TITLE = re.compile(r"\b((sur|fore)?names?|students?|pupils?|class|list|roster)\b")
_NO_VALUE = {"", "n a", "na", "none", "null", "unknown", "tbc", "tbd"}


class Entry(NamedTuple):
    """One student on a roster."""

    name: str
    details: dict[str, str]  # the columns that identify them, in the roster's order
    identifiers: dict[str, str]  # of those, the IDs and emails that are filled in


class Roster(NamedTuple):
    """The students on a class list, all of its headings, and warnings for the teacher."""

    entries: Sequence[Entry] = ()
    headings: Sequence[str] = ()
    warnings: Sequence[str] = ()

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.entries]

    @property
    def identifying_headings(self) -> list[str]:
        return list(dict.fromkeys(heading for each in self.entries for heading in each.details))


NO_ROSTER = Roster()


def read_roster(path: Path, headings: Sequence[str] = (), sheet: str = "") -> Roster:
    """The names under `headings`, or under ones such as Name; or else one name a line."""

    def is_heading(row: Row) -> bool:
        return bool(chosen_columns(headings, row)) if headings else has_names(row)

    sections, warnings = read_table(path, is_heading, sheet)
    if sections[0].heading:
        entries = _each_once([_students(path, s, headings, warnings) for s in sections], warnings)
    elif headings:
        raise ArithnetError(f"No row of {quote(path)} has {' and '.join(map(quote, headings))}.")
    else:
        entries = [Entry(printable(each), {}, {}) for each in _lines(sections[0])]
        warnings += [
            f"Every line of {quote(path.name)} is taken as a name, from {quote(first.name)} on. "
            "If that is a heading, give it with --name-column."
            for first in entries[:1]
        ]
    if not entries:
        raise ArithnetError(
            f"{quote(path)} has no column of names. "
            "Give one the heading 'Name', or give its heading with --name-column."
        )
    return Roster(entries, [printable(each) for s in sections for each in s.heading], warnings)


def _students(
    path: Path, section: Section, chosen: Sequence[str], warnings: list[str]
) -> list[Entry]:
    """A section's rows, less those for dates, points and averages."""
    heading = section.heading
    columns = chosen_columns(chosen, heading) if chosen else name_columns(heading)
    entries = [e for e in _entries(section, columns) if any(map(str.isalpha, e.name))]
    whole_names = [each for each in entries if not _is_one_word(each.name)]
    has_other_names = any(
        re.search("nam|nom|naam", plain(each)) and not is_personal(each)
        for at, each in enumerate(heading)
        if at not in columns
    )
    if not columns or (has_other_names and not chosen and 2 * len(whole_names) < len(entries)):
        listed = shorten(", ".join(map(quote, filter(None, heading))), 400)
        raise ArithnetError(
            f"Which columns of {quote(path)} make up a student's name? Give each with "
            f"--name-column.\nIts columns are: {listed}."
        )
    # Above or below those who have an ID, one word with no ID is a label in any language.
    known = [at for at, each in enumerate(entries) if each.identifiers]
    inner = range(known[0], known[-1] + 1) if known and whole_names else range(len(entries))
    students, labels = [], []
    for at, each in enumerate(entries):
        is_label = _LABEL.fullmatch(plain(each.name)) and not each.identifiers
        if is_label or (at not in inner and _is_one_word(each.name)):
            labels.append(each.name)
        elif exact_key(each.name) != _CANVAS_TEST_STUDENT:
            students.append(each)
    if labels:
        listed = shorten(", ".join(map(quote, labels)), 400)
        warnings.append(f"In {quote(path.name)}, these are not taken as students: {listed}.")
    return students


def _entries(section: Section, columns: list[int]) -> Iterator[Entry]:
    titles = [*map(printable, section.heading)]
    shown = [at for at, each in enumerate(titles) if at in columns or is_identifying(each)]
    personal = [at for at in shown if at not in columns and is_personal(titles[at])]
    for row in section.rows:
        cells = [*map(printable, row), *[""] * len(titles)]
        filled = [at for at in personal if plain(cells[at]) not in _NO_VALUE]
        yield Entry(
            _whole_name([cells[at] for at in columns]),
            {titles[at]: cells[at] for at in shown},
            {titles[at]: cells[at].casefold() for at in filled},
        )


def _whole_name(parts: list[str]) -> str:
    """The parts, less any that another has in it, as a full name has the surname."""
    words = [set(exact_key(each)) for each in parts]
    kept = (p for p, own in zip(parts, words, strict=True) if not any(own < w for w in words))
    return " ".join(filter(None, kept))


def _is_one_word(name: str) -> bool:
    """Whether it is too short for a whole name. A Chinese, Japanese or Korean one has no space."""
    return len(exact_key(name)) == 1 and not any(ord(each) >= 0x3000 for each in name)


def _each_once(sections: list[list[Entry]], warnings: list[str]) -> list[Entry]:
    """The students, less the rows that repeat one. An ID or an email settles who is who."""
    students: list[Entry] = []
    by_name: dict[NameKey, list[tuple[int, Entry]]] = defaultdict(list)
    by_email: dict[str, Entry] = {}
    for number, section in enumerate(sections):
        for entry in section:
            ids = entry.identifiers
            # A later section may list the same people again, as attendance does.
            is_repeat = any(
                ids.items() & old.identifiers.items()
                or (earlier < number and not ids.keys() & old.identifiers.keys())
                for earlier, old in by_name[exact_key(entry.name)]
            )
            email = next((each for each in ids.values() if "@" in each), "")
            if not is_repeat and (old := by_email.get(email)) and old.identifiers == ids:
                line = f"{quote(entry.name)} is taken to be {quote(old.name)}, by their email."
                warnings += [line] * (line not in warnings)
            elif not is_repeat:
                students.append(entry)
                by_name[exact_key(entry.name)].append((number, entry))
                by_email |= {email: entry} if email else {}
    return students


def _lines(section: Section) -> list[str]:
    """The names in a file with no heading. None, if it seems to have a heading or other columns."""
    lines = [line.strip(' ",;\t') for (line,) in section.rows]
    lines = [each for each in lines if any(map(str.isalpha, each))]
    if not lines or any(re.search(r"[;\t@\d]|,.*,|,\S", line) for line in lines):
        return []
    stands_out = _is_one_word(lines[0]) and lines[1:] and not any(map(_is_one_word, lines[1:]))
    if stands_out or _LIST_TITLE.search(plain(lines[0])):
        return []
    return [" ".join(each.split()) for each in lines if not _LABEL.fullmatch(plain(each))]
