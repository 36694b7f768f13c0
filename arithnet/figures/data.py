"""What there is to show, with no word on size or colour."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from numpy.typing import ArrayLike, NDArray


class Series(NamedTuple):
    """One line or set of points in a chart."""

    label: str  # an empty one stays out of the legend
    x: ArrayLike
    y: ArrayLike
    colour: str = ""  # a name in the palette; by default the next of its numbered inks
    joined: bool = True
    marker: str = ""  # by default the ink's own


class Chart(NamedTuple):
    """Lines and points on a pair of axes."""

    title: str
    series: Sequence[Series]
    x_label: str = ""
    log_y: bool = False
    x_marks: Sequence[float] = ()  # vertical lines, such as the ends of the training range
    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None
    note: str = ""
    integer_x: bool = False  # tick whole numbers only
    framed: bool = True  # with axes and their ticks


class MarkSection(NamedTuple):
    """Right or wrong, for consecutive numbers."""

    label: str
    first: int
    right: NDArray[Any]


class MarkGrid(NamedTuple):
    """A tick or a cross for each number, in sections."""

    title: str
    sections: Sequence[MarkSection]


class HeatMap(NamedTuple):
    """Matrices, with each cell shaded by its value."""

    title: str
    matrices: Sequence[tuple[str, NDArray[Any]]]  # (label, signed values)
    note: str = ""


class CardGrid(NamedTuple):
    """Quantity cards, side by side."""

    title: str
    cards: NDArray[Any]  # (count, 100)
    captions: Sequence[str] = ()


class Table(NamedTuple):
    """Rows of text under a header."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""


class Preformatted(NamedTuple):
    """Lines whose spacing matters, such as a sum in columns."""

    title: str
    lines: Sequence[str]
    keep_end: bool = False  # if they do not fit, drop the first lines instead of the last


Figure = Chart | MarkGrid | HeatMap | CardGrid | Table | Preformatted


def message_table(title: str, text: str = "") -> Table:
    """A few lines of plain words, where figures would otherwise be."""
    return Table(title, [""], [[line] for line in text.splitlines()])
