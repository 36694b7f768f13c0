"""A grid of characters to draw data on. Braille gives each character 2 × 4 dots.

plotext can do this too, but point by point in Python, which is too slow for a live chart of ten
series (see benchmarks/drawing.py).
"""

from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rich.segment import Segment

from arithnet.figures.style import ChartStyle, Line

Array = NDArray[Any]

BRAILLE = 0x2800
DOT_BITS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])  # [row][column]


class Canvas:
    """A plot area. Coordinates run from 0 to 1 between its outermost cells' centres, y upwards."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self._dots = np.zeros((height, width), dtype=np.int64)
        self._glyphs = np.zeros((height, width), dtype=np.int64)
        self._colours = np.full((height, width), "guide", dtype=object)

    def points(self, x: Array, y: Array, colour: str, glyph: str) -> None:
        self._plot(*self._in_dots(x, y), colour, glyph)

    def line(self, x: Array, y: Array, colour: str, glyph: str = "") -> None:
        """Join the points in order, in braille unless a glyph is given."""
        columns, rows = self._in_dots(*thin(x, y, buckets=2 * self.width))
        lengths = np.maximum(np.abs(np.diff(columns)), np.abs(np.diff(rows)))
        travelled = np.concatenate([[0], np.cumsum(np.ceil(lengths))])
        every_dot = np.arange(travelled[-1] + 1)
        columns, rows = (np.interp(every_dot, travelled, axis) for axis in (columns, rows))
        self._plot(columns, rows, colour, glyph)

    def lines(self, style: ChartStyle) -> list[Line]:
        blank_or_dots = np.where(self._dots > 0, BRAILLE + self._dots, ord(" "))
        codes = np.where(self._glyphs > 0, self._glyphs, blank_or_dots)
        lines = []
        for row, colours in zip(codes.tolist(), self._colours.tolist(), strict=True):
            text, line, start = "".join(map(chr, row)), [], 0
            for colour, cells in groupby(colours):
                end = start + len(list(cells))
                line.append(Segment(text[start:end], style.text(colour)))
                start = end
            lines.append(line)
        return lines

    def _in_dots(self, x: Array, y: Array) -> tuple[Array, Array]:
        """Columns and rows of dots. A halfway value goes right or up, as plotext's ticks do."""
        return 1 + 1e-9 + 2 * (self.width - 1) * x, 2 - 1e-9 + 4 * (self.height - 1) * (1 - y)

    def _plot(self, columns: Array, rows: Array, colour: str, glyph: str) -> None:
        columns, rows = columns.astype(int), rows.astype(int)
        cells = rows // 4, columns // 2
        self._colours[cells] = colour
        self._glyphs[cells] = ord(glyph) if glyph else 0
        if not glyph:
            np.bitwise_or.at(self._dots, cells, DOT_BITS[rows % 4, columns % 2])


def thin(x: Array, y: Array, buckets: int) -> tuple[Array, Array]:
    """Keep the lowest and the highest point of each stretch, so that spikes survive."""
    if len(x) <= 2 * buckets:
        return x, y
    size = -(-len(y) // buckets)
    stretches = np.minimum(np.arange(buckets * size), len(y) - 1).reshape(buckets, size)
    each = np.arange(buckets)
    lows, highs = (stretches[each, pick(y[stretches], axis=1)] for pick in (np.argmin, np.argmax))
    kept = np.unique(np.concatenate([[0, len(y) - 1], lows, highs]))
    return x[kept], y[kept]
