"""The networks' weights as labelled matrices, for heat maps."""

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from arithnet.networks.unit import Unit
from arithnet.nn import MLP
from arithnet.training.task import to_numpy

Matrices = list[tuple[str, NDArray[np.float32]]]


def layer_matrices(mlp: MLP, run: int | None = None) -> Matrices:
    """Each layer's weights and biases, a row for each neuron. `run` picks one from a stack."""
    matrices = []
    for name, parameter in mlp.named_parameters():
        _, depth, kind = name.split(".")
        values = to_numpy(parameter if run is None else parameter[run])
        label = f"{'W' if kind == 'weight' else 'b'}{int(depth) + 1}"
        matrices.append((label, values.reshape(len(values), -1)))
    return matrices


def unit_matrices(unit: Unit) -> Matrices:
    """The weights in a unit's formula, and its gate's if it has one."""
    tensors = unit.effective_weights()
    if isinstance(gate := getattr(unit, "gate_weight", None), Tensor):
        tensors["gate"] = gate
    return [(label, to_numpy(each)) for label, each in tensors.items()]


def parameter_matrices(module: nn.Module) -> Matrices:
    """Every parameter of any module, under its own name."""
    arrays = ((name, np.atleast_2d(to_numpy(each))) for name, each in module.named_parameters())
    return [(name, each.reshape(-1, each.shape[-1])) for name, each in arrays if each.size]
