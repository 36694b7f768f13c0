"""The machine w₁·a + w₂·b, with its two weights set by hand. It needs no trainer."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np

from arithnet.experiments import catalogue
from arithnet.figures.data import Figure
from arithnet.inside.hill import Hill, loss_map, reach_for
from arithnet.inside.layered import LayeredModel
from arithnet.runs.checkpoint import Checkpoint
from arithnet.runs.recipe import Recipe
from arithnet.runs.results import Status
from arithnet.text.formatting import number

NAMES = "w₁", "w₂"
NOTCH, LIMIT = 0.25, 3.0


@cache
def _machine() -> tuple[Recipe, LayeredModel]:
    settings = {"unit": "linear", "op": "add", "train_range": (-2, 2), "test_range": (-6, 6)}
    recipe = catalogue.plan("arithmetic", settings)
    (model,) = catalogue.models_of(recipe)
    assert isinstance(model, LayeredModel)
    return recipe, model


@dataclass(frozen=True)
class Dials:
    """Two weights, which should add."""

    weights: tuple[float, ...]

    def turned(self, dial: int, notches: int) -> Self:
        weights = list(self.weights)
        weights[dial] = min(max(weights[dial] + notches * NOTCH, -LIMIT), LIMIT)
        return replace(self, weights=tuple(weights))

    @property
    def metrics(self) -> dict[str, float]:
        hills = [self._hill(dial) for dial in (0, 1)]
        slopes = {f"slope_{n}": hill.slope for n, hill in enumerate(hills, start=1)}
        return {"loss": hills[0].loss_at(self.weights[0]), **slopes}

    def figures(self, dial: int) -> list[Figure]:
        """The hill over one dial, and the map over both."""
        settings = ", ".join(f"{n} = {w:g}" for n, w in zip(NAMES, self.weights, strict=True))
        title = f"{settings}: loss {number(round(self.metrics['loss'], 9))}"
        hill = self._hill(dial).chart(reach_for(LIMIT))
        both = loss_map(_machine()[1], self._saved)
        both = both._replace(series=both.series[-1:], note="Clear ground is low loss.")
        return [
            hill._replace(title=title, x_label=NAMES[dial], y_label="loss"),
            both._replace(title=title, x_label="across: w₁; up: w₂", y_label=NAMES[1]),
        ]

    @property
    def _saved(self) -> Checkpoint:
        weights = {"weight": np.array([[self.weights]], np.float32)}
        return Checkpoint(_machine()[0], Status.PAUSED, 0, {}, (), (), weights)

    def _hill(self, dial: int) -> Hill:
        model = _machine()[1]
        return Hill(model, self._saved.weights, model.two_weights[dial])
