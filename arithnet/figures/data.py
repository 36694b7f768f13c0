"""What there is to show, with no word on size or colour.

A figure of a run has a `name`, by which lessons pick it. Titles may be reworded, but names stay.
"""

from __future__ import annotations

import math
import pkgutil
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

from arithnet.text.formatting import short_number

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

FigureT = TypeVar("FigureT")


def _displayed(kind: type[FigureT]) -> type[FigureT]:
    """Give a figure a short repr, and a picture in notebooks. Named tuples cannot inherit them."""

    def short_repr(figure: Any) -> str:
        return f"<{kind.__name__} {figure.title!r}>"

    def png(figure: Any) -> Any:
        return pkgutil.resolve_name("arithnet.figures.pictures.sheet:picture_file")([figure], "png")

    for name, method in {"__repr__": short_repr, "_repr_png_": png}.items():
        setattr(kind, name, method)
    return kind


class Series(NamedTuple):
    """One line or set of points in a chart."""

    label: str  # an empty one stays out of the legend
    x: ArrayLike
    y: ArrayLike
    colour: str = ""  # a name in the palette; by default the next of its numbered colours
    joined: bool = True
    marker: str = ""  # by default the colour's own
    name: str = ""  # in files, where a short label or none would not say what it is
    # How far each point's error bar reaches, or (2, points) for down and up. NaN has none.
    errors: ArrayLike = ()


@_displayed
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
    shading: NDArray[Any] | None = None  # values behind the series, top row first; high is dark
    regions: NDArray[Any] | None = None  # likewise, but the numbers of colours
    against_truth: bool = False  # exact answers lie on its diagonal
    x_names: Sequence[str] = ()  # for x = 0, 1, 2, …, where those stand for choices
    y_label: str = ""  # for pictures, where the title does not give it
    name: str = ""
    log_x: bool = False


class MarkSection(NamedTuple):
    """Right or wrong, for consecutive numbers."""

    label: str
    first: int
    right: NDArray[Any]


@_displayed
class MarkGrid(NamedTuple):
    """A tick or a cross for each number, in sections."""

    title: str
    sections: Sequence[MarkSection]
    name: str = ""


@_displayed
class SumTable(NamedTuple):
    """Which cells of a square table of sums are right. Both arrays are (a, b)."""

    title: str
    is_right: NDArray[Any]
    is_seen: NDArray[Any]
    name: str = ""


@_displayed
class HeatMap(NamedTuple):
    """Matrices, with each cell shaded by its value."""

    title: str
    matrices: Sequence[tuple[str, NDArray[Any]]]  # (label, signed values)
    note: str = ""
    name: str = ""


@_displayed
class CardGrid(NamedTuple):
    """Quantity cards, side by side."""

    title: str
    cards: NDArray[Any]  # (count, 100)
    captions: Sequence[str] = ()
    small: bool = False


@_displayed
class Table(NamedTuple):
    """Rows of text under a header."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    name: str = ""
    with_charts: bool = False  # a picture of charts has it below them, and leaves other tables out


@_displayed
class Preformatted(NamedTuple):
    """Lines whose spacing matters, such as a sum in columns."""

    title: str
    lines: Sequence[str]
    keep_end: bool = False  # if they do not fit, drop the first lines instead of the last
    in_blocks: bool = False  # blank lines part it into blocks, which may stand side by side
    group: int = 1  # so many blocks in a row belong together
    name: str = ""


class Node(NamedTuple):
    """One box of a diagram."""

    label: str
    value: float = math.nan  # for the input that is being followed
    plot: ArrayLike = ()  # what its column's `kind` draws
    links: ArrayLike = ()  # the weight from each listed node of the column before; NaN has none
    is_off: bool = False


class Column(NamedTuple):
    """A layer of a diagram. Of a wide one, only a stretch is listed."""

    heading: str
    nodes: Sequence[Node]
    kind: Literal["curve", "bars", "card", "name"]
    first: int = 0  # the number of the first listed node
    total: int = 0  # how many there are, if more than are listed
    in_view: int = 0  # the one to keep in sight
    group: int = 1  # so many in a row belong together
    is_dense: bool = False  # names, with no line between


class InputSweep(NamedTuple):
    """The input along which a diagram's curves run."""

    name: str
    values: NDArray[Any]
    now: float
    trained: tuple[float, float]
    truth: NDArray[Any] | None  # the right answer at each value
    measured: NDArray[Any] | None  # (points, 2): a table's rows, in place of that
    answer_range: tuple[float, float]  # the limits of the answer's plot


@_displayed
class Diagram(NamedTuple):
    """A network as boxes and links, flowing from left to right."""

    title: str
    columns: Sequence[Column]
    chosen: tuple[int, int] | None = None  # a column, and a node's number in it
    source: int | None = None  # the node whose link into the chosen one is marked
    sweep: InputSweep | None = None
    note: str = ""
    has_units: bool = False  # so no two sizes compare: plots share no scale, and links show signs

    def number(self, value: float) -> str:
        """A value or a weight in at most six characters. With units, a tiny one is not nothing."""
        if not (self.has_units and 0 < abs(value) < 0.1):
            return short_number(value)
        return f"{value:.3f}" if abs(value) >= 0.01 else f"{value:.0e}".replace("e-0", "e-")

    def node(self, column: int, row: int) -> Node:
        return self.columns[column].nodes[row - self.columns[column].first]


def page_around(index: int, total: int, size: int) -> range:
    """The page of `size` items that has this one. The last page is a full one."""
    start = max(min(index // size * size, total - size), 0)
    return range(start, min(start + size, total))


Figure = Diagram | Chart | MarkGrid | SumTable | HeatMap | CardGrid | Table | Preformatted


def figure_name(kind: str, network: str) -> str:
    """The name of a figure that a run has for each of its networks, such as heat-map-relu."""
    return "-".join([kind, *re.findall(r"\w+", network.lower())])


def message_table(title: str, text: str = "") -> Table:
    """A few lines of plain words, where figures would otherwise be."""
    return Table(title, [""], [[line] for line in text.splitlines()])
