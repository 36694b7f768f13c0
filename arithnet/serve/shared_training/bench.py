"""The trainer processes, and which job is on which."""

from collections.abc import Callable
from functools import partial
from itertools import count
from typing import NamedTuple

from arithnet.workers.client import Connect, TrainerLine
from arithnet.workers.messages import Action, Call, Failed, Forget, Reply, StartRun, Steer


class _Place(NamedTuple):
    trainer: int
    on_reply: Callable[[Reply], None]


class Bench:
    """`defer` must run the function that it is given on the thread that uses the bench."""

    def __init__(
        self, size: int, connect: Connect, defer: Callable[[Callable[[], None]], None]
    ) -> None:
        def start_trainer(index: int) -> TrainerLine:
            return connect(lambda reply: defer(partial(self._receive, index, reply)))

        self._start_trainer = start_trainer
        self._trainers = [start_trainer(index) for index in range(size)]
        self._numbers = count(1)
        self._places: dict[int, _Place] = {}

    def start(self, request: StartRun | Call, on_reply: Callable[[Reply], None]) -> int:
        """Give it to the trainer with the fewest jobs, and return its number on the bench."""
        taken = [place.trainer for place in self._places.values()]
        index, job = min(range(len(self._trainers)), key=taken.count), next(self._numbers)
        if not self._trainers[index].alive and index not in taken:
            self._trainers[index] = self._start_trainer(index)
        self._places[job] = _Place(index, on_reply)
        self._trainers[index].send(request._replace(job=job))
        return job

    def steer(self, job: int, action: Action, value: object = None) -> None:
        if place := self._places.get(job):
            self._trainers[place.trainer].send(Steer(job, action, value))

    def forget(self, job: int) -> None:
        if place := self._places.pop(job, None):
            self._trainers[place.trainer].send(Forget(job))

    def close(self) -> None:
        for trainer in self._trainers:
            trainer.close()

    def _receive(self, index: int, reply: Reply) -> None:
        if isinstance(reply, Failed) and reply.job is None:
            for place in [each for each in self._places.values() if each.trainer == index]:
                place.on_reply(reply)
        elif reply.job in self._places:
            self._places[reply.job].on_reply(reply)
