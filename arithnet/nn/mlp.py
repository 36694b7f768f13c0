"""The multilayer perceptron: the ordinary neural network."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Generator, Tensor, nn
from torch.types import Device

from arithnet.nn.layer import Layer, layer_forward
from arithnet.nn.linear import Linear


class MLP(Layer):
    """Linear layers with an activation (ReLU unless given) between each and the next.

    `MLP([1, 8, 8, 1])` takes one number, through two hidden layers of eight, to one number.
    """

    def __init__(
        self,
        sizes: Sequence[int],
        activation: nn.Module | None = None,
        *,
        generator: Generator | None = None,
        device: Device = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__(sizes[0], sizes[-1])
        self.layers = nn.ModuleList(
            Linear(inputs, outputs, generator=generator, device=device, dtype=dtype)
            for inputs, outputs in pairwise(sizes)
        )
        self.activation = nn.ReLU() if activation is None else activation

    @layer_forward
    def forward(self, x: Tensor) -> Tensor:
        *hidden_layers, last_layer = self.layers
        for layer in hidden_layers:
            x = self.activation(layer(x))
        y: Tensor = last_layer(x)
        return y
