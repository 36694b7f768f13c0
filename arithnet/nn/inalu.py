"""The improved NALU, from Schlör, Ring and Hotho, "iNALU: Improved Neural Arithmetic Logic Unit"
(2020)."""

import torch
from torch import Generator, Tensor, nn

from arithnet.nn.init import normal_weights
from arithnet.nn.linear import weighted_sum
from arithnet.nn.nac import NAC
from arithnet.nn.nau import weighted_product


class INALU(nn.Module):
    """y = g·a + (1 − g)·m·s: a NALU that keeps signs, and whose gate ignores the input.

    a = W_a x,   m = exp(min(W_m log max(|x|, ε), 20)),
    s = Π(sign(x)|W_m| + 1 − |W_m|),   g = σ(G)
    """

    def __init__(self, inputs: int, outputs: int, *, generator: Generator | None = None) -> None:
        super().__init__()
        self.adder = NAC(inputs, outputs, generator=generator)
        self.multiplier = NAC(inputs, outputs, generator=generator)
        for nac in (self.adder, self.multiplier):
            nac.w_hat = normal_weights(inputs, outputs, 0.2, generator, mean=0.88)
            nac.m_hat = normal_weights(inputs, outputs, 0.2, generator, mean=0.5)
        self.gate_weight = normal_weights(1, outputs, 0.2, generator)  # (outputs, 1)

    def path_weights(self) -> tuple[Tensor, Tensor]:
        return self.adder.weight, self.multiplier.weight

    def forward(self, x: Tensor) -> Tensor:
        adding, multiplying = self.path_weights()
        logarithm = weighted_sum(torch.log(x.abs().clamp(min=1e-7)), multiplying)
        product = torch.exp(logarithm.clamp(max=20)) * weighted_product(x.sign(), multiplying.abs())
        return torch.lerp(product, weighted_sum(x, adding), torch.sigmoid(self.gate_weight).mT)
