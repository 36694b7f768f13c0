from dataclasses import dataclass

from arithnet.errors import ArithnetError
from arithnet.experiments.experiment import Experiment
from arithnet.experiments.settings import (
    Choice,
    Float,
    Int,
    ListOf,
    Settings,
    beta2_setting,
    schedule_setting,
    setting,
)

MLPS = ("Sigmoid", "ReLU", "Tanh", "ReLU6", "CELU", "SELU", "ELU", "LeakyReLU")  # by activation
NETWORKS = (*MLPS, "NAC", "NALU")
OPENING_PRESET = "first"  # what the app opens on


@dataclass(frozen=True)
class IdentitySettings(Settings):
    """The settings of `identity`."""

    steps: int = 1500
    learning_rate: float = 0.02
    schedule: str = schedule_setting()
    beta2: float = beta2_setting()
    networks: tuple[str, ...] = setting(
        NETWORKS, ListOf(Choice(NETWORKS)), "MLPs, named by their activation, and the two units"
    )
    layers: int = setting(4, Int(0, 16), "Hidden layers in each MLP; 0 is a single neuron")
    width: int = setting(8, Int(1, 1024), "Neurons in each hidden layer")
    points: int = setting(250, Int(2, 100_000), "Training examples, evenly spaced")
    train_limit: float = setting(5.0, Float(0.01, 1e4), "Trains on −this … this")
    test_limit: float = setting(20.0, Float(0.02, 1e6), "Is asked about −this … this")

    def check(self) -> None:
        if self.test_limit <= self.train_limit:
            raise ArithnetError("test_limit must be above train_limit, or no number is unseen.")

    def title_of(self, network: str) -> str:
        """A network's name for students. With no hidden layer, no activation is ever applied."""
        if network not in MLPS:
            return network
        if self.layers:
            return f"{network} MLP"
        mlps = [each for each in MLPS if each in self.networks]
        return "neuron" if len(mlps) == 1 else f"neuron {mlps.index(network) + 1}"

    def memory_needed(self) -> int:
        per_layer = self.width * (4 * self.points + 6 * self.width)
        return 4 * len(MLPS) * (self.layers + 1) * per_layer


EXPERIMENT = Experiment(
    name="identity",
    question="Can a network copy a number?",
    about="Eight MLPs, a NAC and a NALU learn y = x on −5…5, then are asked about −20…20.",
    position=10,
    defaults=IdentitySettings(),
    presets={
        OPENING_PRESET: {"networks": ("Tanh", "NALU"), "layers": 2, "width": 4, "steps": 1000},
        "source": {
            "steps": 10_000,
            "learning_rate": 1e-3,
            "schedule": "constant",
            "beta2": 0.999,
            "points": 1000,
        },
    },
    task="IdentityTask",
)
