"""What every FizzBuzz model can do, and how its answers are marked."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from arithnet.errors import ArithnetError, quote
from arithnet.experiments.fizzbuzz_rules import Rule, true_answer
from arithnet.text.formatting import percent

MISTAKES_KEPT = 3


def numbers_between(start: int, end: int) -> range:
    if start > end:
        raise ArithnetError(
            f"The start, {quote(start)}, is above the end, {quote(end)}. Put the smaller first."
        )
    return range(start, end + 1)


class Marked(NamedTuple):
    """A model's answer for one number, beside the true one."""

    number: int
    answer: str
    expected: str
    seen: bool

    @property
    def correct(self) -> bool:
        return self.answer == self.expected


class Played(NamedTuple):
    """A model's marked answers for a range of numbers."""

    answers: list[Marked]
    working: list[str]  # for the first number
    is_changed_by_hand: bool = False


class Player(ABC):
    """A model that plays FizzBuzz."""

    rules: tuple[Rule, ...]

    @abstractmethod
    def answers(self, numbers: range) -> Iterator[str]:
        """An answer for each number. It raises at once if they are past what the model can take."""

    @abstractmethod
    def saw(self, number: int) -> bool:
        """Whether the number was training data."""

    @abstractmethod
    def explain(self, number: int) -> list[str]:
        """How the answer came about, a line for each part."""

    def text(self, numbers: range) -> Iterator[str]:
        """The answers as lines, many at a time."""
        answers = self.answers(numbers)
        while some := list(islice(answers, 1000)):
            yield "\n".join(some) + "\n"

    def marked(self, numbers: range) -> Iterator[Marked]:
        return (
            Marked(number, answer, true_answer(number, self.rules), self.saw(number))
            for number, answer in zip(numbers, self.answers(numbers), strict=True)
        )

    def play(self, numbers: range) -> Played:
        return Played(list(self.marked(numbers)), self.explain(numbers[0]))


class Tally:
    """Counts of right answers, beside those of a player who always says the number."""

    def __init__(self) -> None:
        self.asked = {"seen": 0, "unseen": 0}
        self.right = {"seen": 0, "unseen": 0}
        self.baseline = 0
        self.first_mistakes: list[Marked] = []

    def counting(self, answers: Iterable[Marked]) -> Iterator[Marked]:
        """Pass the answers on, counting each."""
        for marked in answers:
            side = "seen" if marked.seen else "unseen"
            self.asked[side] += 1
            self.right[side] += marked.correct
            self.baseline += marked.expected == str(marked.number)
            if not marked.correct and len(self.first_mistakes) < MISTAKES_KEPT:
                self.first_mistakes.append(marked)
            yield marked

    def summary(self) -> str:
        parts = [
            f"{self.right[side]:,} of {asked:,} {side} numbers right "
            f"({percent(self.right[side] / asked)})"
            for side, asked in self.asked.items()
            if asked
        ]
        baseline = percent(self.baseline / sum(self.asked.values()))
        return f"{'; '.join(parts)}. Always saying the number gets {baseline}."
