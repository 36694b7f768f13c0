"""A trainer process, as seen from the process that started it."""

import math
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

from arithnet.workers.messages import Failed, Reply, Request, read, write


class WorkerConnection(Protocol):
    """A `WorkerProcess` of one's own, or a line to shared ones."""

    @property
    def alive(self) -> bool: ...

    def send(self, request: Request, /) -> None: ...

    def close(self) -> None: ...


Connect = Callable[[Callable[[Reply], None]], WorkerConnection]  # given where replies should go


class WorkerProcess:
    """Starts at once, to load torch in the background. `on_reply` is called on another thread.

    It is a plain child on pipes: multiprocessing cannot start one from inside a Textual app, and
    a closed pipe tells the child that its parent has gone, however that came about.
    """

    def __init__(
        self, on_reply: Callable[[Reply], None], seconds_per_job: float = math.inf
    ) -> None:
        self._on_reply = on_reply
        self._closed = False
        self._requests: queue.SimpleQueue[Request | None] = queue.SimpleQueue()
        self._process = subprocess.Popen(
            # -P: a student's own torch.py or random.py in this folder must not be imported.
            [sys.executable, "-P", "-m", "arithnet.workers.worker", str(seconds_per_job)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )
        for target in (self._send_requests, self._read_replies):
            threading.Thread(target=target, daemon=True).start()

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def alive(self) -> bool:
        return not self._closed and self._process.poll() is None

    def send(self, request: Request) -> None:
        self._requests.put(request)

    def close(self) -> None:
        self._closed = True
        self._process.kill()
        self._process.wait()

    def _send_requests(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as pipe:  # the reader reports a dead trainer
            while request := self._requests.get():
                write(pipe, request)

    def _read_replies(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            while reply := read(pipe):
                self._on_reply(reply)
        self._requests.put(None)
        code = self._process.wait()
        if not self._closed:
            self._on_reply(Failed(None, f"The trainer process ended unexpectedly (code {code})."))
