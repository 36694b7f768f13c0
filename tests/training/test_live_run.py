"""A watched run's turns, on a clock that only its snapshots move."""

from types import SimpleNamespace

import pytest

from arithnet.workers.live_run import LiveRun
from arithnet.workers.messages import Control
from tests.helpers import small_recipe


@pytest.mark.parametrize(("snapshot_seconds", "steps_in_a_turn"), [(0, 1), (0.5, 5)])
def test_slow_snapshots_do_not_hold_a_run_below_its_pace(
    monkeypatch, snapshot_seconds, steps_in_a_turn
):
    live, snapshots = LiveRun(1, small_recipe("identity", steps=100)), []
    clock = SimpleNamespace(perf_counter=lambda: len(snapshots) * snapshot_seconds)
    snapshot = live.run.snapshot
    monkeypatch.setattr("arithnet.workers.live_run.time", clock)
    monkeypatch.setattr(live.run, "snapshot", lambda: snapshots.append(snapshot()) or snapshots[-1])
    monkeypatch.setattr(live.run, "advance", lambda seconds, steps: live.run.step(steps))
    live.control(Control(1, "pace", 10))
    live.control(Control(1, "resume"))
    steps = [live.take_turn().snapshot.step for _ in range(3)]
    assert steps == [0, steps_in_a_turn, 2 * steps_in_a_turn]
