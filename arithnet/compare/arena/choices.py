"""What a student has chosen in the Arena pane, and the form in which they change it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from arithnet.compare.arena.plan import SEEDS, ArenaPlan, plan_arena, possible_rows, usual_units
from arithnet.errors import ArithnetError
from arithnet.experiments.arithmetic.own.unit import OwnUnit
from arithnet.experiments.arithmetic.protocol import SINGLE, TASKS
from arithnet.experiments.arithmetic.settings import RANGE
from arithnet.experiments.settings import LEARNING_RATE, STEPS, Setting, ValueType

_RANGES = 'LOW,HIGH, or several with the word between: "1,2 and 0,4"'


@dataclass(frozen=True)
class _Blankable(ValueType[list[Any]]):
    """Values with "and" between them, or a single one. A blank is none."""

    each: ValueType[Any]
    is_list: bool = False

    @property
    def allowed(self) -> str:
        return f"blank for the usual, or {_RANGES if self.is_list else self.each.allowed}"

    def parse(self, typed: str) -> list[Any]:
        parts = re.split(r"\band\b", typed, flags=re.IGNORECASE) if self.is_list else [typed]
        try:
            return [self.each.parse(part) for part in parts if part.strip()]
        except ArithnetError as error:
            if not self.is_list:
                raise
            raise ArithnetError(f"Give {_RANGES}, each from lower to higher.") from error


FORM = {
    each.name: each
    for each in (
        Setting("range", _Blankable(RANGE, is_list=True), "The ranges to train on"),
        Setting("test_range", _Blankable(RANGE, is_list=True), "One for each, or one for all"),
        Setting("seeds", _Blankable(SEEDS), "Runs on each range"),
        Setting("steps", _Blankable(STEPS), "Steps in each run"),
        Setting("learning_rate", _Blankable(LEARNING_RATE), "The same for every unit"),
    )
}


class Choices(NamedTuple):
    """The choices that make a plan."""

    units: tuple[str | OwnUnit, ...]
    ops: tuple[str, ...] = ("add", "mul")
    is_quick: bool = True
    task: str = SINGLE
    typed: Mapping[str, str] = dict.fromkeys(FORM, "")

    def for_task(self, task: str) -> Self:
        """With that task's usual units, and any of the student's own."""
        own = (each for each in self.units if isinstance(each, OwnUnit))
        return self._replace(task=task, units=(*own, *usual_units(task, quick=True)))

    @property
    def has_rows(self) -> bool:
        return bool(possible_rows(self.units, self.ops, self.task))

    def plan(self) -> ArenaPlan:
        given = {name: FORM[name].check(text) for name, text in self.typed.items()}
        return plan_arena(
            self.units,
            () if TASKS[self.task].op else self.ops,
            given["range"],
            given["test_range"],
            task=self.task,
            seeds=next(iter(given["seeds"]), None),
            changes={name: value for name in ("steps", "learning_rate") for value in given[name]},
            quick=self.is_quick,
        )
