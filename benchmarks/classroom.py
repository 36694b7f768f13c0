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
from contextlib import AsyncExitStack
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.app import first_movement
from benchmarks.measuring import ARITHNET, prepare, report
from benchmarks.trees import ROOT, importing_from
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


class Results(NamedTuple):
    """How one class went, in seconds and gigabytes."""

    joined: float  # until all of them had a screen
    moved: list[float]
    finished: list[float]
    keys: list[float]
    memory_on_joining: float
    memory_at_the_end: float

    @property
    def slow_key(self) -> float:
        return statistics.quantiles(self.keys, n=20)[-1]


def answer(student: int) -> str:
    return f"zq{student:02}abcdefghijklmnop"


async def arrive(tab: Tab, student: int) -> None:
    await tab.join(f"Student {student}")
    await tab.open()
    await tab.is_sent("Space: go")


async def type_a_seed(tab: Tab, student: int) -> None:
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


def shared_memory(server: psutil.Process) -> float:
    """Gigabytes in all its processes, with a page that several share counted once."""
    processes = [server, *server.children(recursive=True)]
    return float(sum(each.memory_full_info().pss for each in processes)) / 1e9


async def hold_class(server: Served, own_seeds: bool) -> Results:
    await asyncio.sleep(10)  # the teacher writes the address on the board
    async with AsyncExitStack() as stack:
        tabs = [await stack.enter_async_context(Tab(server.url, SIZE)) for _ in range(STUDENTS)]
        began = time.perf_counter()
        await asyncio.gather(*(arrive(tab, n) for n, tab in enumerate(tabs)))
        joined, on_joining = time.perf_counter() - began, shared_memory(server.process)
        await asyncio.gather(*(type_a_seed(tab, n) for n, tab in enumerate(tabs) if own_seeds))
        await asyncio.sleep(5)  # the teacher says go
        times = await asyncio.gather(*(take_part(tab, n, own_seeds) for n, tab in enumerate(tabs)))
        await asyncio.sleep(2)  # for an app that crashes on its last frame to have gone
        at_the_end = shared_memory(server.process)
    moved = [
        first_movement(tab.received, SIZE) - each.began
        for tab, each in zip(tabs, times, strict=True)
    ]
    keys = [key for each in times for key in each.keys]
    return Results(joined, moved, [each.finished for each in times], keys, on_joining, at_the_end)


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


def measure(case: str, tree: Path = ROOT) -> Results:
    """Serve one class from a source tree, and report how it went."""
    experiment, own_seeds = CASES[case]
    print(f"{case}, {'a seed each' if own_seeds else 'one seed'}", flush=True)
    with tempfile.TemporaryDirectory() as home:
        folder, lesson = Path(home, "class"), Path(home, "together.md")
        lesson.write_text(LESSON.format(experiment=experiment), "utf-8")
        options = ["--class", str(folder), "--lessons", str(lesson), "--lesson", "together"]
        with served(*options, "--device", "cpu", environment=importing_from(tree)) as server:
            results = asyncio.run(hold_class(server, own_seeds))
        if crashes := [each for each in folder.rglob("errors.log") if each.stat().st_size]:
            sys.exit(f"{len(crashes)} apps failed. One said:\n{crashes[0].read_text('utf-8')}")
        lost = answers_lost(folder, lesson)
    report("  all have joined and see the lesson after", [results.joined], " s")
    report("  a moving chart after", results.moved, " s")
    report("  the run finished after", results.finished, " s")
    report("  a key echoed after", [1000 * each for each in results.keys], " ms")
    report("  95th percentile", [1000 * results.slow_key], " ms")
    report("  memory once all have joined", [results.memory_on_joining], " GB")
    report("  memory at the end", [results.memory_at_the_end], " GB")
    print(f"  answers lost: {lost} of {2 * STUDENTS}")
    return results


if __name__ == "__main__":
    prepare()
    for name in sys.argv[1:] or CASES:
        measure(name)
