"""The neural arithmetic logic unit, from Trask et al., "Neural Arithmetic Logic Units" (2018)."""

import torch
from torch import Generator, Tensor, nn

from arithnet.nn.init import normal_weights, xavier_weights
from arithnet.nn.linear import weighted_sum
from arithnet.nn.nac import NAC


class NALU(nn.Module):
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
    ) -> None:
        super().__init__()
        self.adder = NAC(inputs, outputs, wide=wide, generator=generator)
        if wide:
            self.gate_weight = xavier_weights(inputs, outputs, generator)
        else:
            self.gate_weight = normal_weights(inputs, outputs, 0.01, generator)
        self.multiplier = None if shared else NAC(inputs, outputs, wide=wide, generator=generator)
        self.epsilon = 1e-7 if wide else 1e-10

    def path_weights(self) -> tuple[Tensor, Tensor]:
        """W for the sum, and W for the product."""
        adding = self.adder.weight
        return adding, adding if self.multiplier is None else self.multiplier.weight

    def gate(self, x: Tensor) -> Tensor:
        """Near 1 where the unit adds, and near 0 where it multiplies."""
        return torch.sigmoid(weighted_sum(x, self.gate_weight))

    def forward(self, x: Tensor) -> Tensor:
        adding, multiplying = self.path_weights()
        total = weighted_sum(x, adding)
        product = torch.exp(weighted_sum(torch.log(x.abs() + self.epsilon), multiplying))
        return torch.lerp(product, total, self.gate(x))  # g·total + (1 − g)·product, in one pass
