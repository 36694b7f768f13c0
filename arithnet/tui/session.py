"""The run that the app is showing, and its connection to a worker."""

import dataclasses
from collections.abc import Callable, Mapping
from functools import partial
from itertools import count
from typing import Any, TypeVar

from arithnet.errors import ArithnetError, shorten
from arithnet.experiments import catalogue
from arithnet.experiments.arithmetic.own.unit import own_unit_in
from arithnet.experiments.comparison import KeptRun
from arithnet.experiments.own_files import changed_table
from arithnet.inside.drawable import Drawable
from arithnet.runs.checkpoint import Checkpoint
from arithnet.runs.hand_changes import OFF, ON, Value
from arithnet.runs.recipe import Recipe, own_table_in
from arithnet.runs.results import Status
from arithnet.runs.score_figures import PINNED_COLOURS
from arithnet.runs.snapshot import Snapshot
from arithnet.training.history import most_redundant
from arithnet.tui.replaced_work import ReplacedWork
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
from arithnet.workers.shared_connection import SharedConnection

T = TypeVar("T")

MAX_SNAPSHOTS = 120
MAX_WEIGHTS_KEPT = 40_000  # in a run whose past weights are kept, to draw it when looking back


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
        self.edits: list[Mapping[str, Value]] = []  # by hand since the last step; undo drops one
        self.pinned: dict[str, KeptRun] = {}  # by letter
        self.pasted_text = ""  # what the box for a table held when it last closed
        self.is_pasted_text_used = False
        self.replaced = ReplacedWork()
        self.worker: WorkerConnection | None = None
        self.has_torch_loaded = False  # known once the worker has sent a frame
        self._connect, self._deliver, self._on_change = connect, deliver, on_change
        self._jobs = count(1)
        self._job = 0
        self._wants_inside = False
        self._models: list[Drawable] | None = None
        self._past: dict[int, Checkpoint] = {}  # by step
        self._changes_awaited = 0  # a finished frame that has trained on fewer is an old one
        self._answers: dict[int, Callable[[Any], None]] = {}
        self._shared: list[SharedConnection] = []

    @property
    def models(self) -> list[Drawable]:
        """What the run can be drawn as."""
        if self._models is None:
            self._models = catalogue.models_of(self.recipe)
        return self._models

    @property
    def started(self) -> bool:
        return self._job > 0

    @property
    def has_work(self) -> bool:
        """Whether the run has been trained or changed by hand."""
        return self.frame is not None and bool(self.frame.snapshot.step or self.edits)

    @property
    def over(self) -> bool:
        status = self.frame.snapshot.status if self.frame else Status.PAUSED
        is_old = status is Status.FINISHED and self._changes_trained_on < self._changes_awaited
        return bool(self.problem) or (status.over and not is_old)

    @property
    def _changes_trained_on(self) -> int:
        saved = self.frame.checkpoint if self.frame else None
        return sum(each.step < saved.steps for each in saved.recipe.hand_changes) if saved else 0

    @property
    def play_label(self) -> str:
        """What `toggle` would do."""
        if self.playing:
            return "‖ Pause"
        if self._edited_weights and not self.problem:
            return "▶ Train"
        return "▶ Again" if self.over else "▶ Play"

    @property
    def recipe_so_far(self) -> Recipe:
        """The recipe, with the changes made on the way."""
        saved = self.checkpoint()
        now = saved.recipe if saved else self.recipe
        return self.recipe._replace(rate_changes=now.rate_changes, hand_changes=now.hand_changes)

    @property
    def command_line(self) -> str:
        return catalogue.command_line(self.recipe_so_far)

    def checkpoint(self, step: int | None = None) -> Checkpoint | None:
        """The run at a past step if that was kept, or else now, with the latest edits."""
        if self.frame is None:
            return None
        if step in self._past and step != self.frame.snapshot.step:
            return self._past[step]
        return self.frame.checkpoint.changed_by_hand(self._edited_weights)

    @property
    def _edited_weights(self) -> dict[str, Value]:
        values: dict[str, Value] = {}
        first_values: dict[str, Value] = {}
        for edit in self.edits:
            for weight, value in edit.items():
                values.pop(weight, None)  # so that the order is that of the latest changes
                undoes_off = first_values.setdefault(weight, value) == OFF and value == ON
                if not undoes_off:
                    values[weight] = value
        return values

    def start(self, recipe: Recipe, play: bool = False, pace: float | None = None) -> None:
        """Begin a new run. A `pace` holds for this run only."""
        try:
            if table := changed_table(recipe.settings):
                recipe = catalogue.replan(recipe, {"table": table})
        except ArithnetError as error:
            self._forget_run(recipe)
            self.problem = f"The table's file has changed. {error}"
            self._on_change()
            return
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
        """Play or pause. A run that is over starts again, or trains on if it has been edited."""
        self._keep_edits()
        if self.over or not self.started:
            self.start(self.recipe)
        if self.problem:
            return
        self.playing = not self.playing
        self._send(Control(self._job, "resume" if self.playing else "pause"))
        self._on_change()

    def step(self) -> None:
        self._keep_edits()
        self.playing = False
        self._send(Control(self._job, "step"))

    def edit(self, values: Mapping[str, Value]) -> None:
        """Set weights by hand, which pauses the run. Turns of one weight in a row are one edit."""
        status = self.frame.snapshot.status if self.frame and not self.problem else None
        if status in (None, Status.DIVERGED, Status.STOPPED):
            raise ArithnetError("This run cannot be changed. Press Space to start it again.")
        is_turn = all(isinstance(each, float) for each in values.values())
        if is_turn and self.edits and self.edits[-1].keys() == values.keys():
            self.edits.pop()
        self.edits.append(values)
        self._send_edits()

    def undo(self) -> None:
        if not self.edits:
            raise ArithnetError("Nothing has been changed by hand since the last step.")
        self.edits.pop()
        self._send_edits()

    def set_rate(self, rate: float) -> None:
        self._send(Control(self._job, "rate", rate))

    def set_pace(self, steps_per_second: float | None) -> None:
        self.pace = steps_per_second
        self._send(Control(self._job, "pace", steps_per_second))

    def want_inside(self, wanted: bool) -> None:
        self._wants_inside = wanted
        self._send(Control(self._job, "inside", wanted))

    def pin(self) -> str:
        """Keep the run as it stands, unless it is kept already, and return its letter."""
        if self.frame is None:
            raise ArithnetError("There is no run to pin yet.")
        run = KeptRun(self.recipe_so_far, self.frame.snapshot)
        taken = [letter for letter, each in self.pinned.items() if each.is_same_as(run)]
        free = [letter for letter in PINNED_COLOURS if letter not in self.pinned]
        if not taken and not free:
            raise ArithnetError(f"{len(self.pinned)} runs are pinned already. Unpin one first.")
        letter = (taken or free)[0]
        self.pinned = dict(sorted({**self.pinned, letter: run}.items()))
        return letter

    def call(self, function: Callable[[], T], answer: Callable[[T], None]) -> None:
        """Have the worker call a function. `answer` gets its value, unless it fails."""
        job = next(self._jobs)
        self._answers[job] = answer
        self._send(Call(job, partial(yield_result, function)))

    def share_worker(self, on_reply: Callable[[Reply], None]) -> WorkerConnection:
        """A connection for a pool, which spares it the wait for a new worker to load torch."""
        shared = SharedConnection(self._live_worker(), self._jobs, on_reply)
        self._shared = [*(each for each in self._shared if each.alive), shared]
        return shared

    def receive(self, reply: Reply) -> None:
        for shared in self._shared:
            shared.receive(reply)
        match reply:
            case Frame(job) if job == self._job:
                self.frame, self.has_torch_loaded = reply, True
                self.playing &= not self.over
                self._keep_snapshot(reply)
                self._on_change()
            case Item(job, value) if job in self._answers:
                self._answers.pop(job)(value)
            case Failed(job, message) if job == self._job or (job is None and not self.over):
                self.problem, self.playing = message, False
                self._on_change()

    def close(self) -> None:
        if self.worker:
            self.worker.close()

    def _begin(self, recipe: Recipe, source: Recipe | Checkpoint) -> None:
        self._forget_run(recipe)
        self._send(StartRun(self._job, source))
        self.set_pace(self.pace)
        self.want_inside(self._wants_inside)
        self._on_change()

    def _forget_run(self, recipe: Recipe) -> None:
        if self.has_work and (saved := self.checkpoint()):
            changed = dict(catalogue.changed_settings(self.recipe))
            if table := own_table_in(self.recipe.settings):
                changed["table"] = shorten("/".join(each.heading for each in table.usable), 40)
            changes = (f"{k}={v}" for k, v in changed.items())
            name = f"{self.recipe.experiment} at step {saved.steps:,}, seed {self.recipe.seed}"
            self.replaced.keep(", ".join([name, *changes]), "train", partial(self.open, saved))
        if self.started and own_unit_in(self.recipe.settings) and not (self.frame or self.problem):
            self.close()  # the unit's file may be in a loop that never ends
        self._send(Cancel(self._job))
        self.recipe, self.frame, self.problem, self.playing = recipe, None, "", False
        self.snapshots, self.edits, self._past, self._changes_awaited = [], [], {}, 0
        self._job, self._models = next(self._jobs), None

    def _send_edits(self) -> None:
        self.playing = False
        self._send(Control(self._job, "pause"))
        self._send(Control(self._job, "hand", self._edited_weights))
        self._on_change()

    def _keep_edits(self) -> None:
        """Training is about to go on from the edits, so they can no longer be undone."""
        if self._edited_weights and not self.problem:
            self._changes_awaited = self._changes_trained_on + 1
            self._send(Control(self._job, "train-on"))
        self.edits = []

    def _send(self, request: Request) -> None:
        self._live_worker().send(request)

    def _live_worker(self) -> WorkerConnection:
        if self.worker is None or not self.worker.alive:
            self.worker, self.has_torch_loaded = self._connect(self._deliver), False
        return self.worker

    def _keep_snapshot(self, frame: Frame) -> None:
        snapshots, snapshot, saved = self.snapshots, frame.snapshot, frame.checkpoint
        if sum(each.size for each in saved.weights.values()) <= MAX_WEIGHTS_KEPT:
            self._past[snapshot.step] = saved._replace(curves=(), training_state=None, trails={})
        if snapshots and snapshots[-1].step == snapshot.step:
            snapshots.pop()
        snapshots.append(dataclasses.replace(snapshot, curves=(), status=Status.PAUSED))
        if len(snapshots) > MAX_SNAPSHOTS:
            dropped = snapshots.pop(most_redundant([each.step for each in snapshots]))
            self._past.pop(dropped.step, None)
