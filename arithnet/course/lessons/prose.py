"""A lesson's words as a student reads them: parsed for the app, or without their marks."""

import re
from collections.abc import Callable

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

BULLET = "• "  # starts a list item within a field

Wrap = Callable[[str, str, str], str]  # of some words, their first indent and their later one

_TIMES_SIGN = re.compile(r"(?<=[\w)])\*+(?=[\w(])")


def _times_sign(state: StateInline, silent: bool) -> bool:
    """A rule for markdown-it: the stars of 2*3*4 are arithmetic, and not emphasis."""
    if found := _TIMES_SIGN.match(state.src, state.pos):
        state.pending += "" if silent else found[0]
        state.pos = found.end()
    return bool(found)


# With HTML on, "a<b and c>d" would be a tag.
_PROSE = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_PROSE.inline.ruler.before("emphasis", "times_sign", _times_sign)


def parse_prose(text: str) -> list[Token]:
    return _PROSE.parse(text)


def prose_html(text: str) -> str:
    """The text as HTML. Any tag in it stays text."""
    return str(_PROSE.render(text))


def unmarked(words: str) -> str:
    """A paragraph without the marks for emphasis and code. A link's address follows its text."""
    pieces, address, start = list[str](), "", 0
    for token in _PROSE.parseInline(words)[0].children or []:
        if token.type == "link_open":
            address, start = str(token.attrs["href"]), len(pieces)
        elif token.type == "link_close" and "".join(pieces[start:]) != address:
            pieces.append(f" ({address})")
        elif token.tag == "s":  # struck-out words would read as meant
            pieces.append(token.markup)
        else:
            pieces.append(" " if token.type.endswith("break") else token.content)
    return "".join(pieces)


def plain_prose(text: str, wrap: Wrap) -> str:
    """A step's text without its marks. Lists and tables keep their lines, and code is indented."""
    lines = text.split("\n")
    for token in reversed(parse_prose(text)):
        if token.map:
            lines[slice(*token.map)] = _plain_block(token.type, lines[slice(*token.map)], wrap)
    return "\n".join(lines)


def plain_paragraphs(text: str) -> list[str]:
    """The same in parts, for a screen, which does its own wrapping."""
    plain = plain_prose(text, lambda words, marks, _: marks + words)
    return [each for each in plain.split("\n\n") if each.strip()]


def _plain_block(kind: str, lines: list[str], wrap: Wrap) -> list[str]:
    if kind == "paragraph_open":
        words = re.sub(r"^(\s*([-*+] |\d+[.)] |>))*\s*", "", lines[0])
        marks = lines[0].removesuffix(words)
        words = " ".join([words, *(line.lstrip(" >") for line in lines[1:])])
        return [wrap(unmarked(words), marks, re.sub("[^>]", " ", marks))]
    if kind == "heading_open":
        return [unmarked(lines[0].strip("# "))]
    if kind == "tr_open":
        return [*map(unmarked, lines)]
    if kind == "fence":
        return [f"    {line}" for line in lines[1:-1]]
    return lines


def unmarked_field(value: str) -> str:
    """A field or a choice without its marks. Its later lines are code, unless they are items."""
    first, *rest = value.split("\n")
    later = (unmarked(line) if line.startswith(BULLET) else line for line in rest)
    return "\n".join([unmarked(first), *later])
