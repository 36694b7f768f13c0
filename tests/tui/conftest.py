import pytest

from tests.thread_worker import ThreadWorker


@pytest.fixture
def thread_worker(monkeypatch):
    monkeypatch.setattr("arithnet.tui.host.WorkerProcess", ThreadWorker)
