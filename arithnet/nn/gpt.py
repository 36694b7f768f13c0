"""A small GPT: a transformer of one block, which scores what the next token might be."""

import math

import torch
from torch import Generator, Tensor, nn

from arithnet.nn.linear import Linear
from arithnet.nn.mlp import MLP

START_SIZE = 0.1  # of the vectors; from larger ones, some seeds never line up the digits
BIAS_GAIN = 8  # so that a head's taste for a column grows as fast as its other scores


def random_vectors(count: int, width: int, generator: Generator | None) -> nn.Parameter:
    return nn.Parameter(START_SIZE * torch.randn(count, width, generator=generator))


class Attention(nn.Module):
    """Each head takes a weighted mean of the tokens: softmax(q·k / √d + bias) · v."""

    def __init__(self, width: int, heads: int, generator: Generator | None = None) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.key, self.value, self.output = (
            Linear(width, width, generator=generator) for _ in range(4)
        )

    def forward(self, asking: Tensor, text: Tensor, bias: Tensor) -> Tensor:
        """`bias` is (heads, asking, text), and −∞ hides a token."""
        q, k, v = map(self._by_head, (self.query(asking), self.key(text), self.value(text)))
        scores = q @ k.mT / math.sqrt(q.shape[-1]) + bias
        looks = scores.softmax(-1)  # (..., heads, asking, text); each row adds up to 1
        return self.output((looks @ v).transpose(-2, -3).flatten(-2))

    def _by_head(self, x: Tensor) -> Tensor:
        """(..., tokens, width) -> (..., heads, tokens, width / heads)."""
        return x.view(*x.shape[:-1], self.heads, -1).transpose(-2, -3)


class Transformer(nn.Module):
    """One block. Subclasses say how a token knows its place, and what it may look at."""

    def __init__(
        self, vocabulary: int, outputs: int, width: int, heads: int, generator: Generator | None
    ) -> None:
        super().__init__()
        self.tokens = random_vectors(vocabulary, width, generator)
        self.attention_norm, self.mlp_norm, self.final_norm = (
            nn.LayerNorm(width) for _ in range(3)
        )
        self.attention = Attention(width, heads, generator)
        self.mlp = MLP([width, 2 * width, width], generator=generator)
        self.readout = Linear(width, outputs, generator=generator)

    def scores(self, tokens: Tensor, places: Tensor, bias: Tensor) -> Tensor:
        """(..., text) -> (..., asking, outputs). The last tokens ask, a row of `bias` each."""
        x = nn.functional.embedding(tokens, self.tokens) + places  # (..., text, width)
        text, asking = self.attention_norm(x), bias.shape[-2]
        x = x[..., -asking:, :] + self.attention(text[..., -asking:, :], text, bias)
        x = x + self.mlp(self.mlp_norm(x))
        return self.readout(self.final_norm(x))


def causal_mask(asking: int, length: int, device: torch.device) -> Tensor:
    """(asking, length): −∞ for every later token, so that none can see what it must predict."""
    return torch.full((asking, length), -math.inf, device=device).triu(length - asking + 1)


class GPT(Transformer):
    """It learns a vector for each position, and every token may look at all before it."""

    def __init__(
        self,
        vocabulary: int,
        outputs: int,
        context: int,
        width: int = 48,
        heads: int = 4,
        *,
        generator: Generator | None = None,
    ) -> None:
        super().__init__(vocabulary, outputs, width, heads, generator)
        self.positions = random_vectors(context, width, generator)

    def forward(self, tokens: Tensor, last: int | None = None) -> Tensor:
        """The scores of what follows each token, or each of the `last` few."""
        length = tokens.shape[-1]
        mask = causal_mask(last or length, length, tokens.device)
        return self.scores(tokens, self.positions[:length], mask)


class ColumnGPT(Transformer):
    """It has no positions. A token sees only its own column and the next, as in a sum on paper."""

    def __init__(
        self,
        vocabulary: int,
        outputs: int,
        width: int = 48,
        heads: int = 4,
        *,
        generator: Generator | None = None,
    ) -> None:
        super().__init__(vocabulary, outputs, width, heads, generator)
        self.answer_side = random_vectors(1, width, generator)
        self.column_bias = nn.Parameter(torch.zeros(heads, 2))  # for its own column, and the next

    def forward(self, tokens: Tensor, columns: Tensor, last: int) -> Tensor:
        """`columns` has a number for each token. The `last` few are the answer's side."""
        length = tokens.shape[-1]
        is_answer = torch.arange(length, device=tokens.device) >= length - last
        gap = columns - columns[-last:, None]  # (last, length)
        own, following = BIAS_GAIN * self.column_bias.T[..., None, None]
        bias = torch.where(gap == 0, own, torch.where(gap == 1, following, -math.inf))
        mask = causal_mask(last, length, tokens.device)
        return self.scores(tokens, is_answer[:, None] * self.answer_side, bias + mask)
