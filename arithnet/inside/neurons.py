"""The neurons of a traced formula: their labels, weights and links, and their working.

The first column is the input, and the last is the result. Each `record` in the formula makes one
between them.
"""

import math
from collections.abc import Container, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from arithnet.inside.problems import Array
from arithnet.networks.terms import WEIGHTED, Term, Trace
from arithnet.networks.writing import Place, Text, Writer, in_numbers, named, value_at
from arithnet.text.formatting import short_number

WEIGHT_LABELS = {"w_hat": "sign weight", "m_hat": "size weight", "imaginary_weight": "imag. weight"}


class Weight(NamedTuple):
    """One adjustable number of a neuron."""

    label: str
    tensor: str
    place: tuple[int, ...]  # within the tensor
    source: int | None = None  # the neuron of the column before, whose link it belongs to


class NeuronColumn(NamedTuple):
    """Each term gives a neuron to each row, in turn: a NALU's are sum, product, gate, sum, …"""

    heading: str
    terms: dict[str, Term]  # each (points, rows), by the start of its neurons' labels
    labels: Sequence[str] = ()  # of the rows, where they have names of their own

    @property
    def rows(self) -> int:
        return int(max(term.shape[-1] for term in self.terms.values()))

    @property
    def size(self) -> int:
        return self.rows * len(self.terms)

    def neuron(self, index: int) -> tuple[Term, int]:
        """A neuron's term, and its row in that."""
        row, turn = divmod(index, len(self.terms))
        return [*self.terms.values()][turn], row

    def index_of(self, term: Term, row: int) -> int:
        return row * len(self.terms) + [*self.terms.values()].index(term)

    def label(self, index: int) -> str:
        row, turn = divmod(index, len(self.terms))
        name = self.labels[row] if self.labels else [*self.terms][turn]
        is_numbered = not self.labels and (self.rows > 1 or name.endswith("."))
        return f"{name}{row + 1}" if is_numbered else name


