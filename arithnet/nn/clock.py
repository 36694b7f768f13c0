"""A network for addition on a clock, which is told nothing about the order of the numbers."""

import torch
from torch import Generator, Tensor, nn


class ClockNet(nn.Module):
    """scores = ReLU((E[a] + E[b]) W) U. Each number's code is a row of E, and starts at random."""

    def __init__(
        self, modulus: int, size: int = 32, hidden: int = 96, *, generator: Generator | None = None
    ) -> None:
        super().__init__()
        self.codes = nn.Parameter(torch.randn(modulus, size, generator=generator))
        self.hidden = nn.Parameter(torch.randn(size, hidden, generator=generator) / size**0.5)
        self.readout = nn.Parameter(torch.randn(hidden, modulus, generator=generator) / hidden**0.5)

    def forward(self, pairs: Tensor) -> Tensor:
        """(..., 2) numbers -> (..., modulus): a score for each possible answer."""
        both = nn.functional.embedding(pairs, self.codes).sum(-2)
        return (both @ self.hidden).relu() @ self.readout
