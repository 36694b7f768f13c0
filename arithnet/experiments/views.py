"""Reading weights and formulas off the networks, for any experiment."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from arithnet.figures.formatting import weighted_terms
from arithnet.nn import INALU, MLP, NALU, NMU, GoldenNALU, NACMul, RealNPU
from arithnet.training.task import to_numpy

Matrices = list[tuple[str, NDArray[np.float32]]]


def layer_matrices(mlp: MLP, run: int | None = None) -> Matrices:
    """Each layer's weights and biases, a row for each neuron. `run` picks one from a stack."""
    matrices = []
    for name, parameter in mlp.layers.named_parameters():
        depth, kind = name.split(".")
        values = to_numpy(parameter if run is None else parameter[run])
        label = f"{'W' if kind == 'weight' else 'b'}{int(depth) + 1}"
        matrices.append((label, values.reshape(len(values), -1)))
    return matrices


def effective_weights(unit: nn.Module) -> dict[str, Tensor]:
    """The weights that the unit's formula uses, which should end at −1, 0 or 1. An MLP has none."""
    if isinstance(unit, NALU | INALU):
        return dict(zip(("W add", "W multiply"), unit.path_weights(), strict=True))
    names = {"weight": "W", "imaginary_weight": "V"}
    return {label: getattr(unit, name) for name, label in names.items() if hasattr(unit, name)}


def unit_matrices(unit: nn.Module) -> Matrices:
    """The weights in a unit's formula, and its gate's. A stack of one will do for the unit."""
    tensors = effective_weights(unit)
    if isinstance(unit, NALU | INALU | RealNPU):
        tensors["gate"] = unit.gate_weight
    return [
        (label, to_numpy(tensor).reshape(tensor.shape[-2:])) for label, tensor in tensors.items()
    ]


def unit_formula(unit: nn.Module, inputs: Sequence[str]) -> str:
    """What a unit with one output computes, in terms of its named inputs."""
    weights = {label: matrix.ravel().tolist() for label, matrix in unit_matrices(unit)}

    def terms(label: str) -> list[tuple[float, str]]:
        return list(zip(weights[label], inputs, strict=True))

    def powers(label: str) -> str:
        return "·".join(f"|{name}|^{power:.2f}" for power, name in terms(label))

    if isinstance(unit, NALU | INALU):
        blend = f"y ≈ g·({weighted_terms(terms('W add'))}) + (1 − g)·{powers('W multiply')}"
        if isinstance(unit, INALU):
            return f"{blend}·sign, with g = σ({weights['gate'][0]:.2f})"
        base = " in base φ" if isinstance(unit, GoldenNALU) else ""
        return f"{blend}, with g = σ({weighted_terms(terms('gate'))}){base}"
    if isinstance(unit, NMU):
        return "y ≈ " + "·".join(
            f"({weighted_terms([term, (1 - term[0], '')])})" for term in terms("W")
        )
    if isinstance(unit, RealNPU):
        imaginary = [f"{v:+.2f}i" for v in weights.get("V", [])] or [""] * len(inputs)
        raised = zip(terms("W"), imaginary, strict=True)
        gates = ", ".join(f"{min(max(gate, 0), 1):.2f}" for gate in weights["gate"])
        return "y ≈ " + "·".join(f"{x}^({w:.2f}{v})" for (w, x), v in raised) + f", gates {gates}"
    return f"y ≈ {powers('W') if isinstance(unit, NACMul) else weighted_terms(terms('W'))}"
