import time

import pytest

from tests.thread_worker import ThreadWorker


@pytest.fixture
def thread_worker(monkeypatch):
    monkeypatch.setattr("arithnet.tui.host.WorkerProcess", ThreadWorker)
    # After a key, the pilot waits up to 2 s for the process to go idle, which a trainer never does.
    monkeypatch.setattr("textual._wait.process_time", time.thread_time)
