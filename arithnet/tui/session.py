"""The run that the app is showing, and its connection to a worker."""

import dataclasses
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any, NamedTuple, TypeVar

from arithnet.checkpoint import Checkpoint
from arithnet.errors import ArithnetError
from arithnet.experiments import catalogue
from arithnet.experiments.arithmetic.own.unit import own_unit_in
from arithnet.results import Recipe, Status
from arithnet.training.history import most_redundant
from arithnet.training.snapshot import Snapshot
from arithnet.workers.calls import yield_result
from arithnet.workers.client import Connect, WorkerConnection
from arithnet.workers.messages import (
    Call,
    Cancel,
    Control,
    Failed,
    Frame,
    Item,
    Reply,
    Request,
    StartRun,
)

T = TypeVar("T")

MAX_SNAPSHOTS = 120
MAX_PINNED = 2


class Pinned(NamedTuple):
    """An earlier run, kept to compare with."""

    recipe: Recipe
    snapshot: Snapshot


class Session:
    """Controls the current run. `deliver` must bring replies to `receive` on the app's thread."""

    def __init__(
        self,
        recipe: Recipe,
        connect: Connect,
        deliver: Callable[[Reply], Any],
        on_change: Callable[[], None],
    ) -> None:
        self.recipe = recipe
        self.own_unit = own_unit_in(recipe.settings)  # the one named on the command line, if any
        self.frame: Frame | None = None
        self.problem = ""
        self.playing = False  # as asked for; the worker follows within a frame
        self.pace: float | None = None
        self.snapshots: list[Snapshot] = []  # to scrub through, without their curves
        self.pinned: list[Pinned] = []
        self.worker: WorkerConnection | None = None
        self._connect, self._deliver, self._on_change = connect, deliver, on_change
        self._jobs = count(1)
        self._job = 0
        self._wants_inside = False
        self._answers: dict[int, Callable[[Any], None]] = {}

    @property
    def started(self) -> bool:
        return self._job > 0

    @property
    def over(self) -> bool:
        return bool(self.problem) or (self.frame is not None and self.frame.snapshot.status.over)

    @property
    def command_line(self) -> str:
        """The command that repeats this run, with the changes made on the way."""
        changes = (self.frame.checkpoint.recipe if self.frame else self.recipe).rate_changes
        return catalogue.command_line(self.recipe._replace(rate_changes=changes))

    def start(self, recipe: Recipe, play: bool = False, pace: float | None = None) -> None:
        """Begin a new run. A `pace` holds for this run only."""
        self._begin(recipe, recipe)
        if pace:
            self._send(Control(self._job, "pace", pace))
        if play:
            self.toggle()

    def open(self, checkpoint: Checkpoint) -> None:
        """Show a saved run. If it can be continued, that will be on this session's device."""
        if stored := own_unit_in(catalogue.stored_recipe(checkpoint).settings):
            if not (self.own_unit and self.own_unit.name == stored.name):
                raise ArithnetError(
                    "That run trained a unit of your own. To open it, start the app with: "
                    f"arithnet tui --set unit={stored}"
                )
            checkpoint = catalogue.with_unit(checkpoint, self.own_unit)
        recipe = catalogue.stored_recipe(checkpoint)._replace(device=self.recipe.device)
        if checkpoint.training_state:
            checkpoint = checkpoint._replace(recipe=recipe)
        self._begin(recipe, checkpoint)

    def toggle(self) -> None:
        """Play or pause; a run that is over starts again."""
        if self.over or not self.started:
            self.start(self.recipe)
        self.playing = not self.playing
        self._send(Control(self._job, "resume" if self.playing else "pause"))
        self._on_change()

    def step(self) -> None:
        self.playing = False
        self._send(Control(self._job, "step"))

    def set_rate(self, rate: float) -> None:
        self._send(Control(self._job, "rate", rate))

    def set_pace(self, steps_per_second: float | None) -> None:
        self.pace = steps_per_second
        self._send(Control(self._job, "pace", steps_per_second))

    def want_inside(self, wanted: bool) -> None:
        self._wants_inside = wanted
        self._send(Control(self._job, "inside", wanted))

    def pin(self) -> None:
        if self.frame:
            self.pinned = [*self.pinned, Pinned(self.recipe, self.frame.snapshot)][-MAX_PINNED:]

    def call(self, function: Callable[[], T], answer: Callable[[T | str], None]) -> None:
        """Have the worker call a function. `answer` gets its value, or else the error as text."""
        job = next(self._jobs)
        self._answers[job] = answer
        self._send(Call(job, partial(yield_result, function)))

    def receive(self, reply: Reply) -> None:
        match reply:
            case Frame(job) if job == self._job:
                self.frame = reply
                self.playing &= not reply.snapshot.status.over
                self._keep_snapshot(reply.snapshot)
                self._on_change()
            case Item(job, value) if job in self._answers:
                self._answers.pop(job)(value)
            case Failed(job, message):
                for waiting in [each for each in self._answers if job in (None, each)]:
                    self._answers.pop(waiting)(message)
                if job == self._job or (job is None and not self.over):
                    self.problem, self.playing = message, False
                    self._on_change()

    def close(self) -> None:
        if self.worker:
            self.worker.close()

    def _begin(self, recipe: Recipe, source: Recipe | Checkpoint) -> None:
        if self.started and own_unit_in(self.recipe.settings) and not (self.frame or self.problem):
            self.close()  # the unit's file may be in a loop that never ends
        self._send(Cancel(self._job))
        self.recipe, self.frame, self.problem, self.playing = recipe, None, "", False
        self.snapshots = []
        self._job = next(self._jobs)
        self._send(StartRun(self._job, source))
        self.set_pace(self.pace)
        self.want_inside(self._wants_inside)
        self._on_change()

    def _send(self, request: Request) -> None:
        if self.worker is None or not self.worker.alive:
            self.worker = self._connect(self._deliver)
        self.worker.send(request)

    def _keep_snapshot(self, snapshot: Snapshot) -> None:
        snapshots = self.snapshots
        if snapshots and snapshots[-1].step == snapshot.step:
            snapshots.pop()
        snapshots.append(dataclasses.replace(snapshot, curves=(), status=Status.PAUSED))
        if len(snapshots) > MAX_SNAPSHOTS:
            del snapshots[most_redundant([each.step for each in snapshots])]
