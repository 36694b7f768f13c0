"""The figures that a lesson can show of a run, and which of them a step names."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from arithnet.figures.data import Figure
from arithnet.inside.drawable import Drawable
from arithnet.inside.hill import loss_map
from arithnet.inside.layered import LayeredModel
from arithnet.runs.checkpoint import Checkpoint

NETWORK_FIGURE, MAP_FIGURE = "network", "map"


class View(NamedTuple):
    """A figure that a step can name. It is made only when it is drawn."""

    name: str
    title: str = ""
    figures: Callable[[], list[Figure]] = list


def run_views(figures: Sequence[Figure], model: Drawable, saved: Checkpoint) -> list[View]:
    by_title = {each.title: each for each in figures}  # a report may repeat a view of the weights
    views = [
        View(getattr(each, "name", ""), title, [each].copy) for title, each in by_title.items()
    ]
    views.append(View(NETWORK_FIGURE, NETWORK_FIGURE, lambda: [model.overview(saved)]))
    if isinstance(model, LayeredModel) and model.two_weights:
        views.append(View(MAP_FIGURE, MAP_FIGURE, lambda: [loss_map(model, saved)]))
    return views


def place_of(wanted: str, views: Sequence[View]) -> int | None:
    """Which view has this name, or failing that, has this in its title."""
    wanted = wanted.lower()
    named = [at for at, view in enumerate(views) if wanted and wanted == view.name]
    titled = [at for at, view in enumerate(views) if wanted in view.title.lower()]
    return next(iter(named + titled), None)


def shown(wanted: str, views: Sequence[View], offset: int = 0) -> View:
    """The wanted view, or one so many after it. The first stands in for one yet to be made."""
    return views[((place_of(wanted, views) or 0) + offset) % len(views)]
