"""How a student's app reaches the hub."""

from collections.abc import Callable
from multiprocessing.connection import Client
from typing import NamedTuple

from arithnet.workers.channel import Channel
from arithnet.workers.messages import Call, Failed, Reply, StartRun


class HubAddress(NamedTuple):
    """The hub's private socket or named pipe, and the key to it."""

    path: str
    key: str

    def connect(self, on_reply: Callable[[Reply], None], student: str = "") -> "HubChannel":
        return HubChannel(self, on_reply, student)


class HubChannel(Channel):
    """What an app has in place of a `WorkerProcess`. Its jobs take one student's share of time."""

    def __init__(self, hub: HubAddress, on_reply: Callable[[Reply], None], student: str) -> None:
        self._student, stopped = student, Failed(None, "The class server has stopped.")
        connection = Client(hub.path, authkey=hub.key.encode())
        super().__init__(connection, on_reply, lambda: on_reply(stopped))

    def send(self, message: object) -> None:
        if isinstance(message, StartRun | Call):
            message = message._replace(owner=self._student)
        super().send(message)
