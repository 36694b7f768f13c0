"""How the app differs when it runs on the teacher's computer, for a student's browser."""

import io
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from textual.app import App

from arithnet.errors import ArithnetError
from arithnet.storage.atomic import atomic_write
from arithnet.storage.paths import make_folder, unused_name
from arithnet.tui.host import Host
from arithnet.workers.client import Connect, WorkerConnection
from arithnet.workers.messages import Failed, Reply
from arithnet.workers.pool import WorkerPool

MAX_KEPT_FILES = 50  # for each student of a served class


class ServedHost(Host):
    """Trains on the class's shared workers, and gives files as downloads."""

    allows_paths = allows_code = allows_long_arenas = allows_devices = asks_for_name = False
    window, resize_advice, quit_advice = "window", "zoom out", ""
    copy_advice = "This names the run's seed and settings. It is on the clipboard, for your notes."

    def __init__(self, connect: Connect) -> None:
        super().__init__()
        self._connect = connect

    def connect(self, on_reply: Callable[[Reply], None]) -> WorkerConnection:
        return self._connect(lambda reply: on_reply(_without_commands(reply)))

    def pool(self, limit: int) -> WorkerPool:
        return WorkerPool(1, self._connect)

    def save(
        self, app: App[Any], title: str, name: str, content: bytes, folder: Path | None = None
    ) -> None:
        size = str(len(content))  # so that the server can tell whether all of it has come
        app.deliver_binary(io.BytesIO(content), save_directory=".", save_filename=name, name=size)
        message = f"{name} is in your browser's downloads."
        if folder:
            kept = _keep_copy(folder, name, content)
            message += " Ctrl+O opens it again." if kept else " There is no room for a copy here."
        app.notify(message, markup=False, timeout=6)


def _without_commands(reply: Reply) -> Reply:
    """An error's cause, less any advice to run a command: a browser has nowhere to type one."""
    if not isinstance(reply, Failed):
        return reply
    cause, *advice = reply.message.split("\n")
    kept = (line for line in advice if not re.search(r"--\w|arithnet \w", line))
    return reply._replace(message="\n".join([cause, *kept]))


def _keep_copy(folder: Path, name: str, content: bytes) -> bool:
    with suppress(ArithnetError, OSError):
        make_folder(folder)
        if len(list(folder.iterdir())) < MAX_KEPT_FILES:
            atomic_write(folder / unused_name(folder, name), content)
            return True
    return False
