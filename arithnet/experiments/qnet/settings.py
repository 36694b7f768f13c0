from dataclasses import dataclass

from arithnet.cards import CELLS, MAX_NUMBER
from arithnet.experiments.experiment import Experiment
from arithnet.experiments.settings import (
    STEPS,
    Bool,
    Float,
    Int,
    Settings,
    beta2_setting,
    schedule_setting,
    setting,
)
from arithnet.networks.linear import Linear
from arithnet.networks.mlp import MLP

PAPER_CARDS = 1000
UNSEEN_OPERANDS = {"add": range(25, 50), "mul": range(6, 10)}  # the paper's


def baselines() -> tuple[Linear, MLP]:
    """For sums and for products, from plain numbers. The MLP's shape is our guess."""
    return Linear(2, 1, bias=False), MLP([2, 64, 32, 1])


@dataclass(frozen=True)
class QNetSettings(Settings):
    """The settings of `qnet`."""

    steps: int = setting(5000, STEPS, "Steps in all: the A-module's, then the C-modules'")
    learning_rate: float = 6e-3
    schedule: str = schedule_setting()
    a_share: float = setting(
        0.35, Float(0.01, 0.99), "The share of the steps that the A-module gets"
    )
    cards: int = setting(
        200, Int(10, 20_000), "Cards for each number, 70% for training; the drills grow with it"
    )
    a_batch: int = setting(128, Int(1, 4096), "Cards in each of the A-module's steps")
    c_batch: int = setting(64, Int(1, 4096), "Problems in each of a C-module's steps")
    patience: int = setting(
        0, Int(0, 100), "Stop a network after this many epochs with no new best; 0 never does"
    )
    beta2: float = beta2_setting()
    safe_start: bool = setting(
        True, Bool(), "Start the decoder's last ReLUs switched on; without it some seeds die"
    )

    @property
    def a_steps(self) -> int:
        return max(round(self.a_share * self.steps), 1)

    def memory_needed(self) -> int:
        return 4 * 5 * self.cards * (MAX_NUMBER + 1) * CELLS


# The paper's limits: 200 epochs of 70,000 cards, then 100 epochs of 6,250 sums.
_A_STEPS, _C_STEPS = 200 * 547, 100 * 98

EXPERIMENT = Experiment(
    name="qnet",
    question="Does 5 × 5 teach 9 × 9?",
    about="A Q-Net learns numbers from cards, then sums to 24 + 24 and products to 5 × 5.",
    position=40,
    defaults=QNetSettings(),
    presets={
        "source": {
            "steps": _A_STEPS + _C_STEPS,
            "a_share": round(_A_STEPS / (_A_STEPS + _C_STEPS), 6),
            "learning_rate": 1e-3,
            "schedule": "constant",
            "cards": PAPER_CARDS,
            "patience": 3,
            "beta2": 0.999,
        }
    },
    task="PaperQNetTask",
)
