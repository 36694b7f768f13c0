"""A recurrent network that reads a number one decimal digit at a time."""

from collections.abc import Iterator

import numpy as np

from arithnet.errors import ArithnetError
from arithnet.networks.init import Generator, fill_, standard_normal
from arithnet.networks.network import Network, weights
from arithnet.networks.operations import Array, broadcast_to


class DigitReader(Network):
    """y = s · M[d₁] · M[d₂] ⋯ M[dₙ] · r: one matrix for each digit, and nothing else.

    The start state s is fixed. Nothing tells the matrices about remainders; they are free.
    """

    untrained = ("start",)

    def __init__(self, size: int) -> None:
        self.size = size
        self.matrices = weights(10, size, size)
        self.readout = weights(size)
        self.start = weights(size)

    def reset_parameters(self, generator: Generator = None) -> None:
        for each in (self.matrices, self.readout):
            fill_(each, 0.7 / self.size**0.5 * standard_normal(each.shape, generator))
        fill_(self.start, np.eye(self.size)[0])

    def forward(self, digits: Array) -> Array:
        """(..., length) digits, the leftmost first -> (...) outputs."""
        *_, last = self.outputs(digits)
        return last

    def outputs(self, digits: Array) -> Iterator[Array]:
        """The output at the start, and after each digit."""
        state = broadcast_to(self.start, (*digits.shape[:-1], 1, self.size))  # row vectors
        yield state[..., 0, :] @ self.readout
        for at in range(digits.shape[-1]):
            state = state @ self.matrices[digits[..., at]]
            yield state[..., 0, :] @ self.readout

    # A product of matrices can be cut anywhere, so that strings share their beginnings and their
    # endings. These three rest on that. They also take a stack of readers.

    def beginnings(self, longest: int) -> list[Array]:
        """For each length 0…longest, s·M⋯M for every string in counting order: (strings, size)."""
        found = [self.start[..., None, :]]
        for _ in range(longest):
            appended = found[-1][..., None, :, :] @ self.matrices  # (10, strings, size)
            found.append(appended.swapaxes(-3, -2).reshape(*self.start.shape[:-1], -1, self.size))
        return found

    def endings(self, longest: int) -> list[Array]:
        """Likewise M⋯M·r."""
        found = [self.readout[..., None, :]]
        for _ in range(longest):
            prepended = found[-1][..., None, :, :] @ self.matrices.mT
            found.append(prepended.reshape(*self.start.shape[:-1], -1, self.size))
        return found

    def every_output(self, longest: int) -> list[Array]:
        """Likewise the outputs: 100,000 of them take only 1,000 beginnings and 100 endings."""
        beginnings, endings = self.beginnings(longest - longest // 2), self.endings(longest // 2)
        tables = (beginnings[n - n // 2] @ endings[n // 2].mT for n in range(longest + 1))
        return [each.reshape(*each.shape[:-2], -1) for each in tables]

    def extra_repr(self) -> str:
        return f"size={self.size}"


def check_shortcuts() -> None:
    """Refuse to go on if `outputs` has been edited, and the shortcuts no longer follow it."""
    reader = DigitReader(2).with_weights(
        lambda _, w: np.sin(np.arange(w.size) + 1).reshape(w.shape)
    )
    every_string = np.indices((10, 10)).reshape(2, -1).T
    if abs(reader(every_string) - reader.every_output(2)[2]).max() > 1e-9:
        raise ArithnetError("DigitReader's every_output no longer agrees with its formula.")
