"""The models as they are drawn, from the table's units and back to them."""

import copy
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from arithnet.errors import shorten
from arithnet.experiments.fit.examples import Examples, Scales
from arithnet.experiments.fit.labels.examples import LabelledExamples
from arithnet.experiments.fit.settings import FitSettings
from arithnet.experiments.fit.stored_laws import stored_rankings
from arithnet.inside.drawable import Drawable, real_input
from arithnet.inside.formula import FormulaModel
from arithnet.inside.layered import LayeredModel
from arithnet.inside.network import DrawnNetwork
from arithnet.inside.problems import Array, Classification, Regression, evenly_spaced
from arithnet.laws.writing import names_for
from arithnet.networks.network import record
from arithnet.networks.operations import weighted_sum
from arithnet.runs.checkpoint import Checkpoint
from arithnet.tables.formula import Formula

MAX_LABEL = 10
ROWS_DRAWN = 60
SCALING = "That takes off the seen rows' mean, and divides by their spread."


def models(settings: FitSettings, seed: int) -> Iterator[Drawable]:
    if settings.has_labels:
        yield from _classifiers(settings, settings.labelled(seed))
        return
    examples = settings.examples(seed)
    problem = _problem(examples)
    labels = [each.name for each in problem.inputs]
    networks = settings.networks(len(labels))
    for name in ["mlp", "line"] if examples.why_no_power else ["mlp", "line", "power"]:
        whitening = None if name == "mlp" else examples.whitening(is_log=name == "power")
        forward = partial(_in_table_units, examples.scales(is_log=name == "power"), whitening)
        drawn = DrawnNetwork(networks[name], labels, f"{name}.", forward=forward)
        last = 3 + (settings.layers if name == "mlp" else 0)
        remarks = {1: SCALING, last: "That puts back the seen rows' spread and mean."}
        yield LayeredModel(name, name, drawn, problem, is_editable=False, remarks=remarks)
    yield FormulaModel("law", problem, partial(_law_in, examples, labels))


def _classifiers(settings: FitSettings, examples: LabelledExamples) -> Iterator[Drawable]:
    rows, x = examples.rows, examples.encode(examples.rows.x)
    names = [rows.x_names[at] if n is None else rows.x_words[at][n] for at, n in examples.features]
    labels, typical = _labels(names), x[examples.seen[0]]
    inputs = [
        real_input(label, float(value), low := float(column.min()), low + (np.ptp(column) or 1))
        for label, value, column in zip(labels, typical, x.T, strict=True)
    ]

    def forward(network: Any, x: Any) -> Any:
        record(scaled=(scaled := examples.scale.standardise(x)))
        return network(scaled)

    problem = Classification(inputs, _unknown, x[examples.seen], x[examples.unseen])
    answers = [shorten(each, MAX_LABEL + 2) for each in rows.y.names]
    for name, network in reversed(settings.classifiers(len(labels), len(answers)).items()):
        drawn = DrawnNetwork(network, labels, f"{name}.", answers=answers, forward=forward)
        yield LayeredModel(name, name, drawn, problem, is_editable=False, remarks={1: SCALING})


def _law_in(
    examples: Examples, labels: Sequence[str], saved: Checkpoint
) -> tuple[Formula, dict[str, float]] | None:
    """The law from all the rows, or until there is one, the best so far from the seen rows."""
    seen, whole = stored_rankings(saved.attributes, examples.rows.x)
    if not (ranking := whole or seen):
        return None
    form, values = ranking[0].form, ranking[0].values
    names = names_for(form, labels)
    return form.formula.renamed(names), {names[each]: values[each] for each in form.constants}


def _in_table_units(scales: Scales, whitening: Array | None, network: Any, x: Any) -> Any:
    scaled = scales.x.standardise(x)
    record(**{"log" if scales.x.is_log else "scaled": scaled})
    if whitening is not None:  # a line's weights, as those that they amount to on `scaled`
        network = copy.copy(network)
        network.weight = weighted_sum(network.weight, whitening)
    total = network(scaled)
    record(sum=total)
    return scales.y.undo(total)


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
