"""The neural accumulator, from Trask et al., "Neural Arithmetic Logic Units" (2018)."""

from collections.abc import Sequence

import torch
from torch import Generator, Tensor, nn
from torch.types import Device

from arithnet.nn.init import nac_bound, normal_, uniform_
from arithnet.nn.layer import Unit, initialise, layer_forward, terms
from arithnet.text.formatting import powers, weighted_terms


class NAC(Unit):
    """a = Wx, where W = tanh(Ŵ) ⊙ σ(M̂).

    Large values of Ŵ and M̂ put a weight at 1, −1 or 0: add that input, subtract it, or ignore it.
    They start near zero as in the FizzBuzz post, or with `wide` as in the field's benchmark.
    """

    def __init__(
        self,
        inputs: int,
        outputs: int,
        *,
        wide: bool = False,
        generator: Generator | None = None,
        device: Device = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__(inputs, outputs)
        self.wide = wide
        self.w_hat = nn.Parameter(torch.empty(outputs, inputs, device=device, dtype=dtype))
        self.m_hat = nn.Parameter(torch.empty(outputs, inputs, device=device, dtype=dtype))
        initialise(self, NAC, generator)

    def reset_parameters(self, generator: Generator | None = None) -> None:
        for matrix in (self.w_hat, self.m_hat):
            if self.wide:
                bound = nac_bound(self.in_features, self.out_features)
                uniform_(matrix, -bound, bound, generator)
            else:
                normal_(matrix, 0, 0.1, generator)

    @property
    def weight(self) -> Tensor:
        # Worked out on every use: a stored W would cut Ŵ and M̂ off from the gradient.
        return torch.tanh(self.w_hat) * torch.sigmoid(self.m_hat)

    @layer_forward
    def forward(self, x: Tensor) -> Tensor:
        return x @ self.weight.mT

    def expression(self, names: Sequence[str], output: int) -> str:
        return weighted_terms(terms(self.weight[output], names))


class NACMul(NAC):
    """m = exp(W log(|x| + ε)): a NAC that adds logarithms, and so multiplies and divides."""

    epsilon = 1e-7

    @layer_forward
    def forward(self, x: Tensor) -> Tensor:
        return torch.exp(torch.log(x.abs() + self.epsilon) @ self.weight.mT)

    def expression(self, names: Sequence[str], output: int) -> str:
        return powers(terms(self.weight[output], names))


def blank_nac(
    inputs: int, outputs: int, wide: bool, device: Device, dtype: torch.dtype | None
) -> NAC:
    """A NAC for a unit that will reset it, made without using up anyone's random numbers."""
    return NAC(inputs, outputs, wide=wide, generator=Generator(), device=device, dtype=dtype)
