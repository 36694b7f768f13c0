from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arithnet.experiments.experiment import MAIN_FIGURE, Experiment
from arithnet.experiments.settings import Float, Int, Settings, Share, setting
from arithnet.networks.clock import ClockNet


@dataclass(frozen=True)
class ClockSettings(Settings):
    """The settings of `clock`."""

    steps: int = 2000
    learning_rate: float = 0.01
    modulus: int = setting(47, Int(5, 97), "Hours on the clock: sums start again from 0 here")
    share: float = setting(0.7, Share(0.05, 0.95), "How much of the table of sums is seen")
    decay: float = setting(1.0, Float(0, 100), "Weight decay: how fast every weight shrinks")
    size: int = setting(32, Int(3, 256), "Numbers in each code")
    width: int = setting(96, Int(1, 2048), "Hidden neurons")

    def network(self) -> ClockNet:
        return ClockNet(self.modulus, self.size, self.width)

    def seen_sums(self, seed: int) -> NDArray[np.bool_]:
        """(a, b): whether a + b is seen. b + a is always on the same side."""
        a, b = np.triu_indices(self.modulus)
        count = min(max(round(self.share * len(a)), 1), len(a) - 1)
        chosen = np.random.default_rng(seed).permutation(len(a))[:count]
        is_seen = np.zeros((self.modulus, self.modulus), bool)
        is_seen[a[chosen], b[chosen]] = is_seen[b[chosen], a[chosen]] = True
        return is_seen

    def memory_needed(self) -> int:
        per_sum = 3 * self.size + self.width + self.modulus
        return 16 * self.modulus**2 * per_sum + 24 * self.width * (self.size + self.modulus)


EXPERIMENT = Experiment(
    name="clock",
    question="Can a network suddenly get it?",
    about="It learns 70% of the sums on a clock of 47 hours, and is asked about the rest.",
    position=80,
    defaults=ClockSettings(),
    task="ClockTask",
    first_page=("accuracy", MAIN_FIGURE),
)
