"""The worker process: it gives each of its jobs a short turn, for as long as its parent lives."""

import math
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from arithnet.errors import ArithnetError
from arithnet.training.device import require_torch
from arithnet.workers.channel import PipeConnection, messages
from arithnet.workers.garbage import collect_garbage_seldom
from arithnet.workers.live_run import FRAME_SECONDS, LiveRun
from arithnet.workers.messages import (
    Call,
    Cancel,
    Control,
    Disown,
    Done,
    Failed,
    Item,
    Reply,
    Request,
    StartRun,
)

LONG_TURN_SECONDS = 0.3

_END = object()


class LiveCall:
    """A `Call` as a worker's job. Each turn takes one value from it."""

    due_at = 0.0

    def __init__(self, request: Call) -> None:
        self._job = request.job
        self._values = request.function()

    def take_turn(self) -> Item | Done:
        value = next(self._values, _END)
        return Done(self._job) if value is _END else Item(self._job, value)


@dataclass
class _Job:
    work: LiveRun | LiveCall
    owner: str | int
    spent: float = 0.0  # seconds of processor time


class Worker:
    """A scheduler that gives owners equal shares of the time, and a job up to `max_seconds`."""

    def __init__(self, reply: Callable[[Reply], None], max_seconds: float = math.inf) -> None:
        self.reply, self._max_seconds = reply, max_seconds
        self._jobs: dict[int, _Job] = {}  # whichever has waited longest is first
        # An owner whose turns are long sits out rounds to repay them, even after a restart.
        self._debts: dict[str | int, float] = {}
        self._rest = 0.0  # seconds to leave free before the next round
        self._round_ended = time.perf_counter()

    def serve(self, requests: "queue.SimpleQueue[Request]") -> None:
        while True:
            with suppress(queue.Empty):
                self.handle(requests.get(timeout=self._seconds_idle()))
                while True:
                    self.handle(requests.get_nowait())
            self.take_turns()

    def handle(self, request: Request) -> None:
        with self._reporting(request.job):
            match request:
                case StartRun(job, source, owner):
                    self._jobs[job] = _Job(LiveRun(job, source), owner or job)
                case Control(job) if job in self._jobs:
                    run = self._jobs[job].work
                    assert isinstance(run, LiveRun)
                    run.control(request)
                case Call(job, _, owner):
                    self._jobs[job] = _Job(LiveCall(request), owner or job)
                case Disown(job) if job in self._jobs:
                    self._jobs[job].owner = job
                case Cancel(job):
                    self._jobs.pop(job, None)

    def take_turns(self) -> None:
        """One round: a turn for each owner who has a job due and is not in debt."""
        now = time.perf_counter()
        due = {
            job.owner: number
            for number, job in reversed(self._jobs.items())
            if job.work.due_at <= now
        }
        if due:
            self._repay(due.keys(), now)
        for owner, number in due.items():
            if self._debts.get(owner, 0) < FRAME_SECONDS / 2:
                job = self._jobs[number] = self._jobs.pop(number)
                with self._reporting(number):
                    self._give_turn(job)
        self._round_ended = time.perf_counter()

    def _repay(self, waiting: Collection[str | int], now: float) -> None:
        """Lower every debt by enough to let one of the waiting owners run."""
        repaid = max(min(self._debts.get(owner, 0) for owner in waiting), FRAME_SECONDS)
        others = (job.work.due_at for job in self._jobs.values() if job.owner not in waiting)
        self._rest = 0.0
        if repaid > LONG_TURN_SECONDS and (soonest := min(others, default=math.inf)) < math.inf:
            # Another's run is only between frames, so a long turn is repaid in real time.
            repaid, self._rest = now - self._round_ended, min(soonest - now, FRAME_SECONDS)
        self._debts = {owner: debt - repaid for owner, debt in self._debts.items() if debt > repaid}

    def _give_turn(self, job: _Job) -> None:
        if job.spent > self._max_seconds:
            raise ArithnetError(
                f"A run may have {self._max_seconds:g} s of the shared trainers' time, and this "
                "one has used it. Choose fewer steps or a smaller network."
            )
        began = time.process_time()
        reply = job.work.take_turn()
        took = time.process_time() - began
        job.spent += took
        self._debts[job.owner] = self._debts.get(job.owner, 0) + took
        if isinstance(reply, Done):
            del self._jobs[reply.job]
        self.reply(reply)

    def _seconds_idle(self) -> float:
        soonest = min((job.work.due_at for job in self._jobs.values()), default=math.inf)
        return min(max(soonest - time.perf_counter(), self._rest), 3600)

    @contextmanager
    def _reporting(self, job: int) -> Iterator[None]:
        """Turn a job's failure into a message to its client, so that the other jobs go on."""
        try:
            yield
        except Exception as error:
            self._jobs.pop(job, None)
            self.reply(Failed.because_of(job, error))


def _listen(parent: PipeConnection, requests: "queue.SimpleQueue[Request]") -> None:
    for request in messages(parent):
        requests.put(request)
    os._exit(0)  # the parent has gone: leave now, even in the middle of a step


def main() -> None:
    collect_garbage_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The pipes get descriptors of their own, so that a stray print cannot garble a message, and
    # so that on Windows a blocked read does not hold up a library that looks at standard input.
    parent = PipeConnection(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(sys.stderr.fileno(), 1)
    requests: queue.SimpleQueue[Request] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(parent, requests), daemon=True).start()
    with suppress(ArithnetError):  # a job that needs torch will say what is wrong
        require_torch()
    Worker(parent.send, max_seconds=float(sys.argv[1])).serve(requests)


if __name__ == "__main__":
    main()
