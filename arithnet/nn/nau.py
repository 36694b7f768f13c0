"""The neural addition and multiplication units, from Madsen and Johansen, "Neural Arithmetic
Units" (2020)."""

from collections.abc import Sequence

import torch
from torch import Generator, Tensor, nn
from torch.types import Device

from arithnet.nn.init import uniform_
from arithnet.nn.layer import Unit, initialise, layer_forward, terms
from arithnet.text.formatting import weighted_terms


class ClampedUnit(Unit):
    """A unit whose weights are plain numbers, kept within `bounds`.

    To train one, add a multiple of `penalty()` to the loss, and call `clamp_weights()` after
    each step of the optimiser.
    """

    bounds: tuple[float, float]
    start_range: tuple[float, float]

    def __init__(
        self,
        inputs: int,
        outputs: int,
        *,
        generator: Generator | None = None,
        device: Device = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__(inputs, outputs)
        self.weight = nn.Parameter(torch.empty(outputs, inputs, device=device, dtype=dtype))
        initialise(self, ClampedUnit, generator)

    def reset_parameters(self, generator: Generator | None = None) -> None:
        uniform_(self.weight, *self.start_range, generator)

    def clamp_weights(self) -> None:
        """Move any weight that has left `bounds` back to the nearer one."""
        self.weight.detach().clamp_(*self.bounds)

    def penalty(self) -> Tensor:
        """The mean distance of a weight from −1, 0 or 1."""
        size = self.weight.abs()
        return torch.minimum(size, 1 - size).mean((-2, -1))


class NAU(ClampedUnit):
    """y = Wx, with W in [−1, 1]."""

    bounds, start_range = (-1.0, 1.0), (-0.5, 0.5)

    @layer_forward
    def forward(self, x: Tensor) -> Tensor:
        return x @ self.weight.mT

    def expression(self, names: Sequence[str], output: int) -> str:
        return weighted_terms(terms(self.weight[output], names))


class NMU(ClampedUnit):
    """y = Π(Wx + 1 − W), with W in [0, 1].

    A weight of 1 multiplies by that input, and a weight of 0 by one. It takes no logarithm, so it
    keeps signs.
    """

    bounds, start_range = (0.0, 1.0), (0.25, 0.75)

    @layer_forward
    def forward(self, x: Tensor) -> Tensor:
        return (self.weight * x.unsqueeze(-2) + 1 - self.weight).prod(-1)

    def expression(self, names: Sequence[str], output: int) -> str:
        factors = ([(w, name), (1 - w, "")] for w, name in terms(self.weight[output], names))
        return "·".join(f"({weighted_terms(each)})" for each in factors)
