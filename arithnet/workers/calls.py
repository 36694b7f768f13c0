"""Functions that clients have a worker run."""

import time
from collections.abc import Callable, Iterator
from typing import TypeVar

from arithnet.experiments import catalogue
from arithnet.runs.checkpoint import Checkpoint
from arithnet.runs.recipe import Recipe
from arithnet.runs.snapshot import Snapshot
from arithnet.training.device import pick_device

T = TypeVar("T")


def yield_result(function: Callable[[], T]) -> Iterator[T]:
    """An ordinary function, as the generator that a `Call` takes."""
    yield function()


def device_type(device: str) -> str:
    return pick_device(device).type


def warm_up() -> Iterator[None]:
    """Start a fit and drop it, so that scipy is loaded before a class's first run."""
    catalogue.start(catalogue.plan("fit", device="cpu"))
    yield


def seconds_per_step(recipe: Recipe) -> float:
    run = catalogue.start(recipe)
    run.step()  # the first is slow
    began = time.perf_counter()
    run.advance(0.5)
    return (time.perf_counter() - began) / max(run.steps_done - 1, 1)


def train_to_end(recipe: Recipe) -> Iterator[float | tuple[Snapshot, Checkpoint]]:
    """The share done, now and then, and at last the result."""
    run = catalogue.start(recipe)
    while not run.status.over:
        run.advance(0.25)
        yield run.steps_done / run.total_steps
    snapshot = run.snapshot()
    yield snapshot, run.checkpoint(snapshot)
