"""The neural power units, from Heim, Pevný and Šmídl, "Neural Power Units" (2020).

A negative x has the complex logarithm log|x| + iπ, so these raise any number to any power.
"""

import math
from collections.abc import Sequence

import torch
from torch import Generator, Tensor, nn
from torch.types import Device

from arithnet.nn.init import xavier_
from arithnet.nn.layer import Unit, initialise, layer_forward


class RealNPU(Unit):
    """y = exp(W log r) · cos(Wk).

    r = g(|x| + ε) + 1 − g,   k = πg where x < 0, else 0. A gate g of 0 turns its input into 1.
    """

    epsilon = 1.2e-7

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
        self.gate_weight = nn.Parameter(torch.empty(inputs, 1, device=device, dtype=dtype))
        initialise(self, RealNPU, generator)

    def reset_parameters(self, generator: Generator | None = None) -> None:
        xavier_(self.weight, generator)
        nn.init.constant_(self.gate_weight, 0.5)

    def complex_logarithm(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """log r and k, each shaped like x."""
        g = self.gate_weight.clamp(0, 1).squeeze(-1)
        r = g * (x.abs() + self.epsilon) + 1 - g
        return torch.log(r), math.pi * g * (x < 0)

    @layer_forward
    def forward(self, x: Tensor) -> Tensor:
        log_r, k = self.complex_logarithm(x)
        return torch.exp(log_r @ self.weight.mT) * torch.cos(k @ self.weight.mT)

    def penalty(self) -> Tensor:
        """The sum of all parameters' sizes: L1 regularisation."""
        return torch.stack([p.abs().sum((-2, -1)) for p in self.parameters()]).sum(0)

    def expression(self, names: Sequence[str], output: int) -> str:
        raised = (f"{x}^({w})" for x, w in zip(names, self._exponents(output), strict=True))
        gates = (f"{g:.2f}" for g in self.gate_weight.clamp(0, 1).flatten().tolist())
        return f"{'·'.join(raised)}, gates {', '.join(gates)}"

    def _exponents(self, output: int) -> list[str]:
        return [f"{w:.2f}" for w in self.weight[output].flatten().tolist()]


class NPU(RealNPU):
    """y = exp(W log r − Vk) · cos(Wk + V log r): the real part of x to the power W + iV."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        *,
        generator: Generator | None = None,
        device: Device = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__(inputs, outputs, generator=generator, device=device, dtype=dtype)
        self.imaginary_weight = nn.Parameter(torch.zeros_like(self.weight))

    def reset_parameters(self, generator: Generator | None = None) -> None:
        super().reset_parameters(generator)
        nn.init.zeros_(self.imaginary_weight)

    @layer_forward
    def forward(self, x: Tensor) -> Tensor:
        log_r, k = self.complex_logarithm(x)
        w, v = self.weight.mT, self.imaginary_weight.mT
        return torch.exp(log_r @ w - k @ v) * torch.cos(k @ w + log_r @ v)

    def effective_weights(self) -> dict[str, Tensor]:
        return {"W": self.weight, "V": self.imaginary_weight}

    def _exponents(self, output: int) -> list[str]:
        pairs = zip(
            self.weight[output].flatten().tolist(),
            self.imaginary_weight[output].flatten().tolist(),
            strict=True,
        )
        return [f"{w:.2f}{v:+.2f}i" for w, v in pairs]
