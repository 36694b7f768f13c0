"""Proving that an adder with columns is right at every length.

Its next digit depends only on a window: two columns of the operands, and the digit before. If it
is right in every window, the first digit is right, so the second is, and so on for ever.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from arithnet.experiments.adder.model import SavedAdder
from arithnet.experiments.adder.sums import random_digits
from arithnet.experiments.adder.text import (
    LAST_FIRST,
    MAX_LEARNED_DIGITS,
    Array,
    numeral_of,
    true_sum,
)
from arithnet.text.formatting import number

MIN_MARGIN = 1e-6  # far above float64's rounding
WINDOWS_AT_ONCE, SUMS_TRIED = 500, 1000
DIGITS_WATCHED = 12


class WrongSum(NamedTuple):
    """A sum, and the network's own wrong answer to it."""

    a: str
    b: str
    answer: str
    expected: str

    @property
    def expression(self) -> str:
        return f"{self.a}+{self.b}"


class Proof(NamedTuple):
    """The outcome. A margin is the right digit's score, less the best of the other nine."""

    windows: int
    wrong_windows: int
    least_margin: float | None
    wrong_sum: WrongSum | None
    obstacle: str = ""  # why no proof by windows can exist

    @property
    def is_proved(self) -> bool:
        return not self.obstacle and self.wrong_windows == 0

    def as_record(self) -> dict[str, object]:
        wrong = self.wrong_sum
        return {
            "proved": self.is_proved,
            "counterexample": wrong and wrong.expression,
            "answer": wrong and wrong.answer,
            "expected": wrong and wrong.expected,
            "windows": self.windows,
            "wrong_windows": self.wrong_windows,
            "least_margin": self.least_margin,
            "reason": self.obstacle or None,
        }

    def paragraphs(self) -> list[str]:
        outcome = "Not proved, though no wrong sum was found."
        if self.is_proved:
            outcome = (
                "Proved. Each digit is right if the one before is, so it adds rightly at every "
                "length."
            )
        elif wrong := self.wrong_sum:
            mistake = f"it writes {wrong.answer}, not {wrong.expected}"
            outcome = f"Not proved. For {wrong.expression} {mistake}."
        if self.least_margin is None:
            return [f"This model can have no proof of this kind. {self.obstacle}", outcome]
        checked = (
            "Its next digit depends only on a window: two columns, and the digit before. It is "
            f"right in {self.windows - self.wrong_windows:,} of the {self.windows:,} windows. "
            "The least margin between the right digit's score and the next is "
            f"{number(self.least_margin)}."
        )
        return [checked, outcome]


def prove(adder: SavedAdder) -> Proof:
    """As `check_windows`, but a model that can have no proof is searched for a wrong sum."""
    proof = check_windows(adder)
    return proof._replace(wrong_sum=_search(adder)) if proof.obstacle else proof


def check_windows(adder: SavedAdder) -> Proof:
    if obstacle := _obstacle(adder):
        return Proof(0, 0, None, None, obstacle)
    digits = adder.layout.digits
    batches = [(_windows(column, digits), column) for column in (0, 2)]
    margins = np.concatenate([_margins(adder, sums, column) for sums, column in batches])
    failed = np.concatenate([sums for sums, _ in batches])[~(margins > MIN_MARGIN)]
    wrong_sum = _first_wrong(adder, failed[:, 0], failed[:, 1]) if len(failed) else None
    return Proof(len(margins), len(failed), float(margins.min()), wrong_sum)


def _obstacle(adder: SavedAdder) -> str:
    layout = adder.layout
    if not layout.has_columns:
        return (
            "Each digit that it writes can depend on every character before it, and on where that "
            "stands. So no fixed list of cases covers all lengths, and a longer sum brings "
            "positions that it has never trained on."
        )
    if layout.direction != LAST_FIRST:
        return (
            "It writes the first digit first, and that can depend on a carry from any distance. "
            "Two columns cannot show it, so some sums must be wrong."
        )
    if _looks_further(adder):
        return "It looks at more than two columns, so the windows do not cover all cases."
    return ""


def _looks_further(adder: SavedAdder) -> bool:
    """Whether its attention leaves the window, as it may once the formula has been edited."""
    zeros, columns = np.zeros((1, DIGITS_WATCHED), int), adder.layout.columns(DIGITS_WATCHED)
    for prediction in adder.write(zeros, zeros):
        length = prediction.text.shape[1]
        gaps = columns[:length] - columns[length - 1]
        if (prediction.attention[..., (gaps < 0) | (gaps > 1)] > 0).any():
            return True
    return False


def _windows(column: int, digits: int) -> Array:
    """(windows, 2, digits): a short sum for each window, which it meets at this column.

    The first digit sees one column. A later one sees two, and whether a carry came into the
    lower: 5 + 5 in the units gives one, and 0 + 0 gives none.
    """
    pairs = list(product(range(10), repeat=2))
    columns = [pairs] if column == 0 else [[(0, 0), (5, 5)], pairs, pairs]
    sums = np.array(list(product(*columns))).transpose(0, 2, 1)
    return np.pad(sums, ((0, 0), (0, 0), (0, digits - len(columns))))


def _margins(adder: SavedAdder, sums: Array, column: int) -> Array:
    margins = []
    for start in range(0, len(sums), WINDOWS_AT_ONCE):
        a, b = sums[start : start + WINDOWS_AT_ONCE].transpose(1, 0, 2)
        truth = true_sum(a, b)
        text = np.hstack([adder.layout.question(a, b), truth[:, :column]])
        scores = adder.predict(text, a.shape[1]).scores
        is_right = np.arange(10) == truth[:, [column]]
        with np.errstate(all="ignore"):
            margins.append(scores[is_right] - np.where(is_right, -np.inf, scores).max(axis=1))
    return np.concatenate(margins)


def _first_wrong(adder: SavedAdder, a: Array, b: Array) -> WrongSum | None:
    """The smallest of these sums that it gets wrong when it writes the whole answer itself."""
    order = np.lexsort(true_sum(a, b).T)
    for start in range(0, len(order), SUMS_TRIED):
        tried = order[start : start + SUMS_TRIED]
        answers, truth = adder.add(a[tried], b[tried]), true_sum(a[tried], b[tried])
        for at in np.flatnonzero((answers != truth).any(axis=1)):
            return WrongSum(*map(numeral_of, (a[tried[at]], b[tried[at]], answers[at], truth[at])))
    return None


def _search(adder: SavedAdder) -> WrongSum | None:
    rng = np.random.default_rng(0)
    for digits in range(adder.layout.digits, MAX_LEARNED_DIGITS + 1):
        if found := _first_wrong(adder, *random_digits(SUMS_TRIED, digits, rng)):
            return found
    return None
