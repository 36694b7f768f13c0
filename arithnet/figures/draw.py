"""From a figure and a size to lines of text, for the app and the command line alike."""

from rich import box
from rich.cells import chop_cells
from rich.console import Console
from rich.segment import Segment
from rich.table import Column
from rich.table import Table as RichTable
from rich.text import Text

from arithnet.errors import printable
from arithnet.figures.ascii import to_ascii
from arithnet.figures.chart import draw_chart
from arithnet.figures.data import (
    CardGrid,
    Chart,
    Diagram,
    Figure,
    HeatMap,
    MarkGrid,
    Preformatted,
    SumTable,
    Table,
)
from arithnet.figures.diagram import draw_diagram, link_key
from arithnet.figures.grids import draw_cards, draw_heat_map, draw_marks, draw_sum_table
from arithnet.figures.layout import Block, flow, paragraph
from arithnet.figures.style import ChartStyle, Line

DEFAULT_HEIGHT, DIAGRAM_HEIGHT = 16, 20


def draw(
    figure: Figure, width: int, height: int | None = None, style: ChartStyle | None = None
) -> Block:
    """A figure as lines of at most `width` cells. With no `height`, as many as it needs."""
    style = style or ChartStyle()
    lines = paragraph(printable(figure.title), width, style, "text", bold=True)
    room = (height or DEFAULT_HEIGHT) - len(lines)
    match figure:
        case Diagram():
            lines = [_with_key(lines[0] if lines else [], link_key(figure, style), width)]
            lines += draw_diagram(figure, width, (height or DIAGRAM_HEIGHT) - 1, style)
        case Chart():
            lines += draw_chart(figure, width, room, style)
        case MarkGrid():
            lines += draw_marks(figure, width, room, style)
        case SumTable():
            lines += draw_sum_table(figure, width, room if height else None, style)
        case HeatMap():
            lines += draw_heat_map(figure, width, style)
        case CardGrid():
            lines += draw_cards(figure, width, style)
        case Table():
            lines += _draw_table(figure, width, style)
        case Preformatted(in_blocks=True):
            lines += _draw_blocks(figure, width, style)
        case Preformatted():
            pieces = (chop_cells(printable(line), width) or [""] for line in figure.lines)
            body = [[Segment(piece, style.text("text"))] for line in pieces for piece in line]
            lines += body[-max(room, 1) :] if height and figure.keep_end else body
    if height and len(lines) > height:
        hidden = Segment(f"({len(lines) - height + 1} more lines)", style.text("guide"))
        lines[height - 1 :] = [[hidden]]
    if style.ascii:
        lines = [[part._replace(text=to_ascii(part.text)) for part in line] for line in lines]
    return [Segment.adjust_line_length(line, width, pad=False) for line in lines]


def _with_key(title: Line, key: Line, width: int) -> Line:
    spare = width - Segment.get_line_length(title) - Segment.get_line_length(key)
    return [*title, Segment(" " * spare), *key] if key and spare > 1 else title


def _draw_blocks(figure: Preformatted, width: int, style: ChartStyle) -> Block:
    def coloured(line: str) -> Line:
        colour = "right" if "✓" in line else "wrong" if "✗" in line else "text"
        return [Segment(printable(line), style.text(colour))]

    blocks = [[*map(coloured, each.split("\n"))] for each in "\n".join(figure.lines).split("\n\n")]
    groups = (blocks[at : at + figure.group] for at in range(0, len(blocks), figure.group))
    return flow((flow(each, width, 3, spaced=True) for each in groups), width, 3, spaced=True)


def _draw_table(figure: Table, width: int, style: ChartStyle) -> Block:
    table = RichTable(
        *(Column(Text(name), overflow="fold") for name in figure.header),
        box=box.SIMPLE_HEAD,
        show_header=any(figure.header),
        show_edge=False,
        padding=(0, 1, 0, 0),
        header_style=style.text("guide"),
        border_style=style.text("guide"),
    )
    for row in figure.rows:
        cells = [Text(printable(cell), style.text("text")) for cell in row]
        for cell in cells:
            cell.highlight_words(["✓"], style.text("right"))
            cell.highlight_words(["✗"], style.text("wrong", bold=True))
        table.add_row(*cells)
    console = Console(width=width, legacy_windows=False)
    options = console.options.copy()
    options.encoding = "utf-8"  # whatever standard output's is; `draw` sees to ASCII
    return console.render_lines(table, options, pad=False) + paragraph(figure.note, width, style)
