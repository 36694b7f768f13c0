"""--force and --plot, and asking before a file is replaced."""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from arithnet.cli.options import Parsed
from arithnet.cli.output import note
from arithnet.errors import ArithnetError, quote
from arithnet.figures.data import Figure
from arithnet.figures.export import picture_path, save_figures
from arithnet.storage.saving import IsReplaceable, is_picture, needs_consent

force_option = click.option(
    "--force",
    is_flag=True,
    expose_value=False,
    callback=lambda context, _, is_given: context.meta.update(force=is_given),
    help="Replace an existing file without asking.",
)


def plot_option(function: Callable[..., Any]) -> Callable[..., Any]:
    """--plot and --force. The command must call `check_plot` before it starts work."""
    return click.option(
        "--plot",
        type=Parsed("FILE", picture_path),
        help="Also save the charts, as .png, .svg or .pdf, or their numbers as .csv.",
    )(force_option(function))


def is_confirmed(question: str) -> bool:
    click.echo(f"{question} [y/N] ", nl=False, err=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def check_output(
    path: Path, inputs: Iterable[Path] = (), is_replaceable: IsReplaceable | None = None
) -> None:
    """Refuse a file that cannot be written, or that holds something the user may want to keep."""
    if not needs_consent(path, inputs, is_replaceable) or click.get_current_context().meta["force"]:
        return
    can_ask = sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()
    if not (can_ask and is_confirmed(f"{quote(path)} exists. Replace it?")):
        raise ArithnetError(
            f"{quote(path)} exists, and is kept. Choose another name, or replace it with --force."
        )


def check_plot(path: Path | None, inputs: Iterable[Path] = ()) -> None:
    if path:
        check_output(path, inputs, is_picture)


def save_plot(figures: Sequence[Figure], path: Path | None) -> None:
    if path:
        save_figures(figures, path)
        note(f"Saved {quote(path)}.")
