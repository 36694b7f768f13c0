"""The three models as they are drawn, from the table's units and back to them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from arithnet.experiments.fit.examples import Examples, Scale
from arithnet.experiments.fit.settings import FitSettings
from arithnet.inside.drawable import Drawable, real_input
from arithnet.inside.kinds import Kind, Sum
from arithnet.inside.layered import LayeredModel
from arithnet.inside.matrices import EVERY_ROW, Array, Matrix, RowIndex, Tensors
from arithnet.inside.network import Layer, Network, answer_layer, mlp_layers
from arithnet.inside.problems import Regression, evenly_spaced
from arithnet.text.formatting import short_number

MAX_LABEL = 10
ROWS_DRAWN = 60


def models(settings: FitSettings, seed: int) -> Iterator[Drawable]:
    examples = settings.examples(seed)
    problem = _problem(examples)
    labels = [each.name for each in problem.inputs]
    *hidden, last = mlp_layers("mlp.", [settings.width] * settings.layers, settings.activation)
    sums = {"mlp": last.kinds[0]}
    for name in ["line"] if examples.why_no_power else ["line", "power"]:
        weights = Whitened(f"{name}.weight", whitening=examples.whitening(name == "power"))
        sums[name] = Sum(weights, f"{name}.bias")
    for name, kind in sums.items():
        scales = examples.scales(is_log=name == "power")
        scaled = [f"{'log' if scales.x.is_log else 'scaled'}{n}" for n in range(1, len(labels) + 1)]
        layers = [
            Layer(
                "scaled",
                [Standardise(scales.x)],
                len(labels),
                scaled if labels[1:] else [scaled[0][:-1]],
            ),
            *(hidden if name == "mlp" else []),
            Layer("", [kind], 1, ["sum"]),
            *answer_layer(Unstandardise(scales.y)),
        ]
        yield LayeredModel(name, name, Network(labels, layers), problem, is_editable=False)


def _problem(examples: Examples) -> Regression:
    rows = examples.rows
    typical = rows.x[examples.seen[len(examples.seen) // 2]]
    inputs = [
        real_input(label, float(value), float(column.min()), float(column.max()))
        for label, value, column in zip(_labels(rows.x_names), typical, rows.x.T, strict=True)
    ]
    seen, unseen = rows.x[examples.seen], rows.x[examples.unseen]
    if rows.formula:
        return Regression(inputs, rows.formula.at, seen, unseen)
    points = np.column_stack([rows.x[:, 0], rows.y])[np.argsort(rows.x[:, 0])]
    return Regression(inputs, _unknown, seen, unseen, measured=evenly_spaced(points, ROWS_DRAWN))


def _unknown(x: Array) -> Array:
    return np.full(len(x), np.nan)


def _labels(headings: Sequence[str]) -> list[str]:
    """Each heading's first word if those will do in a box, and else x, or x1, x2, …"""
    words = [heading.split()[0] for heading in headings]
    fit = all(word.isascii() and word.isidentifier() and len(word) <= MAX_LABEL for word in words)
    if fit and len(set(words)) == len(words):
        return words
    return [f"x{n}" for n in range(1, len(words) + 1)] if words[1:] else ["x"]


@dataclass(frozen=True, kw_only=True)
class Whitened(Matrix):
    """Weights on whitened inputs, shown as the ones that they amount to on the scaled inputs."""

    whitening: Array

    def of(self, tensors: Tensors, rows: RowIndex = EVERY_ROW) -> Array:
        return np.asarray(tensors[self.name][rows] @ self.whitening)


@dataclass(frozen=True)
class Standardise(Kind):
    """(x − mean) / spread, for each input or its logarithm. It has no weights."""

    scale: Scale

    def outputs(self, tensors: Tensors, x: Array) -> Array:
        return self.scale.apply(x)

    def working(self, tensors: Tensors, row: int, x: Array) -> str:
        mean, spread, is_log = self.scale
        value = f"ln({x[row]:.4g})" if is_log else f"{x[row]:.4g}"
        return f"({value} − the seen mean {mean[row]:.4g}) / their spread {spread[row]:.4g}"

    def links(self, tensors: Tensors, row: int, x: Array) -> Array:
        return np.where(np.arange(len(x)) == row, np.nan, 0)


class Unstandardise(Standardise):
    """Back to the table's units."""

    def outputs(self, tensors: Tensors, x: Array) -> Array:
        return self.scale.undo(x)

    def working(self, tensors: Tensors, row: int, x: Array) -> str:
        mean, spread, is_log = self.scale
        total = f"{short_number(x[row])} × the seen spread {spread:.4g} + their mean {mean:.4g}"
        return f"exp({total})" if is_log else total
