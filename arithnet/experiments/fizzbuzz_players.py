"""From a `--model` to something that plays FizzBuzz."""

from collections.abc import Sequence

from arithnet.errors import ArithnetError
from arithnet.experiments.fizzbuzz_answers import Player
from arithnet.experiments.fizzbuzz_digits.player import DigitPlayer
from arithnet.experiments.fizzbuzz_rules import CLASSIC, Rule
from arithnet.runs.checkpoint import Checkpoint
from arithnet.runs.shipped import NALU


def make_player(checkpoint: Checkpoint, rules: Sequence[Rule] = ()) -> Player:
    """With no rules, it plays Fizz and Buzz."""
    if checkpoint.recipe.experiment != NALU:
        return DigitPlayer(checkpoint, rules or CLASSIC)
    if rules:
        raise ArithnetError("The NALU knows only 3 and 5.\nThe digits model takes a --rule.")

    # Only now, as the default model starts sooner without it.
    from arithnet.experiments.fizzbuzz_nalu.player import NaluPlayer

    return NaluPlayer(checkpoint)
