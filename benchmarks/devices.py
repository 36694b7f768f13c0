"""A CUDA GPU against one core of the same machine: each class preset, and an arena row."""

import sys
from functools import partial
from unittest.mock import patch

from arithnet.arena.piece import train_piece
from arithnet.arena.plan import plan_arena
from arithnet.experiments import catalogue
from arithnet.training.device import available_devices
from arithnet.training.stage import Stage
from benchmarks.measuring import paired, prepare, report

ROUNDS, STEPS, ARENA_STEPS = 3, 300, 2000


def train(experiment: str, device: str) -> None:
    catalogue.start(catalogue.plan(experiment, {"steps": STEPS}, device=device)).finish()


def arena_row(device: str) -> None:
    plan = plan_arena(["nmu"], steps=ARENA_STEPS, device=device)
    list(train_piece(plan, plan.rows[0], range(plan.seeds)))


def arena_row_with_no_graph() -> None:
    with patch("arithnet.experiments.arithmetic.fleet.ReplayedStage", Stage):
        arena_row("cuda")


def main() -> None:
    prepare()
    if "cuda" not in available_devices():
        sys.exit("This needs a CUDA GPU.")
    for name in catalogue.all_experiments():
        on_cpu, on_gpu = (partial(train, name, device) for device in ("cpu", "cuda"))
        report(f"{name}, CPU time over GPU time", paired(on_cpu, on_gpu, ROUNDS))
    on_gpu = partial(arena_row, "cuda")
    report("arena row, CPU time over GPU time", paired(partial(arena_row, "cpu"), on_gpu, ROUNDS))
    report("arena row, plain steps over a graph", paired(arena_row_with_no_graph, on_gpu, ROUNDS))


if __name__ == "__main__":
    main()
