"""A traced formula as text: with the inputs' names, or with one point's numbers filled in."""

import operator
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from arithnet.networks import operations as ops
from arithnet.networks.terms import Term, Trace
from arithnet.text.formatting import MAX_TERMS, short_number, signed_sum, written_sum

Place = tuple[int, int]  # (0, neuron) among values, and (neuron, input) in a matrix

SUM, PRODUCT, POWER, ATOM = range(4)  # how tightly a text holds together
EPSILON = 1e-6  # a smaller constant only keeps a logarithm finite, and is mostly left out
MAX_WORKING = 90  # characters


class Text(NamedTuple):
    """Part of a formula."""

    text: str
    binding: int = ATOM

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


def value_at(term: Any, place: Place) -> float:
    """One number of a term or a constant, which may be broadcast."""
    values = np.atleast_2d(term.value if isinstance(term, Term) else term)
    return float(values[min(place[0], len(values) - 1), min(place[1], values.shape[1] - 1)])


class Writer:
    """Writes terms out. Those in `known` are not taken apart: each is a name, or else a number."""

    times = " × "
    max_factors = 6  # of a product; the rest are only counted
    functions: Mapping[object, str] = {each: name for name, each in ops.ACTIVATIONS.items()}

    def __init__(self, known: Mapping[Term, Callable[[Place], str] | None]) -> None:
        self.known = known
        self.is_brief = False  # whatever goes into a weighted sum is given as its number
        self.is_precise = False

    def number(self, value: float) -> str:
        return f"{value:.4g}" if self.is_precise else short_number(value)

    def is_number(self, term: Term) -> bool:
        return term in self.known or not any(each in self.known for each in term.walk(self.known))

    def write(self, term: Any, place: Place) -> Text:
        if isinstance(term, Term) and (name := self.known.get(term)):
            return Text(name(place))
        if isinstance(term, Term) and not self.is_number(term):
            return self.expand(term, place)
        value = value_at(term, place)
        text = self.number(value) if isinstance(term, Term) else f"{value:.4g}"
        return Text(text, SUM if value < 0 else ATOM)

    def expand(self, term: Term, place: Place) -> Text:
        """A term's own operation, with its operands written out."""
        operation, operands = term.operation, term.operands
        match operation:
            case None:
                return Text(self.number(value_at(term, place)))
            case ops.weighted_sum:
                return self._weighted_sum(place[1], *operands)
            case ops.weighted_product:
                return self._product(self._selected, place[1], *operands)
            case ops.exp if (base := _base_of_powers(operands[0], place)) is not None:
                return self._product(self._raised, place[1], *base)
            case ops.as_row:
                return self.write(operands[0], (place[1], 0))
            case ops.guard if not _is_clipping(term, place):
                return self.write(operands[0], place)
            case operator.add if _adds_only_epsilon(term, place):
                return self.write(operands[0], place)
        parts = [Text("…") if each is None else self.write(each, place) for each in operands]
        a, b = parts[0], parts[-1]
        match operation:
            case operator.add:
                return Text(
                    f"{a.text} − {b.text[1:]}" if b.text[0] in "−-" else f"{a.text} + {b.text}", SUM
                )
            case operator.sub:
                return Text(f"{a.text} − {b.within(PRODUCT)}", SUM)
            case operator.neg:
                return Text(f"−{a.within(PRODUCT)}", SUM)
            case operator.mul:
                return Text(a.within(PRODUCT) + self.times + b.within(PRODUCT), PRODUCT)
            case operator.truediv:
                return Text(f"{a.within(PRODUCT)} / {b.within(POWER)}", PRODUCT)
            case operator.pow:
                return Text(f"{a.within(ATOM)}^{b.within(ATOM)}", POWER)
            case operator.abs:
                return Text(f"|{a.text}|")
            case ops.guard:
                operation = ops.clip
        name = self.functions.get(operation, operation.__name__)
        return Text(f"{name}({', '.join(each.text for each in parts)})")

    def _weighted_sum(self, row: int, x: Term, weight: Any, bias: Any = None) -> Text:
        constant = None if bias is None else value_at(bias, (0, row))
        weights = getattr(weight, "value", weight)[row].tolist()
        return self.sum_of(x, list(enumerate(weights)), constant)

    def sum_of(self, x: Term, weights: list[tuple[int, float]], constant: float | None) -> Text:
        """Some inputs, each with its weight, and a constant."""
        if self.is_brief or self.is_number(x) or len(weights) > MAX_TERMS:
            inputs, factors = zip(*weights, strict=True)
            return Text(written_sum(factors, x.value[0, inputs].tolist(), constant), SUM)
        return self._spelled_sum(x, weights, constant)

    def _spelled_sum(self, x: Term, weights: list[tuple[int, float]], constant: Any) -> Text:
        parts = [(w, self.times + self.write(x, (0, at)).within(PRODUCT)) for at, w in weights]
        parts += [] if constant is None else [(constant, "")]
        return Text(signed_sum((round(w, 2), self.number(abs(w)) + x) for w, x in parts), SUM)

    def _selected(self, x: Term, at: int, weight: float) -> str:
        return self.sum_of(x, [(at, weight)], 1 - weight).within(PRODUCT)

    def _raised(self, x: Term, at: int, weight: float) -> str:
        return f"{self.write(x, (0, at)).within(ATOM)}^{self.number(weight)}"

    def _product(
        self, factor: Callable[[Term, int, float], str], row: int, x: Term, weight: Term
    ) -> Text:
        count = weight.shape[-1]
        shown = range(min(count, self.max_factors))
        factors = [factor(x, at, value_at(weight, (row, at))) for at in shown]
        rest = [f"{count - len(shown):,} more"] if count > len(shown) else []
        return Text(self.times.join(factors + rest), PRODUCT)


