"""Drawing the figures that are grids of cells: marks, cards and heat maps."""

from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rich.segment import Segment

from arithnet.cards import SIDE
from arithnet.figures.canvas import BRAILLE, DOT_BITS
from arithnet.figures.data import CardGrid, HeatMap, MarkGrid, MarkSection, SumTable
from arithnet.figures.layout import Block, flow, paragraph
from arithnet.figures.style import ChartStyle, Line
from arithnet.text.formatting import number

CARD_WIDTH, SMALL_CARD_WIDTH = 2 * SIDE + 1, SIDE  # within the frame
_HEAT_GLYPHS = "==--·++##"  # from most negative to most positive
_HALF_CELLS = {False: " ▀▄█", True: " '.:"}  # by `ascii`: which of two rows are filled
_NUMBER_CELL = 6


def draw_marks(grid: MarkGrid, width: int, height: int, style: ChartStyle) -> Block:
    margin = max((len(str(each.first + len(each.right))) for each in grid.sections), default=0)
    columns = max((width - margin) // 20 * 10, 10)
    lines: Block = []
    for done, marks in enumerate(grid.sections):
        room = (height - 1 - len(lines)) // (len(grid.sections) - done) - 1
        lines += _section(marks, columns, max(room, 1), margin, style)
    right, wrong = style.text("right"), style.text("wrong", bold=True)
    return [*lines, [Segment("· right  ", right), Segment("✗ wrong", wrong)]]


def _section(marks: MarkSection, columns: int, rows: int, margin: int, style: ChartStyle) -> Block:
    cells = {
        True: Segment(" ·", style.text("right")),
        False: Segment(" ✗", style.text("wrong", bold=True)),
    }
    total = f"{marks.label}: {marks.right.sum():,} of {len(marks.right):,} right"
    lines = [[Segment(total, style.text("text"))]]
    for start in range(0, min(len(marks.right), rows * columns), columns):
        row = (cells[right] for right in marks.right[start : start + columns].tolist())
        first = Segment(f"{marks.first + start:>{margin}}", style.text("guide"))
        lines.append([first, *Segment.simplify(row)])
    return lines


def draw_sum_table(table: SumTable, width: int, height: int | None, style: ChartStyle) -> Block:
    """A dot for each right sum, in the largest dots that let the table fit."""
    size = len(table.is_right)
    rows = size if height is None else max(height - 1, 1)
    down, across = (2, 1) if style.ascii or size <= min(width, 2 * rows) else (4, 2)
    shown = min(size, across * width, down * rows)

    def by_character(cells: NDArray[Any]) -> NDArray[Any]:
        padded = np.pad(cells[:shown, :shown], ((0, -shown % down), (0, -shown % across)))
        return padded.reshape(len(padded) // down, down, -1, across).transpose(0, 2, 1, 3)

    right = by_character(table.is_right)
    codes = (right * (DOT_BITS if down == 4 else np.array([[1], [2]]))).sum(axis=(2, 3))

    def glyph(code: int) -> str:
        return chr(BRAILLE + code) if down == 4 else _HALF_CELLS[style.ascii][code]

    colour, cut = style.text("right"), f"  up to {shown - 1}" if shown < size else ""
    key = [Segment("■ right  ", colour), Segment(f"a gap is wrong{cut}", style.text("guide"))]
    return [*([Segment("".join(map(glyph, row)), colour)] for row in codes.tolist()), key]


def card_block(card: NDArray[Any], style: ChartStyle, caption: str = "") -> Block:
    """A framed card. Each of its rows is the frame, a segment for each cell, and the frame."""
    guide = style.text("guide")
    filled = Segment("# " if style.ascii else "● ", style.text("seen"))
    empty = Segment(". " if style.ascii else "· ", guide)
    rows = ([filled if cell else empty for cell in row] for row in card.reshape(SIDE, SIDE))
    caption = f" {caption[: CARD_WIDTH - 2]} " if caption else ""
    return [
        [Segment(f"╭{'─' * CARD_WIDTH}╮", guide)],
        *([Segment("│ ", guide), *row, Segment("│", guide)] for row in rows),
        [Segment(f"╰{caption:─^{CARD_WIDTH}}╯", guide)],
    ]


def card_rows(card: NDArray[Any], style: ChartStyle) -> list[str]:
    """A card at half the size, with two of its rows in each line."""
    upper, lower = card.astype(int).reshape(SIDE // 2, 2, SIDE).transpose(1, 0, 2)
    return ["".join(_HALF_CELLS[style.ascii][each] for each in row) for row in upper + 2 * lower]


def _small_card_block(card: NDArray[Any], style: ChartStyle, caption: str) -> Block:
    guide, filled = style.text("guide"), style.text("seen")
    side = Segment("│", guide)
    return [
        [Segment(f"╭{'─' * SIDE}╮", guide)],
        *([side, Segment(row, filled), side] for row in card_rows(card, style)),
        [Segment(f"╰{f' {caption[: SIDE - 2]} ':─^{SIDE}}╯", guide)],
    ]


def draw_cards(figure: CardGrid, width: int, style: ChartStyle) -> Block:
    captioned = zip_longest(figure.cards, figure.captions, fillvalue="")
    block = _small_card_block if figure.small else card_block
    return flow((block(np.asarray(card), style, text) for card, text in captioned), width, gap=1)


def draw_heat_map(figure: HeatMap, width: int, style: ChartStyle) -> Block:
    columns = [matrix.shape[1] for _, matrix in figure.matrices]
    if sum(_NUMBER_CELL * count + 2 for count in columns) <= width:
        cell, key = _NUMBER_CELL, ""
    else:
        cell = 2 if 2 * max(columns) <= width else 1
        key = "The number beside each name is its largest size. "
    if max(columns, default=0) > width:
        key += f"Only the first {width} columns fit. "
    blocks = (
        _heat_block(label, matrix[:, :width], cell, style) for label, matrix in figure.matrices
    )
    below = [_heat_key(cell != _NUMBER_CELL, style), *paragraph(key + figure.note, width, style)]
    return flow(blocks, width, gap=2, spaced=True) + below


def _heat_key(with_glyphs: bool, style: ChartStyle) -> Line:
    marks = f"=-{'.' if style.ascii else '·'}+#" if with_glyphs else "--0++"
    shades = [Segment(f" {mark} ", style.heat(at / 2 - 1)) for at, mark in enumerate(marks)]
    guide = style.text("guide")
    return [Segment("negative ", guide), *shades, Segment(" positive", guide)]


def _heat_block(label: str, matrix: NDArray[Any], cell: int, style: ChartStyle) -> Block:
    finite = np.where(np.isfinite(matrix), matrix, 0)
    largest = float(np.abs(finite).max(initial=0))
    levels = np.rint(4 * (finite / (largest or 1))).astype(int)

    def draw_cell(value: float, level: int) -> Segment:
        if not np.isfinite(value):
            text = "?"
        elif cell == _NUMBER_CELL:
            text = (
                f"{value:+.2f}"[:5].rstrip(".")
                if abs(value) < 9999
                else f"{value:+.0e}".replace("e+", "e")
            )
        else:
            text = "." if style.ascii and level == 0 else _HEAT_GLYPHS[level + 4]
        return Segment(text.ljust(cell)[:cell], style.heat(level / 4))

    heading: Line = [Segment(label, style.text("text"))]
    if cell != _NUMBER_CELL:
        heading.append(Segment(f" {number(largest)}", style.text("guide")))
    rows = zip(matrix.tolist(), levels.tolist(), strict=True)
    return [heading, *(list(Segment.simplify(map(draw_cell, *row))) for row in rows)]
