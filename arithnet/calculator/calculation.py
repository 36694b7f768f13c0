"""What every calculator returns."""

from typing import NamedTuple


class Calculation(NamedTuple):
    """An expression's answer, the true one, and the working."""

    expression: str
    answer: str  # the network's
    expected: str
    seen: bool  # whether every step was a training example
    notes: list[str]
    working: list[str]  # empty unless asked for

    @property
    def correct(self) -> bool:
        return self.answer == self.expected
