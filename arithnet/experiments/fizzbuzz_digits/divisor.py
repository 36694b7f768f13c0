"""The candidate readers for one divisor, and how the best of them does."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from arithnet.experiments.fizzbuzz_digits.reader import YES_ABOVE, StateTable
from arithnet.experiments.fizzbuzz_digits.settings import FizzBuzzDigitsSettings
from arithnet.networks.digit_reader import DigitReader
from arithnet.nn.module import trainable
from arithnet.training.stacking import stack
from arithnet.training.task import to_numpy

MAX_TEST_DIGITS = 80
TESTS_PER_LENGTH = 150


class Accuracies(NamedTuple):
    """The share that a reader gets right: of seen numbers, and of random ones by length."""

    seen: float
    by_length: NDArray[np.float64]  # from 1 digit to MAX_TEST_DIGITS


def squared_error(outputs: list[Tensor], labels: list[Tensor]) -> Tensor:
    """(candidates,): the loss, with each length counting the same."""
    by_length = [
        nn.functional.mse_loss(said, true.expand_as(said), reduction="none").mean(-1)
        for said, true in zip(outputs, labels, strict=True)
    ]
    return torch.stack(by_length).mean(0)


class Candidates:
    """Several readers for one divisor, as a stack. Some seeds fail, so training loss picks one."""

    def __init__(
        self, divisor: int, settings: FizzBuzzDigitsSettings, seed: int, device: torch.device
    ) -> None:
        self.divisor = divisor
        self.digits = settings.digits_for(divisor)
        # Seeded by divisor too, so that a reader is the same whichever others train beside it.
        rng = np.random.default_rng([seed, divisor])
        generator = torch.Generator().manual_seed(int(rng.integers(2**32)))
        size = settings.size_for(divisor)
        self.readers = stack(
            [trainable(DigitReader(size), generator) for _ in range(settings.candidates)]
        )
        self.labels = [
            (torch.arange(10**length, device=device) % divisor == 0).float()
            for length in range(self.digits + 1)
        ]

        # Every beginning of a long random number is a shorter random number.
        self.test_digits = rng.integers(0, 10, (TESTS_PER_LENGTH, MAX_TEST_DIGITS))
        self.test_digits[:, 0] = rng.integers(1, 10, TESTS_PER_LENGTH)
        next_remainder = np.arange(10 * divisor).reshape(divisor, 10) % divisor
        self.test_labels = self._walk(next_remainder) == 0

    def _walk(self, after: NDArray[np.intp]) -> NDArray[np.intp]:
        """(tests, digits): the state after each digit of each test, by a table [state][digit]."""
        states = [np.zeros(TESTS_PER_LENGTH, dtype=int)]
        for column in self.test_digits.T:
            states.append(after[states[-1], column])
        return np.stack(states[1:], axis=1)

    def outputs(self) -> list[Tensor]:
        """For each length, (candidates, strings): what they say of every string."""
        return list(self.readers.every_output(self.digits))

    @torch.no_grad()
    def best(self) -> tuple[DigitReader, float]:
        """The candidate with the lowest training loss, and that loss."""
        losses = to_numpy(squared_error(self.outputs(), self.labels))
        index = int(np.nan_to_num(losses, nan=np.inf).argmin())
        stacked = self.readers.state_dict()
        best = DigitReader(self.readers.size).with_weights(
            lambda name, _: to_numpy(stacked[name][index])
        )
        return best, float(losses[index])

    @np.errstate(all="ignore")
    def unseen_loss(self, reader: DigitReader) -> float:
        """The loss on numbers one digit longer than any in training."""
        outputs = reader(self.test_digits[:, : self.digits + 1])
        return float(np.square(outputs - self.test_labels[:, self.digits]).mean())

    @np.errstate(all="ignore")
    def run_freely(self, reader: DigitReader) -> Accuracies:
        _, *by_length = reader.every_output(self.digits)
        right = [self._right_when_written(outputs > YES_ABOVE) for outputs in by_length]
        _, *after_each_digit = reader.outputs(self.test_digits)
        return self._accuracies(right, np.stack(after_each_digit, axis=1) > YES_ABOVE)

    def snapped(self, table: StateTable) -> Accuracies:
        after, says_yes = np.array(table.after), np.array(table.says_yes)
        right, reached = [], np.zeros(1, dtype=int)
        for _ in range(self.digits):
            reached = after[reached].ravel()
            right.append(self._right_when_written(says_yes[reached]))
        return self._accuracies(right, says_yes[self._walk(after)])

    def _right_when_written(self, said: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Mark the answers for all strings of one length, less those with a leading zero."""
        right: NDArray[np.bool_] = said == (np.arange(len(said)) % self.divisor == 0)
        return right[len(said) // 10 if len(said) > 10 else 0 :]

    def _accuracies(self, seen: list[NDArray[np.bool_]], said: NDArray[np.bool_]) -> Accuracies:
        return Accuracies(float(np.concatenate(seen).mean()), (said == self.test_labels).mean(0))
