"""FizzBuzz from a trained NALU network."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from arithnet.errors import ArithnetError
from arithnet.experiments.catalogue import stored_recipe
from arithnet.experiments.fizzbuzz_answers import Player
from arithnet.experiments.fizzbuzz_nalu.network import (
    NO_ANSWER,
    THE_NUMBER,
    FizzBuzzNALU,
    chosen_classes,
    inputs,
)
from arithnet.experiments.fizzbuzz_nalu.settings import CLASSES, ROWS_AT_ONCE, FizzBuzzNaluSettings
from arithnet.experiments.fizzbuzz_rules import CLASSIC
from arithnet.networks.operations import softmax
from arithnet.runs.checkpoint import Checkpoint
from arithnet.text.formatting import percent

MAX_EXACT = 2**24  # past it, float32 skips whole numbers


class NaluPlayer(Player):
    """Plays FizzBuzz with a saved `FizzBuzzNALU`."""

    rules = CLASSIC

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.settings = FizzBuzzNaluSettings(**stored_recipe(checkpoint).settings)
        self.network = FizzBuzzNALU(self.settings).loaded(checkpoint.weight)

    def saw(self, number: int) -> bool:
        return 0 <= number < self.settings.examples

    def answers(self, numbers: range) -> Iterator[str]:
        if numbers.start < -MAX_EXACT or numbers.stop - 1 > MAX_EXACT:
            raise ArithnetError(
                f"The NALU reads float32, so its limit is {MAX_EXACT:,} either side of zero. "
                "The digits model goes further."
            )
        some = (numbers[at : at + ROWS_AT_ONCE] for at in range(0, len(numbers), ROWS_AT_ONCE))
        return (
            {THE_NUMBER: str(number), NO_ANSWER: "?"}.get(chosen, CLASSES[chosen])
            for each in some
            for number, chosen in zip(each, chosen_classes(self._run(each)).tolist(), strict=True)
        )

    @np.errstate(all="ignore")
    def explain(self, number: int) -> list[str]:
        chances = softmax(self._run(range(number, number + 1))[0]).tolist()
        if np.isnan(chances).any():
            return ["the network's sums overflowed, so it has no answer"]
        odds = ", ".join(f"{name} {percent(p)}" for name, p in zip(CLASSES, chances, strict=True))
        lines = [f"from ({number}, 3, 5): {odds}"]
        if number < 0:
            lines.append("its multiplying path takes log |x|, which drops the minus sign")
        return lines

    @np.errstate(all="ignore")
    def _run(self, numbers: range) -> NDArray[np.float32]:
        return np.asarray(self.network(inputs(numbers)))
