"""The sums that an adder trains on, and those that it is tested on."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from arithnet.experiments.adder.text import Array

NEW_SUMS = 500


class Sums(NamedTuple):
    """Pairs of operands, as (sums, 2). No new sum is a seen one, in either order."""

    seen: Array
    new: Array

    def has_seen(self, a: int, b: int) -> bool:
        return max(a, b) <= int(self.seen.max()) and bool((self.seen == (a, b)).all(axis=1).any())


@lru_cache(maxsize=4)
def draw_sums(digits: int, count: int, seed: int) -> Sums:
    # numpy promises that this generator's numbers never change, and a checkpoint relies on that.
    rng, limit = np.random.RandomState(seed), 10**digits
    new = rng.randint(limit, size=(NEW_SUMS, 2), dtype=np.int64)
    drawn = rng.randint(limit, size=(count + count // 10 + 100, 2), dtype=np.int64)
    is_new = np.isin(np.sort(drawn) @ (limit, 1), np.sort(new) @ (limit, 1))
    return Sums(drawn[~is_new][:count], new)


def as_digits(pairs: Array, digits: int) -> tuple[Array, Array]:
    a, b = pairs.T[..., None] // 10 ** np.arange(digits) % 10
    return a, b


def random_digits(count: int, digits: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Operands that truly have this many digits."""
    both = rng.integers(10, size=(2, count, digits))
    both[..., -1] = rng.integers(1, 10, size=(2, count))
    return both[0], both[1]
