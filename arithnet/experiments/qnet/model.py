"""The Q-Net that some settings describe, and its answers from saved weights."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from arithnet.calculator.operations import OPERATIONS
from arithnet.networks.operations import Array
from arithnet.networks.qnet import AModule, CModule, ProductCModule, QNet
from arithnet.runs.checkpoint import Checkpoint
from arithnet.runs.shipped import QNET_MODELS, open_model


def build_qnet(settings: Mapping[str, Any]) -> QNet:
    """The paper's, or with the settings of `qnet-product`, one that also subtracts."""
    operations = OPERATIONS if "product_term" in settings else ("add", "mul")
    c_modules = {
        operation: ProductCModule() if settings.get("product_term") else CModule(index)
        for index, operation in enumerate(operations)
    }
    return QNet(AModule(_no_bend if settings.get("activation") == "none" else None), c_modules)


def _no_bend(x: Array) -> Array:
    return x


class SavedQNet:
    """A trained Q-Net: cards to codes, operations on codes, and codes to numbers."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._qnet = build_qnet(checkpoint.recipe.settings).loaded(checkpoint.weight, "qnet.")
        self.operations = tuple(self._qnet.c_modules)

    @classmethod
    def open(cls, model: str) -> Self:
        """Load a model: product, paper, or a checkpoint's path."""
        return cls(open_model(model, QNET_MODELS))

    @np.errstate(all="ignore")
    def encode(self, cards: Array) -> Array:
        return self._qnet.a_module.encode(cards)

    @np.errstate(all="ignore")
    def decode(self, codes: Array) -> Array:
        return self._qnet.a_module.decode(codes)

    @np.errstate(all="ignore")
    def operate(self, operation: str, a: Array, b: Array) -> Array:
        return self._qnet.c_modules[operation](a, b)
