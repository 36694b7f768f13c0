"""A network for addition on a clock, which is told nothing about the order of the numbers."""

from arithnet.networks.init import Generator, fill_, standard_normal
from arithnet.networks.network import Network, record, weights
from arithnet.networks.operations import Array, embedding, relu


class ClockNet(Network):
    """scores = ReLU((E[a] + E[b]) W) U. Each number's code is a row of E, and starts at random."""

    def __init__(self, modulus: int, size: int = 32, hidden: int = 96) -> None:
        self.codes = weights(modulus, size)
        self.hidden = weights(size, hidden)
        self.readout = weights(hidden, modulus)

    def reset_parameters(self, generator: Generator = None) -> None:
        fill_(self.codes, standard_normal(self.codes.shape, generator))
        for matrix in (self.hidden, self.readout):
            fill_(matrix, standard_normal(matrix.shape, generator) / len(matrix) ** 0.5)

    def forward(self, pairs: Array) -> Array:
        """(..., 2) numbers -> (..., modulus): a score for each possible answer."""
        both = embedding(pairs, self.codes).sum(-2)
        neurons = relu(both @ self.hidden)
        record(both=both, neurons=neurons)
        return neurons @ self.readout
