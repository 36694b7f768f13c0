"""What all networks share: named weights, and a way to watch the values inside a formula."""

import copy
from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import Any, Self, TypeVar, cast

import numpy as np

from arithnet.errors import ShapeError
from arithnet.networks.init import Generator, reset_children
from arithnet.networks.operations import Array

ForwardT = TypeVar("ForwardT", bound=Callable[..., Array])
Records = list[dict[str, Array]]

_records: ContextVar[Records | None] = ContextVar("records", default=None)


def weights(*shape: int) -> Array:
    """Room for some weights. They are zeros, and take no memory, until drawn or loaded."""
    return np.broadcast_to(np.float32(0), shape)


def record(**values: Array) -> None:
    """Name some values inside a formula. Inside draws each call as a column of neurons."""
    if (records := _records.get()) is not None:
        records.append(values)


def watch(forward: Callable[..., Array], *inputs: Any) -> tuple[Array, Records]:
    """A formula's result, and what it recorded on the way."""
    records: Records = []
    token = _records.set(records)
    try:
        return forward(*inputs), records
    finally:
        _records.reset(token)


class Network:
    """A formula and its weights. Its attributes may be weights, networks, or lists or dicts of
    networks."""

    forward: Callable[..., Array]
    untrained: tuple[str, ...] = ()  # weights that are saved, but that no gradient moves

    def __call__(self, *inputs: Any, **options: Any) -> Array:
        return self.forward(*inputs, **options)

    def reset_parameters(self, generator: Generator = None) -> None:
        """Draw new starting weights, from torch's global generator unless one is given."""
        reset_children(self, generator)

    def with_weights(self, find: Callable[[str, Array], Array], prefix: str = "") -> Self:
        """A copy whose weights are `find(name, old)`, for names such as layers.0.bias."""

        def replaced(part: Any, name: str) -> Any:
            match part:
                case np.ndarray():
                    return find(name, part)
                case Network():
                    return part.with_weights(find, f"{name}.")
                case list():
                    return [replaced(each, f"{name}.{at}") for at, each in enumerate(part)]
                case dict():
                    return {key: replaced(each, f"{name}.{key}") for key, each in part.items()}
            return part

        result = copy.copy(self)
        vars(result).update({k: replaced(part, prefix + k) for k, part in vars(self).items()})
        return result

    def loaded(self, weight: Callable[..., Array], prefix: str = "") -> Self:
        """A copy with saved weights. `weight(name, *shape)` gives each, and checks its shape."""
        return self.with_weights(lambda name, old: weight(name, *old.shape), prefix)

    def named_weights(self) -> dict[str, Array]:
        found: dict[str, Array] = {}
        self.with_weights(found.setdefault)
        return found


class Layer(Network):
    """A network from (..., in_features) to (..., out_features)."""

    def __init__(self, inputs: int, outputs: int) -> None:
        self.in_features, self.out_features = inputs, outputs

    def extra_repr(self) -> str:
        return f"in_features={self.in_features}, out_features={self.out_features}"


def checks_width(forward: ForwardT) -> ForwardT:
    """Decorates a `forward`, to refuse an input of the wrong width. It might be broadcast."""

    @wraps(forward)
    def checked(layer: Layer, *inputs: Array, **named: Array) -> Array:
        for x in (*inputs, *named.values()):
            if x.shape[-1:] != (layer.in_features,):
                raise ShapeError(
                    f"{type(layer).__name__} takes inputs of shape (..., {layer.in_features}), "
                    f"and got {tuple(x.shape)}."
                )
        return forward(layer, *inputs, **named)

    return cast(ForwardT, checked)
