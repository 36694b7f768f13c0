"""`train --sweep KEY=A,B,C`: the same recipe at several values of one setting."""

from arithnet.cli.options import key_and_value
from arithnet.cli.output import note
from arithnet.cli.progress import progress_bar
from arithnet.cli.showing import Display
from arithnet.compare.sweeps import plan_sweep, split_values
from arithnet.runs.recipe import Recipe
from arithnet.runs.results import Status
from arithnet.workers.pool import WorkerPool


def train_sweep(recipe: Recipe, typed: str, seeds: int, display: Display) -> None:
    setting, values = key_and_value(typed, "--sweep width=2,8,64")
    plan = plan_sweep(recipe, setting, split_values(values), seeds)
    note(f"Training {recipe.experiment} {plan.count} times.")
    with WorkerPool(plan.count) as pool, progress_bar(recipe.experiment) as update:
        sweep = plan.run(pool, lambda done: update(done, plan.count, plan.setting))
    figures = sweep.figures()
    display.print(figures, sweep.rows)
    display.save_plot(figures)
    for value, run in sweep.runs:
        if run.status is not Status.FINISHED:
            note(f"With {plan.setting}={value}, seed {run.recipe.seed} {run.status}.")
