"""The Q-Net's forward pass in numpy. `nn/qnet.py` explains the formulas."""

from __future__ import annotations

from collections.abc import Callable
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from arithnet.cards import CELLS, CODE_SIZE
from arithnet.runs.checkpoint import Checkpoint
from arithnet.runs.shipped import QNET_MODELS, open_model

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array = NDArray[np.float32]


def _linear(
    checkpoint: Checkpoint, name: str, inputs: int, outputs: int
) -> Callable[[Array], Array]:
    weight = checkpoint.weight(f"{name}.weight", outputs, inputs)
    bias = checkpoint.weight(f"{name}.bias", outputs)
    return lambda x: x @ weight.T + bias


def _mlp(
    checkpoint: Checkpoint, name: str, inputs: int, outputs: int, relu: bool
) -> Callable[[Array], Array]:
    """An MLP whose depth and hidden sizes are those of the saved tensors."""
    depth = next(n for n in count(1) if f"{name}.layers.{n}.weight" not in checkpoint.weights)
    names = [f"{name}.layers.{n}" for n in range(depth)]
    hidden = [len(checkpoint.weight(f"{each}.weight", None, None)) for each in names[:-1]]
    sizes = zip(names, [inputs, *hidden], [*hidden, outputs], strict=True)
    *hidden_layers, last_layer = (_linear(checkpoint, *each) for each in sizes)

    def forward(x: Array) -> Array:
        for layer in hidden_layers:
            x = np.maximum(layer(x), 0) if relu else layer(x)
        return last_layer(x)

    return forward


def _paper_c_module(checkpoint: Checkpoint, name: str) -> Callable[[Array, Array], Array]:
    mlp = _mlp(checkpoint, f"{name}.mlp", 3 * CODE_SIZE, CODE_SIZE, relu=True)
    instruction = checkpoint.weight(f"{name}.instruction", CODE_SIZE)
    return lambda a, b: mlp(np.concatenate([a, b, np.broadcast_to(instruction, a.shape)], -1))


def _product_c_module(checkpoint: Checkpoint, name: str) -> Callable[[Array, Array], Array]:
    linear = _linear(checkpoint, f"{name}.linear", 2 * CODE_SIZE, CODE_SIZE)
    left = _linear(checkpoint, f"{name}.left", CODE_SIZE, 1)
    right = _linear(checkpoint, f"{name}.right", CODE_SIZE, 1)
    direction = checkpoint.weight(f"{name}.direction", CODE_SIZE)
    centre = checkpoint.weight(f"{name}.centre", CODE_SIZE)
    whitening = checkpoint.weight(f"{name}.whitening", CODE_SIZE, CODE_SIZE)
    scale = checkpoint.weight(f"{name}.scale", 1)

    def forward(a: Array, b: Array) -> Array:
        a, b = (a - centre) @ whitening, (b - centre) @ whitening
        product = direction * left(a) * right(b)
        return (linear(np.concatenate([a, b], -1)) + product) * scale + centre

    return forward


class SavedQNet:
    """A trained Q-Net: cards to codes, operations on codes, and codes to numbers."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        settings = checkpoint.recipe.settings
        relu = settings.get("activation") != "none"
        self._encoder = _mlp(checkpoint, "qnet.a_module.encoder", CELLS, CODE_SIZE, relu)
        self._decoder = _mlp(checkpoint, "qnet.a_module.decoder", CODE_SIZE, 1, relu)
        c_module = _product_c_module if settings.get("product_term") else _paper_c_module
        subtracts = any(name.startswith("qnet.c_modules.sub.") for name in checkpoint.weights)
        self.operations = ("add", "sub", "mul") if subtracts else ("add", "mul")
        self._c_modules = {
            operation: c_module(checkpoint, f"qnet.c_modules.{operation}")
            for operation in self.operations
        }

    @classmethod
    def open(cls, model: str) -> SavedQNet:
        """Load a model: product, paper, or a checkpoint's path."""
        return cls(open_model(model, QNET_MODELS))

    @np.errstate(all="ignore")
    def encode(self, cards: Array) -> Array:
        return self._encoder(cards)  # (..., 100) -> (..., 16)

    @np.errstate(all="ignore")
    def decode(self, codes: Array) -> Array:
        return self._decoder(codes)[..., 0]  # (..., 16) -> (...)

    @np.errstate(all="ignore")
    def operate(self, operation: str, a: Array, b: Array) -> Array:
        return self._c_modules[operation](a, b)
