import gc
import io
import os
import signal
import sys
import time
from itertools import groupby
from typing import NamedTuple

from arithnet.runs.shipped import shipped_path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings

from arithnet.cli import main
from arithnet.course.lessons.library import Library
from arithnet.runs import checkpoint
from arithnet.workers.garbage import collect_garbage_seldom
from tests.thread_worker import ThreadWorker, give_pools_a_thread

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)  # before -m picks among them
def pytest_collection_modifyitems(items):
    """Tests in a browser are slow. So are a sweep's cases, but for the first of every four."""
    for each in items:
        if "chromium" in each.fixturenames:
            each.add_marker("slow")
    sweeps = (each for each in items if each.get_closest_marker("sweep"))
    for _, cases in groupby(sweeps, lambda each: each.function):
        for index, case in enumerate(cases):
            if index % 4:
                case.add_marker("slow")


def pytest_collection_finish():
    collect_garbage_seldom()
    gc.freeze()  # or each full garbage collection walks all of torch


def pytest_sessionfinish():
    gc.freeze()  # or pytest searches all that the tests left for garbage, several times over


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has a data folder and a working folder of its own."""
    monkeypatch.setenv("ARITHNET_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("COLUMNS", "80")
    for name in ("NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture(autouse=True, scope="session")
def _shipped_lessons_read_once():
    """Hundreds of tests load them all. They are read before any test has patched anything."""
    Library()


@pytest.fixture
def thread_worker(monkeypatch):
    """The app, and any pool of workers, trains in a thread of this process."""
    give_pools_a_thread(monkeypatch)
    monkeypatch.setattr("arithnet.tui.host.WorkerProcess", ThreadWorker)
    # After a key, the pilot waits up to 2 s for the process to go idle, which a trainer never does.
    monkeypatch.setattr("textual._wait.process_time", time.thread_time)


@pytest.fixture
def children_heed_signals():
    """Child processes receive SIGINT and SIGHUP, even if pytest runs under `nohup` or `&`.

    Those ignore the signals, and children inherit that. They do not inherit a handler.
    """
    numbers = (signal.SIGINT, signal.SIGHUP)
    ignored = [each for each in numbers if signal.getsignal(each) == signal.SIG_IGN]
    for number in ignored:
        signal.signal(number, lambda number, frame: None)
    yield
    for number in ignored:
        signal.signal(number, signal.SIG_IGN)


class Result(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs `arithnet WORDS...` in this process."""

    def run(*words, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin))))
        with pytest.raises(SystemExit) as exit_info:
            main([str(word) for word in words])
        return Result(exit_info.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def altered(tmp_path):
    """The path of a copy of a shipped checkpoint, with `change(name, array)` as its weights."""

    def make(experiment, change):
        saved = checkpoint.load(shipped_path(experiment))
        weights = {name: change(name, array) for name, array in saved.weights.items()}
        path = tmp_path / f"altered-{experiment}.safetensors"
        saved._replace(weights=weights).save(path)
        return str(path)

    return make
