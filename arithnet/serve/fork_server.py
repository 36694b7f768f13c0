"""The parent of students' apps. It loads and draws one app for nobody, and then forks for each.

It runs on Linux only, and never opens a student's folder. `launcher.py` is the other end.
"""

import asyncio
import gc
import json
import os
import signal
import socket
import sys
from contextlib import suppress

from arithnet.course.students.context import CourseContext
from arithnet.experiments import catalogue
from arithnet.serve import student_app
from arithnet.serve.host import ServedHost
from arithnet.tui.app import PANES, ArithnetApp
from arithnet.tui.widgets.figure_view import drawing_thread

MAX_REQUEST_BYTES = 1 << 18


class _NoWorker:
    """A connection on which nothing is ever answered."""

    alive = True

    def send(self, request: object) -> None: ...

    def close(self) -> None: ...


async def _draw_an_app() -> None:
    """Fill the caches of Python, Textual and the lessons, which every fork then shares."""
    os.environ["ARITHNET_HOME"] = os.devnull  # so that it can neither read nor keep anything
    host = ServedHost(lambda on_reply: _NoWorker())
    app = ArithnetApp(student_app.opening_recipe("cpu"), CourseContext(), host=host)
    async with app.run_test() as pilot:
        for key in "eck":  # the dialogs of experiments, settings and terms, which load on use
            await pilot.press(key, "escape")
        for pane in PANES:
            await app.action_show_pane(pane)
            await pilot.pause(0)
    for name in catalogue.experiment_names():
        catalogue.models_of(catalogue.plan(name))
    # A fork has none of its parent's threads.
    drawing_thread().shutdown()
    drawing_thread.cache_clear()


def _fork_for_each(requests: socket.socket) -> int:
    """Returns only in a fork, once that has the student's terminal, with its status socket."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that no fork needs waiting for
    while True:
        request, descriptors, *_ = socket.recv_fds(requests, MAX_REQUEST_BYTES, 2)
        if not request:  # the server has gone
            sys.exit()
        terminal, status = descriptors
        with suppress(OSError):  # there is no room for another process
            if os.fork() == 0:
                break
        os.close(terminal)
        os.close(status)

    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.environ.update(json.loads(request))
    requests.detach()
    os.dup2(terminal, 0)
    os.dup2(terminal, 1)
    os.close(terminal)
    return status


def main() -> None:
    gc.disable()
    asyncio.run(_draw_an_app())
    gc.freeze()  # a collection writes to all that it searches, and would copy the shared pages
    status = _fork_for_each(socket.socket(fileno=0))
    gc.enable()
    os.write(status, b"%d\n" % os.getpid())
    if student_app.run() == 0:
        os.write(status, b"done\n")


if __name__ == "__main__":
    main()
