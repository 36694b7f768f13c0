"""The hub, with the app's own `Session` at the other end of each line."""

import math
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from multiprocessing.connection import Client
from unittest.mock import Mock

import numpy as np
import pytest

from arithnet.compare.arena.plan import plan_arena
from arithnet.compare.arena.runner import ArenaRunner
from arithnet.course.lessons.activities import TrainActivity
from arithnet.course.lessons.library import Library
from arithnet.experiments import catalogue
from arithnet.runs.results import Status
from arithnet.serve.shared_training import recordings
from arithnet.serve.shared_training.hub import Hub, check_size
from arithnet.serve.shared_training.viewers import RunViewer
from arithnet.tui.session import Session
from arithnet.workers.messages import Call, Cancel, Control, Disown, Failed, Frame, Item, StartRun
from arithnet.workers.pool import WorkerPool
from arithnet.workers.worker import Worker
from tests.helpers import eventually, shipped, small_recipe
from tests.thread_worker import ThreadWorker

SHORT, ENDLESS = small_recipe("arithmetic", steps=60), small_recipe("arithmetic", steps=10**7)


class CountingWorker(ThreadWorker):
    def __init__(self, workers, on_reply):
        super().__init__(on_reply, max_seconds=60)
        self.on_reply, self.jobs = on_reply, []
        workers.append(self)

    def send(self, request):
        self.jobs += [request] * isinstance(request, StartRun | Call)
        super().send(request)


@pytest.fixture
def hub(monkeypatch):
    monkeypatch.setattr("arithnet.serve.shared_training.hub.FRAMES_PER_CORE", 100)
    for module in ("recordings", "viewers"):
        monkeypatch.setattr(f"arithnet.serve.shared_training.{module}.MIN_REPLAY_SECONDS", 1)
    workers = []
    hub = Hub(1, partial(CountingWorker, workers))
    hub.workers = workers
    yield hub
    hub.close()


def start(hub, recipe, play=True):
    session = Session(recipe, hub.address.connect, lambda reply: session.receive(reply), list)
    session.start(recipe, play=play)
    return session


def step_of(session):
    return session.frame.snapshot.step if session.frame else -1


def result(session):
    eventually(lambda: session.over)
    assert session.problem == ""
    return session.frame.snapshot.metrics


def alone(recipe):
    return catalogue.start(recipe).finish().metrics


def test_identical_runs_are_trained_once_and_each_is_seen_moving(hub):
    together = [start(hub, SHORT) for _ in range(3)]
    assert [result(each) for each in together] == [alone(SHORT)] * 3
    for each in together:
        each.close()
    late = start(hub, SHORT)
    assert (result(late), len(hub.workers[0].jobs)) == (alone(SHORT), 1)
    assert len(late.snapshots) > 1
    other = SHORT._replace(seed=1)
    assert result(start(hub, other)) == alone(other) != alone(SHORT)


def test_every_chart_begins_to_move_without_waiting_for_its_turn(hub):
    hub._next_turn = math.inf
    sessions = [start(hub, ENDLESS._replace(seed=seed)) for seed in range(3)]
    eventually(lambda: all(step_of(each) > 0 for each in sessions))
    shown = [step_of(each) for each in sessions]
    time.sleep(0.3)
    assert [step_of(each) for each in sessions] == shown  # later frames do wait


def test_a_pause_holds_nobody_else_up(hub):
    pausing, going = start(hub, ENDLESS), start(hub, ENDLESS)
    eventually(lambda: step_of(pausing) > 0)
    pausing.toggle()
    eventually(lambda: pausing.frame.snapshot.status is Status.PAUSED)
    paused_at, was_at = step_of(pausing), step_of(going)
    eventually(lambda: step_of(going) > was_at + 100)
    assert step_of(pausing) == paused_at
    assert bool(pausing.frame.inside)
    pausing.toggle()
    eventually(lambda: step_of(pausing) > was_at + 100)


def test_a_step_and_a_new_rate_apply_at_ones_own_place_and_to_nobody_else(hub, monkeypatch):
    recipe = small_recipe("arithmetic", steps=300)
    usual = start(hub, recipe)
    result(usual)
    monkeypatch.setattr("arithnet.serve.shared_training.viewers.MIN_REPLAY_SECONDS", 9)
    steering = start(hub, recipe)
    eventually(lambda: step_of(steering) > 0)
    steering.toggle()
    eventually(lambda: steering.frame.snapshot.status is Status.PAUSED)
    place = step_of(steering)
    steering.step()
    eventually(lambda: step_of(steering) != place)
    assert step_of(steering) == place + 1
    assert hub.workers[0].jobs[-1].source.steps == place  # continued, not trained again
    steering.set_rate(0.5)
    steering.toggle()
    assert result(steering) == alone(recipe._replace(rate_changes=((place + 1, 0.5),)))
    monkeypatch.setattr("arithnet.serve.shared_training.viewers.MIN_REPLAY_SECONDS", 0.1)
    assert result(start(hub, recipe)) == result(usual) != result(steering)


