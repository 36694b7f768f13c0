"""Which figures the Train pane has, and how they fall into pages."""

from collections.abc import Sequence
from typing import NamedTuple

from arithnet.experiments.catalogue import changed_settings
from arithnet.figures.data import Figure, Table
from arithnet.figures.scores import curve_charts, loss_chart, scores_table
from arithnet.results import Recipe
from arithnet.training.snapshot import Snapshot
from arithnet.tui.session import Pinned

MIN_TABLE_WIDTH = 60


class Grid(NamedTuple):
    """How many figures fit on a page."""

    columns: int
    rows: int
    fits_tables: bool

    @classmethod
    def for_size(cls, width: int, height: int) -> "Grid":
        columns = 3 if width >= 180 else 2
        return cls(columns, 2 if height >= 28 else 1, width // columns >= MIN_TABLE_WIDTH)


def run_figures(
    recipe: Recipe, snapshot: Snapshot, pinned: Sequence[Pinned], log: bool
) -> list[Figure]:
    """A run's figures: the loss, the experiment's main one, any comparison, then the rest."""
    loss, *curves = curve_charts(snapshot.curves, log)
    main, others = snapshot.figures[:1], snapshot.figures[1:]
    comparison: list[Figure] = []
    if pinned:
        runs = dict(zip("AB", pinned, strict=False))
        loss = loss_chart(
            {"": snapshot.curves} | {k: run.snapshot.curves for k, run in runs.items()}, log
        )
        for letter, run in runs.items():
            for figure in run.snapshot.figures[:1]:
                comparison.append(figure._replace(title=f"Pinned {letter}: {figure.title}"))
        rows = [
            [name, _describe(run.recipe), run.snapshot.summary]
            for name, run in (runs | {"now": Pinned(recipe, snapshot)}).items()
        ]
        comparison.append(Table("Pinned runs and this one", ["", "run", "result"], rows))
    return [loss, *main, *comparison, *others, *curves, scores_table(snapshot.scores)]


def paginate(figures: Sequence[Figure], grid: Grid) -> list[list[Figure]]:
    """Split figures into pages. Where cells are too narrow for a table, each gets a page."""
    alone = [] if grid.fits_tables else [each for each in figures if isinstance(each, Table)]
    shared = [each for each in figures if grid.fits_tables or not isinstance(each, Table)]
    size = grid.columns * grid.rows
    return [shared[at : at + size] for at in range(0, len(shared), size)] + [
        [each] for each in alone
    ]


def _describe(recipe: Recipe) -> str:
    changes = [f"{name}={value}" for name, value in changed_settings(recipe).items()]
    return ", ".join([recipe.experiment, f"seed {recipe.seed}", *changes])
