"""A small GPT: a transformer of one block, which scores what the next token might be."""

import math

from arithnet.networks.init import Generator, fill_, standard_normal
from arithnet.networks.linear import Linear
from arithnet.networks.mlp import MLP
from arithnet.networks.network import Network, record, weights
from arithnet.networks.operations import (
    Array,
    embedding,
    layer_norm,
    positions_of,
    softmax,
    visible_tokens,
    where,
)

START_SIZE = 0.1  # of the vectors; from larger ones, some seeds never line up the digits
BIAS_GAIN = 8  # so that `column_bias` changes the scores as fast as the other weights do


def _random_vectors(vectors: Array, generator: Generator) -> None:
    fill_(vectors, START_SIZE * standard_normal(vectors.shape, generator))


class LayerNorm(Network):
    """Gives every token's vector the same size, and then a learned scale and shift."""

    def __init__(self, width: int) -> None:
        self.weight, self.bias = weights(width), weights(width)

    def reset_parameters(self, generator: Generator = None) -> None:
        fill_(self.weight, 1)
        fill_(self.bias, 0)

    def forward(self, x: Array) -> Array:
        return layer_norm(x, self.weight, self.bias)


class Attention(Network):
    """Each head takes a weighted mean of the tokens: softmax(q·k / √d + bias) · v."""

    def __init__(self, width: int, heads: int) -> None:
        self.heads = heads
        self.query, self.key, self.value, self.output = (Linear(width, width) for _ in range(4))

    def forward(self, asking: Array, text: Array, bias: Array) -> Array:
        """`bias` is (heads, asking, text), and −∞ hides a token."""
        q, k, v = map(self._by_head, (self.query(asking), self.key(text), self.value(text)))
        scores = q @ k.mT / math.sqrt(q.shape[-1]) + bias
        looks = softmax(scores)  # (..., heads, asking, text); each row adds up to 1
        record(attention=looks)
        return self.output((looks @ v).swapaxes(-2, -3).reshape(asking.shape))

    def _by_head(self, x: Array) -> Array:
        """(..., tokens, width) -> (..., heads, tokens, width / heads)."""
        return x.reshape(*x.shape[:-1], self.heads, -1).swapaxes(-2, -3)


class Transformer(Network):
    """One block. Subclasses say how a token knows its place, and what it may look at."""

    def __init__(self, vocabulary: int, outputs: int, width: int, heads: int) -> None:
        self.tokens = weights(vocabulary, width)
        self.attention_norm, self.mlp_norm, self.final_norm = (LayerNorm(width) for _ in range(3))
        self.attention = Attention(width, heads)
        self.mlp = MLP([width, 2 * width, width])
        self.readout = Linear(width, outputs)

    def reset_parameters(self, generator: Generator = None) -> None:
        _random_vectors(self.tokens, generator)
        super().reset_parameters(generator)

    def scores(self, tokens: Array, places: Array, bias: Array) -> Array:
        """(..., text) -> (..., asking, outputs). The last tokens ask, a row of `bias` each."""
        x = embedding(tokens, self.tokens) + places  # (..., text, width)
        text, asking = self.attention_norm(x), bias.shape[-2]
        x = x[..., -asking:, :] + self.attention(text[..., -asking:, :], text, bias)
        record(mixed=x)
        x = x + self.mlp(self.mlp_norm(x))
        return self.readout(self.final_norm(x))


def causal_mask(tokens: Array, asking: int) -> Array:
    """(asking, text): −∞ for every later token, so that none can see what it must predict."""
    positions = positions_of(tokens)
    return where(positions > positions[-asking:, None], -math.inf, 0.0)


class GPT(Transformer):
    """It learns a vector for each position, and every token may look at all before it."""

    def __init__(
        self, vocabulary: int, outputs: int, context: int, width: int = 48, heads: int = 4
    ) -> None:
        super().__init__(vocabulary, outputs, width, heads)
        self.positions = weights(context, width)

    def reset_parameters(self, generator: Generator = None) -> None:
        super().reset_parameters(generator)
        _random_vectors(self.positions, generator)

    def forward(self, tokens: Array, last: int | None = None) -> Array:
        """The scores of what follows each token, or each of the `last` few."""
        length = tokens.shape[-1]
        return self.scores(tokens, self.positions[:length], causal_mask(tokens, last or length))


class ColumnGPT(Transformer):
    """It has no positions. A token sees only its own column and the next, as in a sum on paper."""

    def __init__(self, vocabulary: int, outputs: int, width: int = 48, heads: int = 4) -> None:
        super().__init__(vocabulary, outputs, width, heads)
        self.answer_side = weights(1, width)
        self.column_bias = weights(heads, 2)  # for its own column, and the next

    def reset_parameters(self, generator: Generator = None) -> None:
        super().reset_parameters(generator)
        _random_vectors(self.answer_side, generator)
        fill_(self.column_bias, 0)

    def forward(self, tokens: Array, columns: Array, last: int, asking: int | None = None) -> Array:
        """`columns` has a number for each token. The `last` few are the answer's side.

        It gives the scores of what follows each of those, or only the last `asking` of them.
        """
        asking = asking or last
        is_answer = positions_of(tokens) >= tokens.shape[-1] - last
        gap = columns - columns[-asking:, None]  # (asking, text)
        own, following = BIAS_GAIN * self.column_bias.T[..., None, None]
        bias = where(gap == 0, own, where(gap == 1, following, -math.inf))
        bias = bias + causal_mask(tokens, asking)
        visible = visible_tokens(bias)  # in a long sum, leaving out the rest saves much work
        record(visible=visible)
        places = is_answer[visible, None] * self.answer_side
        return self.scores(tokens[..., visible], places, bias[..., visible])
