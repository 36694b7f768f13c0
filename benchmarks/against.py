"""This clone's times over an earlier commit's: python -m benchmarks.against COMMIT [PART...]

The parts are those of `PARTS`. It needs Linux.
"""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from arithnet.experiments.arithmetic.units import UNITS
from benchmarks import classroom
from benchmarks.app import app, first_movement, first_screen, slow_key
from benchmarks.measuring import prepare, report, seconds
from benchmarks.trees import ROOT, checkout, importing_from, on_one_core, processor_seconds, start

ARENA_STEPS = 10_000
SIZE = (80, 24)


def in_turn(name: str, measure: Callable[[Path], float], earlier: Path, rounds: int) -> None:
    pairs = [(measure(ROOT), measure(earlier)) for _ in range(rounds + 1)][1:]  # one to warm up
    report(name, [now / before for now, before in pairs])


def side_by_side(name: str, words: Callable[[Path], list[str]], earlier: Path) -> None:
    with on_one_core():
        now, before = map(processor_seconds, [start(t, *words(t)) for t in (ROOT, earlier)])
    report(f"{name}, processor time ({now:.0f} s over {before:.0f} s)", [now / before])


def until_the_chart_moves(tree: Path) -> float:
    with app(size=SIZE, tree=tree) as terminal:
        terminal.read(60, "Settings")
        terminal.press(" ", "left")
        terminal.read(1)
        return first_movement(terminal.received, SIZE) - terminal.launched


def launch(earlier: Path) -> None:
    in_turn("first screen", first_screen, earlier, 31)
    with on_one_core():  # as on a machine whose two cores slow each other
        in_turn("first screen, with the worker on the same core", first_screen, earlier, 15)
    in_turn("launch to a moving chart", until_the_chart_moves, earlier, 7)


def keys(earlier: Path) -> None:
    in_turn("a key while training, 95th percentile", partial(slow_key, SIZE), earlier, 3)


def commands(earlier: Path) -> None:
    def answer(words: str, tree: Path) -> float:
        return seconds(lambda: processor_seconds(start(tree, *words.split())))

    for words in ("fizzbuzz 1 100", "calc 7*8+5"):
        in_turn(words, partial(answer, words), earlier, 41)


def lessons(earlier: Path) -> None:
    def play(tree: Path) -> list[str]:
        numbered = sorted(tree.glob("lessons/[0-9]*.md"))
        return ["lessons", "check", "--run", "--seeds=1", *map(str, numbered)]

    side_by_side("every run of lessons 1 to 12", play, earlier)


def arena(earlier: Path) -> None:
    def row(unit: str, _: Path) -> list[str]:
        words = ["arena", "--fresh", "--device=cpu", f"--steps={ARENA_STEPS}"]
        return [*words, f"--unit={unit}", f"--op={UNITS[unit][0]}"]

    for unit in (each for each in UNITS if each in (earlier / "docs/arena.md").read_text("utf-8")):
        side_by_side(f"a row of {unit}", partial(row, unit), earlier)


def joining(earlier: Path) -> None:
    pairs = [[classroom.measure("overfitting", tree) for tree in (ROOT, earlier)] for _ in range(3)]
    for name, field in {
        "thirty students have joined": "joined",
        "their keys while they train, 95th percentile": "slow_key",
        "the class's memory once all have joined": "memory_on_joining",
        "the class's memory at the end": "memory_at_the_end",
    }.items():
        report(name, [getattr(now, field) / getattr(before, field) for now, before in pairs])


def tests(earlier: Path) -> None:
    """Both at once: over so many minutes, a machine's speed can drift by a third."""
    words = [sys.executable, "-m", "pytest", "-q", "-n=2", "--dist=worksteal", "-m", "not slow"]
    runs = [subprocess.Popen(words, cwd=tree, env=importing_from(tree)) for tree in (ROOT, earlier)]
    now, before = map(processor_seconds, runs)
    report(f"the tests, processor time ({now:.0f} s over {before:.0f} s)", [now / before])


PARTS = {each.__name__: each for each in (launch, keys, commands, lessons, arena, joining, tests)}


def main(commit: str, *parts: str) -> None:
    prepare()
    with checkout(commit) as earlier:
        for part in parts or PARTS:
            PARTS[part](earlier)


if __name__ == "__main__":
    main(*sys.argv[1:])
