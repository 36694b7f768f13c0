"""How the benchmark builds and trains each unit. Units here are stacks: (runs, ...)."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from arithnet.nn import INALU, MLP, NAC, NALU, NAU, NMU, NPU, GoldenNALU, Linear, NACMul, RealNPU


def _distance_from_whole(unit: Any) -> Tensor:
    size = unit.weight.abs()
    return torch.minimum(size, 1 - size).mean((1, 2))


def _distance_from_saturated(unit: nn.Module) -> Tensor:
    return torch.stack([(20 - p.abs()).relu().mean((1, 2)) for p in unit.parameters()]).sum(0)


def _total_size(unit: nn.Module) -> Tensor:
    return torch.cat([p.flatten(1) for p in unit.parameters()], dim=1).abs().sum(1)


def _ramp_to(top: float) -> Callable[[float, str], float]:
    return lambda step, operation: top * min(max((step - 20_000) / 15_000, 0), 1)


def _tenfold_twice(step: float, operation: str) -> float:
    return (1e-9 if operation == "div" else 1e-7) * (1, 10, 100)[min(int(step) // 10_000, 2)]


class TrainConfig(NamedTuple):
    build: "partial[Any]"  # takes a generator
    rate_factor: float = 1.0
    penalty: Callable[[Any], Tensor] | None = None  # (runs,), added to the loss times its weight,
    penalty_weight: Callable[[float, str], float] = lambda step, operation: 0.0  # of 50,000 steps
    penalise_below: float | None = None  # only runs whose validation MSE is under this
    gradient_limit: float | None = None
    restarts: bool = False


TRAIN_CONFIGS = {
    "nac": TrainConfig(partial(NAC, 2, 1, wide=True)),
    "nac-mul": TrainConfig(partial(NACMul, 2, 1, wide=True)),
    "nalu": TrainConfig(partial(NALU, 2, 1, wide=True)),
    "g-nalu": TrainConfig(partial(GoldenNALU, 2, 1, wide=True)),
    "inalu": TrainConfig(
        partial(INALU, 2, 1),
        penalty=_distance_from_saturated,
        penalty_weight=lambda step, operation: 0.05 * (step > 10_000),
        penalise_below=1.0,
        gradient_limit=0.1,
        restarts=True,
    ),
    "nau": TrainConfig(
        partial(NAU, 2, 1), penalty=_distance_from_whole, penalty_weight=_ramp_to(0.01)
    ),
    "nmu": TrainConfig(
        partial(NMU, 2, 1), penalty=_distance_from_whole, penalty_weight=_ramp_to(10)
    ),
    "real-npu": TrainConfig(partial(RealNPU, 2, 1), 5, _total_size, _tenfold_twice),
    "npu": TrainConfig(partial(NPU, 2, 1), 5, _total_size, _tenfold_twice),
    "mlp": TrainConfig(partial(MLP, [2, 8, 1])),
    "linear": TrainConfig(partial(Linear, 2, 1, bias=False)),
}
