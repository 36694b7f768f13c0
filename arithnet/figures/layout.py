"""Arranging pieces of coloured text in lines."""

import textwrap
from collections.abc import Iterable
from itertools import zip_longest

from rich.cells import chop_cells
from rich.segment import Segment

from arithnet.figures.style import ChartStyle, Line

Block = list[Line]


def wrap(text: str, width: int, max_lines: int | None = None) -> list[str]:
    """The text in lines of at most `width` cells. A Chinese character takes two."""
    width = max(width, 1)
    lines = textwrap.wrap(text, width, max_lines=max_lines, placeholder=" …")
    return [piece for line in lines for piece in chop_cells(line, width)][:max_lines]


def paragraph(
    text: str, width: int, style: ChartStyle, colour: str = "guide", bold: bool = False
) -> Block:
    return [[Segment(line, style.text(colour, bold))] for line in wrap(text, width)]


def without_padding(line: Line) -> Line:
    """The line less the spaces at its end, unless they are coloured in."""
    line = list(line)
    while line and not (line[-1].style and line[-1].style.bgcolor):
        if text := line[-1].text.rstrip():
            return [*line[:-1], line[-1]._replace(text=text)]
        line.pop()
    return line


def block_width(block: Block) -> int:
    return max(map(Segment.get_line_length, block), default=0)


def flow(blocks: Iterable[Block], width: int, gap: int, spaced: bool = False) -> Block:
    """Set blocks side by side, and start a new row when the next does not fit."""
    rows: list[list[Block]] = []
    used = width
    for block in blocks:
        if used + gap + block_width(block) > width:
            rows.append([])
            used = -gap
        rows[-1].append(block)
        used += gap + block_width(block)

    lines: Block = []
    for row in rows:
        if spaced and lines:
            lines.append([])
        widths = [block_width(block) + gap for block in row]
        for pieces in zip_longest(*row):
            padded = map(Segment.adjust_line_length, (piece or [] for piece in pieces), widths)
            lines.append(without_padding([segment for piece in padded for segment in piece]))
    return lines