def _is_clipping(guard: Term, place: Place) -> bool:
    """Whether a guard changes the number that passes through it."""
    return value_at(guard, place) != value_at(guard.operands[0], place)


def _adds_only_epsilon(total: Term, place: Place) -> bool:
    """Whether this is x + ε, and ε makes no difference. At x = 0 it does."""
    x, constant = total.operands
    return isinstance(constant, float) and 0 < constant < EPSILON < abs(value_at(x, place))


def _base_of_powers(exponent: Term, place: Place) -> tuple[Term, Term] | None:
    """x and W, if this is W log x: its exponential then reads better as a product of powers."""
    if exponent.operation is ops.guard and not _is_clipping(exponent, place):
        exponent = exponent.operands[0]
    if exponent.operation is not ops.weighted_sum or len(exponent.operands) != 2:
        return None
    logarithm, weight = exponent.operands
    return (logarithm.operands[0], weight) if logarithm.operation is ops.log else None


class _NameWriter(Writer):
    """Writes a whole formula, as on paper."""

    times = "·"
    max_factors = sys.maxsize
    functions: Mapping[object, str] = {ops.sigmoid: "σ"}

    def number(self, value: float) -> str:
        return f"{value:.2f}"

    def sum_of(self, x: Term, weights: list[tuple[int, float]], constant: float | None) -> Text:
        return self._spelled_sum(x, weights, constant)


def in_numbers(term: Term, row: int, known: Iterable[Term]) -> str:
    """One neuron's formula at the first point, down to the `known` terms."""
    writer = Writer(dict.fromkeys(known))
    parts = [each for each in term.walk(writer.known) if each not in writer.known]
    # Such constants are in a table's own units, which may be of any size.
    writer.is_precise = any(isinstance(c, np.ndarray) for each in parts for c in each.operands)
    writer.is_brief = len(writer.expand(term, (0, row)).text) > MAX_WORKING
    return writer.expand(term, (0, row)).text


def in_names(traced: Trace, names: Sequence[str], output: int) -> str:
    """One output's formula. A recorded term that it uses twice, such as a gate, is given apart."""
    uses = Counter(traced.y.walk())
    recorded = {name: term for each in traced.records for name, term in each.items()}
    apart = {
        name: term
        for name, term in recorded.items()
        if uses[term] > 1 and term.shape[-1] == traced.y.shape[-1]
    }
    inputs = {traced.x: lambda place: names[place[1]]}
    writer = _NameWriter(inputs | {term: named(name) for name, term in apart.items()})
    definitions = [f"{k} = {writer.expand(term, (0, output)).text}" for k, term in apart.items()]
    formula = writer.write(traced.y, (0, output)).text
    return f"{formula}, with {' and '.join(definitions)}" if apart else formula


def named(name: str) -> Callable[[Place], str]:
    """For `Writer.known`: one name for every place of a term."""
    return lambda place: name
