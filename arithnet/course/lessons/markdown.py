"""A lesson's lines, each with its place in the Markdown's structure. Comments are left out."""

import re
from dataclasses import dataclass
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.token import Token

# Only blocks matter here. Indented code is off, as teachers indent fields and choices freely.
_BLOCKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "inline"])
_WITH_COMMENTS = MarkdownIt("commonmark").disable(["code", "inline"])

_TYPED_BULLET = re.compile(r"^(\s*)[•·–—](?= )")
_TIGHT_HEADING = re.compile(r"^( ?##)(?=[^\s#])")
_CODE_SPAN_OR_COMMENT = re.compile(r"(?<!`)(`+)[^`\n]+\1|<!--")


@dataclass
class Line:
    """One line of a file, and what Markdown makes of it."""

    number: int
    text: str
    heading: str | None = None  # its words, if it is a `##` heading
    bullet: str = ""  # the mark, if it starts a list item
    depth: int = 0  # of the list items around it
    quoted: bool = False
    fence: int = 0  # the line where its block of code starts


def read_lines(source: list[str]) -> list[Line]:
    lines = _without_comments(source)
    fenced = _fenced(_BLOCKS.parse("\n".join(line.text for line in lines)))
    for at, line in enumerate(lines):
        if at not in fenced:  # what a word processor makes of Markdown
            line.text = _TIGHT_HEADING.sub(r"\1 ", _TYPED_BULLET.sub(r"\1-", line.text))
    tokens = _BLOCKS.parse("\n".join(line.text for line in lines))
    for at, token in enumerate(tokens):
        inside = lines[slice(*token.map)] if token.map else []
        if token.type == "heading_open" and token.markup == "##" and token.level == 0:
            if not inside[0].text.startswith("    "):
                inside[0].heading = tokens[at + 1].content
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


def _fenced(tokens: list[Token]) -> set[int]:
    return {
        at for token in tokens if token.type == "fence" and token.map for at in range(*token.map)
    }


def _without_comments(source: list[str]) -> list[Line]:
    """Unlike in Markdown, a comment that starts after some words may run over blank lines."""
    text = "\n".join(source)
    fenced = _fenced(_WITH_COMMENTS.parse(text)) if "<!--" in text else set()
    last_closing = text.rfind("-->")
    lines, hidden_until = [], 0
    starts = accumulate((len(line) + 1 for line in source), initial=0)
    for at, (line, start) in enumerate(zip(source, starts, strict=False)):
        end, position, kept = start + len(line), max(start, hidden_until), ""
        while at not in fenced and (found := _CODE_SPAN_OR_COMMENT.search(text, position, end)):
            if found[0] == "<!--" and found.end() <= last_closing:
                kept += text[position : found.start()]
                position = hidden_until = text.index("-->", found.end()) + len("-->")
            else:
                kept, position = kept + text[position : found.end()], found.end()
        kept = (kept + text[position:end]).rstrip()
        if kept or hidden_until <= start:
            lines.append(Line(at + 1, kept))
    return lines
