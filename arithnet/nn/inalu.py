"""The improved NALU, from Schlör, Ring and Hotho, "iNALU: Improved Neural Arithmetic Logic Unit"
(2020)."""

from collections.abc import Sequence

import torch
from torch import Generator, Tensor, nn
from torch.types import Device

from arithnet.nn.init import normal_
from arithnet.nn.layer import Unit, initialise, layer_forward, reset_children, terms
from arithnet.nn.nac import blank_nac
from arithnet.text.formatting import powers, weighted_terms


class INALU(Unit):
    """y = g·a + (1 − g)·m·s: a NALU that keeps signs, and whose gate ignores the input.

    a = W_a x,   m = exp(min(W_m log max(|x|, ε), 20)),
    s = Π(sign(x)|W_m| + 1 − |W_m|),   g = σ(G)
    """

    epsilon = 1e-7
    max_exponent = 20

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
        self.adder = blank_nac(inputs, outputs, False, device, dtype)
        self.multiplier = blank_nac(inputs, outputs, False, device, dtype)
        self.gate_weight = nn.Parameter(torch.empty(outputs, 1, device=device, dtype=dtype))
        initialise(self, INALU, generator)

    def reset_parameters(self, generator: Generator | None = None) -> None:
        reset_children(self, generator)  # replaced below, but each seed's start counts these draws
        for nac in (self.adder, self.multiplier):
            normal_(nac.w_hat, 0.88, 0.2, generator)
            normal_(nac.m_hat, 0.5, 0.2, generator)
        normal_(self.gate_weight, 0, 0.2, generator)

    def path_weights(self) -> tuple[Tensor, Tensor]:
        """W for the sum, and W for the product."""
        return self.adder.weight, self.multiplier.weight

    @layer_forward
    def forward(self, x: Tensor) -> Tensor:
        w_add, w_multiply = self.path_weights()
        a = x @ w_add.mT
        logarithm = torch.log(x.abs().clamp(min=self.epsilon)) @ w_multiply.mT
        m = torch.exp(logarithm.clamp(max=self.max_exponent))
        s = (x.sign().unsqueeze(-2) * w_multiply.abs() + 1 - w_multiply.abs()).prod(-1)
        g = torch.sigmoid(self.gate_weight).squeeze(-1)
        return g * a + (1 - g) * m * s

    def penalty(self) -> Tensor:
        """A loss that pushes every parameter out to ±20, where tanh and σ are saturated."""
        return torch.stack([(20 - p.abs()).relu().mean((-2, -1)) for p in self.parameters()]).sum(0)

    def effective_weights(self) -> dict[str, Tensor]:
        return dict(zip(("W add", "W multiply"), self.path_weights(), strict=True))

    def expression(self, names: Sequence[str], output: int) -> str:
        a, m = (terms(w[output], names) for w in self.path_weights())
        gate = self.gate_weight[output].item()
        return f"g·({weighted_terms(a)}) + (1 − g)·{powers(m)}·sign, with g = σ({gate:.2f})"
