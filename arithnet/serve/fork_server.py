"""The parent of students' apps. It loads what they have in common, and then forks for each.

It runs on Linux only, and never opens a student's folder. `launcher.py` is the other end.
"""

import gc
import json
import os
import pkgutil
import signal
import socket
import sys
from contextlib import suppress
from importlib import import_module

from arithnet import tui
from arithnet.course.lessons.library import Library
from arithnet.experiments import catalogue
from arithnet.serve import student_app

MAX_REQUEST_BYTES = 1 << 18


def _load_what_apps_share() -> None:
    """Load the modules and the lessons. Drawing an app here too would cost each fork 4 MB."""
    os.environ["ARITHNET_HOME"] = os.devnull  # so that it can neither read nor keep anything
    screens = [each.name for each in pkgutil.walk_packages(tui.__path__, "arithnet.tui.")]
    for name in (*screens, "arithnet.figures.sheet", "arithnet.serve.browser_driver", "plotext"):
        import_module(name)
    for name in catalogue.experiment_names():
        catalogue.models_of(catalogue.plan(name))
    Library()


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
    _load_what_apps_share()
    gc.freeze()  # a collection writes to all that it searches, and would copy the shared pages
    status = _fork_for_each(socket.socket(fileno=0))
    gc.enable()
    os.write(status, b"%d\n" % os.getpid())
    if student_app.run() == 0:
        os.write(status, b"done\n")


if __name__ == "__main__":
    main()
