"""The kinds of neuron: what each computes, and how that is written out in numbers.

The formulas are those of `arithnet.nn`, and tests hold the two equal.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from arithnet.inside.matrices import Array, Matrix, Tensors, Weight, sigmoid
from arithnet.text.formatting import short_number, written_sum


def _elu(z: Array, alpha: float = 1.0) -> Array:
    return np.where(z > 0, z, alpha * np.expm1(z))


ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "Sigmoid": sigmoid,
    "ReLU": lambda z: np.maximum(z, 0),
    "Tanh": np.tanh,
    "ReLU6": lambda z: z.clip(0, 6),
    "CELU": _elu,
    "SELU": lambda z: 1.0507009873554805 * _elu(z, 1.6732632423543772),
    "ELU": _elu,
    "LeakyReLU": lambda z: np.maximum(z, 0.01 * z),
}


class Kind(ABC):
    """Some neurons of a layer that share a formula. `row` picks one, and `x` is what comes in."""

    label = ""

    @property
    def matrices(self) -> Sequence[Matrix]:
        return ()

    @property
    def tensors(self) -> list[str]:
        return [name for matrix in self.matrices for name in matrix.tensors]

    @abstractmethod
    def outputs(self, tensors: Tensors, x: Array) -> Array:
        """(points, inputs) -> (points, rows)."""

    @abstractmethod
    def working(self, tensors: Tensors, row: int, x: Array) -> str:
        """One neuron's formula, with the numbers of one point filled in."""

    def links(self, tensors: Tensors, row: int, x: Array) -> Array:
        """(inputs,): the sign and strength of each link into one neuron."""
        return self.matrices[0].of(tensors, row) if self.matrices else np.zeros(len(x))

    def weights(self, row: int, sources: Sequence[str]) -> list[Weight]:
        return [
            weight
            for matrix in self.matrices
            for source, name in enumerate(sources)
            for weight in matrix.weights(row, source, name)
        ]


@dataclass(frozen=True)
class Weighted(Kind):
    """Neurons with one matrix of weights."""

    matrix: Matrix

    @property
    def matrices(self) -> Sequence[Matrix]:
        return (self.matrix,)


@dataclass(frozen=True)
class Sum(Weighted):
    """activation(Wx + b)."""

    bias: str = ""
    activation: str = ""
    label: str = ""

    @property
    def tensors(self) -> list[str]:
        return [*super().tensors, *filter(None, [self.bias])]

    def outputs(self, tensors: Tensors, x: Array) -> Array:
        z: Array = x @ self.matrix.of(tensors).T + (tensors[self.bias] if self.bias else 0)
        return ACTIVATIONS[self.activation](z) if self.activation else z

    def working(self, tensors: Tensors, row: int, x: Array) -> str:
        bias = float(tensors[self.bias][row]) if self.bias else None
        total = written_sum(self.matrix.of(tensors, row).tolist(), x.tolist(), bias)
        return f"{self.activation}({total})" if self.activation else total

    def weights(self, row: int, sources: Sequence[str]) -> list[Weight]:
        bias = [Weight("bias", self.bias, (row,))] if self.bias else []
        return super().weights(row, sources) + bias


@dataclass(frozen=True)
class Power(Weighted):
    """exp(W log(|x| + ε)): a NALU's multiplying path."""

    epsilon: float = 1e-7
    label = "product"

    def outputs(self, tensors: Tensors, x: Array) -> Array:
        result: Array = np.exp(np.log(np.abs(x) + self.epsilon) @ self.matrix.of(tensors).T)
        return result

    def working(self, tensors: Tensors, row: int, x: Array) -> str:
        pairs = zip(x, self.matrix.of(tensors, row), strict=True)
        return _product([f"|{short_number(base)}|^{short_number(power)}" for base, power in pairs])


class SignedPower(Power):
    """The iNALU's multiplying path, which is capped and gives the sign back."""

    max_exponent = 20

    def _signs(self, tensors: Tensors, x: Array) -> Array:
        sizes = np.abs(self.matrix.of(tensors))
        result: Array = (np.sign(x)[:, None] * sizes + 1 - sizes).prod(-1)
        return result

    def outputs(self, tensors: Tensors, x: Array) -> Array:
        logarithm = np.log(np.abs(x).clip(self.epsilon)) @ self.matrix.of(tensors).T
        result: Array = np.exp(logarithm.clip(max=self.max_exponent)) * self._signs(tensors, x)
        return result

    def working(self, tensors: Tensors, row: int, x: Array) -> str:
        sign = self._signs(tensors, x[None])[0, row]
        return f"{super().working(tensors, row, x)} × sign {short_number(sign)}"


