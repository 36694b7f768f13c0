from dataclasses import dataclass

from arithnet.experiments.experiment import Experiment
from arithnet.experiments.fizzbuzz_rules import MAX_DIVISOR
from arithnet.experiments.settings import Float, Int, ListOf, Settings, schedule_setting, setting


@dataclass(frozen=True)
class FizzBuzzDigitsSettings(Settings):
    """The settings of `fizzbuzz-digits`."""

    steps: int = 600
    learning_rate: float = 0.03
    schedule: str = schedule_setting()
    divisors: tuple[int, ...] = setting(
        (3, 5), ListOf(Int(2, MAX_DIVISOR)), "One reader is trained for each"
    )
    digits: int = setting(0, Int(0, 6), "Trains on all numbers this long; 0 suits the divisor")
    size: int = setting(0, Int(0, 256), "Numbers in a reader's state; 0 suits the divisor")
    candidates: int = setting(8, Int(1, 64), "Readers tried; the lowest training loss is kept")
    decay: float = setting(0.1, Float(0, 10), "The pull of every weight towards zero")

    def digits_for(self, divisor: int) -> int:
        """The training length: enough to reach every remainder and tell it from the others."""
        if self.digits:
            return self.digits
        if divisor in (3, 5, 9):
            return 3
        return 4 if divisor <= 20 and divisor not in (11, 13, 17, 19) else 5

    def size_for(self, divisor: int) -> int:
        """The state's size: room for each remainder, and some to spare."""
        return self.size or max(16 if divisor < 10 else 32, 3 * divisor // 2)

    def memory_needed(self) -> int:
        def floats(divisor: int) -> int:
            digits, size = self.digits_for(divisor), self.size_for(divisor)
            return int(8 * 10**digits + 8 * 10 ** (digits - digits // 2) * size + 80 * size**2)

        return 4 * self.candidates * sum(map(floats, self.divisors))


EXPERIMENT = Experiment(
    name="fizzbuzz-digits",
    question="Can a network be right for every number?",
    about="One small network for each divisor reads a number digit by digit.",
    position=30,
    defaults=FizzBuzzDigitsSettings(),
    # The design is ours, so its own settings are the source's. `post` has only the post's 0…99.
    presets={"source": {}, "post": {"digits": 2}},
    task="FizzBuzzDigitsTask",
)
