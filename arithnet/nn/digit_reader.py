"""A recurrent network that reads a number one decimal digit at a time."""

import torch
from torch import Generator, Tensor, nn
from torch.types import Device

from arithnet.nn.layer import initialise


class DigitReader(nn.Module):
    """y = s · M[d₁] · M[d₂] ⋯ M[dₙ] · r: one matrix for each digit, and nothing else.

    The start state s is fixed. Nothing tells the matrices about remainders; they are free.
    """

    start: Tensor

    def __init__(
        self,
        size: int,
        *,
        generator: Generator | None = None,
        device: Device = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        self.size = size
        self.matrices = nn.Parameter(torch.empty(10, size, size, device=device, dtype=dtype))
        self.readout = nn.Parameter(torch.empty(size, device=device, dtype=dtype))
        self.register_buffer("start", torch.empty(size, device=device, dtype=dtype))
        initialise(self, DigitReader, generator)

    @torch.no_grad()
    def reset_parameters(self, generator: Generator | None = None) -> None:
        for parameter in (self.matrices, self.readout):
            parameter.copy_(
                0.7 / self.size**0.5 * torch.randn(parameter.shape, generator=generator)
            )
        self.start.copy_(torch.eye(self.size)[0])

    def forward(self, digits: Tensor) -> Tensor:
        """(..., length) digits, the leftmost first -> (...) outputs."""
        state = self.start.expand(*digits.shape[:-1], 1, self.size)  # a row vector for each number
        for digit in digits.unbind(-1):
            state = state @ self.matrices[digit]
        return state.squeeze(-2) @ self.readout

    def extra_repr(self) -> str:
        return f"size={self.size}"