def test_whoever_is_alone_with_a_run_steers_it_without_training_it_again(hub):
    session = start(hub, ENDLESS)
    eventually(lambda: step_of(session) > 0)
    session.set_rate(0.5)
    eventually(lambda: session.frame.snapshot.learning_rate == 0.5)
    assert len(hub.workers[0].jobs) == 1
    later = start(hub, ENDLESS)
    eventually(lambda: step_of(later) > 0)
    assert later.frame.checkpoint.recipe.rate_changes == ()


def test_a_saved_run_continues_from_its_step(hub):
    run = catalogue.start(SHORT)
    run.step(40)
    session = start(hub, SHORT, play=False)
    session.open(run.checkpoint())
    eventually(lambda: step_of(session) == 40)
    session.toggle()
    assert result(session) == alone(SHORT)
    assert session.snapshots[0].step == 40


def test_a_fault_in_one_job_stops_no_other(hub):
    session = start(hub, SHORT, play=False)
    session.set_pace("fast")
    eventually(lambda: "TypeError" in session.problem)
    assert result(start(hub, SHORT)) == alone(SHORT)


def test_a_slow_pace_shows_single_steps(hub):
    session = start(hub, ENDLESS, play=False)
    session.set_pace(10)
    session.toggle()
    eventually(lambda: step_of(session) >= 3)
    assert step_of(session) < 1000


def test_an_arena_is_trained_once(hub):
    def play():
        runner = ArenaRunner(plan_arena(["nmu"], ["mul"], steps=50, quick=True), fresh=True)
        with WorkerPool(1, hub.address.connect) as pool:
            runner.estimate(pool)
            list(runner.run(pool))
        return runner.runs_left, repr(runner.finished), len(hub.workers[0].jobs)

    first = play()
    assert (first[0], play()) == (0, first)


def test_a_closed_hub_leaves_no_thread_to_take_the_next_hubs_apps():
    before = set(threading.enumerate())
    hub = Hub(1, ThreadWorker)
    result(start(hub, SHORT))
    hub.close()
    eventually(lambda: set(threading.enumerate()) <= before, seconds=20)


def test_a_hub_closes_though_an_app_has_stalled_with_a_full_queue_behind_it(monkeypatch):
    hub, queue_has_room = Hub(1, ThreadWorker), threading.Event()

    def connect(path):
        queue_has_room.wait()
        raise ConnectionRefusedError

    monkeypatch.setattr("arithnet.serve.shared_training.hub.Client", connect)
    with ThreadPoolExecutor() as pool, Client(hub.address.path) as stalled:
        stalled.recv_bytes()  # the hub's challenge, which is never answered
        try:
            assert pool.submit(hub.close).exception(timeout=30) is None
        finally:
            queue_has_room.set()


def test_a_run_that_nobody_watches_is_dropped(hub):
    session = start(hub, ENDLESS)
    eventually(lambda: step_of(session) > 0)
    session.close()
    eventually(lambda: not hub._dispatcher._assignments and not hub._cache._recordings)


def test_recordings_keep_within_their_memory(hub, monkeypatch):
    monkeypatch.setattr(recordings, "BYTES_PER_RECORDING", 450_000)
    monkeypatch.setattr(recordings, "BYTES_IN_ALL", 500_000)
    for seed in range(2):
        session = start(hub, SHORT._replace(seed=seed))
        result(session)
        session.close()
    eventually(lambda: len(hub._cache._recordings) == 1)
    (kept,) = hub._cache._recordings.values()
    steps = [frame.snapshot.step for frame in kept.frames]
    assert (len(steps), steps[0], steps[-1], kept.frames[0].checkpoint.recipe.seed) == (4, 0, 60, 1)


def test_a_dead_trainer_is_a_message_and_is_replaced(hub):
    session = start(hub, ENDLESS)
    eventually(lambda: step_of(session) > 0)
    hub.workers[0].close()
    hub.workers[0].on_reply(Failed(None, "It died."))
    eventually(lambda: session.problem == "It died.")
    session.start(SHORT, play=True)
    assert (result(session), len(hub.workers)) == (alone(SHORT), 2)


