"""How a sum is written as tokens. Arrays of digits have the units first."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arithnet.calculator.numerals import trimmed
from arithnet.text.parsing import MAX_DIGITS

Array = NDArray[Any]

VOCABULARY = "0123456789+="
PLUS, EQUALS = 10, 11
POSITIONS = LEARNED, COLUMNS = "learned", "columns"
DIRECTIONS = LAST_FIRST, FIRST_FIRST = "last-first", "first-first"
MAX_LEARNED_DIGITS = 10
CONTEXT = 3 * MAX_LEARNED_DIGITS + 2  # the last digit is written, but never read


class Layout(NamedTuple):
    """One model's way of writing a sum. The answer always has a digit more than the operands."""

    positions: str
    direction: str
    digits: int  # of its examples; shorter operands are padded with zeros

    @property
    def has_columns(self) -> bool:
        return self.positions == COLUMNS

    @property
    def max_digits(self) -> int:
        return MAX_DIGITS if self.has_columns else MAX_LEARNED_DIGITS

    def question(self, a: Array, b: Array) -> Array:
        """(sums, digits) twice -> (sums, tokens): "123+456=". Columns get a zero in front."""
        zero = np.zeros((len(a), int(self.has_columns)), int)
        plus, equals = (np.full((len(a), 1), sign) for sign in (PLUS, EQUALS))
        return np.hstack([zero, a[:, ::-1], plus, zero, b[:, ::-1], equals])

    def in_writing_order(self, answer: Array) -> Array:
        """An answer's digits in the order that they are written. It also undoes itself."""
        return answer if self.direction == LAST_FIRST else answer[..., ::-1]

    def columns(self, digits: int) -> Array:
        """Each token's column, from 1 in the order of writing. The signs have 0."""
        written = np.arange(1, digits + 2)
        operand = self.in_writing_order(written)[::-1][0 if self.has_columns else 1 :]
        return np.concatenate([operand, [0], operand, [0], written[:-1]])

    def example(self, a: Array, b: Array) -> tuple[Array, Array]:
        """What is read, and the digit that should follow each of its last tokens."""
        answer = self.in_writing_order(true_sum(a, b))
        return np.hstack([self.question(a, b), answer[:, :-1]]), answer


def true_sum(a: Array, b: Array) -> Array:
    """(sums, digits) twice -> (sums, digits + 1). Only for examples, and to mark answers."""
    total: Array = np.pad(a + b, ((0, 0), (0, 1)))
    for column in range(a.shape[1]):
        total[:, column + 1] += total[:, column] // 10
    return total % 10


def digits_of(numeral: str, length: int) -> Array:
    return np.array([*map(int, reversed(numeral.zfill(length)))])


def numeral_of(digits: Array) -> str:
    return trimmed("".join(map(str, digits[::-1])))
