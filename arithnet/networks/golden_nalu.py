"""The golden-ratio NALU, as the benchmark of Mistry, Farrahi and Hare has it (arXiv 2101.09530).
That benchmark traces it to IEEE document 8995315."""

import math

from arithnet.networks.nac import NAC
from arithnet.networks.nalu import NALU
from arithnet.networks.operations import Array, sigmoid, tanh, weighted_sum

LOG_PHI = math.log((1 + math.sqrt(5)) / 2)


class GoldenNALU(NALU):
    """A NALU with φ = 1.618… in place of e.

    As φ^z = e^(z log φ), that makes tanh and σ about half as steep. The product is unchanged:
    φ^(W log_φ x) = e^(W log x).
    """

    def path_weights(self) -> tuple[Array, Array]:
        def weight(nac: NAC) -> Array:
            return tanh(LOG_PHI * nac.w_hat) * sigmoid(LOG_PHI * nac.m_hat)

        w_add = weight(self.adder)
        return w_add, w_add if self.multiplier is None else weight(self.multiplier)

    def gate(self, x: Array) -> Array:
        return sigmoid(weighted_sum(x, LOG_PHI * self.gate_weight))
