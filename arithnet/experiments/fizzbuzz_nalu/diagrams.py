"""The FizzBuzz post's network, as it is drawn."""

from collections.abc import Iterator

import numpy as np

from arithnet.experiments.fizzbuzz_nalu.settings import CLASSES, FizzBuzzNaluSettings, true_class
from arithnet.inside.drawable import Drawable, Input
from arithnet.inside.kinds import Blend
from arithnet.inside.layered import LayeredModel
from arithnet.inside.network import Layer, Network, nalu_paths
from arithnet.inside.problems import Classification


def models(settings: FizzBuzzNaluSettings, seed: int) -> Iterator[Drawable]:
    units, shared = settings.units, settings.shared
    layers = [
        Layer("paths", nalu_paths("hidden.", 1e-10, shared), units),
        Layer("NALUs", [Blend()], units),
        Layer("paths", nalu_paths("output.", 1e-10, shared), len(CLASSES)),
        Layer("scores", [Blend()], len(CLASSES), [name.split()[-1] for name in CLASSES]),
    ]
    seen, unseen = (
        np.array([(n, 3, 5) for n in numbers], float)
        for numbers in (range(settings.examples), settings.unseen)
    )
    problem = Classification(
        [Input("n", 15, 0, settings.unseen[-1], 1)],
        lambda x: np.array([true_class(int(n)) for n in x[:, 0]]),
        seen,
        unseen,
        constants=(3, 5),
    )
    yield LayeredModel("NALU network", "NALU", Network(("n", "three", "five"), layers), problem)
