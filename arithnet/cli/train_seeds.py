"""`train --seeds N`: the same recipe with N seeds, and how much its scores vary."""

from arithnet.cli.output import note
from arithnet.cli.progress import progress_bar
from arithnet.cli.showing import Display
from arithnet.experiments.settings import SEED
from arithnet.runs.recipe import Recipe
from arithnet.runs.results import Spread, Status
from arithnet.runs.score_figures import spread_table
from arithnet.workers.pool import WorkerPool


def train_seeds(recipe: Recipe, count: int, display: Display) -> None:
    seeds = range(recipe.seed, SEED.check(recipe.seed + count - 1) + 1)
    with WorkerPool(count) as pool, progress_bar(recipe.experiment) as update:
        recipe = recipe._replace(device=pool.resolve_device(recipe.device))
        note(
            f"Training {recipe.experiment} with seeds {seeds[0]} to {seeds[-1]} on {recipe.device}."
        )
        recipes = [recipe._replace(seed=seed) for seed in seeds]
        results = pool.train_all(recipes, lambda done: update(done, count, f"{count} seeds"))
        by_seed, faults = {}, {}
        for snapshot, checkpoint in results:
            by_seed[checkpoint.recipe.seed] = checkpoint._replace(weights={}, curves=())
            diverged = f"{', '.join(snapshot.diverged)} diverged" if snapshot.diverged else ""
            faults[checkpoint.recipe.seed] = snapshot.fault or diverged
    runs = [by_seed[seed] for seed in seeds]

    names = dict.fromkeys(name for run in runs for name in run.metrics)
    spreads = {
        name: Spread.of(run.metrics[name] for run in runs if name in run.metrics) for name in names
    }
    figures = [spread_table([run.scores for run in runs])]
    document = {
        **recipe.as_record(),
        "seeds": list(seeds),
        "steps": max(run.steps for run in runs),
        "metrics": {name: spread.median for name, spread in spreads.items()},
        "spread": {name: spread._asdict() for name, spread in spreads.items()},
        "runs": [
            {"seed": run.recipe.seed, "status": run.status, "metrics": run.metrics} for run in runs
        ],
    }
    records = ({"metric": name, **each._asdict()} for name, each in spreads.items())
    display.print(figures, records, document)
    display.save_plot(figures)
    for run in runs:
        if run.status is not Status.FINISHED:
            note(f"Seed {run.recipe.seed} {run.status}.")
        elif fault := faults[run.recipe.seed]:
            note(f"Seed {run.recipe.seed}: {fault}.")
