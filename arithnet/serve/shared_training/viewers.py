"""One app's job. To the app it behaves as it would on a worker of its own."""

import time
from collections.abc import Iterator
from dataclasses import replace

from arithnet.runs.results import Status
from arithnet.serve.shared_training.recordings import MIN_REPLAY_SECONDS, RecordingCache
from arithnet.workers.messages import Call, Control, Failed, Frame, Item, Reply, StartRun

MAX_REPLAY_SECONDS = 10  # any slower, and a recording's frames would be too far apart


class Viewer:
    """One app's view of a recording, polled until it gives `Done` or `Failed`.

    Progress is sent only on this viewer's turn, but the answer to a control always is, and so are
    the frames that first set a chart moving.
    """

    playing = False

    def __init__(
        self, request: StartRun | Call, cache: RecordingCache, shared: bool = True
    ) -> None:
        self._job, self._cache = request.job, cache
        self._recording = cache.acquire(request, self, shared)

    def poll(self, now: float, its_turn: bool) -> Iterator[Reply]:
        raise NotImplementedError

    def close(self) -> None:
        self._cache.release(self._recording, self)


class CallViewer(Viewer):
    """The viewer of a `Call`. Values may be skipped, but never the last."""

    _sent: Item | None = None

    def poll(self, now: float, its_turn: bool) -> Iterator[Reply]:
        item, ending = self._recording.item, self._recording.ending
        if item and item is not self._sent and (ending or its_turn):
            self._sent = item
            yield item._replace(job=self._job)
        if ending:
            yield ending._replace(job=self._job)


class RunViewer(Viewer):
    """The viewer of a run. It keeps its own position, so that a pause holds nobody else up.

    A control that a shared recording cannot follow gives it a private run: the same one if it is
    alone at the newest frame, and otherwise one that continues from the frame on its screen.
    """

    def __init__(self, request: StartRun, cache: RecordingCache) -> None:
        super().__init__(request, cache, shared=not request.continues)
        self._request, self.recipe = request, request.recipe
        self._shown: Frame | None = None
        self._step, self._moved_at = 0.0, time.monotonic()
        self._pace: float | None = None
        self._wants_inside = self._answer_due = False

    def control(self, control: Control) -> None:
        _, action, value = control
        if self._recording.key and self._needs_private_run(control):
            self._switch_to_private()
        if action in ("resume", "pause", "step"):
            self.playing, self._moved_at = action == "resume", time.monotonic()
        self._pace = value if action == "pace" else self._pace
        self._wants_inside = value if action == "inside" else self._wants_inside
        self._answer_due |= self._shown is not None and action in ("pause", "inside")
        if self._recording.key:
            self._recording.play_for(self, self.playing)
        else:
            self._recording.control(action, value)

    def poll(self, now: float, its_turn: bool) -> Iterator[Reply]:
        frames, ending = self._recording.frames, self._recording.ending
        frame = (self._advance(now) if self._recording.key else frames[-1]) if frames else None
        at_end = ending is not None and (frame is None or frame is frames[-1])
        if frame and (frame is not self._shown or self._answer_due):
            is_opening = self._shown is None or self._shown.snapshot.step == 0
            if not (its_turn or is_opening or self._answer_due or not self.playing):
                return
            self._shown, self._answer_due = frame, False
            yield self._for_this_viewer(frame)
        if at_end:
            self.playing = False
            if isinstance(ending, Failed):
                yield ending._replace(job=self._job)

    @property
    def _steps(self) -> int:
        return int(self.recipe.settings["steps"])

    @property
    def _speed(self) -> float:
        """Steps a second. A phase, however few its steps, is given as long as a whole run."""
        speed = self._pace or self._steps / MIN_REPLAY_SECONDS
        for steps in self._recording.phases.values():
            if steps.start <= self._step < steps.stop:
                return min(speed, len(steps) / MIN_REPLAY_SECONDS)
        return speed

    def _needs_private_run(self, control: Control) -> bool:
        if control.action in ("hand", "train-on"):
            return True
        if self._shown and self._shown.snapshot.status.over:
            return False
        if control.action == "pause":  # by the time a step is asked for, the run would be past it
            return self._is_alone_at_the_front
        if control.action == "pace":
            return 0 < (control.value or 0) * MAX_REPLAY_SECONDS < self._steps
        return control.action in ("step", "rate")

    @property
    def _is_alone_at_the_front(self) -> bool:
        frames, shown = self._recording.frames, self._shown
        if self._recording.viewers != {self} or self._recording.ending or not shown:
            return False
        if self.playing:
            return self._step >= frames[-2:][0].snapshot.step
        return shown.snapshot.step == frames[-1].snapshot.step

    def _switch_to_private(self) -> None:
        if self._is_alone_at_the_front:
            self._cache.make_private(self._recording)
        else:
            self.close()
            source = self._shown.checkpoint if self._shown else self._request.source
            self._recording = self._cache.acquire(
                self._request._replace(source=source), self, shared=False
            )
        own = self._recording
        own.control("inside", self._wants_inside)
        own.control("pace", self._pace)
        own.control("resume" if self.playing else "pause")

    def _advance(self, now: float) -> Frame:
        if self.playing:
            trained = self._recording.frames[-1].snapshot.step
            starts = (steps.start for steps in self._recording.phases.values())
            limit = min((start for start in starts if start > self._step), default=trained)
            self._step = min(self._step + self._speed * max(now - self._moved_at, 0), limit)
        elif self._shown:  # a pause holds the picture that is on the screen
            self._step = self._shown.snapshot.step
            return self._shown
        self._moved_at = now
        return self._recording.frame_at(self._step)

    def _for_this_viewer(self, frame: Frame) -> Frame:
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
