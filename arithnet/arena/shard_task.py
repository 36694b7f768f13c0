"""Training one shard: the part of an arena that one worker does at a time. This loads torch."""

import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager

from torch import nn

from arithnet.arena.plan import ArenaPlan, Row
from arithnet.experiments.arithmetic.protocol import SCORINGS, Outcome
from arithnet.experiments.arithmetic.settings import ArithmeticSettings
from arithnet.experiments.arithmetic.stacked_runs import StackedRuns
from arithnet.figures.data import Figure
from arithnet.results import Score
from arithnet.training.cuda_graphs import WARM_UP_STEPS, replayed_on_cuda
from arithnet.training.device import pick_device, prepare_process
from arithnet.training.modes import keeping_global_rng
from arithnet.training.run import Run
from arithnet.training.snapshot import Report
from arithnet.training.stage import Stage
from arithnet.training.task import Task

TIMED_STEPS = 40


class ShardTask(Task[ArithmeticSettings]):
    """One row's runs for some seeds. Nothing is charted: the results are their outcomes."""

    def __init__(self, plan: ArenaPlan, row: Row, seeds: Sequence[int]) -> None:
        prepare_process()
        self.runs = StackedRuns(plan.settings(row), plan.ranges, seeds, pick_device(plan.device))
        self.names = [str(run) for run in range(len(plan.ranges) * len(seeds))]
        self.recipe = plan.recipe(row, plan.ranges[0], seeds[0])
        super().__init__(self.runs.settings, seeds[0], self.runs.device)

    def build(self) -> nn.Module:
        return self.runs.unit

    def reporting_errors(self) -> AbstractContextManager[None]:
        return self.runs.reporting_errors()

    def stages(self) -> Iterator[Stage]:
        yield self.runs.stage(self.names)

    def track(self) -> list[Score]:
        return []

    def report(self, tracked: list[Score]) -> Report:
        return Report("", [], [])

    def inside(self) -> list[Figure]:
        return []

    def train(self) -> Iterator[tuple[float, list[Outcome]]]:
        """The share done and the outcomes so far, range by range. The last share is 1."""
        run = Run(self, self.recipe)
        while not run.status.over:
            run.advance(0.25)
            outcomes = [
                outcome._replace(diverged=name in run.diverged)
                for name, outcome in zip(self.names, self.runs.evaluator.outcomes(), strict=True)
            ]
            yield 1.0 if run.status.over else run.steps_done / run.total_steps, outcomes

    def estimate_seconds(self) -> float:
        """How long training will take, from a few steps of its second half and one scoring."""
        stage, steps = replayed_on_cuda(next(self.stages()), self.model), self.settings.steps

        def seconds_of_steps(count: int) -> float:
            began = time.perf_counter()
            for step in range(count):
                losses = stage.take_step(steps // 2 + step, self.settings.learning_rate)
            losses.cpu()  # waits for a GPU
            return time.perf_counter() - began

        with self.reporting_errors(), keeping_global_rng(self.device):
            seconds_of_steps(WARM_UP_STEPS + 1)  # the first are slow
            step = seconds_of_steps(TIMED_STEPS) / TIMED_STEPS
            began = time.perf_counter()
            self.runs.evaluator.errors()
            scoring = time.perf_counter() - began
        return step * steps + scoring * min(SCORINGS, steps)
