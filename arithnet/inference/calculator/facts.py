"""The small sums, differences and products that column arithmetic needs, asked of the network."""

from typing import NamedTuple

import numpy as np

from arithnet.cards import MAX_NUMBER, deal_cards
from arithnet.checkpoint import damaged
from arithnet.errors import ArithnetError
from arithnet.inference.operations import OPERATIONS
from arithnet.inference.qnet import SavedQNet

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
    """Tables of the network's rounded answers, from one card for each operand."""

    def __init__(self, model: SavedQNet, seed: int) -> None:
        numbers = np.tile(np.arange(MAX_NUMBER + 1), (2, 1))
        left, right = model.encode(deal_cards(numbers, np.random.default_rng(seed)))
        self._tables: dict[str, list[list[int]]] = {}
        for operation in model.operations:
            largest_a, largest_b = MAX_OPERANDS[operation]
            a, b = np.indices((largest_a + 1, largest_b + 1)).reshape(2, -1)
            answers = model.decode(model.operate(operation, left[a], right[b]))
            if np.isnan(answers).any():
                raise damaged("its answers are not numbers", "The model")
            # However wrong an answer is, a column has room only for a digit and a carry.
            table = np.rint(answers.clip(0, MAX_NUMBER)).astype(int).reshape(largest_a + 1, -1)
            self._tables[operation] = table.tolist()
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
