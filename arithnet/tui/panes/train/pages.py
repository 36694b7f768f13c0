"""Which figures the Train pane has, and how they fall into pages."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from arithnet.experiments.catalogue import changed_settings, find
from arithnet.experiments.comparison import THIS_RUN, Comparison
from arithnet.experiments.experiment import DEFAULT_PRESET, MAIN_FIGURE
from arithnet.figures.data import Figure, Table
from arithnet.inside.drawable import Drawable
from arithnet.runs.checkpoint import Checkpoint
from arithnet.runs.recipe import Recipe
from arithnet.runs.score_figures import loss_chart

MIN_TABLE_WIDTH = 60


class FigurePage(NamedTuple):
    """Some figures, to be made only when they are drawn."""

    figures: Callable[[], list[Figure]]
    columns: int


class Grid(NamedTuple):
    """How many figures fit on a page."""

    columns: int
    rows: int
    fits_tables: bool

    @classmethod
    def for_size(cls, width: int, height: int) -> "Grid":
        columns = 3 if width >= 180 else 2
        return cls(columns, 2 if height >= 28 else 1, width // columns >= MIN_TABLE_WIDTH)


def run_figures(comparison: Comparison, log: bool) -> list[Figure]:
    """A run's figures: those of the experiment's first page, any comparison, then the rest."""
    recipe, snapshot = comparison.now
    loss, *curves = snapshot.curve_charts(log)
    main, others = snapshot.figures[:1], snapshot.figures[1:]
    compared: list[Figure] = []
    if comparison.shown:
        names = comparison.names()
        if comparison.rivals:
            runs = {THIS_RUN: comparison.now, **comparison.rivals}
            all_curves = {name: run.snapshot.curves for name, run in runs.items()}
            loss = loss_chart(all_curves, log, snapshot.total_steps, names)
            compared.append(loss)
        compared += _pinned_figures(comparison, names)
    shares = [each for each in curves if each.name.startswith("accuracy")]
    named: dict[str, Sequence[Figure]] = {"loss": [loss], "accuracy": shares[:1], MAIN_FIGURE: main}
    first = [figure for name in find(recipe.experiment).first_page for figure in named[name]]
    every = [*first, *compared, *main, *others, loss, *curves, snapshot.scores_table()]
    return list({id(figure): figure for figure in every}.values())


def _pinned_figures(comparison: Comparison, names: Mapping[str, str]) -> list[Figure]:
    figures = [
        figure._replace(title=f"Pinned {names[letter]}: {figure.title}")
        for letter, run in comparison.shown.items()
        for figure in run.snapshot.figures[:1]
    ]
    rows = [
        [name, describe(run.recipe), run.snapshot.summary]
        for name, run in {**comparison.shown, "now": comparison.now}.items()
    ]
    return [*figures, Table("Pinned runs and this one", ["pin", "run", "result"], rows)]


def all_pages(
    figures: Sequence[Figure], models: Sequence[Drawable], saved: Checkpoint, grid: Grid
) -> list[FigurePage]:
    """The first page of figures, then the first network, then the rest of the figures."""

    def network() -> list[Figure]:
        diagram = models[0].overview(saved)
        return [diagram._replace(title=f"{diagram.title} at step {saved.steps:,}")]

    is_alone = len(find(saved.recipe.experiment).first_page) == 1 and grid.rows == 1
    groups = [[figures[0]], *paginate(figures[1:], grid)] if is_alone else paginate(figures, grid)
    # Four figures go two and two, not three and one.
    pages = [FigurePage(p.copy, 2 if len(p) == 4 else grid.columns) for p in groups]
    pages.insert(1, FigurePage(network, 1))
    return pages


def paginate(figures: Sequence[Figure], grid: Grid) -> list[list[Figure]]:
    """Split figures into pages. Where cells are too narrow for a table, each gets a page."""
    alone = [] if grid.fits_tables else [each for each in figures if isinstance(each, Table)]
    shared = [each for each in figures if grid.fits_tables or not isinstance(each, Table)]
    size = grid.columns * grid.rows
    return [shared[at : at + size] for at in range(0, len(shared), size)] + [
        [each] for each in alone
    ]


def describe(recipe: Recipe) -> str:
    """What sets a run apart from its experiment's defaults."""
    words = [recipe.experiment, f"seed {recipe.seed}"]
    words += [f"preset {recipe.preset}"] if recipe.preset != DEFAULT_PRESET else []
    words += [f"{name}={value}" for name, value in changed_settings(recipe).items()]
    words += [f"rate {rate:g} from step {step:,}" for step, rate in recipe.rate_changes]
    words += ["changed by hand"] if recipe.hand_changes else []
    return ", ".join(words)
