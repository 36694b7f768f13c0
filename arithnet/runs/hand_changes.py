"""Changes made to a run by hand, as its recipe keeps them and as `--by-hand` spells them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from arithnet.errors import ArithnetError, quote
from arithnet.text.parsing import ascii_forms, parse_float, parse_int

OFF, ON = "off", "on"  # hold weights at zero, and let them train again
TRAIN_ON = "train-on"  # take the recipe's steps once more, from the weights at the end
MAX_WEIGHT = 1e6
MAX_CHANGES = 10_000

TensorIndex = tuple[int | slice, ...]
Value = float | str  # a number, OFF or ON

_WEIGHT = re.compile(r"([\w.]+)\[((?:\d{1,9}|:)(?:,(?:\d{1,9}|:))*)\]", re.ASCII)


class HandChange(NamedTuple):
    """A weight that was set after `step` steps. With TRAIN_ON there is no weight."""

    step: int
    weight: str  # as in "layers.0.weight[2,0]"; a colon stands for a whole axis
    value: Value

    def __str__(self) -> str:
        what = f"{self.weight}={self.value}" if self.weight else self.value
        return f"{self.step}:{what}"


def weight_name(tensor: str, place: TensorIndex) -> str:
    return f"{tensor}[{','.join(':' if isinstance(at, slice) else str(at) for at in place)}]"


def parse_weight(name: str) -> tuple[str, TensorIndex]:
    """The tensor, and the place within it."""
    if not (found := _WEIGHT.fullmatch(name.replace(" ", ""))):
        raise ArithnetError(f"{quote(name)} is not a tensor and a place, as in weight[0,0,1].")
    return found[1], tuple(slice(None) if at == ":" else int(at) for at in found[2].split(","))


def parse_value(typed: str) -> Value:
    if (word := typed.strip().lower()) in (OFF, ON):
        return word
    if abs(value := parse_float(typed)) > MAX_WEIGHT:
        raise ArithnetError(f"A weight can be set as far as {MAX_WEIGHT:,.0f} either side of zero.")
    return value


def hand_change(step: int, weight: str, value: object) -> HandChange:
    """A checked change to a weight."""
    return HandChange(step, weight_name(*parse_weight(str(weight))), parse_value(str(value)))


def parse_hand_changes(typed: Iterable[object], steps: int) -> tuple[HandChange, ...]:
    """Changes in order of their steps, for a recipe of this many."""
    changes = sorted((_parse(str(each)) for each in typed), key=lambda change: change.step)
    if len(changes) > MAX_CHANGES:
        raise ArithnetError(f"A run can have up to {MAX_CHANGES:,} changes by hand.")
    end = steps
    for change in changes:
        if change.step > end or (change.value == TRAIN_ON and change.step < end):
            raise ArithnetError(f"{quote(str(change))} cannot be: the run ends at step {end:,}.")
        if change.value == TRAIN_ON:
            end += steps
    return tuple(changes)


def _parse(typed: str) -> HandChange:
    step, _, what = ascii_forms(typed).partition(":")
    if what.strip().lower() == TRAIN_ON:
        return HandChange(parse_int(step, within=(0, 2**53)), "", TRAIN_ON)
    weight, equals, value = what.partition("=")
    if not equals:
        raise ArithnetError(
            f"{quote(typed)} is not STEP:WEIGHT=VALUE, as in 100:weight[0,0,1]=0.5."
        )
    return hand_change(parse_int(step, within=(0, 2**53)), weight, value)


def rounds(changes: Iterable[HandChange]) -> int:
    """How many times the recipe's steps are taken."""
    return 1 + sum(change.value == TRAIN_ON for change in changes)


def last_changed(changes: Iterable[HandChange], step: int) -> int | None:
    """The latest step, up to this one, at which a weight was changed."""
    return max((each.step for each in changes if each.weight and each.step <= step), default=None)


def held_at_zero(changes: Iterable[HandChange], step: int) -> set[str]:
    """The weights that are switched off at this step."""
    latest = {
        change.weight: change.value
        for change in changes
        if change.step <= step and change.value in (OFF, ON)
    }
    return {weight for weight, value in latest.items() if value == OFF}
