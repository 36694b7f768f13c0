"""Messages between the hub and an app, over a private socket or named pipe with a key."""

import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Client
from typing import Any, NamedTuple, Protocol

from arithnet.workers.messages import Failed, Reply


class Connection(Protocol):
    """multiprocessing's, whose class differs by system."""

    def send(self, message: Any, /) -> None: ...

    def recv(self) -> Any: ...

    def close(self) -> None: ...


class Channel:
    """Either end. Sending never waits, and the callbacks are called on another thread."""

    def __init__(
        self, connection: Connection, on_message: Callable[[Any], None], on_end: Callable[[], None]
    ) -> None:
        self.alive = True
        self._connection, self._on_message, self._on_end = connection, on_message, on_end
        self._outbox: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._writer = threading.Thread(target=self._write, daemon=True)
        self._writer.start()
        threading.Thread(target=self._read, daemon=True).start()

    def send(self, message: object) -> None:
        self._outbox.put(message)

    def close(self) -> None:
        """Closing a socket does not wake its reader, so each end says goodbye with a None."""
        self.alive = False
        self._outbox.put(None)

    def _write(self) -> None:
        with suppress(OSError):  # the reader finds out too
            while (message := self._outbox.get()) is not None:
                self._connection.send(message)
            self._connection.send(None)

    def _read(self) -> None:
        with suppress(EOFError, OSError):
            while (message := self._connection.recv()) is not None:
                self._on_message(message)
        unexpected = self.alive
        self.close()
        self._writer.join()
        self._connection.close()
        if unexpected:
            self._on_end()


class HubAddress(NamedTuple):
    path: str
    key: str

    def open(self, on_message: Callable[[Any], None], on_end: Callable[[], None]) -> Channel:
        return Channel(Client(self.path, authkey=self.key.encode()), on_message, on_end)

    def connect(self, on_reply: Callable[[Reply], None]) -> Channel:
        """A stand-in for a `WorkerProcess`."""
        return self.open(on_reply, lambda: on_reply(Failed(None, "The class server has stopped.")))
