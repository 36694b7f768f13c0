"""The neural accumulator, from Trask et al., "Neural Arithmetic Logic Units" (2018)."""

import torch
from torch import Generator, Tensor, nn

from arithnet.nn.init import nac_bound, normal_weights, uniform_weights
from arithnet.nn.linear import weighted_sum


class NAC(nn.Module):
    """a = Wx, where W = tanh(Ŵ) ⊙ σ(M̂).

    Large values of Ŵ and M̂ put a weight at 1, −1 or 0: add that input, subtract it, or ignore it.
    They start near zero as in the FizzBuzz post, or with `wide` as in the field's benchmark.
    """

    def __init__(
        self, inputs: int, outputs: int, *, wide: bool = False, generator: Generator | None = None
    ) -> None:
        super().__init__()

        def start() -> nn.Parameter:
            if not wide:
                return normal_weights(inputs, outputs, 0.1, generator)
            bound = nac_bound(inputs, outputs)
            return uniform_weights(inputs, outputs, -bound, bound, generator)

        self.w_hat = start()
        self.m_hat = start()

    @property
    def weight(self) -> Tensor:
        # Worked out on every use: a stored W would cut Ŵ and M̂ off from the gradient.
        return torch.tanh(self.w_hat) * torch.sigmoid(self.m_hat)

    def forward(self, x: Tensor) -> Tensor:
        return weighted_sum(x, self.weight)


class NACMul(NAC):
    """m = exp(W log(|x| + ε)): a NAC that adds logarithms, and so multiplies and divides."""

    def forward(self, x: Tensor) -> Tensor:
        return torch.exp(super().forward(torch.log(x.abs() + 1e-7)))
