"""Two-way messages between two of our own processes, over pipes or a socket."""

import pickle
import queue
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, Any, NamedTuple, Protocol


class Connection(Protocol):
    """Blocking, two-way transport: a `PipeConnection`, or one of multiprocessing's."""

    def send(self, message: Any, /) -> None: ...

    def recv(self) -> Any: ...

    def close(self) -> None: ...


class PipeConnection(NamedTuple):
    """A connection over two pipes. Pickle is safe here, as both ends are ours."""

    reader: IO[bytes]
    writer: IO[bytes]

    def send(self, message: Any) -> None:
        self.writer.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
        self.writer.flush()

    def recv(self) -> Any:
        return pickle.load(self.reader)

    def close(self) -> None:
        with suppress(OSError), self.reader:  # unsent bytes, if the other end has died
            self.writer.close()


def messages(connection: Connection) -> Iterator[Any]:
    """Everything that arrives, until the other end says goodbye with a None or is gone."""
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        yield from iter(connection.recv, None)


class Channel:
    """One end of a connection. Sending never waits, and the callbacks run on another thread."""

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
        """Say goodbye with a None, since closing a socket would not wake its reader."""
        self.alive = False
        self._outbox.put(None)

    def _write(self) -> None:
        with suppress(OSError):  # the reader finds out too
            while (message := self._outbox.get()) is not None:
                self._connection.send(message)
            self._connection.send(None)

    def _read(self) -> None:
        for message in messages(self._connection):
            self._on_message(message)
        unexpected = self.alive
        self.close()
        self._writer.join()
        self._connection.close()
        if unexpected:
            self._on_end()
