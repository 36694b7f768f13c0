"""The networks and the examples that some settings describe."""

import numpy as np
from numpy.typing import NDArray

from arithnet.experiments.identity.settings import MLPS, IdentitySettings
from arithnet.networks.mlp import MLP
from arithnet.networks.nac import NAC
from arithnet.networks.nalu import NALU
from arithnet.networks.network import Network
from arithnet.networks.operations import ACTIVATIONS

TEST_POINTS = 1000


def all_networks(settings: IdentitySettings) -> dict[str, Network]:
    """All ten, whichever of them are to train."""
    sizes = [1, *[settings.width] * settings.layers, 1]
    mlps = {name: MLP(sizes, ACTIVATIONS[name]) for name in MLPS}
    return {**mlps, "NAC": NAC(1, 1), "NALU": NALU(1, 1)}


def seen_and_unseen(settings: IdentitySettings) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The values of x, each as (points, 1)."""
    wide = np.linspace(-settings.test_limit, settings.test_limit, TEST_POINTS)
    seen = np.linspace(-settings.train_limit, settings.train_limit, settings.points)
    return seen[:, None], wide[np.abs(wide) > settings.train_limit, None]
