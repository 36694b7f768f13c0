"""Where a layer keeps its weights, and the numbers behind each link that can be turned."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arithnet.text.formatting import short_number

Array = NDArray[Any]
Tensors = dict[str, Array]  # one network's parameters, by their names in a checkpoint
RowIndex = int | slice

EVERY_ROW = slice(None)


def sigmoid(z: Array) -> Array:
    result: Array = 1 / (1 + np.exp(-z))
    return result


class Weight(NamedTuple):
    """One adjustable number of a neuron."""

    label: str
    tensor: str
    place: tuple[int, ...]  # within the tensor
    source: int | None = None  # the neuron whose link it belongs to


@dataclass(frozen=True)
class Matrix:
    """Weights that are plain numbers: a row for each neuron, and a column for each input."""

    name: str
    steepness: float = 1.0

    @property
    def tensors(self) -> tuple[str, ...]:
        """Their names. Zeros in the first cut a link."""
        return (self.name,)

    def of(self, tensors: Tensors, rows: RowIndex = EVERY_ROW) -> Array:
        return self.steepness * tensors[self.name][rows]

    def weights(self, row: int, source: int, source_name: str) -> list[Weight]:
        return [Weight(f"weight from {source_name}", self.name, (row, source), source)]

    def link_working(self, tensors: Tensors, place: tuple[int, ...]) -> str:
        """How a link comes from its weights, where it is not simply one of them."""
        return ""


class NACMatrix(Matrix):
    """W = tanh(Ŵ) ⊙ σ(M̂). `name` is the prefix of the two tensors."""

    @property
    def tensors(self) -> tuple[str, ...]:
        return f"{self.name}w_hat", f"{self.name}m_hat"

    def of(self, tensors: Tensors, rows: RowIndex = EVERY_ROW) -> Array:
        w_hat, m_hat = (self.steepness * tensors[name][rows] for name in self.tensors)
        result: Array = np.tanh(w_hat) * sigmoid(m_hat)
        return result

    def weights(self, row: int, source: int, source_name: str) -> list[Weight]:
        return [
            Weight(f"{part} from {source_name}", name, (row, source), source)
            for part, name in zip(("sign weight", "size weight"), self.tensors, strict=True)
        ]

    def link_working(self, tensors: Tensors, place: tuple[int, ...]) -> str:
        sign, size = (short_number(self.steepness * tensors[name][place]) for name in self.tensors)
        link = short_number(self.of(tensors, place[0])[place[1]])
        return f"Its link is Tanh(sign {sign}) × Sigmoid(size {size}) = {link}."
