"""numpy's and Python's global random numbers, which a user's unit may draw on besides torch's."""

import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np


def seed_other_rngs(seed: int) -> None:
    np.random.seed(seed)
    random.seed(seed)


@contextmanager
def keeping_other_rngs() -> Iterator[None]:
    """Put both generators back afterwards, as if nothing had drawn from them."""
    numpys, pythons = np.random.get_state(), random.getstate()
    try:
        yield
    finally:
        np.random.set_state(numpys)
        random.setstate(pythons)
