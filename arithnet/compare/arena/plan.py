"""Which runs an arena is to do."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, count
from typing import Any, NamedTuple

from arithnet.compare.arena.published import PUBLISHED
from arithnet.errors import ArithnetError
from arithnet.experiments import catalogue
from arithnet.experiments.arithmetic.own.unit import OwnUnit, read_unit
from arithnet.experiments.arithmetic.protocol import (
    OPERATIONS,
    POINTS,
    RANGES,
    RATE,
    SINGLE,
    TASKS,
    Interval,
    Ranges,
)
from arithnet.experiments.arithmetic.settings import EXPERIMENT, RANGE, ArithmeticSettings
from arithnet.experiments.arithmetic.units import UNITS
from arithnet.experiments.experiment import setting_name, with_steps
from arithnet.experiments.settings import Int
from arithnet.runs.recipe import Recipe
from arithnet.text.formatting import counted
from arithnet.text.parsing import choose

SEEDS = Int(1, 1000)
MAX_RANGES = 20
SHORT_STEPS, SHORT_RUNS = 10_000, 100  # for a row that takes only seconds
TUNABLE = ("learning_rate", "optimiser", "points", "small_start", "steps", "width")

QUICK_UNITS = ("mlp", "nac", "nalu", "nmu")
QUICK_RANGES = RANGES[1], RANGES[4], RANGES[6]
# A large rate lets a NAC saturate in few steps; at the published one it would not.
QUICK_RATES = {SINGLE: 1.0, "two-layer": 0.1, "redundant": 0.05}
QUICK_WIDTH = 24  # eight neurons are too few to learn even the examples of a × b on −2…2


class Row(NamedTuple):
    """One unit with one operation."""

    unit: str | OwnUnit
    op: str

    def __str__(self) -> str:
        return f"{self.unit_name} {OPERATIONS[self.op].symbol}"

    @property
    def unit_name(self) -> str:
        unit = self.unit
        return (unit.label or unit.name) if isinstance(unit, OwnUnit) else unit

    @property
    def needs_this_process(self) -> bool:
        """Whether the unit is a class from Python, which no worker could import."""
        return isinstance(self.unit, OwnUnit) and self.unit.path is None


class ArenaPlan(NamedTuple):
    """The rows to train, and the protocol to train them by."""

    rows: tuple[Row, ...]
    ranges: tuple[Ranges, ...] = RANGES
    seeds: int = TASKS[SINGLE].seeds
    steps: int = TASKS[SINGLE].steps
    learning_rate: float = RATE
    points: int = POINTS
    device: str = "auto"
    is_quick: bool = False
    task: str = SINGLE
    tuned: Mapping[str, Any] = {}  # settings that the user gave, which override those above

    @property
    def is_published(self) -> bool:
        """Whether each run is one of the task's own. Fewer seeds only widen the intervals."""
        task, training = TASKS[self.task], (self.steps, self.learning_rate, self.points)
        is_usual = training == (task.steps, RATE, POINTS) and not self.tuned
        return is_usual and set(self.ranges) <= set(task.ranges)

    @property
    def is_long(self) -> bool:
        return self.steps > SHORT_STEPS or self.seeds * len(self.ranges) > SHORT_RUNS

    @property
    def label(self) -> str:
        has_quick_rate = self.is_quick and "learning_rate" not in self.tuned
        rate = [f"rate up to {self.learning_rate:g}"] if has_quick_rate else []
        return protocol_label(
            self.seeds, self.steps, self.is_published, *rate, *self._tuned_as_text
        )

    @property
    def _tuned_as_text(self) -> list[str]:
        return [f"{k}={EXPERIMENT.setting(k).kind.show(each)}" for k, each in self.tuned.items()]

    def changes_for(self, row: Row) -> dict[str, Any]:
        """This row's other settings, where they are not the experiment's defaults."""
        changes: dict[str, Any] = {} if self.task == SINGLE else {"task": self.task}
        if self.is_quick and (row.unit == "mlp" or isinstance(row.unit, OwnUnit)):
            changes["width"] = QUICK_WIDTH
        if "learning_rate" in self.tuned:  # every unit then trains at just that rate
            changes["unit_rate"] = "ignored"
        return changes | dict(self.tuned)

    def settings(self, row: Row) -> ArithmeticSettings:
        usual = ArithmeticSettings(self.steps, self.learning_rate, *row, points=self.points)
        usual = replace(usual, unit_rate="quick") if self.is_quick else usual
        return replace(usual, **self.changes_for(row))

    def recipe(self, row: Row, ranges: Ranges, seed: int) -> Recipe:
        """One of its runs, to watch alone."""
        changes = vars(self.settings(row)) | {
            "train_range": ranges.train,
            "test_range": ranges.test,
        }
        return catalogue.plan("arithmetic", changes, preset="source", seed=seed, device=self.device)

    def command_line(self) -> str:
        """The command that repeats it."""
        usual = plan_arena(task=self.task, quick=self.is_quick)
        words = ["arithnet arena --quick" if self.is_quick else "arithnet arena"]
        if self.task != SINGLE:
            words.append(f"--task {self.task}")
        for unit, op in self.rows:
            words.append(f"--unit {catalogue.for_shell(str(unit))}")
            if self.task == SINGLE:
                words.append(f"--op {op}")
        words = list(dict.fromkeys(words))
        if self.ranges != usual.ranges:
            for train, test in self.ranges:
                words.append(f"--range {RANGE.show(train)} --test-range {RANGE.show(test)}")
        if self.seeds != usual.seeds:
            words.append(f"--seeds {self.seeds}")
        if self.steps != usual.steps:
            words.append(f"--steps {self.steps}")
        return " ".join([*words, *(f"--set {each}" for each in self._tuned_as_text)])


