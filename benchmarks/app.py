"""The real app in a pseudo-terminal (so not on Windows): start-up, keys, frames, speed, memory."""

import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pexpect
import psutil

from benchmarks.measuring import ARITHNET, memory, prepare, report
from benchmarks.trees import FROM_TREE, ROOT, importing_from
from tests.serve.tabs import Screen

EXPERIMENTS = ("identity", "fizzbuzz-nalu", "qnet")


class Terminal:
    """The app of one source tree, and all that it has sent since it was launched."""

    def __init__(self, words: list[str], size: tuple[int, int], tree: Path) -> None:
        environment = importing_from(tree) | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self.launched = time.perf_counter()
        self.child: pexpect.spawn[bytes] = pexpect.spawn(
            FROM_TREE[0], [*FROM_TREE[1:], "tui", *words], dimensions=size[::-1], env=environment
        )
        self.child.delaybeforesend = None
        self.frames = 0
        self.received: list[tuple[float, bytes]] = []

    def read(self, seconds: float, until: str = "") -> float:
        """How long it took. Every redraw of the loss chart repeats its title, and is counted."""
        began, seen = time.perf_counter(), b""
        while (left := began + seconds - time.perf_counter()) > 0:
            with suppress(pexpect.TIMEOUT):
                chunk = self.child.read_nonblocking(1 << 16, left)
                self.received.append((time.perf_counter(), chunk))
                self.frames += chunk.count(b"oss by step")
                seen = seen[-100:] + chunk
            if until and until.encode() in seen:
                return time.perf_counter() - began
        if until:
            raise TimeoutError(until)
        return seconds

    def press(self, key: str, until: str) -> float:
        self.child.send(key)
        return self.read(600, until)


@contextmanager
def app(*words: str, size: tuple[int, int] = (80, 24), tree: Path = ROOT) -> Iterator[Terminal]:
    terminal = Terminal(list(words), size, tree)
    try:
        yield terminal
    finally:
        workers = psutil.Process(terminal.child.pid).children()
        terminal.child.close(force=True)
        psutil.wait_procs(workers, timeout=5)  # or they would slow the next launch


def first_movement(received: Iterable[tuple[float, bytes]], size: tuple[int, int]) -> float:
    """When the chart first differed from the one that it showed at an earlier step."""
    screen, charts = Screen(size), dict[str, str]()
    for at, data in received:
        screen.feed(data)
        step = re.search(r"step ([\d,]+) of [\d,]{3}", screen.words)
        if step and (dots := screen.dots):
            if any(other != step[1] and chart != dots for other, chart in charts.items()):
                return at
            charts[step[1]] = dots
    raise AssertionError("the chart never moved")


def first_screen(tree: Path = ROOT) -> float:
    with app(tree=tree) as terminal:
        terminal.read(60, "Settings")
        return time.perf_counter() - terminal.launched


def slow_key(size: tuple[int, int], tree: Path = ROOT) -> float:
    """The 95th percentile of the milliseconds that a key waits while a run trains."""
    with app("identity", "--steps", "1e6", size=size, tree=tree) as terminal:
        terminal.read(60, "Ready")
        terminal.press(" ", "left")
        delays = []
        for press in range(200):
            terminal.read(0.05 + 0.013 * (press % 7))  # out of step with the frames
            delays.append(1000 * terminal.press("l", " Log " if press % 2 else " Linear "))
        return statistics.quantiles(delays, n=20)[-1]


def turns(words: str, size: tuple[int, int], view: str) -> None:
    """From a key until the foot of the picture has been painted again."""
    with app(*words.split(), size=size) as terminal:
        terminal.read(60, "Ready")
        terminal.press("2", "Step 0")
        terminal.child.send("v" * (view == "hill"))
        terminal.read(1)
        foot = "slope" if view == "hill" else " = "
        delays = []
        for press in range(100):
            terminal.read(0.2 + 0.013 * (press % 7))
            delays.append(1000 * terminal.press("+-"[press // 5 % 2], foot))
        slowest = statistics.quantiles(delays, n=20)[-1]
        report(f"{words}: {view} follows a turn at {size}, 95th percentile", [slowest], " ms")


def keys_in_the_network(size: tuple[int, int]) -> None:
    with app("identity", "--steps", "1e6", size=size) as terminal:
        terminal.read(60, "Ready")
        terminal.press("2", "Step 0")
        terminal.press(" ", "Pause")
        delays = []
        for press in range(200):
            terminal.read(0.05 + 0.013 * (press % 7))
            delays.append(1000 * terminal.press("w", "weight from x" if press % 2 else "bias"))
        slowest = statistics.quantiles(delays, n=20)[-1]
        report(f"key answered in Inside at {size}, 95th percentile", [slowest], " ms")


def command_line_seconds(experiment: str) -> float:
    words = [ARITHNET, "train", experiment, "--format", "json"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout
        assert process.stderr
        process.stderr.readline()  # torch has loaded
        began = time.perf_counter()
        process.stdout.readline()
        return time.perf_counter() - began


def speed(experiment: str) -> None:
    shares, rates = [], []
    for _ in range(3):
        with app(experiment) as terminal:
            terminal.read(60, "Ready")
            terminal.frames = 0
            took = terminal.press(" ", "Finished")
            rates.append(terminal.frames / took)
        shares.append(100 * command_line_seconds(experiment) / took)
    report(f"{experiment}: speed in the app, of the command line's", shares, "%")
    report(f"{experiment}: frames a second", rates, "")


def idle_and_memory() -> None:
    with app("identity", "--steps", "15000") as terminal:
        terminal.read(60, "Ready")
        terminal.read(2)
        parent = psutil.Process(terminal.child.pid)
        processes = [parent, *parent.children()]
        for each in processes:
            each.cpu_percent()
        terminal.read(10)
        report("idle, of a core", [sum(each.cpu_percent() for each in processes)], "%")
        terminal.press(" ", "step 1,5")
        usual = memory(parent)
        terminal.read(900, "Finished")
        report("memory after 15,000 steps over 1,500", [memory(parent) / usual])


def main(parts: list[str]) -> None:
    prepare()
    if "start" in parts:
        report("first screen", [first_screen() for _ in range(8)][1:], " s")
    if "keys" in parts:
        for size in ((80, 24), (200, 50)):
            report(f"key answered at {size}, 95th percentile", [slow_key(size)], " ms")
    if "inside" in parts:
        for size in ((80, 24), (160, 45)):
            keys_in_the_network(size)
            turns("identity", size, "network")
            turns("identity --set networks=Tanh", size, "hill")
            turns("fizzbuzz-nalu", size, "network")
    if "speed" in parts:
        for experiment in EXPERIMENTS:
            speed(experiment)
    if "idle" in parts:
        idle_and_memory()


if __name__ == "__main__":
    main(sys.argv[1:] or ["start", "keys", "inside", "speed", "idle"])
