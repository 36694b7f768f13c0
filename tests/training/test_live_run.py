"""A watched run's turns, on a clock that only its snapshots move."""

from types import SimpleNamespace

import pytest
import torch

import arithnet
from arithnet.workers.live_run import LiveRun
from arithnet.workers.messages import Control
from tests.helpers import small_recipe


@pytest.mark.parametrize(
    ("snapshot_seconds", "steps"),
    [
        ([0, 0, 0, 0, 0], [0, 1, 2, 3, 4]),
        ([0.5, 0.5, 0.5, 0.5, 0.5], [0, 2, 6, 11, 16]),
        ([0, 5, 0, 0, 0], [0, 1, 3, 4, 5]),
    ],
)
def test_slow_snapshots_lengthen_a_paced_runs_turns_but_one_stall_hardly_does(
    monkeypatch, snapshot_seconds, steps
):
    live, snapshots = LiveRun(1, small_recipe("identity", steps=100)), []
    clock = SimpleNamespace(perf_counter=lambda: sum(snapshot_seconds[: len(snapshots)]))
    snapshot = live.run.snapshot
    monkeypatch.setattr("arithnet.workers.live_run.time", clock)
    monkeypatch.setattr(live.run, "snapshot", lambda: snapshots.append(snapshot()) or snapshots[-1])
    monkeypatch.setattr(live.run, "advance", lambda seconds, steps: live.run.step(steps))
    live.control(Control(1, "pace", 10))
    live.control(Control(1, "resume"))
    assert [live.take_turn().snapshot.step for _ in steps] == steps


def test_a_stopped_run_that_cannot_go_on_still_opens():
    def counted(inputs, outputs):
        unit, calls = torch.nn.Linear(inputs, outputs), []
        unit.register_forward_hook(lambda *_: calls.append(1))
        return unit

    run = arithnet.start("arithmetic", unit=counted, steps=20, points=20, device="cpu")
    run.step(5)
    opened = LiveRun(1, run.checkpoint()).run
    assert (opened.steps_done, opened.status) == (5, "stopped")
