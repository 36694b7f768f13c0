"""A worker for each core, for work that comes in many independent jobs."""

import os
import queue
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Self, TypeVar

from arithnet.errors import ArithnetError
from arithnet.runs.checkpoint import Checkpoint
from arithnet.runs.recipe import Recipe
from arithnet.runs.snapshot import Snapshot
from arithnet.training.device import free_memory
from arithnet.workers.calls import device_type, train_to_end, yield_result
from arithnet.workers.client import Connect, WorkerProcess
from arithnet.workers.messages import Call, Done, Failed, Item, Reply

T = TypeVar("T")

WORKER_BYTES = 500_000_000


class Cancelled(Exception):  # noqa: N818
    """The pool was closed while its results were being read."""


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def affordable_workers(limit: int) -> int:
    return max(min(limit, usable_cores(), free_memory() // WORKER_BYTES), 1)


class WorkerPool:
    """Runs functions in at most `limit` workers, as far as cores and memory allow."""

    def __init__(self, limit: int, connect: Connect = WorkerProcess) -> None:
        self._replies: queue.SimpleQueue[tuple[int, Reply] | None] = queue.SimpleQueue()
        size = affordable_workers(limit)
        self._workers = [connect(partial(self._receive, index)) for index in range(size)]

    def __len__(self) -> int:
        return len(self._workers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """End the workers. Another thread may call this, to cancel."""
        self._replies.put(None)
        for worker in list(self._workers):
            worker.close()

    def resolve_device(self, device: str) -> str:
        """The device that the name stands for. A GPU is shared by none but the first worker."""
        (chosen,) = self.map([partial(device_type, device)])
        while chosen != "cpu" and len(self._workers) > 1:
            self._workers.pop().close()
        return chosen

    def map(
        self,
        functions: Sequence[Callable[[], T]],
        on_progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> list[T]:
        """What each function returns, in order."""
        results = {}
        for job, value in self.stream([partial(yield_result, each) for each in functions]):
            results[job] = value
            on_progress(len(results), len(functions))
        return [results[job] for job in range(len(functions))]

    def stream(self, generators: Sequence[Callable[[], Iterator[T]]]) -> Iterator[tuple[int, T]]:
        """Run each generator function in a worker, yielding (its index, what it yielded)."""
        waiting = (Call(job, each) for job, each in enumerate(generators))
        for worker, call in zip(self._workers, waiting, strict=False):
            worker.send(call)
        unfinished = len(generators)
        while unfinished:
            try:
                received = self._replies.get(timeout=0.25)  # Windows sees Ctrl-C only between waits
            except queue.Empty:
                continue
            match received:
                case None:
                    raise Cancelled
                case (_, Item(job, value)):
                    yield job, value
                case (index, Done()):
                    unfinished -= 1
                    if following := next(waiting, None):
                        self._workers[index].send(following)
                case (_, Failed(_, message)):
                    raise ArithnetError(message)

    def train_all(
        self, recipes: Sequence[Recipe], on_progress: Callable[[float], None]
    ) -> Iterator[tuple[Snapshot, Checkpoint]]:
        """Each run's result as it finishes. `on_progress` is told how many runs' worth is done."""
        shares = [0.0] * len(recipes)
        for job, value in self.stream([partial(train_to_end, each) for each in recipes]):
            if isinstance(value, tuple):
                yield value
            else:
                shares[job] = value
                on_progress(sum(shares))

    def _receive(self, index: int, reply: Reply) -> None:
        self._replies.put((index, reply))


class InlinePool(WorkerPool):
    """Runs the jobs in this process, one by one, for functions that cannot be sent to another."""

    def __init__(self) -> None:
        self._replies, self._workers = queue.SimpleQueue(), []

    def __len__(self) -> int:
        return 1

    def stream(self, generators: Sequence[Callable[[], Iterator[T]]]) -> Iterator[tuple[int, T]]:
        return ((job, value) for job, each in enumerate(generators) for value in each())
