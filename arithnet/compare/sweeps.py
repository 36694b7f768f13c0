"""One experiment trained at several values of a setting, and how its scores depend on that."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from arithnet.errors import ArithnetError
from arithnet.experiments import catalogue
from arithnet.experiments.settings import SEED
from arithnet.figures.data import Chart, Figure, Series, Table
from arithnet.figures.export import figures_file
from arithnet.runs.checkpoint import Checkpoint
from arithnet.runs.recipe import Recipe
from arithnet.runs.results import Score, median
from arithnet.runs.score_figures import SIDES
from arithnet.text.formatting import measured
from arithnet.workers.pool import WorkerPool

MAX_RUNS = 1000
MEASURES = ("accuracy", "error", "loss")  # a network is charted by the first that it has


@dataclass(frozen=True)
class SweepPlan:
    """The runs of a sweep: for each value, as text, a recipe for each seed."""

    setting: str
    recipes: dict[str, list[Recipe]]

    @property
    def count(self) -> int:
        return sum(map(len, self.recipes.values()))

    def run(self, pool: WorkerPool, on_progress: Callable[[float], None]) -> "Sweep":
        planned = [(value, each) for value, recipes in self.recipes.items() for each in recipes]
        device = pool.resolve_device(planned[0][1].device)
        recipes = [recipe._replace(device=device) for _, recipe in planned]
        finished = {
            saved.recipe.key: saved._replace(weights={}, curves=())
            for _, saved in pool.train_all(recipes, on_progress)
        }
        runs = zip(planned, recipes, strict=True)
        return Sweep(self.setting, [(value, finished[each.key]) for (value, _), each in runs])


def plan_sweep(recipe: Recipe, setting: str, values: Iterable[object], seeds: int) -> SweepPlan:
    """The recipes of a sweep, all checked before the first one starts."""
    swept = catalogue.find(recipe.experiment).setting(setting)
    name, checked = swept.name, {swept.kind.show(each): each for each in map(swept.check, values)}
    if len(checked) < 2:
        raise ArithnetError(f"A sweep needs at least two different values of {name}.")
    if len(checked) * seeds > MAX_RUNS:
        raise ArithnetError(f"A sweep can have up to {MAX_RUNS:,} runs.")
    last_seed = SEED.check(recipe.seed + seeds - 1)

    def with_value(value: object) -> list[Recipe]:
        changed = catalogue.replan(recipe, {name: value})
        return [changed._replace(seed=seed) for seed in range(recipe.seed, last_seed + 1)]

    return SweepPlan(name, {text: with_value(value) for text, value in checked.items()})


def split_values(typed: str) -> list[str]:
    """Values with commas between, or with semicolons if they have commas of their own."""
    return [each.strip() for each in typed.split(";" if ";" in typed else ",") if each.strip()]


@dataclass(frozen=True, repr=False)
class Sweep:
    """The finished runs, each with its value of the setting as text."""

    setting: str
    runs: Sequence[tuple[str, Checkpoint]]

    def __repr__(self) -> str:
        return f"<Sweep of {self.setting}: {len(self.runs)} runs>"

    def _repr_png_(self) -> bytes:
        return figures_file(self.charts(), "png")

    @property
    def rows(self) -> list[dict[str, object]]:
        """A record for each run. A metric that it lacks is None."""
        names = dict.fromkeys(name for _, run in self.runs for name in run.metrics)
        return [
            {self.setting: run.recipe.settings[self.setting], "seed": run.recipe.seed}
            | {"status": run.status.value}
            | {name: run.metrics.get(name) for name in names}
            for _, run in self.runs
        ]

    def figures(self) -> list[Figure]:
        rows = [
            [value, str(run.recipe.seed), score.network, score.measure]
            + [measured(score.measure, each) for each in (score.seen, score.unseen)]
            for value, run in self.runs
            for score in _main_scores(run)
        ]
        header = [self.setting, "seed", "network", "measure", *SIDES]
        return [*self.charts(), Table("Each run", header, rows)]

    def charts(self) -> list[Figure]:
        """For each network, its median score at each value."""
        values = list(dict.fromkeys(value for value, _ in self.runs))
        grouped: dict[tuple[str, str], dict[int, list[Score]]] = {}
        for value, run in self.runs:
            scores = _main_scores(run)
            for score in scores:
                # A lone network may be named for the setting, as a unit is.
                key = score.network if len(scores) > 1 else "", score.measure
                grouped.setdefault(key, {}).setdefault(values.index(value), []).append(score)
        seeds = len(self.runs) // len(values)
        return [self._chart(*key, scores, values, seeds) for key, scores in grouped.items()]

    def _chart(
        self,
        network: str,
        measure: str,
        scores: dict[int, list[Score]],
        values: list[str],
        seeds: int,
    ) -> Chart:
        is_share = measure == "accuracy"
        series = []
        for side in SIDES:
            medians = [median(getattr(score, side) for score in each) for each in scores.values()]
            series.append(
                Series(side, list(scores), [100 * m if is_share else m for m in medians], side)
            )
        subject = "% right" if is_share else measure.capitalize()
        return Chart(
            f"{network}: " * bool(network) + f"{subject} against {self.setting}",
            series,
            self.setting,
            log_y=not is_share and all(np.greater(each.y, 0).all() for each in series),
            y_range=(0, 100) if is_share else None,
            note=f"The median of {seeds} seeds." if seeds > 1 else "One seed.",
            x_names=values,
        )


def _main_scores(run: Checkpoint) -> list[Score]:
    ranked = [score for measure in MEASURES for score in run.scores if score.measure == measure]
    first_of_each: dict[str, Score] = {}
    for score in ranked:
        first_of_each.setdefault(score.network, score)
    return list(first_of_each.values())
