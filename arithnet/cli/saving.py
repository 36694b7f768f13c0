"""--force, and asking before a file is replaced."""

import sys
from collections.abc import Iterable
from pathlib import Path

import click

from arithnet.errors import ArithnetError, quote
from arithnet.storage.saving import IsReplaceable, needs_consent

force_option = click.option(
    "--force",
    is_flag=True,
    expose_value=False,
    callback=lambda context, _, is_given: context.meta.update(force=is_given),
    help="Replace an existing file without asking.",
)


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
