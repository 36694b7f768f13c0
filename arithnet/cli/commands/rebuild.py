from functools import partial
from pathlib import Path

import click

from arithnet.cli.options import command, one_of
from arithnet.cli.output import note
from arithnet.cli.progress import train_with_bar
from arithnet.cli.saving import check_output, force_option
from arithnet.errors import ArithnetError
from arithnet.experiments import catalogue
from arithnet.experiments.catalogue import shipped_recipes
from arithnet.runs.checkpoint import holds_run
from arithnet.runs.results import Status
from arithnet.runs.shipped import shipped_path
from arithnet.storage.paths import user_path


@command("rebuild", "rebuild qnet-product --folder .")
@click.argument(
    "names", nargs=-1, type=one_of(shipped_recipes(), "checkpoint"), metavar="[NAME]..."
)
@click.option("--folder", help="Write them here, and leave the shipped ones as they are.")
@force_option
def rebuild(names: tuple[str, ...], folder: str | None) -> None:
    """Train the shipped checkpoints again. The full-size NALU takes several minutes.

    A NAME is fizzbuzz-digits, fizzbuzz-nalu, qnet-product, qnet, gpt or gpt-columns. With none, it
    trains them all.
    """
    recipes = shipped_recipes()
    paths = {name: shipped_path(name) for name in names or recipes}
    if folder is not None:
        paths = {name: user_path(folder) / path.name for name, path in paths.items()}
    for name, path in paths.items():
        is_this_run = partial(holds_run, recipe=recipes[name])
        check_output(path, is_replaceable=Path.exists if folder is None else is_this_run)
    for name, path in paths.items():
        note(catalogue.command_line(recipes[name]))
        run = catalogue.start(recipes[name])
        train_with_bar(run, name)
        snapshot = run.snapshot()
        if snapshot.status is Status.DIVERGED:
            raise ArithnetError(f"{snapshot.summary}\nThe old checkpoint is kept.")
        run.checkpoint(snapshot).save(path)
        print(f"{path}: {snapshot.summary}", flush=True)
