"""--plot, for the commands that draw."""

from collections.abc import Sequence
from pathlib import Path

import click

from arithnet.cli.options import Parsed
from arithnet.cli.output import note
from arithnet.errors import quote
from arithnet.figures.data import Figure
from arithnet.figures.export import picture_path, save_figures

plot_option = click.option(
    "--plot",
    type=Parsed("FILE", picture_path),
    help="Also save the charts, as .png, .svg or .pdf, or their numbers as .csv.",
)


def save_plot(figures: Sequence[Figure], path: Path | None) -> None:
    if path:
        save_figures(figures, path)
        note(f"Saved {quote(path)}.")
