"""What the columns of a class list hold, by their headings."""

import re
from collections.abc import Sequence

from arithnet.tables.splitting import Row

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
# Words that may stand around "ID" or "email". With any other, it is a tutor's, or an assignment's.
_OWN = re.compile(
    r"\b(sis|school|university|college|campus|institutional|integration|org defined|primary"
    r"|address|adresse|dirección|endereço|electrónico|de)\b"
)
_IDENTIFIER = re.compile(
    r"(e ?)?mail(adres)?|courriel|correo|upn|(login |user ?|student|orgdefined|s)?id|login"
    r"|user ?name|id ?(number|nummer|no)|matrikel\w*( nr)?|(anmelde|benutzer)name"
)
_STUDENT_NUMBER = re.compile(r"(student|pupil|candidate|admission|roll) ?(number|no|nr)?")
_GROUP = re.compile(r"number|no|nr|user|section|class|klasse|group|root account")
_SOMEONE_ELSE = re.compile(r"parent|guardian|mother|father|carer|contact|teacher|tutor|advis")
_GRADE_ITEM = re.compile(r"\(\d+\)$|\|\d+$|: ")  # as Canvas, Blackboard and Moodle head one


def plain(heading: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", heading.casefold()))


def _without(text: str, *patterns: re.Pattern[str]) -> str:
    for pattern in patterns:
        text = pattern.sub("", text)
    return " ".join(text.split())


def _part_of_name(heading: str) -> str:
    """One of given, family and whole; or person, as 'Student' may be a number; or nothing."""
    if _SOMEONE_ELSE.search(plain(heading)):
        return ""
    for text in (plain(heading), plain(_REMARK.sub("", heading))):
        words = _without(text, _QUALIFIER, _PERSON)
        for part, pattern in (("given", _GIVEN), ("family", _FAMILY), ("whole", _WHOLE)):
            if len(words) < 60 and re.fullmatch(pattern, words):
                return part
        if _PERSON.fullmatch(text):
            return "person"
    return ""


def has_names(heading: Row) -> bool:
    return any(map(_part_of_name, heading))


def name_columns(heading: Row) -> list[int]:
    """The columns that make up a whole name. There are none if a part of it is missing."""
    first: dict[str, int] = {}
    # A preferred name is often left blank.
    for at in sorted(range(len(heading)), key=lambda at: "prefer" in plain(heading[at])):
        first.setdefault(_part_of_name(heading[at]), at)
    parts = sorted(first[each] for each in ("given", "family") if each in first)
    whole = [first[each] for each in ("whole", "person") if each in first][:1]
    if len(parts) == 2:
        return parts
    return whole + parts if whole else []


def chosen_columns(wanted: Sequence[str], heading: Row) -> list[int]:
    headings, chosen = [*map(plain, heading)], [*map(plain, wanted)]
    return [*map(headings.index, chosen)] if all(chosen) and set(chosen) <= set(headings) else []


def is_personal(heading: str) -> bool:
    """Whether a column has an ID, a login or an email, which no two students share."""
    if _GRADE_ITEM.search(heading) or _SOMEONE_ELSE.search(plain(heading)):
        return False
    text = plain(_REMARK.sub("", heading))
    words = _without(text, _QUALIFIER, _PERSON, _OWN)
    return bool(_IDENTIFIER.fullmatch(words) or _STUDENT_NUMBER.fullmatch(text))


def is_identifying(heading: str) -> bool:
    """Whether a column says who a student is, or which class they are in."""
    if _GRADE_ITEM.search(heading):
        return False
    return bool(is_personal(heading) or _GROUP.fullmatch(plain(heading)) or _part_of_name(heading))
