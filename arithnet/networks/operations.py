"""The operations that formulas are written in, besides + − * / ** and abs.

Each is given here for numpy. `nn/operations.py` adds its form for torch, with any trick for speed.
The type of the first argument picks the form.
"""

from collections.abc import Callable
from functools import singledispatch
from typing import Any, TypeAlias, cast

import numpy as np

Array: TypeAlias = Any  # a numpy array, a torch tensor, or a `Term` that stands for one

OPERATIONS: dict[str, Any] = {}


def operation(in_numpy: Callable[..., Array]) -> Callable[..., Array]:
    """Declare an operation, by its form for numpy."""
    declared: Any = singledispatch(in_numpy)
    declared.__module__, declared.__qualname__ = __name__, in_numpy.__name__  # for pickle
    OPERATIONS[in_numpy.__name__] = declared
    return cast(Callable[..., Array], declared)


# Weights. In a stack they have a first axis of runs, and so does the result.


@operation
def weighted_sum(x: Array, weight: Array, bias: Array = None) -> Array:
    """Wx + b: (..., inputs) and (outputs, inputs) -> (..., outputs)."""
    if x.ndim > weight.ndim == 2:  # one large product is far quicker than many small ones
        rows = weighted_sum(x.reshape(-1, x.shape[-1]), weight, bias)
        return rows.reshape(*x.shape[:-1], -1)
    return x @ weight.mT if bias is None else x @ weight.mT + bias


@operation
def weighted_product(x: Array, weight: Array) -> Array:
    """Π(Wx + 1 − W), with the shapes of `weighted_sum`. A weight of 0 turns its input into 1."""
    if weight.ndim > 2:
        weight = weight[:, None]  # the same for every point
    return (weight * x[..., None, :] + 1 - weight).prod(-1)


@operation
def as_row(column: Array) -> Array:
    """Weights of (n, 1), turned so that they line up with values of (..., n)."""
    return column[:, 0] if column.ndim == 2 else column.mT


# One number at a time

exp, log, sqrt, sign = map(operation, (np.exp, np.log, np.sqrt, np.sign))
sin, cos, tanh = map(operation, (np.sin, np.cos, np.tanh))


@operation
def sigmoid(x: Array) -> Array:
    return 1 / (1 + np.exp(-x))


@operation
def relu(x: Array) -> Array:
    return np.maximum(x, 0)


@operation
def is_negative(x: Array) -> Array:
    """1 or 0."""
    return (x < 0).astype(x.dtype)


@operation
def clip(x: Array, low: float | None, high: float | None) -> Array:
    return np.clip(x, low, high)


@operation
def guard(x: Array, low: float | None, high: float | None) -> Array:
    """A clip that is only there to keep numbers finite, so a written formula leaves it out."""
    return clip(x, low, high)


@operation
def relu6(x: Array) -> Array:
    return np.clip(x, 0, 6)


@operation
def leaky_relu(x: Array) -> Array:
    return np.maximum(x, 0.01 * x)


@operation
def elu(x: Array) -> Array:
    return np.where(x > 0, x, np.expm1(x))


@operation
def celu(x: Array) -> Array:
    return elu(x)  # they differ only when α is not 1


@operation
def selu(x: Array) -> Array:
    return 1.0507009873554805 * np.where(x > 0, x, 1.6732632423543772 * np.expm1(x))


ACTIVATIONS = {
    "Sigmoid": sigmoid,
    "ReLU": relu,
    "Tanh": tanh,
    "ReLU6": relu6,
    "CELU": celu,
    "SELU": selu,
    "ELU": elu,
    "LeakyReLU": leaky_relu,
}

# Along the last axis


@operation
def softmax(scores: Array) -> Array:
    """Shares that add up to 1."""
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


@operation
def layer_norm(x: Array, gain: Array, shift: Array) -> Array:
    """Each vector brought to a mean of 0 and a spread of 1, then scaled and shifted."""
    centred = x - x.mean(-1, keepdims=True)
    variance = np.vecdot(centred, centred)[..., None] / x.shape[-1]
    return centred / np.sqrt(variance + 1e-5) * gain + shift


@operation
def concat(*parts: Array) -> Array:
    return np.concatenate(parts, -1)


# Picking and placing


@operation
def embedding(tokens: Array, table: Array) -> Array:
    """Each token's row of the table."""
    return table[tokens]


@operation
def positions_of(tokens: Array) -> Array:
    """0, 1, 2, … along the last axis."""
    return np.arange(tokens.shape[-1])


@operation
def visible_tokens(bias: Array) -> Array:
    """An index of the tokens that need working out: those that ask, and those that they may see."""
    is_visible = (bias != -np.inf).any(axis=(0, 1))  # from (heads, asking, tokens)
    is_visible[-bias.shape[1] :] = True
    return np.flatnonzero(is_visible)


where, broadcast_to = operation(np.where), operation(np.broadcast_to)
