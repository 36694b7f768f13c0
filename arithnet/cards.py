"""Quantity cards: the number n as a 10 × 10 card with any n cells filled."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arithnet.errors import ArithnetError
from arithnet.text.parsing import parse_int

SIDE = 10
CELLS = SIDE * SIDE
MAX_NUMBER = 99
CODE_SIZE = 16  # how many numbers a Q-Net squeezes a card into


def deal_cards(numbers: ArrayLike, rng: np.random.Generator) -> NDArray[np.float32]:
    """One random card for each number: (...) -> (..., 100), of zeros and ones."""
    counts = np.asarray(numbers)
    if not np.isin(counts, np.arange(MAX_NUMBER + 1)).all():
        raise ArithnetError(f"A card shows a whole number from 0 to {MAX_NUMBER}.")
    filled_first = np.arange(CELLS) < counts[..., None]
    return rng.permuted(filled_first, axis=-1).astype(np.float32)


def cards_for(number: int, count: int, seed: int) -> NDArray[np.float32]:
    """(count, 100): different cards that all show `number`."""
    rng = np.random.default_rng(parse_int(seed, within=(0, 2**64)))
    return deal_cards([number] * parse_int(count), rng)


def cards_up_to_full(number: int, count: int, seed: int) -> NDArray[np.float32]:
    """As `cards_for`, but also for 100: the full card, which no network trains on."""
    return (
        np.ones((count, CELLS), np.float32) if number == CELLS else cards_for(number, count, seed)
    )
