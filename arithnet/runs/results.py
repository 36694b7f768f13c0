"""What a run measures."""

import math
import re
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple


class Status(StrEnum):
    """Whether a run is under way, or how it ended."""

    RUNNING = "running"
    PAUSED = "paused"
    FINISHED = "finished"
    STOPPED = "stopped"
    DIVERGED = "diverged"

    @property
    def over(self) -> bool:
        return self not in (Status.RUNNING, Status.PAUSED)


class Score(NamedTuple):
    """One measure of one network, on numbers that it trained on and on numbers that it did not."""

    network: str
    measure: str  # "loss", "error", "accuracy", ...
    seen: float
    unseen: float

    @property
    def key(self) -> str:
        return re.sub(r"\W+", "_", f"{self.network} {self.measure}".lower())


class Curve(NamedTuple):
    """A score over the course of a run."""

    network: str
    measure: str
    steps: tuple[int, ...]
    seen: tuple[float, ...]
    unseen: tuple[float, ...]


class Trail(NamedTuple):
    """Where a two-weight model has been, and where its next step goes, if that is known."""

    points: tuple[tuple[float, ...], ...]
    next_point: tuple[float, ...] | None = None


def as_metrics(scores: Iterable[Score]) -> dict[str, float]:
    """Flat names for scripts, such as `relu_error_unseen`."""
    return {
        f"{score.key}_{side}": value
        for score in scores
        for side, value in (("seen", score.seen), ("unseen", score.unseen))
    }


def mean_score(network: str, scores: Sequence[Score]) -> Score:
    """One score for several networks. If any has diverged, it is NaN."""
    _, measures, seen, unseen = zip(*scores, strict=True)
    return Score(network, measures[0], sum(seen) / len(seen), sum(unseen) / len(unseen))


def finite_mean(values: Iterable[float]) -> float:
    """The mean over the networks that have not diverged."""
    finite = [value for value in values if math.isfinite(value)]
    return sum(finite) / len(finite) if finite else math.nan


def median(values: Iterable[float]) -> float:
    return Spread.of(values).median


class Spread(NamedTuple):
    """The median, quartiles and extremes of some values."""

    median: float
    lowest: float
    lower_quartile: float
    upper_quartile: float
    highest: float

    @classmethod
    def of(cls, values: Iterable[float]) -> "Spread":
        """Summarise values. A NaN counts as the highest, so that diverged runs still count."""
        ordered = sorted(values, key=lambda value: (math.isnan(value), value)) or [math.nan]

        def quantile(share: float) -> float:
            place = share * (len(ordered) - 1)
            below, above = ordered[math.floor(place)], ordered[math.ceil(place)]
            return below if below == above else below + (above - below) * (place % 1)

        return cls(*map(quantile, (0.5, 0, 0.25, 0.75, 1)))
