"""A faster `forward` for each of our layers, which also runs a stack of them at once.

Each computes the formula in `nn/`, and tests/nn/test_stacking.py holds the two equal. In a stack
every weight has a first axis of runs, and so does the output: (runs, batch, outputs).
"""

import math
from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from arithnet.nn import (
    INALU,
    NAC,
    NALU,
    NAU,
    NMU,
    NPU,
    DigitReader,
    GoldenNALU,
    Linear,
    NACMul,
    RealNPU,
)
from arithnet.nn.golden_nalu import LOG_PHI
from arithnet.nn.layer import Layer

ModuleT = TypeVar("ModuleT", bound=nn.Module)

FEW_INPUTS = 3  # up to here, general matrix routines spend most of their time setting up


def use_fast_forwards(model: ModuleT) -> ModuleT:
    """Have each of our layers in `model` run its fast forward in place of the plain one."""
    by_name = {each.__name__: forward for each, forward in FAST_FORWARDS.items()}
    for module in model.modules():
        if isinstance(module, Layer):
            module.fast_forwards = by_name
    return model


def weighted_sum(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Wx + b. Every branch works out the same sum; each is the fastest way for its shapes."""
    few_inputs = weight.shape[-1] <= FEW_INPUTS
    if weight.dim() == 2:
        return nn.functional.linear(x, weight.T.contiguous().T if few_inputs else weight, bias)
    total = None if bias is None else bias.unsqueeze(-1)
    if few_inputs:
        for w, column in _by_input(weight, x):
            total = w * column if total is None else torch.addcmul(total, w, column)
        assert total is not None
        return total.mT
    columns = x.mT.expand(len(weight), -1, -1)  # (runs, inputs, batch)
    return (weight @ columns if total is None else torch.baddbmm(total, weight, columns)).mT


def weighted_product(x: Tensor, weight: Tensor) -> Tensor:
    """Π(Wx + 1 − W). The gradient of `torch.prod` is several times slower."""
    factors = ((w * column).add_(1 - w) for w, column in _by_input(weight, x))
    return reduce(torch.mul, factors).mT


def _by_input(weight: Tensor, x: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    """For each input, its weights as (..., outputs, 1) and its values as (..., 1, batch).

    With the long batch axis innermost, a CPU can fill its vector registers.
    """
    return zip(weight.unsqueeze(-2).unbind(-1), x.mT.unsqueeze(-3).unbind(-2), strict=True)


def _linear(unit: Linear | NAC | NAU, x: Tensor) -> Tensor:
    return weighted_sum(x, unit.weight, unit.bias if isinstance(unit, Linear) else None)


def _nac_mul(unit: NACMul, x: Tensor) -> Tensor:
    return torch.exp(weighted_sum(torch.log(x.abs() + unit.epsilon), unit.weight))


def _nalu(unit: NALU, x: Tensor) -> Tensor:
    w_add, w_multiply = unit.path_weights()
    a = weighted_sum(x, w_add)
    m = torch.exp(weighted_sum(torch.log(x.abs() + unit.epsilon), w_multiply))
    if type(unit) in (NALU, GoldenNALU):
        w_gate = LOG_PHI * unit.gate_weight if isinstance(unit, GoldenNALU) else unit.gate_weight
        g = torch.sigmoid(weighted_sum(x, w_gate))
    else:
        g = unit.gate(x)  # a subclass may have its own
    return torch.lerp(m, a, g)  # g·a + (1 − g)·m, in one pass


def _inalu(unit: INALU, x: Tensor) -> Tensor:
    w_add, w_multiply = unit.path_weights()
    logarithm = weighted_sum(torch.log(x.abs().clamp(min=unit.epsilon)), w_multiply)
    m = torch.exp(logarithm.clamp(max=unit.max_exponent))
    signed = m * weighted_product(x.sign(), w_multiply.abs())
    return torch.lerp(signed, weighted_sum(x, w_add), torch.sigmoid(unit.gate_weight).mT)


def _nmu(unit: NMU, x: Tensor) -> Tensor:
    return weighted_product(x, unit.weight)


def _npu(unit: RealNPU, x: Tensor) -> Tensor:
    g, columns = unit.gate_weight.clamp(0, 1), x.mT  # (inputs, 1), (inputs, batch)
    r = torch.addcmul(1 - g, g, columns.abs() + unit.epsilon)
    is_negative = (-columns).sign().relu()  # as 1.0 or 0.0, which multiplies faster than a bool
    log_r, k, w = torch.log(r).mT, (math.pi * g * is_negative).mT, unit.weight
    if not isinstance(unit, NPU):
        return torch.exp(weighted_sum(log_r, w)) * torch.cos(weighted_sum(k, w))
    size = weighted_sum(log_r, w) - weighted_sum(k, unit.imaginary_weight)
    angle = weighted_sum(k, w) + weighted_sum(log_r, unit.imaginary_weight)
    return torch.exp(size) * torch.cos(angle)


FAST_FORWARDS: dict[type[nn.Module], Callable[[Any, Tensor], Tensor]] = {
    **dict.fromkeys([Linear, NAC, NAU], _linear),
    **dict.fromkeys([RealNPU, NPU], _npu),
    NACMul: _nac_mul,
    NALU: _nalu,
    INALU: _inalu,
    NMU: _nmu,
}


def read_all(reader: DigitReader, longest: int) -> list[Tensor]:
    """For each length 0…longest, the outputs for all 10^length strings, in counting order.

    This equals the reader on each string. A string is a beginning and an ending, and both are
    shared with many others: 100,000 outputs take only 1,000 beginnings and 100 endings.
    """
    beginnings = [reader.start.unsqueeze(-2)]  # s·M⋯M, each (10^length, size)
    endings = [reader.readout.unsqueeze(-2)]  # M⋯M·r, likewise
    for _ in range(longest - longest // 2):
        appended = beginnings[-1].unsqueeze(-3) @ reader.matrices  # (10, strings, size)
        beginnings.append(appended.transpose(-3, -2).flatten(-3, -2))
    for _ in range(longest // 2):
        prepended = endings[-1].unsqueeze(-3) @ reader.matrices.mT
        endings.append(prepended.flatten(-3, -2))
    return [
        (beginnings[length - length // 2] @ endings[length // 2].mT).flatten(-2)
        for length in range(longest + 1)
    ]
