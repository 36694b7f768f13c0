"""A Q-Net's data: decks of cards, and arithmetic problems whose operands are cards from them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from arithnet.calculator.operations import OPERATIONS, Pairs
from arithnet.cards import CELLS, MAX_NUMBER, deal_cards
from arithnet.experiments.qnet.settings import PAPER_CARDS
from arithnet.nn import AModule

# Shares of `cards`. The paper splits 7:3; stopping early gets cards of its own, not the test's.
DECK_SHARES = {"seen": 0.7, "unseen": 0.3, "validation": 0.1}
# (a, b, c). The paper's ten each need an unseen operand; ours stay inside the training ranges.
COMPOSED_CASES = {
    "seen": [(a, b, c) for a in (1, 2, 3, 4) for b in (2, 5) for c in (3, 24)],
    "unseen": list(
        zip(range(1, 11), [5, 6, 7, 8, 9] * 2, [45, 43, 39, 33, 25, 45, 38, 29, 18, 5], strict=True)
    ),
}
COMPOSED_REPEATS = 20


class ProblemSpec(NamedTuple):
    """One operation's unseen pairs, and how often each pair comes up at 1,000 cards a number."""

    operation: str
    unseen: Pairs
    repeats: int
    unseen_repeats: int


class Problems(NamedTuple):
    """Arithmetic problems, with each operand as a card and as a plain number."""

    rows: Tensor  # (operands, count), into a deck
    operands: Tensor  # (count, operands), for the baselines
    results: Tensor  # (count,)

    @property
    def as_numbers(self) -> tuple[Tensor, Tensor]:
        return self.operands, self.results[:, None]


class QNetData:
    """Decks, problems and codes, each by split: "seen", "unseen" or "validation"."""

    def __init__(
        self,
        specs: Sequence[ProblemSpec],
        cards: int,
        rng: np.random.Generator,
        tensor: Callable[..., Tensor],  # makes one on the run's device
    ) -> None:
        self._rng, self._tensor = rng, tensor
        self.per_number = {split: round(share * cards) for split, share in DECK_SHARES.items()}
        self.decks: dict[str, tuple[Tensor, Tensor]] = {}  # (cards, numbers), sorted by number
        for split, count in self.per_number.items():
            numbers = np.arange(MAX_NUMBER + 1).repeat(count)
            self.decks[split] = tensor(deal_cards(numbers, rng)), tensor(numbers)
        self.codes: dict[str, Tensor] = {}  # each deck's, once the A-module is frozen
        # By operation and split: both operands' codes, and the true results.
        self.coded: dict[tuple[str, str], tuple[Tensor, Tensor, Tensor]] = {}
        self.problems = {spec.operation: self._splits(spec, cards) for spec in specs}
        self.composed: dict[str, Problems] = {}  # a·b + c
        for split, cases in COMPOSED_CASES.items():
            a, b, c = operands = np.repeat(cases, COMPOSED_REPEATS, axis=0).T
            self.composed[split] = self._problems(split, operands, a * b + c)

    def encode(self, a_module: AModule) -> None:
        self.codes = {split: a_module.encode(cards) for split, (cards, _) in self.decks.items()}
        self.coded = {
            (operation, split): (self.codes[split][a], self.codes[split][b], results)
            for operation, splits in self.problems.items()
            for split, ((a, b), _, results) in splits.items()
        }

    def first_cards(self, split: str, count: int) -> tuple[Tensor, Tensor]:
        """The first `count` cards for each number, and their numbers."""
        cards, numbers = self.decks[split]
        cards = cards.view(MAX_NUMBER + 1, -1, CELLS)[:, :count].reshape(-1, CELLS)
        return cards, numbers.view(MAX_NUMBER + 1, -1)[:, :count].flatten()

    def _splits(self, spec: ProblemSpec, cards: int) -> dict[str, Problems]:
        operation, splits = OPERATIONS[spec.operation], {}
        seen = operation.pairs(operation.seen_operands)
        for split, pairs, repeats in (
            ("seen", seen, spec.repeats),
            ("unseen", spec.unseen, spec.unseen_repeats),
            ("validation", seen, spec.repeats // 5),
        ):
            operands = np.repeat(pairs, max(repeats * cards // PAPER_CARDS, 1), axis=0).T
            splits[split] = self._problems(split, operands, operation.true_result(*operands))
        return splits

    def _problems(self, split: str, operands: NDArray[np.int64], results: ArrayLike) -> Problems:
        """These problems, with a random card from the deck for each operand."""
        count = self.per_number[split]
        rows = operands * count + self._rng.integers(count, size=operands.shape)
        return Problems(self._tensor(rows, torch.long), *map(self._tensor, (operands.T, results)))