class Product(Weighted):
    """Π(Wx + 1 − W): the NMU."""

    def outputs(self, tensors: Tensors, x: Array) -> Array:
        w = self.matrix.of(tensors)
        result: Array = (w * x[:, None] + 1 - w).prod(-1)
        return result

    def working(self, tensors: Tensors, row: int, x: Array) -> str:
        pairs = zip(self.matrix.of(tensors, row), x, strict=True)
        return _product([f"({written_sum([w], [value], 1 - w)})" for w, value in pairs])


@dataclass(frozen=True)
class ComplexPower(Weighted):
    """The real part of x to the power W + iV, with a gate on each input: the NPUs."""

    gates: str = ""
    imaginary: Matrix | None = None
    epsilon = 1.2e-7

    @property
    def matrices(self) -> Sequence[Matrix]:
        return (self.matrix, self.imaginary) if self.imaginary else (self.matrix,)

    @property
    def tensors(self) -> list[str]:
        return [*super().tensors, self.gates]

    def _size_and_angle(self, tensors: Tensors, x: Array) -> tuple[Array, Array]:
        g = tensors[self.gates][:, 0].clip(0, 1)
        log_r, k = np.log(g * (np.abs(x) + self.epsilon) + 1 - g), np.pi * g * (x < 0)
        w = self.matrix.of(tensors).T
        v = self.imaginary.of(tensors).T if self.imaginary else np.zeros_like(w)
        return log_r @ w - k @ v, k @ w + log_r @ v

    def outputs(self, tensors: Tensors, x: Array) -> Array:
        logarithm, angle = self._size_and_angle(tensors, x)
        result: Array = np.exp(logarithm) * np.cos(angle)
        return result

    def working(self, tensors: Tensors, row: int, x: Array) -> str:
        logarithm, angle = (each[0, row] for each in self._size_and_angle(tensors, x[None]))
        return f"exp({short_number(logarithm)}) × cos({short_number(angle)})"

    def weights(self, row: int, sources: Sequence[str]) -> list[Weight]:
        labelled = [
            each if each.tensor == self.matrix.name else each._replace(label=f"imag. {each.label}")
            for each in super().weights(row, sources)
        ]
        gates = [
            Weight(f"gate on {name}", self.gates, (source, 0), source)
            for source, name in enumerate(sources)
        ]
        return labelled + gates


@dataclass(frozen=True)
class FixedGate(Kind):
    """σ(G): the iNALU's gate, which ignores the input."""

    name: str
    label = "gate"

    @property
    def tensors(self) -> list[str]:
        return [self.name]

    def outputs(self, tensors: Tensors, x: Array) -> Array:
        return np.tile(sigmoid(tensors[self.name].T), (len(x), 1))

    def working(self, tensors: Tensors, row: int, x: Array) -> str:
        return f"Sigmoid({short_number(tensors[self.name][row, 0])})"

    def weights(self, row: int, sources: Sequence[str]) -> list[Weight]:
        return [Weight("gate weight", self.name, (row, 0))]


class Blend(Kind):
    """g·a + (1 − g)·m, for each sum a, product m and gate g of the layer before."""

    PATHS = 3

    def outputs(self, tensors: Tensors, x: Array) -> Array:
        a, m, g = x.reshape(len(x), -1, self.PATHS).transpose(2, 0, 1)
        result: Array = g * a + (1 - g) * m
        return result

    def working(self, tensors: Tensors, row: int, x: Array) -> str:
        a, m, g = x.reshape(-1, self.PATHS)[row]
        return f"gate × sum + (1 − gate) × product = {written_sum([g, 1 - g], [a, m], None)}"

    def links(self, tensors: Tensors, row: int, x: Array) -> Array:
        links = np.zeros_like(x).reshape(-1, self.PATHS)
        g = x.reshape(-1, self.PATHS)[row, 2]
        links[row] = g, 1 - g, np.nan  # the gate's own link has no weight
        return links.ravel()


def _product(factors: Sequence[str], limit: int = 6) -> str:
    rest = [f"{len(factors) - limit:,} more"] if len(factors) > limit else []
    return " × ".join([*factors[:limit], *rest])
