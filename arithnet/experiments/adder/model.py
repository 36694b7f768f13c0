"""How a trained GPT writes an answer, a digit at a time."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Self

import numpy as np

from arithnet.experiments.adder.settings import AdderSettings
from arithnet.experiments.adder.text import Array
from arithnet.experiments.catalogue import stored_recipe
from arithnet.networks.network import watch
from arithnet.networks.operations import softmax
from arithnet.runs.checkpoint import Checkpoint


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

    def __init__(self, settings: AdderSettings, weight: Callable[..., Array]) -> None:
        self.settings, self.layout = settings, settings.layout
        self._gpt = settings.network().loaded(lambda *tensor: weight(*tensor).astype(np.float64))

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> Self:
        return cls(AdderSettings(**stored_recipe(checkpoint).settings), checkpoint.weight)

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
