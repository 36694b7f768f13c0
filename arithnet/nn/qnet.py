"""The Q-Net, from Min Jean Cho, "Generalizable Neural Network for Learning Algebraic Operations
Using Quantity Encoding and Abstract Representation of Numbers".

card --encoder--> code --C-module--> code of the result --decoder--> number
"""

from collections.abc import Mapping

import torch
from torch import Generator, Tensor, nn
from torch.types import Device

from arithnet.cards import CELLS, CODE_SIZE
from arithnet.nn.layer import Layer, layer_forward, reset_children
from arithnet.nn.linear import Linear
from arithnet.nn.mlp import MLP


class AModule(Layer):
    """Learns what a number is: it squeezes a card into a code, and reads the count off the code."""

    def __init__(
        self,
        activation: nn.Module | None = None,
        *,
        generator: Generator | None = None,
        device: Device = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__(CELLS, 1)
        self.encoder = MLP(
            [CELLS, 64, 32, CODE_SIZE], activation, generator=generator, device=device, dtype=dtype
        )
        self.decoder = MLP(
            [CODE_SIZE, 8, 4, 1], activation, generator=generator, device=device, dtype=dtype
        )

    def start_safely(self) -> None:
        """Flip signs so that the decoder's last four ReLUs start switched on, and adding.

        A count is positive, so training first switches off the units that subtract. If the rest
        are off too, no gradient passes ever again, and the network is dead.
        """
        with torch.no_grad():
            self.decoder.get_parameter("layers.1.bias").abs_()
            self.decoder.get_parameter("layers.2.weight").abs_()

    def encode(self, cards: Tensor) -> Tensor:
        return self.encoder(cards)  # (..., 100) -> (..., 16)

    def decode(self, codes: Tensor) -> Tensor:
        return self.decoder(codes).squeeze(-1)  # (..., 16) -> (...)

    @layer_forward
    def forward(self, cards: Tensor) -> Tensor:
        return self.decode(self.encode(cards))


class CModule(Layer):
    """The paper's calculator: z = MLP(z_a, z_b, o), where the one-hot o names the operation."""

    instruction: Tensor

    def __init__(
        self,
        operation: int,
        *,
        generator: Generator | None = None,
        device: Device = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__(CODE_SIZE, CODE_SIZE)
        self.mlp = MLP(
            [3 * CODE_SIZE, 32, CODE_SIZE], generator=generator, device=device, dtype=dtype
        )
        self.register_buffer("instruction", torch.empty(CODE_SIZE, device=device, dtype=dtype))
        self.operation = operation
        self.instruction.copy_(torch.eye(CODE_SIZE)[operation])

    def reset_parameters(self, generator: Generator | None = None) -> None:
        super().reset_parameters(generator)
        self.instruction.copy_(torch.eye(CODE_SIZE)[self.operation])

    @layer_forward
    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        return self.mlp(torch.cat([a, b, self.instruction.expand_as(a)], dim=-1))


class ProductCModule(Layer):
    """A calculator that is able to multiply: z = L(z_a, z_b) + o · (u·z_a + c)(v·z_b + d).

    This one is not the paper's. We supply the product, and training finds its coefficients.
    """

    centre: Tensor
    whitening: Tensor
    scale: Tensor

    def __init__(
        self,
        *,
        generator: Generator | None = None,
        device: Device = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__(CODE_SIZE, CODE_SIZE)
        self.linear = Linear(
            2 * CODE_SIZE, CODE_SIZE, generator=generator, device=device, dtype=dtype
        )
        self.left = Linear(CODE_SIZE, 1, generator=generator, device=device, dtype=dtype)
        self.right = Linear(CODE_SIZE, 1, generator=generator, device=device, dtype=dtype)
        self.direction = nn.Parameter(torch.zeros(CODE_SIZE, device=device, dtype=dtype))
        self.register_buffer("centre", torch.zeros_like(self.direction))
        self.register_buffer("whitening", torch.eye(CODE_SIZE, device=device, dtype=dtype))
        self.register_buffer("scale", torch.ones(1, device=device, dtype=dtype))

    def reset_parameters(self, generator: Generator | None = None) -> None:
        super().reset_parameters(generator)
        nn.init.zeros_(self.direction)
        nn.init.zeros_(self.centre)
        nn.init.eye_(self.whitening)
        nn.init.ones_(self.scale)

    def calibrate(self, codes: Tensor) -> None:
        """Centre these (count, 16) training codes, and give them equal spread in every direction.

        Cards for one number give slightly different codes. Left at a thousandth of the spread,
        those differences have too faint a gradient for training to cancel them.
        """
        self.centre = codes.mean(0)
        centred = (codes - self.centre).cpu().double().nan_to_num(0, 0, 0)  # MPS has no float64
        variances, directions = torch.linalg.eigh(centred.T @ centred / len(centred))
        floor = 1e-6 * variances[-1] + 1e-12
        self.whitening = (directions / (variances + floor).sqrt()).to(codes.dtype).to(codes.device)
        self.scale = variances.mean().sqrt().reshape(1).to(codes.dtype).to(codes.device)

    @layer_forward
    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        a, b = (a - self.centre) @ self.whitening, (b - self.centre) @ self.whitening
        product = self.direction * self.left(a) * self.right(b)
        return (self.linear(torch.cat([a, b], dim=-1)) + product) * self.scale + self.centre


class QNet(nn.Module):
    """An A-module, and a C-module for each operation that it knows."""

    def __init__(self, a_module: AModule, c_modules: Mapping[str, nn.Module]) -> None:
        super().__init__()
        self.a_module = a_module
        self.c_modules = nn.ModuleDict(c_modules)

    def reset_parameters(self, generator: Generator | None = None) -> None:
        reset_children(self, generator)

    def forward(self, operation: str, card_a: Tensor, card_b: Tensor) -> Tensor:
        a, b = self.a_module.encode(card_a), self.a_module.encode(card_b)
        return self.a_module.decode(self.c_modules[operation](a, b))
