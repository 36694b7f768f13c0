"""Which runs an arena is to do."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count
from typing import Any, NamedTuple

from arithnet.errors import ArithnetError
from arithnet.experiments import catalogue
from arithnet.experiments.arithmetic import protocol
from arithnet.experiments.arithmetic.own.unit import OwnUnit, read_unit
from arithnet.experiments.arithmetic.protocol import OPERATIONS, RANGES, Interval, Ranges
from arithnet.experiments.arithmetic.settings import ArithmeticSettings
from arithnet.experiments.arithmetic.units import UNITS
from arithnet.runs.recipe import Recipe
from arithnet.text.parsing import choose

MAX_SEEDS = 1000
MAX_RANGES = 20
QUICK_UNITS = ("mlp", "nac", "nalu", "nmu")
# The quick arena's large rate would switch off an MLP's ReLUs for good, and blow up an NPU's
# powers. And eight neurons are too few to learn even the examples of a × b on −2…2.
QUICK_CHANGES: dict[str | OwnUnit, dict[str, Any]] = {
    "mlp": {"learning_rate": 0.01, "width": 24},
    "real-npu": {"learning_rate": 0.01},
    "npu": {"learning_rate": 0.01},
}


class Row(NamedTuple):
    """One unit with one operation."""

    unit: str | OwnUnit
    op: str

    def __str__(self) -> str:
        return f"{self.unit_name} {OPERATIONS[self.op].symbol}"

    @property
    def unit_name(self) -> str:
        """The unit as the user named it."""
        unit = self.unit
        return unit.name if isinstance(unit, OwnUnit) and unit.path is None else str(unit)

    @property
    def needs_this_process(self) -> bool:
        """Whether the unit is a class from Python, which no worker could import."""
        return isinstance(self.unit, OwnUnit) and self.unit.path is None


class ArenaPlan(NamedTuple):
    """The rows to train, and the protocol to train them by."""

    rows: tuple[Row, ...]
    ranges: tuple[Ranges, ...] = RANGES
    seeds: int = protocol.SEEDS
    steps: int = protocol.STEPS
    learning_rate: float = protocol.RATE
    points: int = protocol.POINTS
    device: str = "auto"
    is_quick: bool = False

    @property
    def is_published(self) -> bool:
        """Whether each run is one of the benchmark's. Fewer seeds only widen the intervals."""
        training = (self.steps, self.learning_rate, self.points)
        usual = (protocol.STEPS, protocol.RATE, protocol.POINTS)
        return training == usual and set(self.ranges) <= set(RANGES)

    @property
    def label(self) -> str:
        kind = "the published protocol" if self.is_published else "NOT the published protocol"
        rates = sorted({self.settings(row).learning_rate for row in self.rows}, reverse=True)
        rate = " or ".join(f"{each:g}" for each in rates)
        return f"{self.seeds} seeds, {self.steps:,} steps at rate {rate}: {kind}"

    def changes_for(self, row: Row) -> dict[str, Any]:
        """How this row's settings differ from the rest."""
        return QUICK_CHANGES.get(row.unit, {}) if self.is_quick else {}

    def settings(self, row: Row) -> ArithmeticSettings:
        usual = ArithmeticSettings(self.steps, self.learning_rate, *row, points=self.points)
        return replace(usual, **self.changes_for(row))

    def recipe(self, row: Row, ranges: Ranges, seed: int) -> Recipe:
        """One of its runs, to watch alone."""
        changes = vars(self.settings(row)) | {
            "train_range": ranges.train,
            "test_range": ranges.test,
        }
        return catalogue.plan("arithmetic", changes, preset="source", seed=seed, device=self.device)


def plan_arena(
    units: Sequence[str | OwnUnit] = (),
    ops: Sequence[str] = (),
    train_ranges: Sequence[Interval] = (),
    test_ranges: Sequence[Interval] = (),
    *,
    seeds: int | None = None,
    steps: int | None = None,
    quick: bool = False,
    device: str = "auto",
) -> ArenaPlan:
    """A checked plan. What is left out means all of it; with `quick`, what fits in a lesson."""
    rows = _rows(
        _numbered(units) or (QUICK_UNITS if quick else tuple(UNITS)),
        ops or (("add", "mul") if quick and not units else tuple(OPERATIONS)),
    )
    plan = ArenaPlan(rows, device=device, is_quick=quick)
    if quick:
        # The large rate lets a NAC saturate in few steps; at the published one it would not.
        few = (RANGES[1], RANGES[4], RANGES[6])
        plan = plan._replace(ranges=few, seeds=10, steps=3000, learning_rate=1.0, points=1000)
    return plan._replace(
        ranges=_ranges(train_ranges, test_ranges) or plan.ranges,
        seeds=seeds or plan.seeds,
        steps=steps or plan.steps,
    )


def operations_of(unit: str | OwnUnit) -> tuple[str, ...]:
    return tuple(OPERATIONS) if isinstance(unit, OwnUnit) else UNITS[unit]


def read_arena_unit(given: object) -> str | OwnUnit:
    """A unit as the user gives it on the command line or in Python."""
    unit = read_unit(given)
    return unit if isinstance(unit, OwnUnit) else choose(str(unit), UNITS, "unit")


def _numbered(units: Sequence[str | OwnUnit]) -> list[str | OwnUnit]:
    """The units, with a number after any class from Python whose name is taken."""
    by_name: dict[str, str | OwnUnit] = {}
    for unit in dict.fromkeys(units):
        if isinstance(unit, OwnUnit) and unit.given_class:
            names = chain([unit.name], (f"{unit.name}_{n}" for n in count(2)))
            name = next(each for each in names if each not in by_name and each not in UNITS)
            by_name[name] = replace(unit, name=name)
        else:
            by_name[str(unit)] = unit
    return list(by_name.values())


def _rows(units: Sequence[str | OwnUnit], ops: Sequence[str]) -> tuple[Row, ...]:
    rows = (Row(unit, op) for unit in units for op in ops if op in operations_of(unit))
    if chosen := tuple(dict.fromkeys(rows)):
        return chosen
    raise ArithnetError(
        f"{units[0]} is built for {' and '.join(operations_of(units[0]))} only. "
        "Watch it try anyway with:\n"
        f"arithnet train arithmetic --set unit={units[0]} --set op={ops[0]}"
    )


def _ranges(trains: Sequence[Interval], tests: Sequence[Interval]) -> tuple[Ranges, ...]:
    if len(trains) > MAX_RANGES:
        raise ArithnetError(f"That is past the limit of {MAX_RANGES} ranges.")
    if tests and (not trains or len(tests) not in (1, len(trains))):
        raise ArithnetError("Give one --test-range for each --range, or one for all of them.")
    if tests:
        chosen = [Ranges(train, tests[index % len(tests)]) for index, train in enumerate(trains)]
    else:
        published = {each.train: each for each in RANGES}
        if own := next((train for train in trains if train not in published), None):
            raise ArithnetError(
                f"{interval_text(own)} is not a published range, so it needs a --test-range.\n"
                f"Published: {'  '.join(interval_text(train) for train in published)}"
            )
        chosen = [published[train] for train in trains]
    for train, test in chosen:
        ArithmeticSettings(train_range=train, test_range=test).check()
    return tuple(dict.fromkeys(chosen))


def interval_text(interval: Interval) -> str:
    return "{:g},{:g}".format(*interval)
