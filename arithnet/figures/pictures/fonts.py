"""Fonts for users' text. matplotlib brings only DejaVu, which lacks Chinese, Thai and many more."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple
from unicodedata import bidirectional

from anyascii import anyascii
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

from arithnet.errors import printable
from arithnet.figures.data import Figure
from arithnet.figures.layout import wrap

USUAL, MONOSPACED = "DejaVu Sans", "DejaVu Sans Mono"
SPELLED_OUT = "Letters that no font on this computer has are spelled out in Latin ones."


class Lettering(NamedTuple):
    """Figures that can be drawn with no empty boxes, and the font families to draw them in."""

    figures: list[Figure]
    families: list[str]
    note: str


def letter(figures: Sequence[Figure]) -> Lettering:
    """Find installed fonts for the figures' text, and spell out what none of them has."""
    wanted: set[int] = set()

    def note_characters(text: str) -> str:
        wanted.update(ord(each) for each in text if each.isprintable() and not each.isascii())
        return text

    _with_text(figures, note_characters)
    families, missing = _families_for(frozenset(wanted))
    spellings = {code: anyascii(chr(code)) for code in missing}
    spelled = _with_text(list(figures), lambda text: text.translate(spellings))
    return Lettering(spelled, list(families), SPELLED_OUT if missing else "")


def in_lines(text: str, width: int) -> str:
    """Text wrapped for a picture. It runs from left to right even if it starts in Hebrew."""
    has_right_to_left = any(bidirectional(each) in ("R", "AL") for each in text)
    mark = "\N{LEFT-TO-RIGHT MARK}" * has_right_to_left
    return "\n".join(mark + line for line in wrap(printable(text), width))


def _with_text(value: Any, change: Callable[[str], str]) -> Any:
    """A copy of a figure, or of any part of one, with each of its strings changed."""
    if isinstance(value, str):
        return change(value)
    if not isinstance(value, list | tuple):
        return value
    parts = (_with_text(each, change) for each in value)
    return getattr(value, "_make", type(value))(parts)


@lru_cache(maxsize=16)
def _families_for(wanted: frozenset[int]) -> tuple[tuple[str, ...], set[int]]:
    """The families that have these characters, and the characters that none has."""
    usual = FT2Font(font_manager.findfont(USUAL))
    families, missing = [USUAL], set(wanted - usual.get_charmap().keys())
    if not missing:
        return tuple(families), missing
    found = [
        (font, has)
        for font in _installed_fonts()
        if (has := {code for code in missing if font.get_char_index(code)})
    ]
    # Those with the most come first, so that a word is in one font.
    for font, has in sorted(found, key=lambda each: -len(each[1])):
        if has & missing:
            font_manager.fontManager.addfont(os.fsdecode(font.fname))  # its own list may be old
            families.append(font.family_name)
            missing -= has
    return tuple(families), missing


def _installed_fonts() -> Iterator[FT2Font]:
    for path in sorted(font_manager.findSystemFonts()):
        with suppress(OSError, RuntimeError):  # damaged, or of bitmaps only
            font = FT2Font(path)
            # A "last resort" font has a box for every character.
            if font.scalable and "lastresort" not in font.family_name.lower().replace(" ", ""):
                yield font
