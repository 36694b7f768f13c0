"""A network as layers of neurons, with its weights taken from a checkpoint's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from arithnet.inside.kinds import Blend, Kind, Power, Sum
from arithnet.inside.matrices import Array, Matrix, NACMatrix, Tensors, Weight
from arithnet.runs.hand_changes import weight_name


@dataclass(frozen=True)
class Layer:
    """`rows` neurons of each kind, taking turns: a NALU's are sum, product, gate, sum, …"""

    heading: str
    kinds: Sequence[Kind]
    rows: int
    names: Sequence[str] = ()  # of the rows, where they have more than numbers
    prefix: str = "n"  # before the numbers

    @property
    def size(self) -> int:
        return self.rows * len(self.kinds)

    def neuron(self, index: int) -> tuple[Kind, int]:
        """A neuron's kind, and its row in that kind's weights."""
        row, turn = divmod(index, len(self.kinds))
        return self.kinds[turn], row

    def label(self, index: int) -> str:
        kind, row = self.neuron(index)
        if self.names:
            return self.names[row]
        return (
            kind.label if self.rows == 1 and kind.label else f"{kind.label or self.prefix}{row + 1}"
        )

    def outputs(self, tensors: Tensors, x: Array) -> Array:
        return np.stack([kind.outputs(tensors, x) for kind in self.kinds], -1).reshape(len(x), -1)


@dataclass(frozen=True)
class Network:
    """Named inputs, then layers. Column 0 is the inputs, and column n is the nth layer."""

    inputs: Sequence[str]
    layers: Sequence[Layer]
    run: int | None = None  # its place in a stack, if it is in one

    @cached_property
    def tensor_names(self) -> list[str]:
        kinds = (kind for layer in self.layers for kind in layer.kinds)
        return list(dict.fromkeys(name for kind in kinds for name in kind.tensors))

    @property
    def sizes(self) -> list[int]:
        return [len(self.inputs), *(layer.size for layer in self.layers)]

    def tensors(self, weights: Mapping[str, Array]) -> Tensors:
        """A copy of its own part of a checkpoint's weights."""
        return {name: weights[name][self._stack].astype(np.float64) for name in self.tensor_names}

    @np.errstate(all="ignore")
    def outputs(self, tensors: Tensors, x: Array) -> list[Array]:
        """(points, inputs) -> (points, neurons) for every column."""
        columns = [x]
        for layer in self.layers:
            columns.append(layer.outputs(tensors, columns[-1]))
        return columns

    def label(self, column: int, index: int) -> str:
        return self.layers[column - 1].label(index) if column else self.inputs[index]

    def weights_into(self, column: int, index: int) -> list[Weight]:
        if column == 0:
            return []
        kind, row = self.layers[column - 1].neuron(index)
        sources = [self.label(column - 1, each) for each in range(self.sizes[column - 1])]
        return kind.weights(row, sources)

    def value(self, weights: Mapping[str, Array], weight: Weight) -> float:
        return float(weights[weight.tensor][*self._stack, *weight.place])

    def name_of(self, weight: Weight) -> str:
        return weight_name(weight.tensor, (*self._stack, *weight.place))

    def has_weight(self, name: str) -> bool:
        tensor, _, place = name.partition("[")
        is_in_its_run = self.run is None or place.startswith((f"{self.run},", ":"))
        return tensor in self.tensor_names and is_in_its_run

    def links_out_of(self, column: int, index: int) -> list[str]:
        """The names of the weights whose zeros silence a neuron. Some neurons have none."""
        kinds = self.layers[column].kinds if column < len(self.layers) else ()
        tensors = dict.fromkeys(each.tensors[0] for kind in kinds for each in kind.matrices)
        return [weight_name(name, (*self._stack, slice(None), index)) for name in tensors]

    @property
    def _stack(self) -> tuple[int, ...]:
        return () if self.run is None else (self.run,)


def mlp_layers(prefix: str, hidden: Sequence[int], activation: str) -> list[Layer]:
    def sums(depth: int, activation: str = "") -> list[Kind]:
        name = f"{prefix}layers.{depth}"
        return [Sum(Matrix(f"{name}.weight"), f"{name}.bias", activation)]

    layers = [
        Layer(f"layer {n}", sums(n - 1, activation), size, prefix=f"n{n}.")
        for n, size in enumerate(hidden, start=1)
    ]
    return [*layers, *answer_layer(*sums(len(hidden)))]


def answer_layer(kind: Kind) -> list[Layer]:
    return [Layer("", [kind], 1, ["answer"])]


def nalu_paths(
    prefix: str, epsilon: float, shared: bool = True, steepness: float = 1.0
) -> list[Kind]:
    adder = NACMatrix(f"{prefix}adder.", steepness)
    return [
        Sum(adder, label="sum"),
        Power(adder if shared else NACMatrix(f"{prefix}multiplier.", steepness), epsilon),
        Sum(Matrix(f"{prefix}gate_weight", steepness), activation="Sigmoid", label="gate"),
    ]


def nalu_layers(paths: Sequence[Kind]) -> list[Layer]:
    """A single NALU: its sum, product and gate, and then their blend."""
    return [Layer("paths", paths, 1), *answer_layer(Blend())]
