"""Tables and text as a picture: the lines that a wide terminal would show, on a sheet to fit."""

from collections.abc import Sequence

import matplotlib
from matplotlib.figure import Figure as Sheet
from rich.cells import cell_len

from arithnet.figures.data import Figure
from arithnet.figures.draw import draw
from arithnet.figures.pictures.fonts import MONOSPACED
from arithnet.figures.pictures.grids import left_out

MAX_WIDTH, MAX_LINES = 120, 1200
POINTS = 9
CELL_INCHES, LINE_INCHES = 0.64 * POINTS / 72, 1.45 * POINTS / 72
MARGIN = 2  # in cells and in lines


def text_sheet(figures: Sequence[Figure], note: str) -> Sheet:
    lines: list[tuple[str, bool]] = []  # each with whether it is a title
    for figure in figures:
        for line in [*draw(figure, MAX_WIDTH), []]:
            is_title = bool(line and line[0].style and line[0].style.bold and len(line) == 1)
            lines.append(("".join(part.text for part in line).rstrip(), is_title))
    note = f"{note} {left_out(len(lines) - 1, MAX_LINES, 'lines')}".strip()
    lines = [*lines[:MAX_LINES], (note, False)]

    across = max(cell_len(text) for text, _ in lines) + 2 * MARGIN
    down = len(lines) + MARGIN
    sheet = Sheet((across * CELL_INCHES, down * LINE_INCHES))
    family = [MONOSPACED, *matplotlib.rcParams["font.family"]]
    for row, (text, is_title) in enumerate(lines, start=MARGIN):
        if text:
            place, weight = (MARGIN / across, 1 - row / down), "bold" if is_title else "normal"
            sheet.text(*place, text, family=family, size=POINTS, weight=weight)
    return sheet
