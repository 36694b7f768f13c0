"""A lesson's lines, each with its place in the Markdown's structure. Comments are left out."""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.token import Token

# Only blocks matter here. Indented code is off, as teachers indent fields and choices freely.
_BLOCKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "inline"])
_WITH_COMMENTS = MarkdownIt("commonmark").disable(["code", "inline"])

_CUT = "\0"  # where a comment was; `plain_lines` leaves none in a file
_CONTAINERS = ("list_item_open", "blockquote_open")
_TYPED_BULLET = re.compile(r"^(\s*)[•·–—](?= )")
_TIGHT_HEADING = re.compile(r"^( ?##)(?=[^\s#])")
# Unlike in Markdown, a comment that starts after some words may run over blank lines.
_CODE_SPAN_OR_COMMENT = re.compile(r"(?<!`)(`+)[^`\n]+\1|(?P<comment><!--(?:(?!<!--).)*?-->)", re.S)


@dataclass
class SourceLine:
    """One line of a file, and what Markdown makes of it."""

    number: int
    text: str
    heading: str | None = None  # its words, if it is a `##` heading
    bullet: str = ""  # the mark, if it starts a list item
    depth: int = 0  # of the list items around it
    quoted: bool = False
    fence: int = 0  # the line where its block of code starts


def read_lines(source: list[str]) -> list[SourceLine]:
    lines = _without_comments(source)
    tokens = _BLOCKS.parse("\n".join(line.text for line in lines))
    if _mend_word_processing(lines, _fenced(tokens)):
        tokens = _BLOCKS.parse("\n".join(line.text for line in lines))
    for at, token in enumerate(tokens):
        inside = lines[slice(*token.map)] if token.map else []
        if token.type == "heading_open" and token.markup == "##" and token.level == 0:
            if not inside[0].text.startswith("    "):
                inside[0].heading = tokens[at + 1].content
        elif token.type in _CONTAINERS and inside[0].bullet:
            continue  # an item's own words, as in "- > 100" or "- 10."
        elif token.type == "list_item_open":
            inside[0].bullet = token.markup
        for line in inside:
            line.depth += token.type == "list_item_open"
            line.quoted |= token.type == "blockquote_open"
            line.fence = inside[0].number if token.type == "fence" else line.fence
    for line in lines:  # Markdown runs a deeply indented list together
        if not line.fence and (item := re.match(r" {4,}([-*+]) ", line.text)):
            line.bullet = item[1]
    return lines


def _mend_word_processing(lines: list[SourceLine], fenced: set[int]) -> bool:
    """Turn what a word processor makes of Markdown back into it. True if there was any."""
    before = [line.text for line in lines]
    for at, line in enumerate(lines):
        if at not in fenced:
            line.text = _TIGHT_HEADING.sub(r"\1 ", _TYPED_BULLET.sub(r"\1-", line.text))
    return before != [line.text for line in lines]


def _fenced(tokens: list[Token]) -> set[int]:
    return {
        at for token in tokens if token.type == "fence" and token.map for at in range(*token.map)
    }


def _without_comments(source: list[str]) -> list[SourceLine]:
    """The lines with their comments cut out. One that held nothing else is dropped."""
    text = "\n".join(source)
    fenced = _fenced(_WITH_COMMENTS.parse(text)) if "<!--" in text else set()
    outside_code = "\n".join("" if at in fenced else line for at, line in enumerate(source))
    marked = _CODE_SPAN_OR_COMMENT.sub(_mark_comment, outside_code).split("\n")
    lines = []
    for at, line in enumerate(marked):
        kept = source[at] if at in fenced and _CUT not in line else line.replace(_CUT, "").rstrip()
        if kept or _CUT not in line:
            lines.append(SourceLine(at + 1, kept))
    return lines


def _mark_comment(found: re.Match[str]) -> str:
    return "\n".join(_CUT for _ in found[0].split("\n")) if found["comment"] else found[0]