class Neurons:
    """All of a network's neurons. Each is known by its column, and its index there."""

    def __init__(self, traced: Trace, inputs: Sequence[str], answers: Sequence[str]) -> None:
        self._points = len(traced.x.value)
        self.columns = [NeuronColumn("input", {"x": traced.x}, inputs)]
        layers = 0
        for terms in traced.records:
            if "layer" in terms:
                layers += 1
                self.columns.append(
                    NeuronColumn(f"layer {layers}", {f"n{layers}.": terms["layer"]})
                )
            else:
                self.columns.append(NeuronColumn("paths" if len(terms) > 1 else "", terms))
        self.columns.append(NeuronColumn("", {"y": traced.y}, answers))
        self.sizes = [each.size for each in self.columns]

    def label(self, column: int, index: int) -> str:
        return self.columns[column].label(index)

    def values(self, column: int, index: int) -> Array:
        """(points,): a neuron's outputs."""
        term, row = self.columns[column].neuron(index)
        return np.broadcast_to(term.value, (self._points, self.columns[column].rows))[:, row]

    def weights_into(self, column: int, index: int) -> list[Weight]:
        """Those of its links, then those that belong to an input, then its own."""
        term, row = self.columns[column].neuron(index)
        links, of_inputs = [], []
        for source, x, matrix in self._weighted(column, term):
            sources = self._before(column)[source]
            in_matrix, in_x = self._stored(column, matrix), self._stored(column, x)
            for at in range(matrix.shape[-1]):
                name = sources.label(there := sources.index_of(source, at))
                link = there if sources is self.columns[column - 1] else None
                links += [_weight(each, f" from {name}", (row, at), link) for each in in_matrix]
                of_inputs += [_weight(each, f" on {name}", (at,), link) for each in in_x]
        listed = {each.tensor for each in links + of_inputs}
        own = [_weight(t, "", (row,)) for t in self._stored(column, term) if t.tensor not in listed]
        return list(dict.fromkeys(links + of_inputs + own))

    def links(self, column: int, index: int) -> Array:
        """The sign and strength of its link from each neuron before. NaN is a link with none."""
        if column == 0:
            return np.empty(0)
        (term, row), before = self.columns[column].neuron(index), self.columns[column - 1]
        links = np.zeros((before.rows, len(before.terms)))
        matrices = {source: w for source, _, w in reversed([*self._weighted(column, term)])}
        parts = list(term.walk(self._before(column)))
        for turn, source in enumerate(before.terms.values()):
            if source in matrices:
                links[:, turn] = matrices[source].value[row]
            elif source in parts:  # as a and m are in g·a + (1 − g)·m
                is_path = len(before.terms) > 1 and parts.count(source) == 1
                strength = _factor(term, source, row, self._before(column)) if is_path else np.nan
                links[min(row, before.rows - 1), turn] = strength
        return links.ravel()

    def matrices_out_of(self, column: int, index: int) -> list[str]:
        """The tensors whose zeros cut its links to the next column."""
        if column + 1 == len(self.columns):
            return []
        ours, _ = self.columns[column].neuron(index)
        found = (
            stored.tensor
            for term in self.columns[column + 1].terms.values()
            for source, _, matrix in self._weighted(column + 1, term)
            if source is ours
            for stored in self._stored(column + 1, matrix)[:1]
        )
        return list(dict.fromkeys(found))

    def working(self, column: int, index: int) -> str:
        """A neuron's formula, with the numbers of the first point filled in."""
        (term, row), before = self.columns[column].neuron(index), self._before(column)
        paths, working = self.columns[column - 1].terms, in_numbers(term, row, before)
        if len(paths) == 1 or any(self._weighted(column, term)):
            return working
        names = dict.fromkeys(before) | {each: named(name) for name, each in paths.items()}
        return f"{Writer(names).expand(term, (0, row)).text} = {working}"

    def link_working(self, column: int, index: int, weight: Weight) -> str:
        """How a link comes from its weights, where it is not simply one of them."""
        term, _ = self.columns[column].neuron(index)
        for _, _, matrix in self._weighted(column, term):
            stored = self._stored(column, matrix)
            if matrix.operation and weight.tensor in (each.tensor for each in stored):
                place = weight.place[0], weight.place[-1]
                text = _LinkWriter({}).expand(matrix, place).text
                return f"Its link is {text} = {short_number(value_at(matrix, place))}."
        return ""

    def _before(self, column: int) -> dict[Term, NeuronColumn]:
        return {term: each for each in self.columns[:column] for term in each.terms.values()}

    def _weighted(self, column: int, term: Term) -> Iterator[tuple[Term, Term, Term]]:
        """Each weighted sum or product in a neuron: the neurons behind it, its input, and its W."""
        before = self._before(column)
        for part in term.walk(before):
            if part.operation in WEIGHTED and part not in before:
                x, matrix = part.operands[:2]
                source = next((each for each in x.walk(before) if each in before), None)
                if source and source.shape[-1] == matrix.shape[-1]:
                    yield source, x, matrix

    def _stored(self, column: int, term: Term) -> list[Term]:
        return [each for each in term.walk(self._before(column)) if each.tensor]


@np.errstate(all="ignore")
def _factor(term: Term, source: Term, row: int, known: Container[Term]) -> float:
    """What a term multiplies `source` by at the first point, or NaN if it bends it."""

    def value(part: Any) -> Any:
        """For three tries, with `source` as 0, 1 and 2."""
        if part is source:
            return np.arange(3.0)
        if isinstance(part, Term) and part.operation and source in part.walk(known):
            return part.operation(*map(value, part.operands))
        return None if part is None else value_at(part, (0, row))

    first_rise, second_rise = np.diff(value(term))
    return float(first_rise) if math.isclose(first_rise, second_rise, abs_tol=1e-9) else math.nan


def _label(stored: Term) -> str:
    name = stored.tensor.rpartition(".")[2]
    return WEIGHT_LABELS.get(name, name.replace("_", " "))


def _weight(stored: Term, ending: str, at: tuple[int, ...], source: int | None = None) -> Weight:
    """`at` is an index for each axis, or one index for whichever axis is longer than 1."""
    indices = at if len(at) == len(stored.shape) else at[-1:] * len(stored.shape)
    place = tuple(min(index, size - 1) for index, size in zip(indices, stored.shape, strict=True))
    return Weight(_label(stored) + ending, stored.tensor, place, source)


class _LinkWriter(Writer):
    """Takes a weight apart, down to the stored numbers, which it names."""

    def is_number(self, term: Term) -> bool:
        return False

    def expand(self, term: Term, place: Place) -> Text:
        if not term.tensor:
            return super().expand(term, place)
        value = short_number(value_at(term, place))
        return Text(f"{_label(term).removesuffix(' weight')} {value}")
