"""What differs between the app on a student's own computer and the app served by a teacher's."""

import io
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from textual.app import App

from arithnet.errors import ArithnetError
from arithnet.storage.atomic import atomic_write
from arithnet.storage.paths import make_folder, unused_name, working_folder
from arithnet.tui.widgets.dialogs import SaveDialog
from arithnet.workers.client import Connect, WorkerConnection, WorkerProcess
from arithnet.workers.messages import Reply
from arithnet.workers.pool import WorkerPool

MAX_KEPT_FILES = 50  # for each student of a served class


class Host:
    """The student's own."""

    # On a shared one, no path is typed, no student's code is run, and the arena is the quick one.
    is_shared = False

    def connect(self, on_reply: Callable[[Reply], None]) -> WorkerConnection:
        return WorkerProcess(on_reply)

    def pool(self, limit: int) -> WorkerPool:
        return WorkerPool(limit)

    def save(
        self, app: App[Any], title: str, name: str, content: bytes, folder: Path | None = None
    ) -> None:
        """Give the student a file. `folder` is for one that the app may want to open again."""
        app.push_screen(SaveDialog(title, folder or working_folder(), name, content))


class ServedHost(Host):
    is_shared = True

    def __init__(self, connect: Connect) -> None:
        self._connect = connect

    def connect(self, on_reply: Callable[[Reply], None]) -> WorkerConnection:
        return self._connect(on_reply)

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


def _keep_copy(folder: Path, name: str, content: bytes) -> bool:
    with suppress(ArithnetError, OSError):
        make_folder(folder)
        if len(list(folder.iterdir())) < MAX_KEPT_FILES:
            atomic_write(folder / unused_name(folder, name), content)
            return True
    return False
