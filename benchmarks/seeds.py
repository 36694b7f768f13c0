"""`clock` and `adder` over ten seeds, and a 1,000-digit sum."""

import time
from collections.abc import Callable
from typing import Any

import arithnet
from arithnet.runs.snapshot import Snapshot
from benchmarks.measuring import ARITHNET, command, paired, peak_megabytes, prepare, report

SEEDS = range(10)


def groks(snapshot: Snapshot) -> bool:
    curve = next(each for each in snapshot.curves if each.measure == "accuracy")
    when_memorised = (new for seen, new in zip(curve.seen, curve.unseen, strict=True) if seen == 1)
    return next(when_memorised, 1) < 0.1 and curve.unseen[-1] > 0.99


def count(name: str, passes: Callable[[Snapshot], bool], experiment: str, **settings: Any) -> None:
    times, passed = [], 0
    for seed in SEEDS:
        began = time.process_time()
        passed += passes(arithnet.train(experiment, seed=seed, device="cpu", **settings).snapshot())
        times.append(time.process_time() - began)
    report(f"{name}: {passed} of {len(SEEDS)} seeds. Processor time", times, " s")


def main() -> None:
    prepare()
    arithnet.train("clock", steps=1)  # to load torch
    count("clock memorises, then finds the rule", groks, "clock")
    count(
        "  with no decay it stays under 10%",
        lambda s: max(s.curves[1].unseen) < 0.1,
        "clock",
        decay=0,
    )
    count("adder passes 98%", lambda s: s.metrics["gpt_accuracy_unseen"] > 0.98, "adder")
    count(
        "  with columns it is proved",
        lambda s: s.metrics["proved"] == 1,
        "adder",
        positions="columns",
    )
    long_sum = [ARITHNET, "calc", f"{'9' * 1000}+{'7' * 1000}", "--model", "gpt-columns"]
    short_sum = command(ARITHNET, "calc", "999+777", "--model", "gpt-columns")
    report("A 1,000-digit sum, over a three-digit one", paired(command(*long_sum), short_sum, 5))
    report("  its memory", [peak_megabytes(long_sum)], " MB")


if __name__ == "__main__":
    main()
