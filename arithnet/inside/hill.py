"""The loss as a hill over one weight, and as a map over two."""

import math
from collections.abc import Mapping

import numpy as np

from arithnet.figures.data import Chart, Series
from arithnet.inside.layered import LayeredModel
from arithnet.inside.neurons import Weight
from arithnet.inside.problems import Array, evenly_spaced
from arithnet.runs.checkpoint import Checkpoint
from arithnet.text.formatting import number

HILL_POINTS = 33
MAP_SHAPE = 25, 49  # rows and columns
MAP_EXAMPLES = 200
MIN_ARROW = 0.08  # of the map's width
MAX_REACH = 1e6
_ARROWS = "→↗↑↖←↙↓↘"


def reach_for(*values: float) -> float:
    """A round limit, either side of zero, with room beyond each of the values."""
    largest = max((abs(each) for each in values if math.isfinite(each)), default=0)
    return min(2.0 ** math.ceil(math.log2(max(1.25 * largest, 2))), MAX_REACH)


class Hill:
    """The seen loss as a function of one weight, with the others held still."""

    def __init__(self, model: LayeredModel, weights: Mapping[str, Array], weight: Weight) -> None:
        self._model, self._weight = model, weight
        self._tensors = model.network.tensors(weights)
        self.value = model.network.value(weights, weight)
        self._examples = model.subsample(self._tensors, model.problem.seen, HILL_POINTS)

    def loss_at(self, value: float) -> float:
        self._tensors[self._weight.tensor][self._weight.place] = value
        return self._model.loss(self._tensors, self._examples)

    @property
    def slope(self) -> float:
        """The rise of the loss over a tiny step either side."""
        step = 1e-7 * max(abs(self.value), 1)
        return (self.loss_at(self.value + step) - self.loss_at(self.value - step)) / (2 * step)

    def chart(self, reach: float) -> Chart:
        values = np.union1d(np.linspace(-reach, reach, HILL_POINTS), [self.value])
        losses = np.array([self.loss_at(each) for each in values])
        now, slope = self.loss_at(self.value), round(self.slope, 6)
        # A product can soar at the edges, which would flatten the part that matters.
        finite = losses[np.isfinite(losses)]
        top = min(finite.max(), max(20 * np.median(finite), 2 * now)) if len(finite) else 1.0
        along = np.linspace(-reach, reach, 41) / 4
        tangent = now + slope * along
        kept, in_view = (tangent >= 0) & (tangent <= top), losses <= top
        series = [
            Series("loss", values[in_view], losses[in_view], "text"),
            Series(
                f"slope {number(slope)}",
                self.value + along[kept],
                tangent[kept],
                "unseen",
                marker="/" if slope > 0 else "\\",
            ),
            Series("now", [self.value], [now], "highlight", joined=False, marker="●"),
        ]
        way = "Downhill is to the " + ("left." if slope > 0 else "right.")
        nearby = [self.loss_at(self.value + each * reach / 200) for each in (-1, 1)]
        note = "This is the bottom." if min(nearby) > now else way if slope else "It is flat here."
        if len(self._examples) < len(self._model.problem.seen):
            note += f" From {len(self._examples):,} of the examples."
        title, label = "Seen loss against one weight", self._weight.label
        return Chart(title, series, label, x_range=(-reach, reach), note=note)


def loss_map(model: LayeredModel, saved: Checkpoint) -> Chart:
    """The seen loss over both weights of a two-weight model, with its path and its next step."""
    now = np.array([model.network.value(saved.weights, each) for each in model.two_weights])
    trail = saved.trails.get(model.name)
    path = np.array([*(trail.points if trail else ()), now])
    path = path[np.isfinite(path).all(axis=1)].clip(-MAX_REACH, MAX_REACH)
    reach = reach_for(*path.ravel())
    x, y = path.T
    series = [Series("", x, y, "text"), Series("start", x[:1], y[:1], "text", False, "○")]
    note = "Clear ground is low loss. The line is the path so far."
    if trail and trail.next_point and np.array_equal(trail.points[-1], now):
        arrow, stretch = _arrow(now, np.array(trail.next_point), reach)
        series += arrow
        note += f" The arrow is magnified {number(stretch)}×." if stretch > 1 else ""
    series.append(Series("now", x[-1:], y[-1:], "highlight", False, "●"))
    across, up = (each.label.replace("weight ", "") for each in model.two_weights)
    window = (-reach, reach)
    return Chart(
        "Seen loss over both weights",
        series,
        f"across: {across}; up: {up}",
        x_range=window,
        y_range=window,
        note=note,
        y_label=up,
        shading=loss_grid(model, reach),
    )


@np.errstate(all="ignore")
def loss_grid(model: LayeredModel, reach: float) -> Array:
    """The loss at each cell of the map, with the top row first. The cells run as one stack."""
    rows, columns = MAP_SHAPE
    grids = np.meshgrid(np.linspace(-reach, reach, columns), np.linspace(reach, -reach, rows))
    shapes = {name: (1, 1, *shape)[-2:] for name, shape in model.network.shapes.items()}
    tensors = {name: np.zeros((rows * columns, *shape)) for name, shape in shapes.items()}
    for weight, grid in zip(model.two_weights, grids, strict=True):
        *_, row, column = 0, *weight.place
        tensors[weight.tensor][:, row, column] = grid.ravel()
    x = evenly_spaced(model.problem.seen, MAP_EXAMPLES)
    misses = model.network.outputs(tensors, x)[..., 0] - model.problem.truth(x)  # (cells, points)
    losses: Array = np.square(misses).mean(axis=1).reshape(MAP_SHAPE)
    return losses


def _arrow(start: Array, end: Array, reach: float) -> tuple[list[Series], float]:
    """The next step, and how much it had to be stretched to be seen."""
    step = end - start
    length = float(np.hypot(*step))
    if not 0 < length < math.inf:
        return [], 1
    stretch = 10.0 ** max(math.ceil(math.log10(MIN_ARROW * 2 * reach / length) - 0.5), 0)
    x, y = np.column_stack([start, start + stretch * step])
    head = _ARROWS[round(math.atan2(step[1], step[0]) / (math.pi / 4)) % len(_ARROWS)]
    tip = Series("next step", x[1:], y[1:], "highlight", False, head)
    return [Series("", x, y, "highlight"), tip], stretch
