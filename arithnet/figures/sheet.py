"""Several figures on one page."""

from collections.abc import Sequence

from rich.segment import Segment

from arithnet.figures.data import Chart, Figure, MarkGrid
from arithnet.figures.draw import draw
from arithnet.figures.layout import Block, flow, without_padding
from arithnet.figures.style import ChartStyle

GAP = 2


def draw_sheet(
    figures: Sequence[Figure],
    width: int,
    style: ChartStyle,
    columns: int = 1,
    chart_height: int | None = None,
) -> Block:
    """Figures down a page of any length. Charts share the width `columns` ways."""
    stretchy = [isinstance(figure, Chart | MarkGrid) for figure in figures]
    cell = (width + GAP) // max(min(columns, sum(stretchy)), 1) - GAP
    blocks = [
        _padded(draw(figure, cell, chart_height, style), cell)
        if stretches
        else [without_padding(line) for line in draw(figure, width, None, style)]
        for figure, stretches in zip(figures, stretchy, strict=True)
    ]
    return flow(blocks, width, GAP, spaced=True)


def draw_page(
    figures: Sequence[Figure], width: int, height: int, style: ChartStyle, columns: int
) -> Block:
    """Figures in equal cells that fill the given size."""
    if len(figures) == 1:
        alone = draw(figures[0], width, height, style)
        return alone + [[] for _ in range(height - len(alone))]
    rows = [figures[at : at + columns] for at in range(0, len(figures), columns)]
    lines: Block = []
    for row in rows:
        cell_width, cell_height = (width + GAP) // len(row) - GAP, (height + 1) // len(rows) - 1
        cells = [
            _padded(draw(figure, cell_width, cell_height, style), cell_width) for figure in row
        ]
        drawn = flow(cells, width, GAP)
        lines += drawn + [[] for _ in range(cell_height + 1 - len(drawn))]
    return lines[:height]


def _padded(block: Block, width: int) -> Block:
    return [Segment.adjust_line_length(line, width) for line in block]
