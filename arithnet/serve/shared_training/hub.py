"""Where every app's requests arrive. One thread does all the bookkeeping."""

import queue
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Listener

import psutil

from arithnet.errors import ArithnetError
from arithnet.experiments import catalogue
from arithnet.runs.recipe import Recipe
from arithnet.serve.shared_training.address import HubAddress
from arithnet.serve.shared_training.dispatcher import Dispatcher
from arithnet.serve.shared_training.recordings import RecordingCache
from arithnet.serve.shared_training.viewers import CallViewer, RunViewer, Viewer
from arithnet.workers.calls import warm_up
from arithnet.workers.channel import Channel, Connection
from arithnet.workers.client import Connect, WorkerProcess
from arithnet.workers.messages import Call, Cancel, Control, Done, Failed, Reply, Request, StartRun
from arithnet.workers.pool import usable_cores

MAX_RUN_BYTES = 64_000_000
SECONDS_PER_RUN = 120
# Drawing costs more than shared training does, so the class shares a number of frames a second.
FRAMES_PER_CORE = 5
TICK_SECONDS = 0.02

_AppJob = tuple[Connection, int]  # an app, and its own number for the job


def _start_worker(on_reply: Callable[[Reply], None]) -> WorkerProcess:
    """A trainer that gives way to the apps. Linux heeds that only within one session."""
    worker = WorkerProcess(on_reply, SECONDS_PER_RUN)
    with suppress(psutil.Error):
        psutil.Process(worker.pid).nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    # Nobody's job is number 0, so no reply is read. What fails here is reported by the first run.
    worker.send(Call(0, warm_up))
    return worker


def check_size(recipe: Recipe) -> None:
    if (needed := catalogue.settings_of(recipe).memory_needed()) > MAX_RUN_BYTES:
        raise ArithnetError(
            f"This run needs about {needed / 1e6:,.0f} MB, and the shared trainers allow "
            f"{MAX_RUN_BYTES / 1e6:.0f} MB. Choose a smaller network or less data."
        )


class Hub:
    """Accepts apps' connections, and answers them as a worker would, from shared recordings."""

    def __init__(self, workers: int, connect: Connect = _start_worker) -> None:
        self._tasks: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        key = secrets.token_hex()
        self._listener = Listener(backlog=64, authkey=key.encode())
        self.address = HubAddress(str(self._listener.address), key)
        self._dispatcher = Dispatcher(workers, connect, self._tasks.put)
        self._cache = RecordingCache(self._dispatcher)
        self._channels: dict[Connection, Channel] = {}
        self._viewers: dict[_AppJob, Viewer] = {}
        self._turn_seconds, self._next_turn = 1 / (FRAMES_PER_CORE * usable_cores()), 0.0
        self._open = True
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()
        self._accepting = threading.Thread(target=self._accept, daemon=True)
        self._accepting.start()

    def close(self) -> None:
        self._open = False
        self._tasks.put(None)
        self._thread.join()
        self._dispatcher.close()
        self._stop_accepting()
        for channel in self._channels.values():
            channel.close()

    def _stop_accepting(self) -> None:
        """Wake the accepting thread with a last connection, and then close the listener.

        Closing alone would leave it in `accept`, on a descriptor that another socket may get next.
        """

        def connect() -> None:
            with suppress(OSError):
                Client(self.address.path).close()

        # An app stalled in its handshake can block both `connect` and the accepting thread.
        threading.Thread(target=connect, daemon=True).start()
        self._accepting.join(timeout=1)
        self._listener.close()

    def _accept(self) -> None:
        while self._open:
            try:
                self._tasks.put(partial(self._add_app, self._listener.accept()))
            except (OSError, EOFError, AuthenticationError):  # it left, or we are out of files
                time.sleep(TICK_SECONDS)

    def _add_app(self, app: Connection) -> None:
        self._channels[app] = Channel(
            app,
            lambda request: self._tasks.put(partial(self._handle, app, request)),
            lambda: self._tasks.put(partial(self._remove_app, app)),
        )

    def _remove_app(self, app: Connection) -> None:
        for key in [key for key in self._viewers if key[0] is app]:
            self._cancel(key)
        del self._channels[app]

    def _handle(self, app: Connection, request: Request) -> None:
        key = app, request.job
        with self._reporting(key):
            match request:
                case StartRun(_, source):
                    if isinstance(source, Recipe) or request.continues:
                        check_size(request.recipe)
                    self._viewers[key] = RunViewer(request, self._cache)
                case Call():
                    self._viewers[key] = CallViewer(request, self._cache)
                case Control() if isinstance(viewer := self._viewers.get(key), RunViewer):
                    if request.action == "train-on":
                        check_size(viewer.recipe)  # a finished run of any size may be opened
                    viewer.control(request)
                case Cancel():
                    self._cancel(key)

    def _cancel(self, key: _AppJob) -> None:
        if viewer := self._viewers.pop(key, None):
            viewer.close()

    @contextmanager
    def _reporting(self, key: _AppJob) -> Iterator[None]:
        """Turn a job's failure into a message to its app, so that the class goes on."""
        try:
            yield
        except Exception as error:
            self._cancel(key)
            self._channels[key[0]].send(Failed.because_of(key[1], error))

    def _work(self) -> None:
        while self._open:
            playing = any(viewer.playing for viewer in self._viewers.values())
            with suppress(queue.Empty):
                if task := self._tasks.get(timeout=TICK_SECONDS if playing else None):
                    task()
            self._poll_viewers(time.monotonic())

    def _poll_viewers(self, now: float) -> None:
        """Send what is due. Turns are evenly spaced, so that the apps do not all draw at once."""
        for key, viewer in list(self._viewers.items()):  # whoever has waited longest is first
            with self._reporting(key):
                for reply in viewer.poll(now, its_turn=now >= self._next_turn):
                    self._send(key, reply, now)

    def _send(self, key: _AppJob, reply: Reply, now: float) -> None:
        self._channels[key[0]].send(reply)
        self._viewers[key] = self._viewers.pop(key)
        if now >= self._next_turn:
            self._next_turn = max(self._next_turn, now - TICK_SECONDS) + self._turn_seconds
        if isinstance(reply, Done | Failed):
            self._cancel(key)
