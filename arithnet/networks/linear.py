"""The weighted sum that every other layer is built on."""

from arithnet.networks.init import Generator, uniform_
from arithnet.networks.network import checks_width, weights
from arithnet.networks.operations import Array, weighted_sum
from arithnet.networks.unit import Unit


class Linear(Unit):
    """y = Wx + b. It starts as torch's own layer does."""

    def __init__(self, inputs: int, outputs: int, *, bias: bool = True) -> None:
        super().__init__(inputs, outputs)
        self.weight = weights(outputs, inputs)
        self.bias: Array = weights(outputs) if bias else None

    def reset_parameters(self, generator: Generator = None) -> None:
        bound = self.in_features**-0.5
        uniform_(self.weight, -bound, bound, generator)
        if self.bias is not None:
            uniform_(self.bias, -bound, bound, generator)

    @checks_width
    def forward(self, x: Array) -> Array:
        return weighted_sum(x, self.weight, self.bias)

    def extra_repr(self) -> str:
        return f"{super().extra_repr()}, bias={self.bias is not None}"
