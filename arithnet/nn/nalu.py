"""The neural arithmetic logic unit, from Trask et al., "Neural Arithmetic Logic Units" (2018)."""

from collections.abc import Sequence

import torch
from torch import Generator, Tensor, nn
from torch.types import Device

from arithnet.nn.init import normal_, xavier_
from arithnet.nn.layer import Unit, initialise, layer_forward, terms
from arithnet.nn.nac import blank_nac
from arithnet.text.formatting import powers, weighted_terms


class NALU(Unit):
    """y = g ⊙ a + (1 − g) ⊙ m: a gate's blend of a sum and a product.

    a = Wx,   m = exp(W log(|x| + ε)),   g = σ(Gx)

    Adding logarithms multiplies, but |x| loses the sign: to a NALU, −3 × 4 is +12.
    The paper's two paths share one W; with `shared=False` each has its own.
    The start and ε are the FizzBuzz post's, or with `wide` those of the field's benchmark.
    """

    def __init__(
        self,
        inputs: int,
        outputs: int,
        *,
        shared: bool = True,
        wide: bool = False,
        generator: Generator | None = None,
        device: Device = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__(inputs, outputs)
        self.wide, self.epsilon = wide, 1e-7 if wide else 1e-10
        self.adder = blank_nac(inputs, outputs, wide, device, dtype)
        self.gate_weight = nn.Parameter(torch.empty(outputs, inputs, device=device, dtype=dtype))
        self.multiplier = None if shared else blank_nac(inputs, outputs, wide, device, dtype)
        initialise(self, NALU, generator)

    def reset_parameters(self, generator: Generator | None = None) -> None:
        self.adder.reset_parameters(generator)
        if self.wide:
            xavier_(self.gate_weight, generator)
        else:
            normal_(self.gate_weight, 0, 0.01, generator)
        if self.multiplier is not None:
            self.multiplier.reset_parameters(generator)

    def path_weights(self) -> tuple[Tensor, Tensor]:
        """W for the sum, and W for the product."""
        w_add = self.adder.weight
        return w_add, w_add if self.multiplier is None else self.multiplier.weight

    def gate(self, x: Tensor) -> Tensor:
        """g: near 1 where the unit adds, and near 0 where it multiplies."""
        return torch.sigmoid(x @ self.gate_weight.mT)

    @layer_forward
    def forward(self, x: Tensor) -> Tensor:
        w_add, w_multiply = self.path_weights()
        a = x @ w_add.mT
        m = torch.exp(torch.log(x.abs() + self.epsilon) @ w_multiply.mT)
        g = self.gate(x)
        return g * a + (1 - g) * m

    def extra_repr(self) -> str:
        return f"{super().extra_repr()}, shared={self.multiplier is None}"

    def effective_weights(self) -> dict[str, Tensor]:
        return dict(zip(("W add", "W multiply"), self.path_weights(), strict=True))

    def expression(self, names: Sequence[str], output: int) -> str:
        a, m, g = (terms(w[output], names) for w in (*self.path_weights(), self.gate_weight))
        return f"g·({weighted_terms(a)}) + (1 − g)·{powers(m)}, with g = σ({weighted_terms(g)})"
