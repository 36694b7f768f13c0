"""A run that someone is watching: a turn of training, then a frame."""

import math
import time
from collections import deque
from functools import cached_property
from typing import TYPE_CHECKING

from arithnet.experiments import catalogue
from arithnet.runs.checkpoint import Checkpoint
from arithnet.runs.recipe import Recipe
from arithnet.runs.results import Status
from arithnet.workers.messages import Control, Frame

if TYPE_CHECKING:
    from arithnet.training.run import Run

FRAME_SECONDS = 0.09
FIRST_TURN_SECONDS = 0.02  # short, so that runs which start together all begin to move soon
TRAINING_PER_SNAPSHOT = 3  # where snapshots are slow, frames give way to training


class LiveRun:
    """A run as a worker's job. Controls wait for its turn, so a flood slows no other job."""

    def __init__(self, job: int, source: Recipe | Checkpoint) -> None:
        self.job, self._source = job, source
        self.due_at = 0.0  # by time.perf_counter
        self._controls: deque[Control] = deque()
        self._has_begun = self._wants_inside = False
        self._pace: float | None = None
        self._snapshot_seconds, self._frame_seconds = 0.0, FRAME_SECONDS
        self._recent: deque[tuple[float, int]] = deque(maxlen=20)  # (time, steps done)

    @cached_property
    def run(self) -> "Run":
        source = self._source
        if isinstance(source, Recipe):
            run = catalogue.start(source)
        elif source.training_state is None:
            run = catalogue.reopen(source)
        else:
            run = catalogue.reopen(source, source.recipe.device)
            if not run.task.cannot_continue:
                run.resume()
        run.pause()
        return run

    def control(self, control: Control) -> None:
        self._controls.append(control)
        self.due_at = 0.0

    def take_turn(self) -> Frame:
        """Train briefly and report. The first turn takes no step, so a run is seen at its start."""
        run = self.run
        while self._has_begun and self._controls:
            self._apply(self._controls.popleft())
        self._has_begun = True

        began, before = time.perf_counter(), run.steps_done
        if not self._recent:
            self._recent.append((began, before))
        if run.status is Status.RUNNING:
            self._train()
        trained = time.perf_counter()
        running = run.status is Status.RUNNING
        snapshot = run.snapshot()
        inside = run.inside() if self._wants_inside or not running else None
        checkpoint = run.checkpoint(snapshot)
        now = time.perf_counter()
        self._snapshot_seconds = min(now - trained, 2 * self._snapshot_seconds or FRAME_SECONDS / 4)
        # Slow turns need more steps each to keep the pace, but one stall should change little.
        self._frame_seconds = min(max(now - began, FRAME_SECONDS), 2 * self._frame_seconds)

        if not running:
            self.due_at = 0.0 if self._controls else math.inf
        elif self._pace:
            self.due_at = began + (run.steps_done - before) / self._pace
        speed = self._speed(max(now, self.due_at)) if running else 0.0
        return Frame(self.job, snapshot, checkpoint, inside, speed)

    def _apply(self, control: Control) -> None:
        match control.action:
            case "resume":
                self.run.resume()
            case "pause":
                self.run.pause()
            case "step":
                self.run.pause()
                self.run.step()
            case "rate":
                self.run.set_learning_rate(control.value)
            case "hand":
                self.run.undo_hand_changes()
                self.run.change_by_hand(control.value)
            case "train-on":
                self.run.train_on()
                self.run.pause()  # the next control says whether to step or to play
            case "pace":
                self._pace = control.value
            case "inside":
                self._wants_inside = control.value
        if control.action in ("resume", "pace"):
            self._recent.clear()

    def _train(self) -> None:
        took = self._snapshot_seconds
        seconds = max(FRAME_SECONDS - took, TRAINING_PER_SNAPSHOT * took)
        if not self.run.steps_done:
            seconds = FIRST_TURN_SECONDS
        most_steps = math.ceil(self._pace * self._frame_seconds) if self._pace else math.inf
        self.run.advance(seconds, most_steps)

    def _speed(self, now: float) -> float:
        self._recent.append((now, self.run.steps_done))
        then, steps_then = self._recent[0]
        return (self.run.steps_done - steps_then) / max(now - then, 1e-9)
