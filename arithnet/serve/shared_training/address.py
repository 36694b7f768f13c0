"""How a student's app reaches the hub."""

from collections.abc import Callable
from multiprocessing.connection import Client
from typing import Any, NamedTuple

from arithnet.workers.channel import Channel
from arithnet.workers.messages import Call, Failed, Reply, Request, StartRun


class HubAddress(NamedTuple):
    """The hub's private socket or named pipe, and the key to it."""

    path: str
    key: str

    def open(self, on_message: Callable[[Any], None], on_end: Callable[[], None]) -> Channel:
        return Channel(Client(self.path, authkey=self.key.encode()), on_message, on_end)

    def connect(self, on_reply: Callable[[Reply], None]) -> Channel:
        """A channel that the app uses in place of a `WorkerProcess`."""
        return self.open(on_reply, lambda: on_reply(Failed(None, "The class server has stopped.")))


class StudentConnection:
    """A channel to the hub that marks each job as one student's, for a fair share of time."""

    def __init__(self, hub: HubAddress, student: str, on_reply: Callable[[Reply], None]) -> None:
        self._channel, self._student = hub.connect(on_reply), student

    @property
    def alive(self) -> bool:
        return self._channel.alive

    def send(self, request: Request, /) -> None:
        if isinstance(request, StartRun | Call):
            request = request._replace(owner=self._student)
        self._channel.send(request)

    def close(self) -> None:
        self._channel.close()
