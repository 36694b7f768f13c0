"""What our modules share, so that they behave as torch's own do."""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, TypeVar, cast

from torch import Generator, Tensor, nn

from arithnet.errors import ShapeError

ForwardT = TypeVar("ForwardT", bound=Callable[..., Tensor])


class Layer(nn.Module):
    """A module from (..., in_features) to (..., out_features)."""

    __call__: Callable[..., Tensor]
    fast_forwards: Mapping[str, Callable[..., Tensor]] = {}  # by class; see training/fast_layers.py

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.in_features, self.out_features = inputs, outputs

    def extra_repr(self) -> str:
        return f"in_features={self.in_features}, out_features={self.out_features}"

    def reset_parameters(self, generator: Generator | None = None) -> None:
        """Draw new starting weights, from torch's global generator unless one is given."""
        reset_children(self, generator)


class Unit(Layer):
    """A single layer whose weights can be read off as a formula."""

    def effective_weights(self) -> dict[str, Tensor]:
        """The matrices in the formula, by name. In an exact solution they hold −1, 0 or 1."""
        return {"W": cast(Tensor, self.weight)}

    def formula(self, names: Sequence[str] | None = None, output: int = 0) -> str:
        """What one output computes now, such as `y ≈ 1.00·a − 1.00·b` for the names "ab"."""
        names = names or [f"x{n}" for n in range(1, self.in_features + 1)]
        if len(names) != self.in_features:
            raise ShapeError(f"Give a name for each of the {self.in_features} inputs.")
        return f"y ≈ {self.expression(names, output)}"

    def expression(self, names: Sequence[str], output: int) -> str:
        """The right-hand side of the formula."""
        raise NotImplementedError


def terms(weight: Tensor, names: Sequence[str]) -> list[tuple[float, str]]:
    """One row of weights, each with the name of its input."""
    return list(zip(weight.flatten().tolist(), names, strict=True))


def layer_forward(forward: ForwardT) -> ForwardT:
    """Decorates a `forward`: it checks the input's width, and gives way to a fast form if set."""
    class_name = forward.__qualname__.partition(".")[0]

    @wraps(forward)
    def checked(layer: Layer, *inputs: Tensor, **named: Tensor) -> Any:
        for x in (*inputs, *named.values()):
            if x.shape[-1:] != (layer.in_features,):  # which could otherwise broadcast
                raise ShapeError(
                    f"{type(layer).__name__} takes inputs of shape (..., {layer.in_features}), "
                    f"and got {tuple(x.shape)}."
                )
        return layer.fast_forwards.get(class_name, forward)(layer, *inputs, **named)

    return cast(ForwardT, checked)


def initialise(module: Any, our_class: Any, generator: Generator | None) -> None:
    """End `our_class.__init__` by drawing the weights.

    A subclass's `reset_parameters` is applied too, unless it has an `__init__` that is yet to end.
    """
    our_class.reset_parameters(module, generator)
    own = type(module)
    if (
        own.__init__ is our_class.__init__
        and own.reset_parameters is not our_class.reset_parameters
    ):
        module.reset_parameters()


def reset_children(parent: nn.Module, generator: Generator | None) -> None:
    for child in parent.children():
        reset: Any = getattr(child, "reset_parameters", None)
        if isinstance(child, Layer) and generator is not None:
            reset(generator)
        elif reset:  # perhaps torch's own, such as a PReLU's
            reset()
        else:
            reset_children(child, generator)
