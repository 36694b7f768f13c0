"""Thirty students on loopback start a run at the same moment, and type answers while it trains.

They share one heavy run, or have a seed each in the main run of the overfitting lesson.
"""

import asyncio
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.app import first_movement
from benchmarks.measuring import ARITHNET, memory, prepare, report
from tests.serve.tabs import Served, Tab, served

STUDENTS = 30
SIZE = (124, 31)  # a Chromebook's window
SECONDS_BETWEEN_KEYS = 0.5
OVERFITTING = (
    "fit formula=sin(x) ranges=-3..3 holdout=random unseen_share=1/2 activation=tanh width=32 "
    "points=36 noise=0.4 steps=1200"
)
CASES = {"qnet": ("qnet", False), "overfitting": (OVERFITTING, True)}
LESSON = """# Together
## Run: Train
Open: train {experiment}
Controls: seed
## Question: Choose
- [ ] Wrong
- [x] Right
## Explain: Write
Anything.
"""


class Times(NamedTuple):
    began: float
    keys: list[float]
    finished: float


def answer(student: int) -> str:
    return f"zq{student:02}abcdefghijklmnop"


async def arrive(tab: Tab, student: int, own_seed: bool) -> None:
    await tab.join(f"Student {student}")
    await tab.open()
    await tab.is_sent("Space: go")
    if own_seed:
        await tab.is_sent("Settings for", "m")
        await asyncio.sleep(2)
        await tab.is_sent(str(1000 + student), str(1000 + student))


async def take_part(tab: Tab, student: int, own_seed: bool) -> Times:
    began, pauses = time.perf_counter(), random.Random(student)
    await tab.press("\r" if own_seed else " ")
    await asyncio.sleep(10 + 3 * pauses.random())  # watching
    await tab.is_sent("Press a letter", "\x1b[C")
    await tab.is_sent("Right.", "b")
    await tab.is_sent("it saves itself", "\r")
    keys, text = [], answer(student)
    for count, letter in enumerate(text, start=1):
        await asyncio.sleep(2 * SECONDS_BETWEEN_KEYS * pauses.random())
        keys.append(await tab.is_sent(text[:count], letter))
    await tab.is_sent("Space edits", "\x1b")
    await tab.until(lambda: any(b"Finished" in data for _, data in tab.received))
    finished = next(at for at, data in tab.received if b"Finished" in data)
    return Times(began, keys[1:], finished - began)  # any screen has the first letter


async def watch_memory(server: psutil.Process, readings: list[int]) -> None:
    while True:
        readings.append(await asyncio.to_thread(memory, server))
        await asyncio.sleep(1)


async def hold_class(server: Served, own_seeds: bool) -> None:
    readings: list[int] = []
    watching = asyncio.create_task(watch_memory(server.process, readings))
    async with AsyncExitStack() as stack:
        tabs = [await stack.enter_async_context(Tab(server.url, SIZE)) for _ in range(STUDENTS)]
        began = time.perf_counter()
        await asyncio.gather(*(arrive(tab, n, own_seeds) for n, tab in enumerate(tabs)))
        report("  all have joined and see the lesson after", [time.perf_counter() - began], " s")
        await asyncio.sleep(5)  # the teacher says go
        times = await asyncio.gather(*(take_part(tab, n, own_seeds) for n, tab in enumerate(tabs)))
    watching.cancel()
    moved = [
        first_movement(tab.received, SIZE) - each.began
        for tab, each in zip(tabs, times, strict=True)
    ]
    keys = [1000 * key for each in times for key in each.keys]
    report("  a moving chart after", moved, " s")
    report("  the run finished after", [each.finished for each in times], " s")
    report("  a key echoed after", keys, " ms")
    report("  95th percentile", [statistics.quantiles(keys, n=20)[-1]], " ms")
    report("  peak memory, the sum of resident sizes", [max(readings) / 1e9], " GB")


def answers_lost(folder: Path, lesson: Path) -> int:
    def grade(*options: str) -> list[dict[str, object]]:
        words = [ARITHNET, "lessons", "grade", str(folder), "--lessons", str(lesson), *options]
        return list(json.loads(subprocess.check_output([*words, "--format", "json"])))

    written = {row["name"]: row["answer"] for row in grade("--written")}
    right = {row["name"]: row["right_first_try"] for row in grade()}
    return sum(
        (written.get(f"Student {n}") != answer(n)) + (right.get(f"Student {n}") != 1)
        for n in range(STUDENTS)
    )


def main(cases: Sequence[str]) -> None:
    prepare()
    for experiment, own_seeds in (CASES[name] for name in cases):
        print(f"{experiment}, {'a seed each' if own_seeds else 'one seed'}", flush=True)
        with tempfile.TemporaryDirectory() as home:
            folder, lesson = Path(home, "class"), Path(home, "together.md")
            lesson.write_text(LESSON.format(experiment=experiment), "utf-8")
            options = ["--class", str(folder), "--lessons", str(lesson), "--lesson", "together"]
            with served(*options, "--device", "cpu") as server:
                asyncio.run(hold_class(server, own_seeds))
            print(f"  answers lost: {answers_lost(folder, lesson)} of {2 * STUDENTS}")


if __name__ == "__main__":
    main(sys.argv[1:] or list(CASES))
