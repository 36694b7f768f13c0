"""A piece of the arena: one row, all ranges, some seeds. This runs in a trainer."""

import time
from collections.abc import Iterator, Sequence

from torch import nn

from arithnet.arena.plan import ArenaPlan, Row
from arithnet.experiments.arithmetic.protocol import SCORINGS, Outcome
from arithnet.experiments.arithmetic.settings import ArithmeticSettings
from arithnet.experiments.arithmetic.stacked_runs import StackedRuns
from arithnet.figures.data import Figure
from arithnet.results import Score
from arithnet.training.device import pick_device, prepare_process
from arithnet.training.run import Run
from arithnet.training.snapshot import Report
from arithnet.training.stage import Stage
from arithnet.training.task import Task

TIMED_STEPS = 40


class _ShardTask(Task[ArithmeticSettings]):
    """Nothing is charted for so many runs: their results are the judge's outcomes."""

    def __init__(self, plan: ArenaPlan, row: Row, seeds: Sequence[int]) -> None:
        prepare_process()
        self.runs = StackedRuns(plan.settings(row), plan.ranges, seeds, pick_device(plan.device))
        self.names = [str(run) for run in range(len(plan.ranges) * len(seeds))]
        super().__init__(self.runs.settings, seeds[0], self.runs.device)

    def build(self) -> nn.Module:
        return self.runs.unit

    def stages(self) -> Iterator[Stage]:
        yield self.runs.stage(self.names)

    def track(self) -> list[Score]:
        return []

    def report(self, tracked: list[Score]) -> Report:
        return Report("", [], [])

    def inside(self) -> list[Figure]:
        return []


def train_shard(
    plan: ArenaPlan, row: Row, seeds: Sequence[int]
) -> Iterator[tuple[float, list[Outcome]]]:
    """The share done and the outcomes so far, range by range. The last share is 1."""
    task = _ShardTask(plan, row, seeds)
    run = Run(task, plan.recipe(row, plan.ranges[0], seeds[0]))
    while not run.status.over:
        run.advance(0.25)
        outcomes = [
            outcome._replace(diverged=name in run.diverged)
            for name, outcome in zip(task.names, task.runs.evaluator.outcomes(), strict=True)
        ]
        yield 1.0 if run.status.over else run.steps_done / run.total_steps, outcomes


def time_shard(plan: ArenaPlan, row: Row, seeds: Sequence[int]) -> Iterator[float]:
    """The seconds that the piece will take, from a few steps of its second half and one scoring."""
    task = _ShardTask(plan, row, seeds)
    stage = next(task.stages())
    stage.take_step(0, plan.learning_rate)  # the first is slow
    began = time.perf_counter()
    for step in range(TIMED_STEPS):
        stage.take_step(plan.steps // 2 + step, plan.learning_rate)
    stepped = time.perf_counter()
    task.runs.evaluator.errors()
    scoring = time.perf_counter() - stepped
    yield (stepped - began) / TIMED_STEPS * plan.steps + scoring * min(SCORINGS, plan.steps)
