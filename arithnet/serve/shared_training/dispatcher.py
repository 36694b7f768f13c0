"""The worker processes, and which job is on which."""

from collections.abc import Callable
from functools import partial
from itertools import count
from typing import NamedTuple

from arithnet.workers.client import Connect, WorkerConnection
from arithnet.workers.messages import Action, Call, Cancel, Control, Disown, Failed, Reply, StartRun


class _Assignment(NamedTuple):
    worker: int
    on_reply: Callable[[Reply], None]


class Dispatcher:
    """Gives each job to the least busy worker. `defer` runs a function on the hub's thread."""

    def __init__(
        self, size: int, connect: Connect, defer: Callable[[Callable[[], None]], None]
    ) -> None:
        def start_worker(index: int) -> WorkerConnection:
            return connect(lambda reply: defer(partial(self._receive, index, reply)))

        self._start_worker = start_worker
        self._workers = [start_worker(index) for index in range(size)]
        self._numbers = count(1)
        self._assignments: dict[int, _Assignment] = {}

    def start(self, request: StartRun | Call, on_reply: Callable[[Reply], None]) -> int:
        """Give a job to the worker with the fewest, and return its number here."""
        taken = [assignment.worker for assignment in self._assignments.values()]
        index, job = min(range(len(self._workers)), key=taken.count), next(self._numbers)
        if not self._workers[index].alive and index not in taken:
            self._workers[index] = self._start_worker(index)
        self._assignments[job] = _Assignment(index, on_reply)
        self._workers[index].send(request._replace(job=job))
        return job

    def control(self, job: int, action: Action, value: object = None) -> None:
        if assignment := self._assignments.get(job):
            self._workers[assignment.worker].send(Control(job, action, value))

    def disown(self, job: int) -> None:
        if assignment := self._assignments.get(job):
            self._workers[assignment.worker].send(Disown(job))

    def cancel(self, job: int) -> None:
        if assignment := self._assignments.pop(job, None):
            self._workers[assignment.worker].send(Cancel(job))

    def close(self) -> None:
        for worker in self._workers:
            worker.close()

    def _receive(self, index: int, reply: Reply) -> None:
        if isinstance(reply, Failed) and reply.job is None:
            for assignment in [each for each in self._assignments.values() if each.worker == index]:
                assignment.on_reply(reply)
        elif reply.job in self._assignments:
            self._assignments[reply.job].on_reply(reply)