def test_a_large_run_is_refused_and_none_in_the_course_is(hub):
    session = start(hub, catalogue.plan("identity", {"width": 1024}))
    eventually(lambda: "the shared trainers allow 64 MB" in session.problem)
    assert hub.workers[0].jobs == []
    for step in (step for lesson in Library().lessons.values() for step in lesson.steps):
        if isinstance(step.activity, TrainActivity):
            check_size(step.activity.solved(step.solution).recipe)


clock = [0.0]


def turns_of(seconds):
    while True:
        clock[0] += seconds
        yield seconds


def test_long_turns_earn_no_more_time_than_short_ones_and_time_runs_out(monkeypatch):
    monkeypatch.setattr(time, "process_time", lambda: clock[0])
    replies = []
    worker = Worker(replies.append, max_seconds=100)
    for job, seconds in enumerate([2.0, 0.09]):
        worker.handle(Call(job, partial(turns_of, seconds)))
    for _ in range(500):
        worker.take_turns()
    greedy, modest = (sum(each.value for each in replies if each.job == job) for job in (0, 1))
    assert greedy == pytest.approx(modest, rel=0.1)
    for _ in range(2000):
        worker.take_turns()
    endings = [each.message for each in replies if not isinstance(each, Item)]
    assert [message[:20] for message in endings] == ["A run may have 100 s"] * 2


@pytest.mark.parametrize("habit", ["restarts", "many jobs"])
def test_time_is_shared_by_student(monkeypatch, habit):
    monkeypatch.setattr(time, "process_time", lambda: clock[0])
    replies = []
    worker = Worker(replies.append)
    worker.handle(Call(0, partial(turns_of, 0.09), "modest"))
    for job in range(1, 500):
        if habit == "restarts" and job > 1:
            worker.handle(Cancel(job - 1))
        worker.handle(Call(job, partial(turns_of, 2.0), "greedy"))
        worker.take_turns()
    modest = sum(each.value for each in replies if each.job == 0)
    assert modest / sum(each.value for each in replies) == pytest.approx(0.5, abs=0.03)


def test_a_shared_job_does_not_wait_behind_the_other_jobs_of_who_asked_first(monkeypatch):
    monkeypatch.setattr(time, "process_time", lambda: clock[0])
    replies = []
    worker = Worker(replies.append)
    for job in range(4):
        worker.handle(Call(job, partial(turns_of, 0.09), "first"))
    worker.handle(Disown(0))
    for _ in range(200):
        worker.take_turns()
    assert sum(each.job == 0 for each in replies) / len(replies) == pytest.approx(0.5, abs=0.03)


def test_a_change_by_hand_to_a_finished_shared_run_is_its_students_alone(hub):
    curious, other = start(hub, SHORT), start(hub, SHORT)
    assert result(curious) == result(other)
    curious.edit({"gate_weight[0,0,0]": 2.0})
    eventually(lambda: curious.frame.snapshot.summary.startswith("Set by hand"))
    curious.toggle()
    assert result(curious)["loss"] == alone(curious.recipe_so_far)["loss"]
    assert (step_of(curious), step_of(other)) == (120, 60)
    assert result(start(hub, SHORT)) == alone(SHORT)


def test_a_run_too_large_for_the_class_cannot_train_on(hub):
    session = start(hub, SHORT, play=False)
    session.open(shipped("fizzbuzz-nalu"))
    eventually(lambda: session.over)
    session.edit({"hidden.gate_weight[0,0]": 1.0})
    session.toggle()
    eventually(lambda: "the shared trainers allow" in session.problem)


@pytest.mark.parametrize(
    ("steps", "pace", "tick"), [(2000, None, 0.02), (900, 300, 0.02), (2000, None, 1)]
)
def test_a_replay_lingers_where_the_clock_has_memorised(steps, pace, tick):
    """Time is made up, and the frames are as far apart as on a quick machine."""
    request = StartRun(1, catalogue.plan("clock", {"steps": steps}, device="cpu"))
    cache, run = recordings.RecordingCache(Mock()), catalogue.start(request.source)
    recording = cache.acquire(request, "the first student")
    for _ in range(10):
        recording._receive(Frame(1, run.snapshot(), run.checkpoint(), None, 0))
        run.step(30)
    viewer, verdicts = RunViewer(request, cache), []
    viewer.control(Control(1, "pace", pace))
    viewer.control(Control(1, "resume"))
    for now in time.monotonic() + np.arange(0, 10, tick):
        list(viewer.poll(now, its_turn=True))
        if viewer._shown is not recording.frames[-1]:
            verdicts.append(viewer._shown.snapshot.summary)
    assert 2.9 < tick * sum("memorised" in each for each in verdicts) < 4.1
