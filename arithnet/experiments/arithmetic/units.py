"""The built-in units, and how the benchmark trains each. Listing them needs no torch."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from arithnet.experiments.arithmetic.protocol import OPERATIONS

ADDING, MULTIPLYING, ALL = ("add", "sub"), ("mul", "div"), tuple(OPERATIONS)
PenaltyWeight = Callable[[float, str], float]  # by the step, of 50,000, and the operation


class TrainConfig(NamedTuple):
    """How one unit is built and trained. A unit's own `clamp_weights` is called if it has one."""

    unit_class: str = ""  # as "module:Class", within arithnet.networks
    operations: tuple[str, ...] = ALL  # those that the arena gives it
    options: Mapping[str, Any] = {}  # for its constructor
    rate_factor: float = 1.0
    penalty_weight: PenaltyWeight = lambda step, operation: 0.0  # of its `penalty()` in the loss
    penalise_below: float | None = None  # only runs whose validation MSE is under this
    gradient_limit: float | None = None
    restarts: bool = False


def _ramp_to(top: float) -> PenaltyWeight:
    return lambda step, operation: top * min(max((step - 20_000) / 15_000, 0), 1)


def _tenfold_twice(step: float, operation: str) -> float:
    return (1e-9 if operation == "div" else 1e-7) * (1, 10, 100)[min(int(step) // 10_000, 2)]


TRAIN_CONFIGS = {
    "nac": TrainConfig("nac:NAC", ADDING, {"wide": True}),
    "nac-mul": TrainConfig("nac:NACMul", MULTIPLYING, {"wide": True}),
    "nalu": TrainConfig("nalu:NALU", ALL, {"wide": True}),
    "g-nalu": TrainConfig("golden_nalu:GoldenNALU", ALL, {"wide": True}),
    "inalu": TrainConfig(
        "inalu:INALU",
        penalty_weight=lambda step, operation: 0.05 if step > 10_000 else 0.0,
        penalise_below=1.0,
        gradient_limit=0.1,
        restarts=True,
    ),
    "nau": TrainConfig("nau:NAU", ADDING, penalty_weight=_ramp_to(0.01)),
    "nmu": TrainConfig("nau:NMU", ("mul",), penalty_weight=_ramp_to(10)),
    "real-npu": TrainConfig(
        "npu:RealNPU", MULTIPLYING, rate_factor=5, penalty_weight=_tenfold_twice
    ),
    "npu": TrainConfig("npu:NPU", MULTIPLYING, rate_factor=5, penalty_weight=_tenfold_twice),
    "mlp": TrainConfig("mlp:MLP"),
    "linear": TrainConfig("linear:Linear", (), {"bias": False}),
}
# The arena's units, and the operations that each is built for.
UNITS = {name: config.operations for name, config in TRAIN_CONFIGS.items() if config.operations}
