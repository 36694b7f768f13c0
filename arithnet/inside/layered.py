"""A network of layers together with its problem: its diagram, and its loss for any weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arithnet.figures.axes import usual_range
from arithnet.figures.data import Chart, Column, Diagram, InputSweep, Node, Series, page_around
from arithnet.inside.drawable import MAX_LISTED, Drawable, Focus
from arithnet.inside.kinds import Blend
from arithnet.inside.matrices import Array, Tensors, Weight
from arithnet.inside.network import Network
from arithnet.inside.problems import Regression, evenly_spaced
from arithnet.runs.checkpoint import Checkpoint
from arithnet.runs.hand_changes import held_at_zero
from arithnet.text.formatting import short_number

# Roughly the multiplications that one picture may take, so that it follows a key at once.
WORK_AT_ONCE = 30_000_000
WORK_PER_NEURON = 40  # an exponential, and the copies around it
MIN_POINTS = 8
EXAMPLES_SHOWN = 5


@dataclass
class LayeredModel(Drawable):
    """A model whose every neuron can be drawn."""

    name: str
    scored_as: str  # its name among a run's scores
    network: Network
    problem: Regression
    is_editable: bool = True

    def __post_init__(self) -> None:
        self.inputs = self.problem.inputs

    @property
    def two_weights(self) -> list[Weight]:
        """Its weights, if it has just two."""
        is_one_neuron = self.is_editable and self.network.sizes[1:] == [1]
        weights = self.network.weights_into(1, 0) if is_one_neuron else []
        return weights if len(weights) == 2 else []

    def sizes(self, given: Sequence[float]) -> list[int]:
        return self.network.sizes

    def answer(self, saved: Checkpoint, given: Sequence[float]) -> float:
        point = self.problem.sweep(given)[:1]
        return float(self.network.outputs(self.network.tensors(saved.weights), point)[-1][0, 0])

    def loss(self, tensors: Tensors, x: Array) -> float:
        return self.problem.loss(self.network.outputs(tensors, x)[-1], x)

    def subsample(self, tensors: Tensors, x: Array, times: int = 1) -> Array:
        """The points, or evenly spaced ones if running all of them `times` over would be slow."""
        work = sum(each.size for each in tensors.values())
        work += WORK_PER_NEURON * sum(self.network.sizes)
        count = max(WORK_AT_ONCE // (work * times), MIN_POINTS)
        return evenly_spaced(x, count)

    def losses(self, saved: Checkpoint) -> tuple[float, float]:
        """Seen and unseen: the trainer's own, or an estimate until it has scored these weights."""
        for score in saved.scores:
            if (score.network, score.measure) == (self.scored_as, "loss"):
                return score.seen, score.unseen
        tensors = self.network.tensors(saved.weights)
        seen, unseen = (
            self.loss(tensors, self.subsample(tensors, x, times=4))
            for x in (self.problem.seen, self.problem.unseen)
        )
        return seen, unseen

    @np.errstate(all="ignore")
    def diagram(self, saved: Checkpoint, given: Sequence[float], focus: Focus) -> Diagram:
        network, problem = self.network, self.problem
        chosen = focus.column % len(network.sizes)
        weights = network.weights_into(chosen, focus.row)
        source = weights[focus.weight].source if weights else None
        tensors, points = network.tensors(saved.weights), problem.sweep(given)
        outputs = network.outputs(tensors, points)
        silenced = held_at_zero(saved.recipe.hand_changes, saved.steps)

        columns, listed = list[Column](), range(0)
        for at, in_view in enumerate(self._rows_in_view(chosen, focus.row, source)):
            sources, listed = listed, page_around(in_view, network.sizes[at], MAX_LISTED)
            nodes = [
                Node(
                    network.label(at, index),
                    float(outputs[at][0, index]),
                    outputs[at][1:, index],
                    self._links(tensors, outputs, at, index)[sources.start : sources.stop],
                    is_off=not silenced.isdisjoint(network.links_out_of(at, index)),
                )
                for index in listed
            ]
            layer = network.layers[at - 1] if at else None
            heading, group = (layer.heading, len(layer.kinds)) if layer else ("input", 1)
            columns.append(
                Column(heading, nodes, "curve", listed.start, network.sizes[at], in_view, group)
            )
        truth = problem.truth(points[1:]) if problem.has_true_curve else None
        along, trained = self.inputs[0].name, problem.trained_range
        sweep = InputSweep(along, points[1:, 0], given[0], trained, truth, problem.measured)
        note = self._working(tensors, outputs, chosen, focus.row, points[:1])
        if columns[chosen].nodes[focus.row - columns[chosen].first].is_off:
            note += " It is switched off, so nothing uses that."
        elif weights:
            kind, _ = network.layers[chosen - 1].neuron(focus.row)
            weight = weights[focus.weight]
            for matrix in (each for each in kind.matrices if weight.tensor in each.tensors):
                note += f" {matrix.link_working(tensors, weight.place)}"
        if not problem.has_true_curve:
            said = network.label(len(columns) - 1, int(outputs[-1][0].argmax()))
            columns[-1] = columns[-1]._replace(heading=f"says {said}")
        return Diagram(self.name, columns, (chosen, focus.row), source, sweep, note.strip())

    @np.errstate(all="ignore")
    def answer_chart(self, saved: Checkpoint | None, given: Sequence[float]) -> Chart:
        """Its answer along the first input, beside the true one and some of its examples."""
        points, problem = self.problem.sweep(given)[1:], self.problem
        x, truth = points[:, 0], problem.truth(points)
        answers = np.full_like(x, np.nan)  # until there are weights
        if saved:
            answers = self.network.outputs(self.network.tensors(saved.weights), points)[-1][:, 0]
        low, high = usual_range(truth)
        in_view = (answers >= low - (high - low) / 20) & (answers <= high + (high - low) / 20)
        series = [
            Series("truth", x, truth, "guide"),
            Series("its answer", x[in_view], answers[in_view], "unseen", marker="*"),
        ]
        if len(self.inputs) == 1:
            examples = evenly_spaced(problem.seen, EXAMPLES_SHOWN)
            series.append(
                Series("examples", examples[:, 0], problem.truth(examples), "seen", False)
            )
        name = self.inputs[0].name
        return Chart(
            f"Answer against {name}",
            series,
            f"{name}; it trained between the lines",
            x_marks=problem.trained_range,
            x_range=(x[0], x[-1]),
            y_range=(low, high),
            y_label="answer",
        )

    def _rows_in_view(self, chosen: int, row: int, source: int | None) -> list[int]:
        """For each column, the neuron to keep in sight if they do not all fit."""
        rows = [0] * len(self.network.sizes)
        rows[chosen] = row
        if source is not None:
            rows[chosen - 1] = source
        for at, layer in enumerate(self.network.layers, start=1):
            if isinstance(layer.kinds[0], Blend) and chosen == at - 1:
                rows[at] = row // Blend.PATHS
            elif isinstance(layer.kinds[0], Blend):
                rows[at - 1] = rows[at] * Blend.PATHS
        return rows

    def _links(self, tensors: Tensors, outputs: list[Array], column: int, index: int) -> Array:
        if column == 0:
            return np.empty(0)
        kind, row = self.network.layers[column - 1].neuron(index)
        return kind.links(tensors, row, outputs[column - 1][0])

    def _working(
        self, tensors: Tensors, outputs: list[Array], column: int, index: int, point: Array
    ) -> str:
        label, value = self.network.label(column, index), short_number(outputs[column][0, index])
        if column == 0:
            along = self.inputs[0]
            return (
                f"The input {label} is {value}. Each box plots its own output, for {along.name} "
                f"from {along.low:g} to {along.high:g}, above its value now."
            )
        kind, row = self.network.layers[column - 1].neuron(index)
        text = f"{label} = {kind.working(tensors, row, outputs[column - 1][0])} = {value}"
        if column < len(self.network.layers) or self.problem.measured is not None:
            return f"{text}."
        if self.problem.has_true_curve:
            return f"{text}. The truth is {short_number(self.problem.truth(point)[0])}."
        said, true = (
            self.network.label(column, int(each))
            for each in (outputs[column][0].argmax(), self.problem.truth(point)[0])
        )
        return f"{text}. The highest wins: {said}. The truth is {true}."
