"""The figures that a lesson can show of a run, and which of them a step names."""

from collections.abc import Callable, Sequence

from arithnet.figures.data import Figure
from arithnet.inside.drawable import Drawable
from arithnet.inside.hill import loss_map
from arithnet.inside.layered import LayeredModel
from arithnet.runs.checkpoint import Checkpoint

NETWORK_FIGURE, MAP_FIGURE = "network", "map"

View = Callable[[], list[Figure]]  # made only when it is drawn


def run_views(
    figures: Sequence[Figure], model: Drawable, saved: Checkpoint, wanted: str
) -> list[View]:
    """All of them, starting at the one whose title has `wanted` in it."""
    views: dict[str, View] = {each.title.lower(): [each].copy for each in figures}
    views[NETWORK_FIGURE] = lambda: [model.overview(saved)]
    if isinstance(model, LayeredModel) and model.two_weights:
        views[MAP_FIGURE] = lambda: [loss_map(model, saved)]
    titles, wanted = list(views), wanted.lower()
    named = [wanted] if wanted in views else [each for each in titles if wanted in each]
    first = titles.index(named[0]) if named else 0
    return [views[each] for each in titles[first:] + titles[:first]]
