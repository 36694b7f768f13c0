"""Arithmetic problems, with each operand shown as a card from a deck."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from arithnet.inference.operations import OPERATIONS, Pairs


class ProblemSpec(NamedTuple):
    """The pairs for one operation, and how often each comes up at 1,000 cards a number."""

    operation: str
    unseen: Pairs
    repeats: int
    unseen_repeats: int


class Problems(NamedTuple):
    rows_a: Tensor  # (count,), into a deck that is sorted by number
    rows_b: Tensor
    operands: Tensor  # (count, 2), as plain numbers for the baselines
    results: Tensor  # (count,)


def deck_rows(numbers: NDArray[np.int64], per_number: int, rng: np.random.Generator) -> Tensor:
    """The row of a random card for each of `numbers`."""
    return torch.tensor(numbers * per_number + rng.integers(per_number, size=numbers.shape))


def make_problems(
    operation: str,
    pairs: Pairs,
    repeats: int,
    cards_per_number: int,
    rng: np.random.Generator,
    device: torch.device,
) -> Problems:
    a, b = operands = np.repeat(pairs, repeats, axis=0).T
    tensors = (
        deck_rows(a, cards_per_number, rng),
        deck_rows(b, cards_per_number, rng),
        torch.tensor(operands.T, dtype=torch.float32),
        torch.tensor(OPERATIONS[operation].true_result(a, b), dtype=torch.float32),
    )
    return Problems(*(tensor.to(device) for tensor in tensors))
