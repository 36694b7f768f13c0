"""The GPT's forward pass in numpy, a token at a time. `nn/gpt.py` explains the formulas."""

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
from arithnet.runs.checkpoint import Checkpoint, damaged

BIAS_GAIN = 8  # as in `nn/gpt.py`
NORM_EPSILON = 1e-5
DIGITS, MAX_EXAMPLES = (3, 5), 200_000  # the limits of two settings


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
    def probabilities(self) -> Array:
        return _softmax(self.scores)


class SavedAdder:
    """A trained adder. It works in float64, so that a proof's margins are not lost to rounding."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint, settings = checkpoint, checkpoint.recipe.settings
        self._tokens = self._weight("tokens", len(VOCABULARY), None)
        width = self._tokens.shape[1]
        _check_settings(settings, width)
        self.layout = Layout(settings["positions"], settings["direction"], settings["digits"])
        self.heads: int = settings["heads"]
        self._norms = {
            name: [self._weight(f"{name}_norm.{part}", width) for part in ("weight", "bias")]
            for name in ("attention", "mlp", "final")
        }
        shapes = {f"attention.{n}": (width, width) for n in ("query", "key", "value", "output")}
        shapes |= {"mlp.layers.0": (2 * width, width), "mlp.layers.1": (width, 2 * width)}
        self._linears = {
            name: (self._weight(f"{name}.weight", *shape), self._weight(f"{name}.bias", shape[0]))
            for name, shape in (shapes | {"readout": (10, width)}).items()
        }
        # A token's vector depends only on its place, so there is one table of them all.
        if self.layout.has_columns:
            places = np.vstack([np.zeros(width), self._weight("answer_side", 1, width)])
            self._column_bias = BIAS_GAIN * self._weight("column_bias", self.heads, 2)
        else:
            places = self._weight("positions", CONTEXT, width)
        with np.errstate(all="ignore"):
            self._vectors = places[:, None] + self._tokens  # (places, vocabulary, width)
            text = self._norm("attention", self._vectors)
            self._queries, self._keys, self._values = (
                self._linear(f"attention.{name}", text).reshape(*text.shape[:2], self.heads, -1)
                for name in ("query", "key", "value")
            )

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
        places, visible, bias = self._view(text.shape[1], digits)
        last, others = (places[-1], text[:, -1]), (places[visible], text[:, visible])
        q, k, v = self._queries[last], self._keys[others], self._values[others]
        weights = _softmax(np.einsum("shd,sthd->sht", q, k) / np.sqrt(q.shape[-1]) + bias)
        attended = np.einsum("sht,sthd->shd", weights, v).reshape(len(text), -1)
        residual = self._vectors[last] + self._linear("attention.output", attended)
        hidden = np.maximum(self._linear("mlp.layers.0", self._norm("mlp", residual)), 0)
        final = self._norm("final", residual + self._linear("mlp.layers.1", hidden))
        attention = np.zeros((len(text), self.heads, text.shape[1]))
        attention[..., visible] = weights
        return Prediction(text, attention, residual, hidden, self._linear("readout", final))

    def _view(self, length: int, digits: int) -> tuple[Array, Array, Array]:
        """Each token's row of the table, the tokens that the last may see, and its bias to each."""
        every = np.arange(length)
        if not self.layout.has_columns:
            return every, every, np.zeros(length)
        columns = self.layout.columns(digits)
        gap = columns[:length] - columns[length - 1]
        visible = np.flatnonzero((gap == 0) | (gap == 1))
        is_answer_side = every >= len(columns) - digits - 1
        return is_answer_side.astype(int), visible, self._column_bias[:, gap[visible]]

    def _weight(self, name: str, *shape: int | None) -> Array:
        return self._checkpoint.weight(name, *shape).astype(np.float64)

    def _linear(self, name: str, x: Array) -> Array:
        weight, bias = self._linears[name]
        return np.asarray(x @ weight.T + bias)

    def _norm(self, name: str, x: Array) -> Array:
        gain, shift = self._norms[name]
        spread = np.sqrt(x.var(-1, keepdims=True) + NORM_EPSILON)
        return np.asarray((x - x.mean(-1, keepdims=True)) / spread * gain + shift)


@np.errstate(all="ignore")
def _softmax(scores: Array) -> Array:
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    return np.asarray(powers / powers.sum(-1, keepdims=True))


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
