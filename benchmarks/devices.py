"""Every experiment on CUDA beside the CPU: python -m benchmarks.devices [PART...]

The parts are those of `PARTS`.
"""

import statistics
import sys
from collections.abc import Callable
from functools import partial

import torch

from arithnet.compare.arena.plan import plan_arena
from arithnet.compare.arena.shard_task import ShardTask
from arithnet.experiments import catalogue
from benchmarks.measuring import command, paired, prepare, report, seconds
from benchmarks.trees import FROM_TREE

ROUNDS = 3
ARENA_STEPS = 5000

Work = Callable[[str], object]  # takes the device


def compare(name: str, work: Work) -> None:
    """Print a row of the table. A median passes over the first round, which loads kernels."""
    rounds = [[seconds(partial(work, each)) for each in ("cpu", "cuda")] for _ in range(ROUNDS)]
    cpu, cuda = map(statistics.median, zip(*rounds, strict=True))
    print(f"{name}: CPU {cpu:.2f} s, CUDA {cuda:.2f} s, speed-up {cpu / cuda:.1f}×", flush=True)


def experiments() -> None:
    def train(name: str, device: str) -> None:
        catalogue.start(catalogue.plan(name, device=device)).finish()

    for name in catalogue.all_experiments():
        compare(name, partial(train, name))


def arena() -> None:
    def row(device: str) -> None:
        plan = plan_arena(["nmu"], ["mul"], steps=ARENA_STEPS, device=device)
        list(ShardTask(plan, plan.rows[0], range(plan.seeds)).train())

    compare(f"an nmu row of {ARENA_STEPS:,} steps", row)


def launch() -> None:
    one_step = partial(command, *FROM_TREE, "train", "identity", "--steps=1")
    ratios = paired(one_step("--device=cuda"), one_step("--device=cpu"), ROUNDS)
    report("train identity --steps 1, CUDA over the CPU", ratios)


PARTS = {each.__name__: each for each in (experiments, arena, launch)}


if __name__ == "__main__":
    if not torch.cuda.is_available():
        sys.exit("This needs a GPU that CUDA can use.")
    prepare()
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}")
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
