"""What the columns of a class list hold, by their headings."""

import re
from collections.abc import Sequence

from arithnet.storage.cells import Row

_REMARK = re.compile(r"\(.*?\)|\[.*?\]")  # as in "Given name (required)"
_QUALIFIER = re.compile(
    r"\b(legal|official|preferred|chosen|known as|required|optional|full|display|of|the|s)\b"
)
_PERSON = re.compile(r"\b(student|pupil|learner|candidate|participant|child)s?\b")
_GIVEN = (
    r"(first|given|fore|christian) ?names?|(name )?(first|given)|vornamen?|pr[ée]noms?|voornaam"
)
_FAMILY = (
    r"(last|family|sur) ?names?|(name )?(last|family)|(nach|familien)name|nom de famille"
    r"|apellidos?|cognome|sobrenome|achternaam"
)
_NAME = r"names?|noms?|nome|nombres?|naam"
_ANY = f"({_NAME}|{_GIVEN}|{_FAMILY})"
_WHOLE = f"{_NAME}|({_ANY} (and |et |und |y |e )?)+{_ANY}"
_EMAIL = re.compile(r"mail|courriel|correo|correio")
_IDENTIFIER = re.compile(
    r"(\w+ ){0,2}(s?id( ?(number|nummer|no))?|upn|login|user ?(name|id)|matrikel\w*( nr)?)"
    r"|(student|orgdefined|anmelde|benutzer)(id|name)"
    r"|(student|pupil|candidate|admission|roll) ?(number|no|nr)?"
)
_GROUP = re.compile(r"number|no|nr|user|section|class|klasse|group|root account")
_NOT_THE_STUDENTS = re.compile(
    r"\b(assignment|submission|quiz|test|course|class|section|last|parent|guardian|teacher)\b"
)
_GRADE_ITEM = re.compile(r"\(\d+\)$|\|\d+$|: ")  # as Canvas, Blackboard and Moodle head one


def plain(heading: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", heading.casefold()))


def _part_of_name(heading: str) -> str:
    """One of given, family and whole; or person, as 'Student' may be a number; or nothing."""
    for text in (plain(heading), plain(_REMARK.sub("", heading))):
        words = " ".join(_PERSON.sub("", _QUALIFIER.sub("", text)).split())
        for part, pattern in (("given", _GIVEN), ("family", _FAMILY), ("whole", _WHOLE)):
            if len(words) < 60 and re.fullmatch(pattern, words):
                return part
        if _PERSON.fullmatch(text):
            return "person"
    return ""


def has_names(heading: Row) -> bool:
    return any(map(_part_of_name, heading))


def name_columns(heading: Row) -> list[int]:
    """The columns that make up a whole name. None, if there is only a part of one."""
    first: dict[str, int] = {}
    # A preferred name is often left blank.
    for at in sorted(range(len(heading)), key=lambda at: "prefer" in plain(heading[at])):
        first.setdefault(_part_of_name(heading[at]), at)
    parts = sorted(first[each] for each in ("given", "family") if each in first)
    whole = [first[each] for each in ("whole", "person") if each in first][:1]
    return parts if len(parts) == 2 else whole and whole + parts


def chosen_columns(wanted: Sequence[str], heading: Row) -> list[int]:
    headings, chosen = [*map(plain, heading)], [*map(plain, wanted)]
    return [*map(headings.index, chosen)] if all(chosen) and set(chosen) <= set(headings) else []


def is_personal(heading: str) -> bool:
    """Whether a column has an ID, a login or an email, which no two students share."""
    words = plain(_REMARK.sub("", heading))
    if _GRADE_ITEM.search(heading) or _NOT_THE_STUDENTS.search(words):
        return False
    return bool(_IDENTIFIER.fullmatch(words) or _EMAIL.search(words))


def is_identifying(heading: str) -> bool:
    """Whether a column says who a student is, or which class they are in."""
    if _GRADE_ITEM.search(heading):
        return False
    return bool(is_personal(heading) or _GROUP.fullmatch(plain(heading)) or _part_of_name(heading))
