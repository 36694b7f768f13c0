import asyncio
import os
import queue
import random

import pytest
from textual import events
from textual.geometry import Size

from arithnet.errors import ArithnetError
from tests.tui.driving import at_the_app

# Without q, which quits, and /, which would let a file be saved outside the test's folder.
KEYS = [
    *"1234567" * 2,
    *"abcdefghijlmnoprstuvwxyz0789.,*[]?+-=é",
    *["space", "enter", "escape"] * 5,
]
KEYS += ["up", "down", "left", "right", "tab", "home", "end", "pagedown", "backspace"]
KEYS += [f"ctrl+{letter}" for letter in "norspzac"]
NAMES = {"?": "question_mark", "+": "plus", "-": "minus", "=": "equals_sign"}
SIZES = [(80, 24), (80, 24), (120, 40), (200, 50), (30, 8), (1, 1)]


@pytest.mark.usefixtures("thread_worker")
@pytest.mark.parametrize("length", [250, pytest.param(1500, marks=pytest.mark.slow)])
async def test_a_storm_of_keys_clicks_and_resizes_crashes_nothing(monkeypatch, length):
    def no_pool(pool, limit):
        pool._workers, pool._replies = [], queue.SimpleQueue()

    def refuse(pool, device):
        raise ArithnetError("No trainers in a storm.")

    monkeypatch.setattr("arithnet.workers.pool.WorkerPool.__init__", no_pool)
    monkeypatch.setattr("arithnet.workers.pool.WorkerPool.resolve_device", refuse)
    monkeypatch.setattr(
        "arithnet.tui.panes.lessons.exercise_drivers.first_failure",
        lambda *args: "No tests either.",
    )
    rng = random.Random(int(os.environ.get("STORM_SEED", "0")))
    async with at_the_app(paints=True) as student:
        app = student.app
        monkeypatch.setattr(app, "exit", lambda *args, **options: None)  # a click may hit Quit
        student.session.set_pace(10)
        for count in range(length):
            chance = rng.random()
            if chance < 0.01:
                size = app._driver._size = Size(*rng.choice(SIZES))
                app.post_message(events.Resize(size, size))
            elif chance < 0.2:
                x, y = rng.randrange(app.size.width), rng.choice([0, 1, 22, rng.randrange(24)])
                for kind in (events.MouseDown, events.MouseUp):
                    app.post_message(kind(None, x, y, 0, 0, 1, False, False, False, x, y))
            else:
                key = rng.choice(KEYS)
                character = key if len(key) == 1 else " " if key == "space" else None
                app.post_message(events.Key(NAMES.get(key, key), character))
            if count % 5 == 0:  # in bursts, faster than the app can answer
                handled = asyncio.Event()
                app.call_later(handled.set)
                await student.until(lambda handled=handled: handled.is_set() or app._exception)
            assert app._exception is None
        await student.pilot.resize_terminal(80, 24)
        assert len(app.panes) >= (7 if length > 1000 else 3)
        await student.pilot.press("escape", "escape", "escape", "escape", "1")
        await student.sees("Settings")
