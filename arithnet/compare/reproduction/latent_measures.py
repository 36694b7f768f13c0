"""Numbers for what the paper reads off its PCA figure by eye."""

import math

import numpy as np
from numpy.typing import ArrayLike

from arithnet.cards import CELLS, MAX_NUMBER
from arithnet.experiments.pca import Projection

CARDS_PER_NUMBER = 20


def _correlation(a: ArrayLike, b: ArrayLike) -> float:
    with np.errstate(all="ignore"):
        return float(np.nan_to_num(abs(np.corrcoef(np.array([a, b]))[0, 1])))


def latent_measures(projection: Projection) -> dict[str, float]:
    plane, numbers = projection.points[:, :2], projection.numbers
    distances = np.linalg.norm(plane[:, None] - plane, axis=-1)
    np.fill_diagonal(distances, np.inf)

    second = plane[:, 1].reshape(MAX_NUMBER + 1, -1)  # (number, card)
    diversity = [math.log(math.comb(CELLS, number)) for number in range(MAX_NUMBER + 1)]
    return {
        "neighbours_alike": float((numbers[distances.argmin(axis=1)] == numbers).mean()),
        "pc1_with_number": _correlation(plane[:, 0], numbers),
        # The paper does not say whether it means position or spread, so it gets the better one.
        "pc2_with_diversity": max(
            _correlation(second.mean(axis=1), diversity),
            _correlation(second.std(axis=1), diversity),
        ),
    }
