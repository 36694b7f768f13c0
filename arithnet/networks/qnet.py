"""The Q-Net, from Min Jean Cho, "Generalizable Neural Network for Learning Algebraic Operations
Using Quantity Encoding and Abstract Representation of Numbers".

card --encoder--> code --C-module--> code of the result --decoder--> number
"""

from collections.abc import Mapping

import numpy as np

from arithnet.cards import CELLS, CODE_SIZE
from arithnet.networks.init import Generator, fill_
from arithnet.networks.linear import Linear
from arithnet.networks.mlp import MLP, Activation
from arithnet.networks.network import Layer, Network, checks_width, weights
from arithnet.networks.operations import Array, broadcast_to, concat


class AModule(Layer):
    """Learns what a number is: it squeezes a card into a code, and reads the count off the code."""

    def __init__(self, activation: Activation | None = None) -> None:
        super().__init__(CELLS, 1)
        self.encoder = MLP([CELLS, 64, 32, CODE_SIZE], activation)
        self.decoder = MLP([CODE_SIZE, 8, 4, 1], activation)

    def start_safely(self) -> None:
        """Flip signs so that the decoder's last four ReLUs start switched on, and adding.

        A count is positive, so training first switches off the units that subtract. If the rest
        are off too, no gradient passes ever again, and the network is dead.
        """
        *_, hidden, last = self.decoder.layers
        fill_(hidden.bias, abs(hidden.bias))
        fill_(last.weight, abs(last.weight))

    def encode(self, cards: Array) -> Array:
        return self.encoder(cards)  # (..., 100) -> (..., 16)

    def decode(self, codes: Array) -> Array:
        return self.decoder(codes)[..., 0]  # (..., 16) -> (...)

    @checks_width
    def forward(self, cards: Array) -> Array:
        return self.decode(self.encode(cards))


class CModule(Layer):
    """The paper's calculator: z = MLP(z_a, z_b, o), where the one-hot o names the operation."""

    untrained = ("instruction",)

    def __init__(self, operation: int) -> None:
        super().__init__(CODE_SIZE, CODE_SIZE)
        self.mlp = MLP([3 * CODE_SIZE, 32, CODE_SIZE])
        self.instruction = weights(CODE_SIZE)
        self.operation = operation

    def reset_parameters(self, generator: Generator = None) -> None:
        super().reset_parameters(generator)
        fill_(self.instruction, np.eye(CODE_SIZE)[self.operation])

    @checks_width
    def forward(self, a: Array, b: Array) -> Array:
        return self.mlp(concat(a, b, broadcast_to(self.instruction, a.shape)))


class ProductCModule(Layer):
    """A calculator that is able to multiply: z = L(z_a, z_b) + o · (u·z_a + c)(v·z_b + d).

    This one is not the paper's. We supply the product, and training finds its coefficients.
    """

    untrained = ("centre", "whitening", "scale")

    def __init__(self) -> None:
        super().__init__(CODE_SIZE, CODE_SIZE)
        self.linear = Linear(2 * CODE_SIZE, CODE_SIZE)
        self.left, self.right = Linear(CODE_SIZE, 1), Linear(CODE_SIZE, 1)
        self.direction = weights(CODE_SIZE)
        self.centre = weights(CODE_SIZE)
        self.whitening = weights(CODE_SIZE, CODE_SIZE)
        self.scale = weights(1)

    def reset_parameters(self, generator: Generator = None) -> None:
        super().reset_parameters(generator)
        fill_(self.direction, 0)
        fill_(self.centre, 0)
        fill_(self.whitening, np.eye(CODE_SIZE))
        fill_(self.scale, 1)

    def calibrate(self, codes: Array) -> None:
        """Centre these (count, 16) training codes, and give them equal spread in every direction.

        Cards for one number give slightly different codes. Left at a thousandth of the spread,
        those differences have too faint a gradient for training to cancel them.
        """
        import torch

        self.centre = codes.mean(0)
        centred = (codes - self.centre).cpu().double().nan_to_num(0, 0, 0)  # MPS has no float64
        variances, directions = torch.linalg.eigh(centred.T @ centred / len(centred))
        floor = 1e-6 * variances[-1] + 1e-12
        fill_(self.whitening, directions / (variances + floor).sqrt())
        fill_(self.scale, variances.mean().sqrt())

    @checks_width
    def forward(self, a: Array, b: Array) -> Array:
        a, b = (a - self.centre) @ self.whitening, (b - self.centre) @ self.whitening
        product = self.direction * self.left(a) * self.right(b)
        return (self.linear(concat(a, b)) + product) * self.scale + self.centre


class QNet(Network):
    """An A-module, and a C-module for each operation that it knows."""

    def __init__(self, a_module: AModule, c_modules: Mapping[str, Layer]) -> None:
        self.a_module = a_module
        self.c_modules = dict(c_modules)

    def forward(self, operation: str, card_a: Array, card_b: Array) -> Array:
        a, b = self.a_module.encode(card_a), self.a_module.encode(card_b)
        return self.a_module.decode(self.c_modules[operation](a, b))
