from dataclasses import dataclass

from arithnet.experiments.experiment import Experiment
from arithnet.experiments.settings import Bool, Int, Settings, schedule_setting, setting

CLASSES = ("FizzBuzz", "Fizz", "Buzz", "the number")
UNSEEN_COUNT = 900
ROWS_AT_ONCE = 100  # when answering; keeps the hidden layer in the processor's cache


@dataclass(frozen=True)
class FizzBuzzNaluSettings(Settings):
    """The settings of `fizzbuzz-nalu`."""

    steps: int = 5000
    learning_rate: float = 3e-5
    schedule: str = schedule_setting()
    units: int = setting(1024, Int(1, 65_536), "NALUs in the hidden layer")
    examples: int = setting(30, Int(1, 10_000), "Trains on this many numbers, from 0")
    shared: bool = setting(False, Bool(), "One W for adding and multiplying, as in the formula")

    @property
    def unseen(self) -> range:
        """100…999, unless training reaches into that."""
        first = max(self.examples, 100)
        return range(first, first + UNSEEN_COUNT)

    def memory_needed(self) -> int:
        return 4 * self.units * (16 * self.examples + 8 * UNSEEN_COUNT)


EXPERIMENT = Experiment(
    name="fizzbuzz-nalu",
    question="Can a NALU learn FizzBuzz?",
    about="Two NALU layers take (n, 3, 5) and pick Fizz, Buzz, FizzBuzz or the number.",
    position=20,
    defaults=FizzBuzzNaluSettings(),
    presets={
        "source": {
            "steps": 25_000,
            "learning_rate": 1e-6,
            "schedule": "constant",
            "units": 4096,
            "examples": 100,
        }
    },
    task="FizzBuzzNaluTask",
)
