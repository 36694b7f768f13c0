"""The experiments' steps against plain loops, and the class Q-Net against the paper's."""

import time
from collections.abc import Callable

import arithnet
from arithnet.networks.operations import ACTIVATIONS
from benchmarks import plain_loops
from benchmarks.measuring import prepare, report, seconds

PAPER_MSE = 3.4e-4


def a_module_seconds(preset: str, seed: int) -> tuple[float | None, float | None]:
    """Until its test MSE first dips to the paper's, and until it is trained and still there.

    None if that does not happen. Dealing the cards counts, and looking does not.
    """
    began = time.perf_counter()
    run = arithnet.start("qnet", preset=preset, seed=seed, device="cpu")
    spent, first, stage = time.perf_counter() - began, None, run.snapshot().stage
    while True:
        spent += seconds(lambda: run.step(50))
        snapshot = run.snapshot()
        is_there = snapshot.metrics["a_module_loss_unseen"] <= PAPER_MSE
        first = first or (spent if is_there else None)
        if snapshot.stage != stage:
            return first, spent if is_there else None


def steps() -> None:
    pairs: dict[str, tuple[Callable[[], None], dict[str, object]]] = {
        "identity": (plain_loops.identity(), {"networks": list(ACTIVATIONS)}),
        "fizzbuzz-nalu": (plain_loops.fizzbuzz_nalu(), {}),
    }
    for name, (plain, changes) in pairs.items():
        run = arithnet.start(name, preset="source", seed=0, device="cpu", **changes)
        ratios = []
        for _ in range(5):  # short turns cancel drift, and totals count our pauses for scoring
            turns = [(seconds(plain, 10), seconds(run.step, 10)) for _ in range(20)]
            ratios.append(sum(slow for slow, _ in turns) / sum(fast for _, fast in turns))
        report(f"{name}, source settings, speed-up", ratios)


def qnet() -> None:
    seeds = [(a_module_seconds("source", n), a_module_seconds("class", n)) for n in range(7)]
    for index, moment in enumerate(("first dips to", "ends at")):
        times = [(source[index], ours[index]) for source, ours in seeds]
        ratios = [slow / fast for slow, fast in times if slow and fast]
        report(f"qnet {moment} MSE {PAPER_MSE} ({len(ratios)} of 7 seeds do), speed-up", ratios)


if __name__ == "__main__":
    prepare()
    steps()
    qnet()
