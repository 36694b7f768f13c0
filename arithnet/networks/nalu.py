"""The neural arithmetic logic unit, from Trask et al., "Neural Arithmetic Logic Units" (2018)."""

from arithnet.networks.init import Generator, normal_, xavier_
from arithnet.networks.nac import NAC
from arithnet.networks.network import checks_width, record, weights
from arithnet.networks.operations import Array, exp, log, sigmoid, weighted_sum
from arithnet.networks.unit import Unit


class NALU(Unit):
    """A gate's blend of a sum and a product.

    Adding logarithms multiplies, but |x| loses the sign: to a NALU, −3 × 4 is +12.
    The paper's two paths share one W; with `shared=False` each has its own.
    The start and ε are the FizzBuzz post's, or with `wide` those of the field's benchmark.
    """

    def __init__(
        self, inputs: int, outputs: int, *, shared: bool = True, wide: bool = False
    ) -> None:
        super().__init__(inputs, outputs)
        self.wide, self.epsilon = wide, 1e-7 if wide else 1e-10
        self.adder = NAC(inputs, outputs, wide=wide)
        self.gate_weight = weights(outputs, inputs)
        self.multiplier = None if shared else NAC(inputs, outputs, wide=wide)

    def reset_parameters(self, generator: Generator = None) -> None:
        self.adder.reset_parameters(generator)
        if self.wide:
            xavier_(self.gate_weight, generator)
        else:
            normal_(self.gate_weight, 0, 0.01, generator)
        if self.multiplier is not None:
            self.multiplier.reset_parameters(generator)

    def path_weights(self) -> tuple[Array, Array]:
        """W for the sum, and W for the product."""
        w_add = self.adder.weight
        return w_add, w_add if self.multiplier is None else self.multiplier.weight

    def gate(self, x: Array) -> Array:
        """g: near 1 where the unit adds, and near 0 where it multiplies."""
        return sigmoid(weighted_sum(x, self.gate_weight))

    @checks_width
    def forward(self, x: Array) -> Array:
        w_add, w_multiply = self.path_weights()
        a = weighted_sum(x, w_add)
        m = exp(weighted_sum(log(abs(x) + self.epsilon), w_multiply))
        g = self.gate(x)
        record(sum=a, product=m, gate=g)
        return g * a + (1 - g) * m

    def extra_repr(self) -> str:
        return f"{super().extra_repr()}, shared={self.multiplier is None}"

    def effective_weights(self) -> dict[str, Array]:
        return dict(zip(("W add", "W multiply"), self.path_weights(), strict=True))
