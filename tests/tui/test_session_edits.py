"""Edits that cross the trainer's frames on the way."""

import pytest

from arithnet.tui.session import Session
from arithnet.workers.live_run import LiveRun
from arithnet.workers.messages import Control, StartRun
from tests.helpers import small_recipe

A, B = "weight[0,0,0]", "weight[0,0,1]"


class SlowWorker:
    """Takes a turn only when told to."""

    alive = True

    def send(self, request):
        if isinstance(request, StartRun):
            self.live = LiveRun(request.job, request.source)
        elif isinstance(request, Control):
            self.live.control(request)


def started():
    worker, recipe = SlowWorker(), small_recipe("arithmetic", unit="linear")
    session = Session(recipe, lambda deliver: worker, list, list)
    session.start(recipe)

    def turn():
        session.receive(worker.live.take_turn())

    turn()
    return session, worker.live, turn


def test_an_edit_is_kept_though_another_comes_before_any_step():
    session, live, turn = started()
    session.edit({A: 5.0})
    session.toggle()
    session.edit({B: 3.0})
    turn()
    assert [each.weight for each in live.run.recipe.hand_changes] == [A, B]


def test_an_edit_that_crosses_the_last_frame_trains_on():
    session, live, turn = started()
    session.toggle()
    while not (last := live.take_turn()).snapshot.status.over:
        pass
    session.edit({A: 5.0})
    session.toggle()
    session.receive(last)
    assert (session.over, session.playing) == (False, True)
    while not session.over:
        turn()
    assert session.frame.snapshot.step == 24


def test_a_neuron_that_was_off_before_can_be_switched_to_and_fro():
    session, live, turn = started()
    session.edit({A: "off"})
    session.step()
    for value in ("on", "off", "on"):
        turn()
        session.edit({A: value})
    turn()
    assert live.run.recipe.hand_changes[-1] == (1, A, "on")


@pytest.mark.parametrize("value", [5.0, "off"])
@pytest.mark.parametrize("is_reopened", [False, True])
def test_step_after_an_edit_to_a_finished_run_is_one_step(monkeypatch, value, is_reopened):
    session, live, turn = started()
    session.toggle()
    while not session.over:
        turn()
    if is_reopened:
        session.open(session.checkpoint())
        live = session.worker.live
        turn()
    control = live.control
    monkeypatch.setattr(live, "control", lambda each: (control(each), turn()))  # none is batched
    session.edit({A: value})
    session.step()
    turn()
    assert (session.frame.snapshot.step, session.frame.snapshot.status) == (13, "paused")
