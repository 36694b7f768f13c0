"""From a `--model` to something that plays FizzBuzz. Only the NALU loads torch."""

from collections.abc import Sequence

from arithnet.errors import ArithnetError
from arithnet.experiments.fizzbuzz_answers import Player
from arithnet.experiments.fizzbuzz_digits.player import DigitPlayer
from arithnet.experiments.fizzbuzz_rules import CLASSIC, Rule
from arithnet.runs.checkpoint import Checkpoint
from arithnet.runs.shipped import needs_torch


def make_player(checkpoint: Checkpoint, numbers: range, rules: Sequence[Rule] = ()) -> Player:
    """A player for `numbers`, or a refusal before any time is spent. No rules: Fizz and Buzz."""
    if not needs_torch(checkpoint):
        return DigitPlayer(checkpoint, rules or CLASSIC)

    from arithnet.experiments.fizzbuzz_nalu.settings import check_float32
    from arithnet.training.device import require_torch

    if rules:
        raise ArithnetError("The NALU knows only 3 and 5.\nThe digits model takes a --rule.")
    check_float32(numbers)
    require_torch()

    from arithnet.experiments.fizzbuzz_nalu.player import NaluPlayer

    return NaluPlayer(checkpoint)
