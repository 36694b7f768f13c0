"""The FizzBuzz post's network, as it is drawn."""

from collections.abc import Iterator

import numpy as np

from arithnet.experiments.fizzbuzz_nalu.network import FizzBuzzNALU
from arithnet.experiments.fizzbuzz_nalu.settings import CLASSES, FizzBuzzNaluSettings, true_class
from arithnet.inside.drawable import Drawable, Input
from arithnet.inside.layered import LayeredModel
from arithnet.inside.network import DrawnNetwork
from arithnet.inside.problems import Classification


def models(settings: FizzBuzzNaluSettings, seed: int) -> Iterator[Drawable]:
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
    answers = [name.split()[-1] for name in CLASSES]
    network = DrawnNetwork(FizzBuzzNALU(settings), ("n", "three", "five"), answers=answers)
    yield LayeredModel("NALU network", "NALU", network, problem)
