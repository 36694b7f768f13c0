"""The GPT that some settings describe, and how it writes an answer from saved weights."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from arithnet.experiments.adder.text import (
    CONTEXT,
    DIRECTIONS,
    POSITIONS,
    VOCABULARY,
    Array,
    Layout,
)
from arithnet.networks.gpt import GPT, ColumnGPT
from arithnet.networks.network import watch
from arithnet.networks.operations import softmax
from arithnet.runs.checkpoint import Checkpoint, damaged

DIGITS, MAX_EXAMPLES = (3, 5), 200_000  # the limits of two settings


def build_gpt(layout: Layout, width: int, heads: int) -> GPT | ColumnGPT:
    if layout.has_columns:
        return ColumnGPT(len(VOCABULARY), 10, width, heads)
    return GPT(len(VOCABULARY), 10, CONTEXT, width, heads)


class Prediction(NamedTuple):
    """What happens as the last token is read. Each array's first axis is the sums."""

    text: Array  # the tokens so far
    attention: Array  # (sums, heads, tokens)
    residual: Array  # the last token's vector, plus what attention brought
    hidden: Array  # the MLP's neurons
    scores: Array  # (sums, 10)

    @property
    def digit(self) -> Array:
        return np.asarray(self.scores.argmax(-1))

    @property
    @np.errstate(all="ignore")
    def probabilities(self) -> Array:
        return np.asarray(softmax(self.scores))


class SavedAdder:
    """A trained adder. It works in float64, so that a proof's margins are not lost to rounding."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        settings = checkpoint.recipe.settings
        width = checkpoint.weight("tokens", len(VOCABULARY), None).shape[1]
        _check_settings(settings, width)
        self.layout = Layout(settings["positions"], settings["direction"], settings["digits"])
        gpt = build_gpt(self.layout, width, settings["heads"]).loaded(checkpoint.weight)
        self._gpt = gpt.with_weights(lambda name, weights: weights.astype(np.float64))

    def write(self, a: Array, b: Array) -> Iterator[Prediction]:
        """Answer (sums, digits) operands. Each digit that it writes becomes part of its text."""
        text, digits = self.layout.question(a, b), a.shape[1]
        for _ in range(digits + 1):
            prediction = self.predict(text, digits)
            yield prediction
            text = np.hstack([text, prediction.digit[:, None]])

    def add(self, a: Array, b: Array) -> Array:
        """Its answers, as (sums, digits + 1) with the units first."""
        return self.layout.in_writing_order(np.stack([p.digit for p in self.write(a, b)], axis=1))

    @np.errstate(all="ignore")
    def predict(self, text: Array, digits: int) -> Prediction:
        """What follows (sums, tokens) of text, whose operands have so many digits."""
        length, columns = text.shape[1], self.layout.columns(digits)
        answer_side = length - len(columns) + digits + 1
        view = (columns[:length], answer_side) if self.layout.has_columns else ()
        scores, records = watch(self._gpt, text, *view, 1)
        inside = {name: values for each in records for name, values in each.items()}
        attention = np.zeros((*inside["attention"].shape[:2], length))
        attention[..., inside.get("visible", slice(None))] = inside["attention"][:, :, 0]
        return Prediction(
            text, attention, inside["mixed"][:, 0], inside["layer"][:, 0], scores[:, 0]
        )


def _check_settings(settings: Mapping[str, Any], width: int) -> None:
    limits = {"digits": DIGITS, "heads": (1, width), "examples": (1, MAX_EXAMPLES)}
    numbers = [(settings.get(name), *within) for name, within in limits.items()]
    if (
        settings.get("positions") not in POSITIONS
        or settings.get("direction") not in DIRECTIONS
        or not all(type(value) is int and low <= value <= high for value, low, high in numbers)
        or width % settings["heads"]
    ):
        raise damaged("its settings are not valid")
