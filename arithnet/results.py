"""What a run is asked to do, and what it measures, as plain data that needs no torch."""

import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from arithnet.hand_changes import HandChange

MAX_SEED = 2**32 - 1
UNIT_FILE_PLACEHOLDER = "YOUR_FILE.py"  # stands for the file of a user's unit, and is never opened
RATE_LIMITS = (1e-9, 1000)  # of a learning rate


class _RecipeFields(NamedTuple):
    experiment: str
    preset: str
    settings: Mapping[str, Any]
    seed: int
    device: str
    rate_changes: tuple[tuple[int, float], ...] = ()  # (steps done, new learning rate)


class Recipe(_RecipeFields):
    """Everything that decides a run's numbers. `catalogue.plan` makes a checked one."""

    hand_changes: tuple[HandChange, ...] = ()  # no field, as programs may unpack the six

    def _replace(self, **changes: Any) -> "Recipe":
        by_hand = changes.pop("hand_changes", self.hand_changes)
        changed = Recipe(**self._asdict() | changes)
        changed.hand_changes = by_hand
        return changed

    def __eq__(self, other: object) -> bool:
        by_hand = getattr(other, "hand_changes", ())
        return super().__eq__(other) is True and self.hand_changes == by_hand

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __repr__(self) -> str:
        by_hand = f", hand_changes={self.hand_changes}" if self.hand_changes else ""
        return f"{super().__repr__()[:-1]}{by_hand})"

    def as_record(self) -> dict[str, Any]:
        return self._asdict() | {"hand_changes": [*map(str, self.hand_changes)]}

    @property
    def key(self) -> str:
        """A cache key, equal for two recipes only if they give the same run."""
        # A table is known by its contents, as its file may change.
        settings = {
            name: getattr(each, "fingerprint", each) for name, each in self.settings.items()
        }
        fields = *self._replace(settings=settings), *self.hand_changes
        return json.dumps(json_ready(fields), sort_keys=True)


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


def json_ready(value: Any) -> Any:
    """`value` in JSON's types: NaN and infinity become None, and other objects text."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {key: json_ready(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [json_ready(item) for item in value]
    return value if isinstance(value, str | int | None) else str(value)
