"""Students' names: checking one, and telling when two spellings may be one person."""

import re
import unicodedata

from arithnet.errors import ArithnetError, printable

MAX_NAME_LENGTH = 100

NameKey = tuple[str, ...]

_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_BLANK_LETTERS = "\u115f\u1160\u2800\u3164\uffa0"
_LATIN_GREEK_CYRILLIC = re.compile("[\u00c0-\u052f\u1e00-\u1fff]+")
_CJK = re.compile("[\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]+")


def clean_name(typed: object) -> str:
    """A checked name, without the invisible marks that come along when it is pasted."""
    name = printable(" ".join(_INVISIBLE.sub("", typed).split())) if isinstance(typed, str) else ""
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise ArithnetError(f"A name is needed, of up to {MAX_NAME_LENGTH} characters.")
    return name


def check_visible(name: str) -> None:
    """Refuse a new name that would print as a blank. A stored one is never refused."""
    if all(unicodedata.category(c)[0] in "CMZ" or c in _BLANK_LETTERS for c in name):
        raise ArithnetError("A name is needed, and that one has only invisible characters.")


def exact_key(name: str) -> NameKey:
    """A name's words, whatever their case and order."""
    letters = unicodedata.normalize("NFKC", _INVISIBLE.sub("", name)).casefold()
    return tuple(sorted(_words(letters)))


def loose_keys(name: str) -> set[NameKey]:
    """Keys that two spellings of a name share one of, such as 'Núñez, José' and 'jose nunez'."""
    from anyascii import anyascii

    letters = unicodedata.normalize("NFKC", _INVISIBLE.sub("", name))
    # Other scripts stay: in Latin letters, 王伟 and 王薇 would be one name.
    words = _words(_LATIN_GREEK_CYRILLIC.sub(lambda run: anyascii(run[0]), letters).casefold())
    keys = {tuple(sorted(words))}
    if all(map(_CJK.fullmatch, words)):  # written with or without a space
        keys |= {("".join(words),), ("".join(reversed(words)),)}
    return keys


def _words(name: str) -> list[str]:
    return re.split(r"[\s,.·・‐–-]+", re.sub("['’`]", "", name).strip(" ,.-"))
