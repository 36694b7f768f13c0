"""The Q-Net's forward pass in numpy. `nn/qnet.py` explains the formulas."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

import numpy as np

from arithnet.cards import CELLS, CODE_SIZE
from arithnet.checkpoint import Checkpoint
from arithnet.inference.shipped import QNET_MODELS, open_model

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array = NDArray[np.float32]


class _Layers:
    def __init__(self, checkpoint: Checkpoint, names: list[str], sizes: list[int], relu: bool):
        self.relu = relu
        self.layers = [
            (
                checkpoint.weight(f"{name}.weight", outputs, inputs),
                checkpoint.weight(f"{name}.bias", outputs),
            )
            for name, inputs, outputs in zip(names, sizes, sizes[1:], strict=False)
        ]

    def __call__(self, x: Array) -> Array:
        for depth, (weight, bias) in enumerate(self.layers):
            x = (np.maximum(x, 0) if depth and self.relu else x) @ weight.T + bias
        return x


def _mlp(checkpoint: Checkpoint, name: str, sizes: list[int], relu: bool) -> _Layers:
    names = [f"{name}.layers.{depth}" for depth in range(len(sizes) - 1)]
    return _Layers(checkpoint, names, sizes, relu)


class _CModule(Protocol):
    def __call__(self, a: Array, b: Array) -> Array: ...


class _PaperCModule:
    def __init__(self, checkpoint: Checkpoint, name: str) -> None:
        self.mlp = _mlp(checkpoint, f"{name}.mlp", [3 * CODE_SIZE, 32, CODE_SIZE], relu=True)
        self.instruction = checkpoint.weight(f"{name}.instruction", CODE_SIZE)

    def __call__(self, a: Array, b: Array) -> Array:
        return self.mlp(np.concatenate([a, b, np.broadcast_to(self.instruction, a.shape)], -1))


class _ProductCModule:
    def __init__(self, checkpoint: Checkpoint, name: str) -> None:
        self.linear = _Layers(checkpoint, [f"{name}.linear"], [2 * CODE_SIZE, CODE_SIZE], False)
        self.left = _Layers(checkpoint, [f"{name}.left"], [CODE_SIZE, 1], False)
        self.right = _Layers(checkpoint, [f"{name}.right"], [CODE_SIZE, 1], False)
        self.direction = checkpoint.weight(f"{name}.direction", CODE_SIZE)
        self.centre = checkpoint.weight(f"{name}.centre", CODE_SIZE)
        self.whitening = checkpoint.weight(f"{name}.whitening", CODE_SIZE, CODE_SIZE)
        self.scale = checkpoint.weight(f"{name}.scale", 1)

    def __call__(self, a: Array, b: Array) -> Array:
        a, b = (a - self.centre) @ self.whitening, (b - self.centre) @ self.whitening
        product = self.direction * self.left(a) * self.right(b)
        return (self.linear(np.concatenate([a, b], -1)) + product) * self.scale + self.centre


class SavedQNet:
    """Cards to codes, operations on codes, and codes to numbers."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        relu = checkpoint.recipe.settings.get("activation") != "none"
        self._encoder = _mlp(checkpoint, "qnet.a_module.encoder", [CELLS, 64, 32, CODE_SIZE], relu)
        self._decoder = _mlp(checkpoint, "qnet.a_module.decoder", [CODE_SIZE, 8, 4, 1], relu)
        has_product = checkpoint.recipe.settings.get("product_term")
        c_module = _ProductCModule if has_product else _PaperCModule
        is_papers = checkpoint.recipe.experiment == QNET_MODELS["paper"].experiment
        self.operations = ("add", "mul") if is_papers else ("add", "sub", "mul")
        self._c_modules: dict[str, _CModule] = {
            operation: c_module(checkpoint, f"qnet.c_modules.{operation}")
            for operation in self.operations
        }

    @classmethod
    def open(cls, model: str) -> SavedQNet:
        """`model` is product, paper, or a checkpoint's path."""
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
