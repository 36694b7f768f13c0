"""The neural power units, from Heim, Pevný and Šmídl, "Neural Power Units" (2020).

A negative x has the complex logarithm log|x| + iπ, so these raise any number to any power.
"""

import math

import torch
from torch import Generator, Tensor, nn

from arithnet.nn.init import xavier_weights
from arithnet.nn.linear import weighted_sum


class RealNPU(nn.Module):
    """y = exp(W log r) · cos(Wk).

    r = g(|x| + ε) + 1 − g,   k = πg where x < 0, else 0. A gate g of 0 turns its input into 1.
    """

    def __init__(self, inputs: int, outputs: int, *, generator: Generator | None = None) -> None:
        super().__init__()
        self.weight = xavier_weights(inputs, outputs, generator)
        self.gate_weight = nn.Parameter(torch.full((inputs, 1), 0.5))

    def complex_logarithm(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """log r and k, each shaped like x."""
        gate, columns = self.gate_weight.clamp(0, 1), x.mT  # (inputs, 1), (inputs, batch)
        r = torch.addcmul(1 - gate, gate, columns.abs() + 1.2e-7)
        is_negative = (-columns).sign().relu()  # as 1.0 or 0.0, which multiplies faster than a bool
        return torch.log(r).mT, (math.pi * gate * is_negative).mT

    def forward(self, x: Tensor) -> Tensor:
        log_r, k = self.complex_logarithm(x)
        return torch.exp(weighted_sum(log_r, self.weight)) * torch.cos(weighted_sum(k, self.weight))


class NPU(RealNPU):
    """y = exp(W log r − Vk) · cos(Wk + V log r): the real part of x to the power W + iV."""

    def __init__(self, inputs: int, outputs: int, *, generator: Generator | None = None) -> None:
        super().__init__(inputs, outputs, generator=generator)
        self.imaginary_weight = nn.Parameter(torch.zeros(outputs, inputs))

    def forward(self, x: Tensor) -> Tensor:
        log_r, k = self.complex_logarithm(x)
        w, v = self.weight, self.imaginary_weight
        size = weighted_sum(log_r, w) - weighted_sum(k, v)
        angle = weighted_sum(k, w) + weighted_sum(log_r, v)
        return torch.exp(size) * torch.cos(angle)
