"""The small sums, differences and products that column arithmetic needs, asked of the network."""

from collections.abc import Mapping
from typing import NamedTuple

from arithnet.calculator.operations import OPERATIONS
from arithnet.cards import MAX_NUMBER
from arithnet.errors import ArithnetError

# The largest operands that can come up, even after a wrong fact. The second is always one digit.
MAX_OPERANDS = {"add": (MAX_NUMBER, 9), "sub": (MAX_NUMBER, 9), "mul": (9, 9)}
NO_SUBTRACTION = "this needs subtraction, which the paper's model lacks. Use the product model."


class Fact(NamedTuple):
    """The network's answer to one small sum, difference or product."""

    operation: str
    a: int
    b: int
    answer: int

    @property
    def correct(self) -> bool:
        return bool(self.answer == OPERATIONS[self.operation].true_result(self.a, self.b))

    @property
    def seen(self) -> bool:
        return OPERATIONS[self.operation].saw(self.a, self.b)

    def __str__(self) -> str:
        mark = "" if self.correct else " (wrong)"
        return f"{self.a}{OPERATIONS[self.operation].symbol}{self.b}={self.answer}{mark}"


class DigitFacts:
    """A model's answers, by [operation][a][b], and which of them have been asked for."""

    def __init__(self, tables: Mapping[str, list[list[int]]]) -> None:
        self._tables = tables
        self._asked: dict[tuple[str, int, int], int] = {}

    def ask(self, operation: str, a: int, b: int) -> int:
        if operation not in self._tables:
            raise ArithnetError(f"With this model's digits, {NO_SUBTRACTION}")
        answer = self._asked[operation, a, b] = self._tables[operation][a][b]
        return answer

    def take_asked(self) -> list[Fact]:
        """The different facts that were asked for since the last call."""
        asked, self._asked = self._asked, {}
        return [Fact(*question, answer) for question, answer in asked.items()]
