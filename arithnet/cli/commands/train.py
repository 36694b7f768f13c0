import sys
from typing import Any

import click

from arithnet.cli.options import (
    command,
    int_option,
    output_options,
)
from arithnet.cli.output import CHECK_FAILED, INTERRUPTED, note, print_json, print_records
from arithnet.cli.progress import on_ctrl_c, train_with_bar
from arithnet.cli.recipe_options import EXPERIMENT, read_recipe, recipe_options
from arithnet.cli.train_seeds import train_seeds
from arithnet.errors import ArithnetError, quote
from arithnet.experiments import catalogue
from arithnet.figures.printing import print_figures
from arithnet.results import Recipe, Status
from arithnet.storage.atomic import check_writable
from arithnet.storage.paths import user_path
from arithnet.training.snapshot import Snapshot


@command(
    "train identity",
    "train qnet --seed 3 --set learning_rate=0.001 --out qnet.safetensors",
)
@click.argument("experiment", type=EXPERIMENT, metavar="EXPERIMENT")
@recipe_options
@int_option("--seeds", 1, 1000, "Train this many seeds; report median and spread.")
@click.option("--out", metavar="FILE", help="Save the run here, also when Ctrl-C cuts it short.")
@output_options
def train(seeds: int | None, out: str | None, form: str, ascii: bool, **described: Any) -> None:
    """Train an experiment, then print its charts and scores."""
    recipe = read_recipe(**described)
    if seeds and out is not None:
        raise ArithnetError("--out saves one run. Leave out --seeds, and choose one with --seed.")
    if seeds:
        train_seeds(recipe, seeds, form, ascii)
        return
    if out is not None:
        check_writable(user_path(out))
    run = catalogue.start(recipe)
    with on_ctrl_c(run.stop):
        note(f"Training {recipe.experiment} with seed {recipe.seed} on {run.recipe.device}.")
        train_with_bar(run, recipe.experiment)
        snapshot = run.snapshot()
        try:
            if out is not None and snapshot.status is not Status.DIVERGED:
                run.checkpoint(snapshot).save(out)
                note(f"Saved {quote(out)}.")
        finally:  # a full disk should not cost the scores too
            _print_result(run.recipe, snapshot, form, ascii)

    if snapshot.status is Status.DIVERGED:
        note(snapshot.summary + (" Nothing was saved." if out else ""))
        sys.exit(CHECK_FAILED)
    if snapshot.status is Status.STOPPED:
        note(f"Stopped at step {snapshot.step:,} of {snapshot.total_steps:,}.")
        sys.exit(INTERRUPTED)


def _print_result(recipe: Recipe, snapshot: Snapshot, form: str, ascii: bool) -> None:
    if form == "json":
        print_json(
            {
                **recipe._asdict(),
                "steps": snapshot.step,
                "status": snapshot.status,
                "diverged": snapshot.diverged,
                "summary": snapshot.summary,
                "metrics": snapshot.metrics,
            }
        )
    elif form == "csv":
        print_records(form, (score._asdict() for score in snapshot.scores))
    else:
        print_figures(snapshot.all_figures(), ascii=ascii)
        if snapshot.status is not Status.DIVERGED:
            print(f"\n{click.wrap_text(snapshot.summary)}")
