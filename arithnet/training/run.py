"""The training loop."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from arithnet.checkpoint import Checkpoint
from arithnet.errors import ArithnetError
from arithnet.figures.data import Figure
from arithnet.parsing import parse_float, parse_int
from arithnet.results import RATE_LIMITS, Recipe, Score, Status, as_metrics, finite_mean
from arithnet.training.history import History
from arithnet.training.modes import evaluating, keeping_global_rng, seed_global_rng
from arithnet.training.snapshot import Snapshot
from arithnet.training.stage import Stage
from arithnet.training.task import Task, to_numpy

POINTS_PER_STAGE = 64
MAX_UNCHECKED_STEPS = 200  # steps between looks at the losses; each look makes a GPU wait


class Run:
    """One experiment with one seed. Iterate over it for snapshots, or call `finish`.

    What it computes depends on the recipe alone, however it is paused, stepped or watched.
    """

    def __init__(self, task: Task[Any], recipe: Recipe) -> None:
        self.task = task
        self.recipe = recipe._replace(device=task.device.type)
        self.status = Status.RUNNING
        self.steps_done = 0
        self.total_steps: int = recipe.settings["steps"]
        self.diverged: dict[str, int] = {}
        self._history = History()
        self._unchecked_losses: list[Tensor] = []
        self._tracked: list[Score] | None = None
        self._stages = task.stages()
        self._begin_next_stage()

    @classmethod
    def reopened(cls, task: Task[Any], checkpoint: Checkpoint) -> Self:
        """A saved run, to look at. It cannot go on, since the optimiser's state is not saved."""
        run = cls(task, checkpoint.recipe)
        task.restore(checkpoint)
        run.recipe = checkpoint.recipe
        run.status = checkpoint.status if checkpoint.status.over else Status.STOPPED
        run.steps_done = checkpoint.steps
        if run.status is Status.FINISHED:
            run.total_steps = checkpoint.steps
        run._history, run._tracked = History(checkpoint.curves), None
        return run

    # Driving

    def step(self, count: int = 1) -> None:
        """Take `count` steps, even while paused, or fewer if the run ends first."""
        count = parse_int(count)
        with self._training():
            for _ in range(count):
                if self.status.over:
                    return
                self._take_step()

    def advance(self, seconds: float, most_steps: float = math.inf) -> None:
        """Train for about this long, unless the run is paused or ends."""
        deadline = time.perf_counter() + seconds
        last_step = self.steps_done + most_steps
        with self._training():
            while self.status is Status.RUNNING and self.steps_done < last_step:
                self._take_step()
                if time.perf_counter() >= deadline:
                    return

    def watch(self, seconds: float = 0.5) -> Iterator[Snapshot]:
        """Train, with a snapshot at about this interval, until the run is paused or ends."""
        while self.status is Status.RUNNING:
            self.advance(seconds)
            yield self.snapshot()

    def __iter__(self) -> Iterator[Snapshot]:
        return self.watch()

    def finish(self) -> Snapshot:
        self.resume()
        self.advance(math.inf)
        return self.snapshot()

    def pause(self) -> None:
        self._set_status(Status.PAUSED)

    def resume(self) -> None:
        self._set_status(Status.RUNNING)

    def stop(self) -> None:
        """End the run after the step in progress, keeping its weights. Safe in a signal handler."""
        self._set_status(Status.STOPPED)

    @property
    def learning_rate(self) -> float:
        changes = [rate for step, rate in self.recipe.rate_changes if step <= self.steps_done]
        return float(changes[-1] if changes else self.recipe.settings["learning_rate"])

    def set_learning_rate(self, rate: float) -> None:
        """Use this rate from now on. The change goes into the recipe, so it can be repeated."""
        rate, (lowest, highest) = parse_float(str(rate)), RATE_LIMITS
        if not lowest <= rate <= highest:
            raise ArithnetError(f"A learning rate must be from {lowest:g} to {highest:g}.")
        if not self.status.over:
            earlier = [change for change in self.recipe.rate_changes if change[0] < self.steps_done]
            self.recipe = self.recipe._replace(rate_changes=(*earlier, (self.steps_done, rate)))

    # Looking

    def snapshot(self) -> Snapshot:
        tracked = self._track()
        with self._looking():
            report = self.task.report(tracked)
        scores = (*tracked, *report.scores)
        loss = finite_mean(score.seen for score in tracked if score.measure == "loss")
        return Snapshot(
            status=self.status,
            step=self.steps_done,
            total_steps=self.total_steps,
            stage=self._stage.name,
            learning_rate=self.learning_rate,
            device=self.recipe.device,
            summary=self._summary(report.summary),
            metrics={"loss": loss, **as_metrics(scores), **report.extra_metrics},
            scores=scores,
            curves=self._history.curves(self.steps_done, tracked),
            figures=tuple(report.figures),
            diverged=dict(self.diverged),
        )

    def inside(self) -> list[Figure]:
        with self._looking():
            return self.task.inside()

    def checkpoint(self, snapshot: Snapshot | None = None) -> Checkpoint:
        """The run as it stands. Pass this step's snapshot, if at hand, to save taking another."""
        now = snapshot or self.snapshot()
        weights = self.task.weights()
        return Checkpoint(
            self.recipe, now.status, now.step, now.metrics, now.scores, now.curves, weights
        )

    # The loop itself

    def _take_step(self) -> None:
        stage = self._stage
        # Noise such as dropout's depends on the step alone, not on what else has drawn numbers.
        seed_global_rng(self.steps_done + 1, self.task.device)
        self._unchecked_losses.append(stage.take_step(self._stage_steps, self.learning_rate))
        self._stage_steps += 1
        self.steps_done += 1
        self._tracked = None

        stage_over = stage.after_step(self._stage_steps) or self._stage_steps == stage.steps
        if stage_over or self._stage_steps % self._check_every == 0:
            self._check_for_divergence()
        if stage_over or self._stage_steps % self._record_every == 0:
            self._record()
        if stage_over and self.status is not Status.DIVERGED:
            self.total_steps -= stage.steps - self._stage_steps
            self._begin_next_stage()

    def _begin_next_stage(self) -> None:
        stage = next((stage for stage in self._stages if stage.steps > 0), None)
        self._tracked = None
        if stage is None:
            self.status = Status.FINISHED
            return
        self._stage: Stage = stage
        self._stage_steps = 0
        self._check_every = min(max(stage.steps // POINTS_PER_STAGE, 1), MAX_UNCHECKED_STEPS)
        self._record_every = self._check_every
        self._record()

    def _check_for_divergence(self) -> None:
        failed = ~np.isfinite(to_numpy(torch.stack(self._unchecked_losses)))  # (steps, networks)
        self._unchecked_losses.clear()
        first_step = self.steps_done - len(failed) + 1
        for network, failures in zip(self._stage.networks, failed.T, strict=True):
            if failures.any():
                self.diverged.setdefault(network, first_step + int(failures.argmax()))
        if all(network in self.diverged for network in self._stage.networks):
            self.status = Status.DIVERGED

    def _record(self) -> None:
        if self._history.record(self.steps_done, self._track()):
            self._record_every *= 2

    def _track(self) -> list[Score]:
        if self._tracked is None:
            with self._looking():
                self._tracked = self.task.track()
        return self._tracked

    @contextmanager
    def _isolated(self) -> Iterator[None]:
        """Surrounds every use of the networks, so that the caller's random numbers are unharmed."""
        with keeping_global_rng(self.task.device):
            yield

    @contextmanager
    def _training(self) -> Iterator[None]:
        with self._isolated():
            if not self.task.model.training:  # the caller has been trying it out
                self.task.model.train()
            yield

    @contextmanager
    def _looking(self) -> Iterator[None]:
        with self._isolated(), evaluating(self.task.model):
            seed_global_rng(0, self.task.device)
            yield

    def _set_status(self, status: Status) -> None:
        if not self.status.over:
            self.status = status

    def _summary(self, verdict: str) -> str:
        if self.status is Status.DIVERGED:
            step = max(self.diverged.values(), default=self.steps_done)
            return (
                f"The run diverged at step {step:,}: its loss is no longer a number. "
                "Try a lower learning rate."
            )
        if self.diverged:
            network, step = next(iter(self.diverged.items()))
            others = f" and {len(self.diverged) - 1} more" if len(self.diverged) > 1 else ""
            return f"{verdict} ({network}{others} diverged, from step {step:,}.)"
        return verdict
