"""A second client on a worker that is running already, and so has torch loaded."""

from collections.abc import Callable, Iterator

from arithnet.workers.client import WorkerConnection
from arithnet.workers.messages import Cancel, Reply, Request


class SharedConnection:
    """Sends calls over another client's connection. Closing it cancels them and nothing else.

    That client supplies unused job numbers, and passes every reply to `receive`.
    """

    def __init__(
        self,
        worker: WorkerConnection,
        job_numbers: Iterator[int],
        on_reply: Callable[[Reply], None],
    ) -> None:
        self.alive = True
        self._worker, self._job_numbers, self._on_reply = worker, job_numbers, on_reply
        self._jobs: dict[int, int] = {}  # this client's number for each, by the worker's

    def send(self, request: Request) -> None:
        if self.alive:
            job = next(self._job_numbers)
            self._jobs[job] = request.job
            self._worker.send(request._replace(job=job))

    def receive(self, reply: Reply) -> None:
        if reply.job is None:
            self._on_reply(reply)
        elif reply.job in self._jobs:
            self._on_reply(reply._replace(job=self._jobs[reply.job]))

    def close(self) -> None:
        self.alive = False
        for job in list(self._jobs):
            self._worker.send(Cancel(job))