def plan_arena(
    units: Sequence[str | OwnUnit] = (),
    ops: Sequence[str] = (),
    train_ranges: Sequence[Interval] = (),
    test_ranges: Sequence[Interval] = (),
    *,
    task: str = SINGLE,
    seeds: int | None = None,
    steps: int | None = None,
    changes: Mapping[str, object] = {},
    quick: bool = False,
    device: str = "auto",
) -> ArenaPlan:
    """A checked plan. What is left out means all of it; with `quick`, what fits in a lesson."""
    protocol, tuned = TASKS[task], with_steps(_tuned(changes), steps)
    steps = tuned.pop("steps", None)
    if protocol.op and set(ops) - {protocol.op}:
        raise ArithnetError(f"The {task} task is {protocol.formula(protocol.op)}. Leave out --op.")
    rows = _rows(
        _told_apart(units) or usual_units(task, quick),
        ops or (("add", "mul") if quick and not units else tuple(OPERATIONS)),
        task,
    )
    plan = ArenaPlan(rows, protocol.ranges, protocol.seeds, protocol.steps)
    if quick:
        few = tuple(each for each in QUICK_RANGES if each in protocol.ranges)
        plan = ArenaPlan(rows, few, 10, 3000, QUICK_RATES[task], points=1000, is_quick=True)
    return plan._replace(
        ranges=_ranges(train_ranges, test_ranges) or plan.ranges,
        seeds=seeds or plan.seeds,
        steps=steps or plan.steps,
        device=device,
        task=task,
        tuned=tuned,
    )


def protocol_label(seeds: int, steps: int, is_published: bool, *tuned: str) -> str:
    facts = ", ".join([counted(seeds, "seed"), counted(steps, "step"), *tuned])
    return f"{facts}: {'the' if is_published else 'NOT the'} published protocol"


def usual_units(task: str, quick: bool) -> Sequence[str]:
    if task == SINGLE:
        return QUICK_UNITS if quick else tuple(UNITS)
    return [unit for its_task, unit, _ in PUBLISHED if its_task == task]


def operations_of(unit: str | OwnUnit) -> tuple[str, ...]:
    return tuple(OPERATIONS) if isinstance(unit, OwnUnit) else UNITS[unit]


def read_arena_unit(given: object) -> str | OwnUnit:
    """A unit as the user gives it on the command line or in Python."""
    unit = read_unit(given)
    return unit if isinstance(unit, OwnUnit) else choose(str(unit), UNITS, "unit")


def _tuned(changes: Mapping[str, object]) -> dict[str, Any]:
    tuned = {}
    for typed, value in changes.items():
        name = setting_name(typed, TUNABLE, "arena setting")
        tuned[name] = EXPERIMENT.setting(name).check(value)
    return dict(sorted(tuned.items()))


def _told_apart(units: Sequence[str | OwnUnit]) -> list[str | OwnUnit]:
    """The units, each once, with a number after any of the user's whose name is taken."""
    by_name: dict[str, str | OwnUnit] = {}
    for unit in dict.fromkeys(units):
        if isinstance(unit, OwnUnit):
            names = chain([unit.name], (f"{unit.name}_{n}" for n in count(2)))
            name = next(each for each in names if each not in by_name and each not in UNITS)
            by_name[name] = unit if name == unit.name else replace(unit, label=name)
        else:
            by_name[unit] = unit
    return list(by_name.values())


def possible_rows(units: Sequence[str | OwnUnit], ops: Sequence[str], task: str) -> tuple[Row, ...]:
    """Each unit with each operation that it is built for. A task's own operation replaces `ops`."""
    ops = [own] if (own := TASKS[task].op) else ops
    rows = (Row(unit, op) for unit in units for op in ops if op in operations_of(unit))
    return tuple(dict.fromkeys(rows))


def _rows(units: Sequence[str | OwnUnit], ops: Sequence[str], task: str) -> tuple[Row, ...]:
    chosen = possible_rows(units, ops, task)
    unfit = [unit for unit in units if all(row.unit != unit for row in chosen)]
    if chosen and not (unfit and TASKS[task].op):
        return chosen
    problem = f"{unfit[0]} is built for {' and '.join(operations_of(unfit[0]))} only."
    if TASKS[task].hidden:
        problem += " Name the second layer: a NAC comes before nac-mul, and a NAU before nmu."
    raise ArithnetError(
        f"{problem} Watch it try anyway with:\narithnet train arithmetic --set unit={unfit[0]} "
        + (f"--set op={ops[0]}" if task == SINGLE else f"--set task={task}")
    )


def _ranges(trains: Sequence[Interval], tests: Sequence[Interval]) -> tuple[Ranges, ...]:
    if len(trains) > MAX_RANGES:
        raise ArithnetError(f"That is past the limit of {MAX_RANGES} ranges.")
    if tests and (not trains or len(tests) not in (1, len(trains))):
        raise ArithnetError("Give one test range for each training range, or one for all of them.")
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
