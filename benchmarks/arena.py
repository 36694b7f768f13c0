"""A whole `arithnet arena` row on one core, against the plain loop, and how it scales."""

import sys
import time

import psutil
import torch

from arithnet.experiments.arithmetic.own.unit import read_unit
from benchmarks import plain_loops
from benchmarks.measuring import ARITHNET, peak_megabytes, prepare, report, seconds

ROW = [ARITHNET, "arena", "--op", "mul", "--device", "cpu", "--fresh"]
OWN_UNITS = ("examples/my_unit.py:MyUnit", "benchmarks/own_units.py:TwoLayers")
RUNS, STEPS, SAMPLED_STEPS = 9 * 25, 50_000, 200


def measure(words: list[str], plain: plain_loops.Step) -> tuple[float, float, float]:
    """Seconds, peak megabytes, and the plain loop's seconds a step over the same stretch of time.

    Every two seconds the command is frozen, off its clock, while the plain loop takes a turn.
    """
    samples, frozen_for = [], 0.0
    plain()

    def plain_turn() -> None:
        nonlocal frozen_for
        for _ in range(40):
            time.sleep(0.05)
            others = psutil.Process().children(recursive=True)
            if all(each.status() == psutil.STATUS_ZOMBIE for each in others):
                return
        began = time.perf_counter()
        for each in others:
            each.suspend()
        samples.append(seconds(plain, SAMPLED_STEPS))
        for each in others:
            each.resume()
        frozen_for += time.perf_counter() - began

    began = time.perf_counter()
    peak = peak_megabytes(words, plain_turn)
    return time.perf_counter() - began - frozen_for, peak, sum(samples) / len(samples)


def built_in() -> None:
    row, plain = [*ROW, "--unit", "nmu"], plain_loops.nmu_run(stride=STEPS // SAMPLED_STEPS)
    rows = [measure(row, plain) for _ in range(3)]
    report("one row, speed-up per run", [RUNS * STEPS * step / took for took, _, step in rows])
    report("one row, seconds", [took for took, _, _ in rows], " s")
    report("one row, memory", [peak for _, peak, _ in rows], " MB")

    few, many = (measure([*row, "--steps", "5000", "--seeds", n], plain) for n in ("25", "250"))
    report("250 seeds over 25, time", [many[0] / few[0]])
    report("250 seeds over 25, memory", [many[1] / few[1]])


def own() -> None:
    for unit in OWN_UNITS:
        plain = plain_loops.own_unit_run(read_unit(unit).load()(2, 1))
        took, _, step = measure([*ROW, "--unit", unit], plain)
        report(f"a row of {unit}, speed-up per run", [RUNS * STEPS * step / took])


if __name__ == "__main__":
    prepare()
    torch.set_num_threads(1)
    psutil.Process().cpu_affinity(psutil.Process().cpu_affinity()[:1])  # children inherit it
    for part in sys.argv[1:] or ["built-in", "own"]:
        {"built-in": built_in, "own": own}[part]()
