"""The weighted sum that every other layer is built on."""

from collections.abc import Sequence

import torch
from torch import Generator, Tensor, nn
from torch.types import Device

from arithnet.nn.init import uniform_
from arithnet.nn.layer import Unit, initialise, layer_forward, terms
from arithnet.text.formatting import weighted_terms


class Linear(Unit):
    """y = Wx + b. It is torch's own layer, but can start from a given generator."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        *,
        bias: bool = True,
        generator: Generator | None = None,
        device: Device = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__(inputs, outputs)
        self.weight = nn.Parameter(torch.empty(outputs, inputs, device=device, dtype=dtype))
        self.bias = nn.Parameter(torch.empty(outputs, device=device, dtype=dtype)) if bias else None
        initialise(self, Linear, generator)

    def reset_parameters(self, generator: Generator | None = None) -> None:
        bound = self.in_features**-0.5
        for parameter in self.parameters():
            uniform_(parameter, -bound, bound, generator)

    @layer_forward
    def forward(self, x: Tensor) -> Tensor:
        return x @ self.weight.mT + (0 if self.bias is None else self.bias)

    def extra_repr(self) -> str:
        return f"{super().extra_repr()}, bias={self.bias is not None}"

    def expression(self, names: Sequence[str], output: int) -> str:
        constant = [] if self.bias is None else [(self.bias[output].item(), "")]
        return weighted_terms(terms(self.weight[output], names) + constant)
