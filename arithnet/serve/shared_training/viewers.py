"""One app's job. To the app it behaves as it would on a trainer of its own."""

import time
from collections.abc import Iterator
from dataclasses import replace

from arithnet.results import Recipe, Status
from arithnet.serve.shared_training.recordings import MIN_REPLAY_SECONDS, Shelf
from arithnet.workers.messages import Call, Failed, Frame, Item, Reply, StartRun, Steer

MAX_REPLAY_SECONDS = 10  # seconds; any slower, and a recording's frames would be too far apart


class Viewer:
    """`news` is asked often, until it gives `Done` or `Failed`. Mere progress is news only when it
    is this viewer's turn; the answer to an order always is.
    """

    playing = False

    def __init__(self, request: StartRun | Call, shelf: Shelf) -> None:
        self._job, self._shelf = request.job, shelf
        self._recording = shelf.borrow(request, self)

    def steer(self, order: Steer) -> None: ...

    def news(self, now: float, its_turn: bool) -> Iterator[Reply]:
        raise NotImplementedError

    def close(self) -> None:
        self._shelf.give_back(self._recording, self)


class CallViewer(Viewer):
    """Values may be skipped, but never the last."""

    _sent: Item | None = None

    def news(self, now: float, its_turn: bool) -> Iterator[Reply]:
        item, ending = self._recording.item, self._recording.ending
        if item and item is not self._sent and (ending or its_turn):
            self._sent = item
            yield item._replace(job=self._job)
        if ending:
            yield ending._replace(job=self._job)


class RunViewer(Viewer):
    """It has its own place in a shared recording, so a pause holds nobody else up. An order that
    the recording cannot follow gives it a run of its own: the same one if it is alone at the
    newest frame, and otherwise one that is trained again up to its place.
    """

    def __init__(self, request: StartRun, shelf: Shelf) -> None:
        super().__init__(request, shelf)
        self._request = request
        self._shown: Frame | None = None
        self._caught_up_to: Frame | None = None
        self._step, self._moved_at = 0.0, time.monotonic()
        self._pace: float | None = None
        self._wants_inside = self._answer_due = False

    def steer(self, order: Steer) -> None:
        _, action, value = order
        if self._recording.key and self._needs_own_run(order):
            self._go_alone()
        if action in ("resume", "pause", "step"):
            self.playing, self._moved_at = action == "resume", time.monotonic()
        self._pace = value if action == "pace" else self._pace
        self._wants_inside = value if action == "inside" else self._wants_inside
        self._answer_due |= self._shown is not None and action in ("pause", "inside")
        if self._recording.key:
            self._recording.play_for(self, self.playing)
        else:
            self._recording.steer(action, value)

    def news(self, now: float, its_turn: bool) -> Iterator[Reply]:
        frames, ending = self._recording.frames, self._recording.ending
        frame = (self._move_on(now) if self._recording.key else frames[-1]) if frames else None
        at_end = ending is not None and (frame is None or frame is frames[-1])
        if frame and self._shown and frame.snapshot.step < self._shown.snapshot.step:
            if its_turn and frame is not self._caught_up_to:
                self._caught_up_to = frame
                yield self._while_catching_up(self._shown, frame)
        elif frame and (frame is not self._shown or self._answer_due):
            if not (its_turn or self._answer_due or not self.playing):
                return
            self._shown, self._answer_due = frame, False
            yield self._as_seen_here(frame)
        if at_end:
            self.playing = False
            if isinstance(ending, Failed):
                yield ending._replace(job=self._job)

    @property
    def _steps(self) -> int:
        source = self._request.source
        return int(source.settings["steps"] if isinstance(source, Recipe) else source.steps)

    @property
    def _speed(self) -> float:
        return self._pace or self._steps / MIN_REPLAY_SECONDS

    def _needs_own_run(self, order: Steer) -> bool:
        if self._shown and self._shown.snapshot.status.over:
            return False
        too_slow = (
            order.action == "pace" and 0 < (order.value or 0) * MAX_REPLAY_SECONDS < self._steps
        )
        if order.action == "pause":  # by the time a step is asked for, the run would be past it
            return self._is_alone_at_the_front
        return too_slow or order.action in ("step", "rate")

    @property
    def _is_alone_at_the_front(self) -> bool:
        frames, shown = self._recording.frames, self._shown
        if self._recording.viewers != {self} or self._recording.ending or not shown:
            return False
        if self.playing:
            return self._step >= frames[-2:][0].snapshot.step
        return shown.snapshot.step == frames[-1].snapshot.step

    def _go_alone(self) -> None:
        if self._is_alone_at_the_front:
            self._shelf.make_own(self._recording)
        else:
            self.close()
            self._recording = self._shelf.borrow(self._request, self, shared=False)
            self._recording.steer("skip", self._shown.snapshot.step if self._shown else 0)
        own = self._recording
        own.steer("inside", self._wants_inside)
        own.steer("pace", self._pace)
        own.steer("resume" if self.playing else "pause")

    def _move_on(self, now: float) -> Frame:
        if self.playing:
            trained = self._recording.frames[-1].snapshot.step
            self._step = min(self._step + self._speed * max(now - self._moved_at, 0), trained)
        elif self._shown:  # a pause holds the picture that is on the screen
            self._step = self._shown.snapshot.step
            return self._shown
        self._moved_at = now
        return self._recording.frame_at(self._step)

    def _while_catching_up(self, shown: Frame, own: Frame) -> Frame:
        frame, stage = self._as_seen_here(shown), f"your own copy is at step {own.snapshot.step:,}"
        return frame._replace(snapshot=replace(frame.snapshot, stage=stage), steps_per_second=0)

    def _as_seen_here(self, frame: Frame) -> Frame:
        status = frame.snapshot.status
        if not status.over:
            status = Status.RUNNING if self.playing else Status.PAUSED
        replaying = self._recording.key and frame is not self._recording.frames[-1]
        return Frame(
            self._job,
            replace(frame.snapshot, status=status),
            frame.checkpoint._replace(status=status),
            frame.inside if self._wants_inside or status is not Status.RUNNING else None,
            self._speed if replaying else frame.steps_per_second,
        )
