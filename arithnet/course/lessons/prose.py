"""A lesson's words as a student reads them: parsed for the app, or without their marks."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

BULLET = "• "  # starts a list item within a field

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


def plain_paragraphs(text: str) -> list[str]:
    """A step's text without its marks. Code and lists keep their lines."""

    def plain(paragraph: str) -> str:
        if paragraph.startswith(("    ", "```")):
            return paragraph.replace("```", "").strip("\n")
        return "\n".join(map(unmarked, re.split(r"\n(?=[-*+] |\d+[.)] )", paragraph)))

    return [plain(each) for each in text.split("\n\n") if each.strip()]


def unmarked_field(value: str) -> str:
    """A field or a choice without its marks. Its later lines are code, unless they are items."""
    first, *rest = value.split("\n")
    later = (unmarked(line) if line.startswith(BULLET) else line for line in rest)
    return "\n".join([unmarked(first), *later])
