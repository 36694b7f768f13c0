"""What passes between a client and its worker. `job` is a number that the client chooses."""

from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

from arithnet.errors import ArithnetError, quote
from arithnet.figures.data import Figure
from arithnet.runs.checkpoint import Checkpoint
from arithnet.runs.recipe import Recipe
from arithnet.runs.snapshot import Snapshot

Action = Literal["resume", "pause", "step", "rate", "pace", "inside", "hand", "train-on"]


class StartRun(NamedTuple):
    """A new run or a saved one, paused. It is answered with `Frame`s."""

    job: int
    source: Recipe | Checkpoint
    owner: str = ""  # whose share of the time it takes; with none, it has a share of its own

    @property
    def recipe(self) -> Recipe:
        return self.source if isinstance(self.source, Recipe) else self.source.recipe

    @property
    def continues(self) -> bool:
        return isinstance(self.source, Checkpoint) and self.source.training_state is not None


class Control(NamedTuple):
    """A command for a run.

    `value` is the rate, the steps a second, whether to look inside, or every weight that has been
    set by hand since the last step.
    """

    job: int
    action: Action
    value: Any = None


class Disown(NamedTuple):
    """Give a job a share of the time to itself, as others than its owner now wait for it."""

    job: int


class Call(NamedTuple):
    """Run a generator function, which must pickle. Answered with `Item`s, then `Done`."""

    job: int
    function: Callable[[], Iterator[Any]]
    owner: str = ""


class Cancel(NamedTuple):
    """Drop a job."""

    job: int


class Frame(NamedTuple):
    """A run's state after a turn of training."""

    job: int
    snapshot: Snapshot
    checkpoint: Checkpoint
    inside: list[Figure] | None
    steps_per_second: float


class Item(NamedTuple):
    """A value that a `Call` yielded."""

    job: int
    value: Any


class Done(NamedTuple):
    """A `Call` has ended."""

    job: int


class Failed(NamedTuple):
    """A job has ended in an error."""

    job: int | None  # None when the worker itself has gone, and every job with it
    message: str

    @classmethod
    def because_of(cls, job: int, error: Exception) -> "Failed":
        if isinstance(error, ArithnetError):
            return cls(job, str(error))
        return cls(job, f"Training failed: {type(error).__name__} {quote(error)}")


Request = StartRun | Control | Call | Disown | Cancel
Reply = Frame | Item | Done | Failed
