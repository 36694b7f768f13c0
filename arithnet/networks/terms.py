"""A formula as a tree of terms, which comes from running it. Diagrams and text are read off it."""

import operator
from collections.abc import Callable, Container, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from arithnet.errors import ArithnetError
from arithnet.networks.network import Network, watch
from arithnet.networks.operations import OPERATIONS, Array, weighted_product, weighted_sum

WEIGHTED = weighted_sum, weighted_product


class Term:
    """An array that remembers how it was worked out.

    It takes + − * / ** and abs, and whatever is in `operations.py`, but nothing else.
    """

    __array_ufunc__ = None  # so that array * term comes to us, and not to numpy

    def __init__(self, value: Array, tensor: str = "") -> None:
        self.value, self.shape = value, np.shape(value)
        self.tensor = tensor  # its name, if it is some weights as they are stored
        self.operation: Callable[..., Array] | None = None
        self.operands: tuple[Any, ...] = ()

    def walk(self, stop_at: Container["Term"] = ()) -> Iterator["Term"]:
        """This term and those that it is made of, from left to right."""
        yield self
        if self not in stop_at:
            for operand in self.operands:
                if isinstance(operand, Term):
                    yield from operand.walk(stop_at)


def _apply(operation: Callable[..., Array], *operands: Any) -> Term:
    values = (each.value if isinstance(each, Term) else each for each in operands)
    term = Term(operation(*values))
    term.operation, term.operands = operation, operands
    return term


def _method(operation: Callable[..., Array], order: int = 1) -> Callable[..., Term]:
    return lambda *operands: _apply(operation, *operands[::order])


# Each operation and each of Python's operators makes a new term, when it is given one.
for _operation in OPERATIONS.values():
    _operation.register(Term, partial(_apply, _operation))
for _name in ("neg", "abs", "add", "sub", "mul", "truediv", "pow"):
    setattr(Term, f"__{_name}__", _method(getattr(operator, _name)))
    setattr(Term, f"__r{_name}__", _method(getattr(operator, _name), order=-1))


class Trace(NamedTuple):
    """One run of a formula: its input, the terms that it recorded, and its result."""

    x: Term
    records: list[dict[str, Term]]
    y: Term


@np.errstate(all="ignore")
def trace(
    network: Network, x: Array, forward: Callable[[Any, Array], Array] = operator.call
) -> Trace:
    """Run a network on (points, inputs). `forward` may put more of a formula around it."""
    traced = network.with_weights(lambda name, weights: Term(weights, name))
    given = Term(x)
    try:
        y, records = watch(forward, traced, given)
        if not isinstance(y, Term):
            raise TypeError("forward must return what it works out from x")
    except (TypeError, AttributeError) as error:
        raise ArithnetError(
            f"{type(network).__name__}'s formula may use only + - * / **, abs and what is in "
            f"networks/operations.py: {error}.\nFor plain torch, see docs/own-unit.md."
        ) from error
    return Trace(given, records, y)
