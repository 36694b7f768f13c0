"""Codes seen along the few directions in which they vary most: their principal components."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Projection(NamedTuple):
    """Codes placed along their first three principal components."""

    centre: Array  # (size,)
    axes: Array  # (3, size), the principal components
    shares: Array  # (3,), of the variance
    points: Array  # (count, 3)
    numbers: Array  # (count,)

    def place(self, codes: Array) -> Array:
        placed: Array = (codes - self.centre) @ self.axes.T
        return placed


def project(codes: Array, numbers: Array, like: Projection | None = None) -> Projection:
    """PCA of (count, size) codes. An axis has no direction of its own, so the first is made to rise
    with the number, and the others follow `like`, an earlier frame of the same cards.
    """
    codes = np.nan_to_num(codes.astype(np.float64), posinf=0, neginf=0)
    centre = codes.mean(axis=0)
    centred = codes - centre
    variances, directions = np.linalg.eigh(centred.T @ centred)
    variances, axes = variances[::-1].clip(0), directions.T[::-1][:3]
    points = centred @ axes.T

    guides = np.tile((numbers - numbers.mean())[:, None], 3)
    if like is not None and like.points.shape == points.shape:
        guides[:, 1:] = like.points[:, 1:]
    signs = np.where((points * guides).sum(axis=0) < 0, -1, 1)
    shares = variances[:3] / (variances.sum() or 1)
    return Projection(centre, axes * signs[:, None], shares, points * signs, numbers)
