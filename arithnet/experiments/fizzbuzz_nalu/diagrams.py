"""The FizzBuzz post's network, as it is drawn."""

from collections.abc import Iterator

from arithnet.experiments.fizzbuzz_nalu.network import FizzBuzzNALU, inputs, true_classes
from arithnet.experiments.fizzbuzz_nalu.settings import CLASSES, FizzBuzzNaluSettings
from arithnet.inside.drawable import Drawable, Input
from arithnet.inside.layered import LayeredModel
from arithnet.inside.network import DrawnNetwork
from arithnet.inside.problems import Classification


def models(settings: FizzBuzzNaluSettings, seed: int) -> Iterator[Drawable]:
    seen, unseen = (inputs(n).astype(float) for n in (range(settings.examples), settings.unseen))
    number = Input("n", 15, 0, settings.unseen[-1], 1)
    problem = Classification([number], true_classes, seen, unseen, constants=(3, 5))
    answers = [name.split()[-1] for name in CLASSES]
    network = DrawnNetwork(FizzBuzzNALU(settings), ("n", "three", "five"), answers=answers)
    yield LayeredModel("NALU network", "NALU", network, problem)
