"""The Q-Nets' operations, and the operands that each trains on: the paper's ranges."""

import operator
from collections.abc import Callable
from itertools import product
from typing import Any, NamedTuple

from arithnet.cards import MAX_NUMBER

Pairs = list[tuple[int, int]]


class QNetOperation(NamedTuple):
    """An operation that a C-module learns."""

    symbol: str
    plural: str
    true_result: Callable[[Any, Any], Any]  # for labels and for marking, never for answers
    seen_operands: range

    def pairs(self, operands: range) -> Pairs:
        """The pairs of `operands` whose result a card can show."""
        every = product(operands, repeat=2)
        return [(a, b) for a, b in every if 0 <= self.true_result(a, b) <= MAX_NUMBER]

    def saw(self, a: int, b: int) -> bool:
        return a in self.seen_operands and b in self.seen_operands and self.true_result(a, b) >= 0


OPERATIONS = {
    "add": QNetOperation("+", "sums", operator.add, range(25)),
    "sub": QNetOperation("−", "differences", operator.sub, range(25)),
    "mul": QNetOperation("×", "products", operator.mul, range(1, 6)),
}
