"""Where a diagram's boxes go, and which are left out for lack of room."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arithnet.cards import SIDE
from arithnet.figures.data import Column, Diagram, page_around

NOTE_LINES = 2
MIN_GAP, MAX_GAP = 3, 26
MIN_BOX, MAX_BOX = (8, 4), (20, 8)  # of a plot, with its frame
MIN_ANSWER_WIDTH, MAX_ANSWER = 14, (48, 20)
ANSWER_CAPTION_LINES = 2
CARD_HEIGHT = SIDE // 2 + 2


class Box(NamedTuple):
    """A node's place, in cells from the top left of the headings."""

    column: int
    row: int  # the node's number in its column
    x: int
    y: int
    width: int
    height: int

    def contains(self, x: int, y: int) -> bool:
        return self.x <= x < self.x + self.width and self.y <= y < self.y + self.height


def is_answer(diagram: Diagram, column: int) -> bool:
    """Whether this column is one large plot of the answer beside the truth."""
    has_truth = diagram.sweep is not None and diagram.sweep.truth is not None
    return has_truth and column == len(diagram.columns) - 1


def lay_out(diagram: Diagram, width: int, height: int) -> list[list[Box]]:
    """The boxes of each column that is shown. There are none if even the fewest do not fit."""
    widths = _widths(diagram, width)
    room = height - 1  # under the headings
    if not widths or room < max(MIN_BOX[1], *map(_least_height, diagram.columns)):
        return []
    gap = min((width - sum(widths.values())) // (len(widths) - 1), MAX_GAP)
    x = (width - sum(widths.values()) - gap * (len(widths) - 1)) // 2
    rows = {at: _rows_shown(diagram.columns[at], room) for at in widths}
    counts = [len(each) for at, each in rows.items() if diagram.columns[at].kind != "name"]
    plot_height = min(room // max(counts, default=1), MAX_BOX[1])

    columns = []
    for at, box_width in widths.items():
        kind, space = diagram.columns[at].kind, room
        box_height = {"name": 1, "card": CARD_HEIGHT}.get(kind, plot_height)
        if is_answer(diagram, at):
            space = room - ANSWER_CAPTION_LINES
            box_height = max(min(space, MAX_ANSWER[1], box_width * 2 // 3), 3)
        pitch = min(space // len(rows[at]), box_height + 4)
        top = 1 + max((space - pitch * (len(rows[at]) - 1) - box_height) // 2, 0)
        columns.append(
            [
                Box(at, row, x, top + count * pitch, box_width, box_height)
                for count, row in enumerate(rows[at])
            ]
        )
        x += box_width + gap
    return columns


def links_between(diagram: Diagram, sources: list[Box], targets: list[Box]) -> NDArray[Any]:
    """(targets, sources): the weight of each link between two neighbouring columns."""
    listed = [box.row - diagram.columns[box.column].first for box in sources]
    return np.array([np.asarray(diagram.node(b.column, b.row).links)[listed] for b in targets])


def box_at(diagram: Diagram, width: int, height: int, x: int, y: int) -> tuple[int, int] | None:
    """The column and row of the node at a cell of the figure, whose first line is its title.

    Beside a column's first and last boxes are the nodes beyond them, and in a gap where columns
    are left out is the next of those.
    """
    columns, y = lay_out(diagram, width, height - 1 - NOTE_LINES), y - 1
    for boxes in columns:
        first, last = boxes[0], boxes[-1]
        if x == first.x + first.width and y in (first.y, last.y + last.height - 1):
            return (first.column, first.row - 1) if y == first.y else (last.column, last.row + 1)
        for box in (box for box in boxes if box.contains(x, y)):
            return box.column, box.row
    for (left, *_), (right, *_) in pairwise(columns):
        if right.column > left.column + 1 and left.x + left.width <= x < right.x:
            is_before_chosen = diagram.chosen is not None and diagram.chosen[0] >= right.column
            return (right.column - 1 if is_before_chosen else left.column + 1), 0
    return None


def _widths(diagram: Diagram, width: int) -> dict[int, int]:
    """Each shown column's width. Inner columns far from the chosen one are the first to go."""
    least = {at: _least_width(diagram, at) for at in range(len(diagram.columns))}
    chosen = diagram.chosen[0] if diagram.chosen else 0
    while (spare := width - sum(least.values()) - MIN_GAP * (len(least) - 1)) < 0:
        if not (inner := list(least)[1:-1]):
            return {}
        del least[max(inner, key=lambda at: abs(at - chosen + 0.25))]

    # Half of the spare room goes to the links, and the answer's plot gets a triple share.
    shares = {
        at: 3 if is_answer(diagram, at) else int(diagram.columns[at].kind in ("curve", "bars"))
        for at in least
    }
    each = spare / 2 / max(sum(shares.values()), 1)
    return {
        at: min(narrowest + int(each * shares[at]), max(_widest(diagram, at), narrowest))
        for at, narrowest in least.items()
    }


def _least_width(diagram: Diagram, at: int) -> int:
    column = diagram.columns[at]
    labels = max(len(node.label) for node in column.nodes) + 2
    if is_answer(diagram, at):
        return MIN_ANSWER_WIDTH
    least = {"name": 0, "card": SIDE + 2, "bars": MIN_BOX[0] + 2}.get(column.kind, MIN_BOX[0])
    return max(labels, least, len(column.heading) - (0 if column.kind == "name" else 2))


def _widest(diagram: Diagram, at: int) -> int:
    return (MAX_ANSWER if is_answer(diagram, at) else MAX_BOX)[0]


def _least_height(column: Column) -> int:
    return {"name": 1 if column.is_dense else 2, "card": CARD_HEIGHT}.get(column.kind, MIN_BOX[1])


def _rows_shown(column: Column, room: int) -> range:
    fit = max(room // _least_height(column), min(column.group, room // 3), 1)
    fit -= fit % column.group if fit > column.group else 0
    page = page_around(column.in_view - column.first, len(column.nodes), fit)
    return range(column.first + page.start, column.first + page.stop)
