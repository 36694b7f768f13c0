import pkgutil
from dataclasses import dataclass
from typing import Any

from arithnet.errors import ArithnetError
from arithnet.experiments.arithmetic import protocol
from arithnet.experiments.arithmetic.own.unit import OwnUnit, UnitChoice
from arithnet.experiments.arithmetic.units import TRAIN_CONFIGS
from arithnet.experiments.experiment import Experiment
from arithnet.experiments.settings import Bool, Choice, FloatRange, Int, Settings, setting
from arithnet.networks.network import Layer

RANGE = FloatRange(-1e6, 1e6)


@dataclass(frozen=True)
class ArithmeticSettings(Settings):
    """The settings of `arithmetic`."""

    steps: int = 3000
    learning_rate: float = 0.02
    unit: str | OwnUnit = setting(
        "nalu", UnitChoice(tuple(TRAIN_CONFIGS)), "linear is two plain weights"
    )
    op: str = setting("mul", Choice(tuple(protocol.OPERATIONS)), "The operation on a and b")
    train_range: tuple[float, float] = setting((1.0, 2.0), RANGE, "Where a and b lie in training")
    test_range: tuple[float, float] = setting(
        (2.0, 6.0), RANGE, "Where they lie in the test, less any overlap with training"
    )
    small_start: bool = setting(
        False, Bool(), "Start a NAC or NALU near zero, as the post does; the benchmark does not"
    )
    points: int = setting(1000, Int(10, 100_000), "Fixed points that score each range")
    width: int = setting(8, Int(1, 64), "Hidden neurons in the mlp")

    @property
    def ranges(self) -> protocol.Ranges:
        return protocol.Ranges(self.train_range, self.test_range)

    def built_in_unit(self) -> Layer:
        config = TRAIN_CONFIGS[str(self.unit)]
        unit_class: type[Layer] = pkgutil.resolve_name(f"arithnet.networks.{config.unit_class}")
        sizes: list[Any] = [[2, self.width, 1]] if self.unit == "mlp" else [2, 1]
        start = {"wide": False} if self.small_start and "wide" in config.options else {}
        return unit_class(*sizes, **{**config.options, **start})

    def check(self) -> None:
        if not self.ranges.unseen_parts:
            raise ArithnetError(
                "The test range lies inside the training range, so nothing is unseen."
            )


EXPERIMENT = Experiment(
    name="arithmetic",
    question="Can one unit learn one operation?",
    about="Any arithmetic unit, or an MLP, learns a + b, a − b, a × b or a ÷ b on a narrow range.",
    position=60,
    defaults=ArithmeticSettings(),
    presets={
        "source": {
            "steps": protocol.STEPS,
            "learning_rate": protocol.RATE,
            "points": protocol.POINTS,
        }
    },
    task="ArithmeticTask",
)
