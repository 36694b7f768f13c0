"""A watched run's turns, on a clock that only its snapshots move."""

from types import SimpleNamespace

import pytest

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
