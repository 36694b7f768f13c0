"""A network as columns of neurons. They are found by tracing its formula."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from arithnet.inside.neurons import Neurons, Weight
from arithnet.inside.problems import Array
from arithnet.networks.network import Network
from arithnet.networks.terms import trace
from arithnet.runs.hand_changes import weight_name

Tensors = dict[str, Array]  # one network's weights, by their names within it


@dataclass(frozen=True)
class DrawnNetwork:
    """A network, the names of its inputs and answers, and where a checkpoint keeps its weights."""

    network: Network
    inputs: Sequence[str]
    prefix: str = ""  # of its tensors' names
    run: int | None = None  # its place in a stack, if it is in one
    answers: Sequence[str] = ("answer",)
    forward: Callable[[Any, Array], Array] = operator.call  # of the network and (points, inputs)

    @cached_property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {name: each.shape for name, each in self.network.named_weights().items()}

    @property
    def tensor_names(self) -> list[str]:
        """Its tensors' names in a checkpoint."""
        return [self.prefix + name for name in self.shapes]

    def tensors(self, weights: Mapping[str, Array]) -> Tensors:
        """A copy of its own part of a checkpoint's weights."""
        return {k: weights[self.prefix + k][self._stack].astype(np.float64) for k in self.shapes}

    @np.errstate(all="ignore")
    def outputs(self, tensors: Tensors, x: Array) -> Array:
        """(points, inputs) -> (points, answers)."""
        return self.forward(self._loaded(tensors), x)

    def neurons(self, tensors: Tensors, x: Array) -> Neurons:
        """Every neuron, with its values at (points, inputs)."""
        return Neurons(trace(self._loaded(tensors), x, self.forward), self.inputs, self.answers)

    @cached_property
    def wiring(self) -> Neurons:
        """The neurons, for whatever does not depend on the weights."""
        return self.neurons(self.network.named_weights(), np.ones((1, len(self.inputs))))

    @cached_property
    def weights_into(self) -> Callable[[int, int], list[Weight]]:
        """A neuron's weights. The last answer is kept, as a wide layer gives thousands."""
        return lru_cache(1)(self.wiring.weights_into)

    def value(self, weights: Mapping[str, Array], weight: Weight) -> float:
        return float(weights[self.prefix + weight.tensor][*self._stack, *weight.place])

    def name_of(self, weight: Weight) -> str:
        return weight_name(self.prefix + weight.tensor, (*self._stack, *weight.place))

    def has_weight(self, name: str) -> bool:
        tensor, _, place = name.partition("[")
        is_in_its_run = self.run is None or place.startswith((f"{self.run},", ":"))
        return tensor in self.tensor_names and is_in_its_run

    def links_out_of(self, column: int, index: int) -> list[str]:
        """The names of the weights whose zeros silence a neuron. Some neurons have none."""
        _, row = self.wiring.columns[column].neuron(index)
        return [
            weight_name(self.prefix + tensor, (*self._stack, slice(None), row))
            for tensor in self.wiring.matrices_out_of(column, index)
        ]

    def _loaded(self, tensors: Tensors) -> Network:
        return self.network.with_weights(lambda name, _: tensors[name])

    @property
    def _stack(self) -> tuple[int, ...]:
        return () if self.run is None else (self.run,)
