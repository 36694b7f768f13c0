"""Generator functions for a `Call`. They run in the trainer."""

import time
from collections.abc import Iterator, Sequence

from arithnet.checkpoint import Checkpoint
from arithnet.experiments import catalogue
from arithnet.experiments.players import make_player
from arithnet.inference.fizzbuzz.player import Played
from arithnet.inference.fizzbuzz.rules import Rule
from arithnet.results import Recipe
from arithnet.training.device import pick_device
from arithnet.training.snapshot import Snapshot


def device_type(device: str) -> Iterator[str]:
    yield pick_device(device).type


def play_fizzbuzz(
    checkpoint: Checkpoint, numbers: range, rules: Sequence[Rule]
) -> Iterator[Played]:
    yield make_player(checkpoint, numbers, rules).play(numbers)


def seconds_per_step(recipe: Recipe) -> Iterator[float]:
    run = catalogue.start(recipe)
    run.step()  # the first is slow
    began = time.perf_counter()
    run.advance(0.5)
    yield (time.perf_counter() - began) / max(run.steps_done - 1, 1)


def train_to_end(recipe: Recipe) -> Iterator[float | tuple[Snapshot, Checkpoint]]:
    """The share done, now and then, and at last the result."""
    run = catalogue.start(recipe)
    while not run.status.over:
        run.advance(0.25)
        yield run.steps_done / run.total_steps
    snapshot = run.snapshot()
    yield snapshot, run.checkpoint(snapshot)
