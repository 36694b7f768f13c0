import pytest

from tests.thread_trainer import ThreadTrainer


@pytest.fixture
def thread_trainer(monkeypatch):
    monkeypatch.setattr("arithnet.tui.machine.Trainer", ThreadTrainer)
