"""Pieces of a page that stands alone: it loads nothing, and runs nothing."""

import base64
from collections.abc import Iterable
from html import escape
from importlib import resources

from arithnet.errors import printable
from arithnet.figures.data import Figure, Preformatted, Table
from arithnet.figures.export import figures_file

MAX_ROWS = 12

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def tag(name: str, text: str, kind: str = "") -> str:
    """An element that holds plain text."""
    lines = "\n".join(map(printable, text.splitlines()))
    return wrap(name, [escape(lines)], kind)


def wrap(name: str, parts: Iterable[str], kind: str = "") -> str:
    """An element that holds other elements."""
    opening = f'{name} class="{kind}"' if kind else name
    return f"<{opening}>{''.join(parts)}</{name}>"


def document(title: str, parts: Iterable[str]) -> str:
    """A whole page. It is ASCII, so that no shell or editor can garble it."""
    style = resources.files(__package__).joinpath("page.css").read_text("utf-8")
    lines = [
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        tag("title", title),
        wrap("style", [style]),
        *parts,
        "</html>\n",
    ]
    return "\n".join(lines).encode("ascii", "xmlcharrefreplace").decode()


def figure_html(figure: Figure) -> str:
    if isinstance(figure, Table):
        header = (
            [wrap("tr", (tag("th", each) for each in figure.header))] if any(figure.header) else []
        )
        rows = [wrap("tr", (tag("td", cell) for cell in row)) for row in figure.rows[:MAX_ROWS]]
        more = f"And {len(figure.rows) - MAX_ROWS:,} more. " if len(figure.rows) > MAX_ROWS else ""
        body = wrap("table", [*header, *rows]) + tag("p", more + figure.note, "small")
    elif isinstance(figure, Preformatted):
        text = "\n".join(figure.lines)
        blocks = text.split("\n\n")[:4] if figure.in_blocks else [text]
        body = wrap("div", (tag("pre", each) for each in blocks), "blocks")
    else:
        picture = base64.b64encode(figures_file([figure], "svg")).decode()
        image = f'<img alt="{escape(figure.title)}" src="data:image/svg+xml;base64,{picture}">'
        return wrap("figure", [image])
    return wrap("figure", [tag("figcaption", figure.title), body])
