"""What a worker has sent for a job, kept so that the next to ask need not train it again.

That is sound because a run's numbers depend on its recipe alone.
"""

import hashlib
import pickle
from bisect import bisect_right

from arithnet.runs.recipe import Recipe, own_table_in
from arithnet.serve.shared_training.dispatcher import Dispatcher
from arithnet.training.history import most_redundant
from arithnet.workers.messages import Action, Call, Done, Failed, Frame, Item, Reply, StartRun

MIN_REPLAY_SECONDS = 3  # seconds; it leaves even the shortest run with some thirty frames
BYTES_PER_RECORDING, BYTES_IN_ALL = 30_000_000, 300_000_000
BYTES_BESIDE_WEIGHTS = 100_000  # in a frame, roughly: its curves and figures


class Recording:
    """One job's replies. With no `key` it is private, and keeps only its latest frame."""

    def __init__(self, dispatcher: Dispatcher, request: StartRun | Call, key: str | None) -> None:
        self.key, self.owner = key, request.owner
        self.frames: list[Frame] = []
        self.phases: dict[str, range] = {}  # the steps of each one's first stretch, so far
        self.item: Item | None = None  # a call's latest
        self.ending: Done | Failed | None = None
        self.viewers: set[object] = set()
        self._players: set[object] = set()
        self._dispatcher, self._job = dispatcher, dispatcher.start(request, self._receive)
        if key and isinstance(request, StartRun) and isinstance(request.source, Recipe):
            self.control("inside", True)
            self.control("pace", request.source.settings["steps"] / MIN_REPLAY_SECONDS)

    @property
    def size(self) -> int:
        """Its memory in bytes, roughly. The inside views hold the weights a second time."""
        frame = BYTES_BESIDE_WEIGHTS
        if self.frames:
            saved = self.frames[0].checkpoint  # the last has no training state, if it is finished
            frame += 2 * sum(each.nbytes for each in saved.weights.values())
            frame += sum(each.nbytes for each in (saved.training_state or {}).values())
            table = own_table_in(saved.recipe.settings)  # which all of the frames share
            return frame * len(self.frames) + (table.size if table else 0)
        return frame

    def frame_at(self, step: float) -> Frame:
        reached = bisect_right(self.frames, step, key=lambda frame: frame.snapshot.step)
        return self.frames[max(reached - 1, 0)]

    def control(self, action: Action, value: object = None) -> None:
        self._dispatcher.control(self._job, action, value)

    def share(self) -> None:
        """Stop charging its time to the student who asked first."""
        self._dispatcher.disown(self._job)

    def cancel(self) -> None:
        """Stop the worker's job."""
        self._dispatcher.cancel(self._job)

    def play_for(self, viewer: object, playing: bool) -> None:
        """Note whether a viewer is playing. It trains while any is."""
        was_playing = bool(self._players)
        (self._players.add if playing else self._players.discard)(viewer)
        if bool(self._players) != was_playing:
            self.control("resume" if self._players else "pause")

    def _receive(self, reply: Reply) -> None:
        if isinstance(reply, Item):
            self.item = reply
        elif isinstance(reply, Frame):
            self._keep(reply)
            # A private run outlives its last step, as its weights may yet be changed by hand.
            if reply.snapshot.status.over and self.key:
                self._receive(Done(reply.job))
        else:
            self.ending = reply
            self.cancel()

    def _keep(self, frame: Frame) -> None:
        if self.frames and (last := self.frames[-1].snapshot).phase:
            steps = self.phases.get(last.phase, range(last.step, last.step))
            if steps.stop == last.step:
                self.phases[last.phase] = range(steps.start, frame.snapshot.step)
        if self.frames and (not self.key or self.frames[-1].snapshot.step == frame.snapshot.step):
            self.frames.pop()
        self.frames.append(frame)
        while self.size > BYTES_PER_RECORDING and len(self.frames) > 2:
            del self.frames[most_redundant([each.snapshot.step for each in self.frames])]


class RecordingCache:
    """The recordings being watched, and as many finished ones as fit, the latest used last."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher
        self._recordings: dict[str, Recording] = {}

    def acquire(self, request: StartRun | Call, viewer: object, shared: bool = True) -> Recording:
        key = _key(request) if shared else None
        recording = self._recordings.pop(key, None) if key else None
        if recording is None or isinstance(recording.ending, Failed):
            recording = Recording(self._dispatcher, request, key)
        elif recording.owner != request.owner:
            recording.share()
        if key:
            self._recordings[key] = recording
        recording.viewers.add(viewer)
        return recording

    def make_private(self, recording: Recording) -> None:
        """Stop sharing a recording whose only viewer is about to change it."""
        if recording.key and self._recordings.get(recording.key) is recording:
            del self._recordings[recording.key]
        recording.key = None

    def release(self, recording: Recording, viewer: object) -> None:
        recording.play_for(viewer, False)
        recording.viewers.discard(viewer)
        if not recording.viewers:
            recording.cancel()
        idle = {key: each for key, each in self._recordings.items() if not each.viewers}
        room = BYTES_IN_ALL
        for key, each in reversed(idle.items()):
            room -= each.size
            if room < 0 or not isinstance(each.ending, Done):
                del self._recordings[key]


def _key(request: StartRun | Call) -> str:
    if isinstance(request, StartRun) and isinstance(request.source, Recipe):
        return request.source.key
    return hashlib.sha256(pickle.dumps(request._replace(job=0, owner=""))).hexdigest()
