"""FizzBuzz from the digit readers' state tables. No remainder is taken by any divisor here."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import compress

import numpy as np

from arithnet.errors import ArithnetError
from arithnet.experiments.fizzbuzz_answers import Player
from arithnet.experiments.fizzbuzz_digits.reader import StateTable, saved_reader, snap, state_name
from arithnet.experiments.fizzbuzz_rules import Rule
from arithnet.runs.checkpoint import Checkpoint

ENDING_DIGITS = 3
BLOCK = 10**ENDING_DIGITS
BLOCKS_REMEMBERED = 256  # bounds the memory, however many rules there are
_ENDINGS = [f"\0{ending:03}" for ending in range(BLOCK)]  # NUL holds the beginning's place

States = tuple[int, ...]  # one for each rule


def trained_divisors(checkpoint: Checkpoint) -> list[int]:
    names = (name.removesuffix(".matrices") for name in checkpoint.weights)
    return sorted(int(name) for name in names if name.isdecimal())


def snap_reader(checkpoint: Checkpoint, divisor: int) -> StateTable:
    have = trained_divisors(checkpoint)
    if divisor not in have:
        unbroken = len(have) > 2 and have[-1] - have[0] == len(have) - 1
        listed = f"{have[0]} to {have[-1]}" if unbroken else ", ".join(map(str, have)) or "nothing"
        raise ArithnetError(
            f"This model has readers for {listed}, but none for {divisor}.\nChoose others with "
            f"--rule, or attempt one and pass it as --model: arithnet train fizzbuzz-digits "
            f"--set divisors={divisor} --out reader-{divisor}.safetensors"
        )
    return snap(saved_reader(checkpoint, divisor))


class DigitPlayer(Player):
    """Plays FizzBuzz with the digit readers, a thousand numbers at a time.

    A number is a beginning and a three-digit ending. The beginning leaves each reader in some
    state, and those states settle the words for all 1,000 endings, so they are worked out once.
    """

    def __init__(self, checkpoint: Checkpoint, rules: Sequence[Rule]) -> None:
        self.rules = tuple(rules)
        self.tables = [snap_reader(checkpoint, rule.divisor) for rule in rules]
        lengths = [checkpoint.metrics.get(f"digits_{rule.divisor}", 0) for rule in rules]
        self._longest_seen = max(lengths)
        self._words = lru_cache(BLOCKS_REMEMBERED)(self._words_for_endings)
        self._templates = lru_cache(BLOCKS_REMEMBERED)(self._template)

    def saw(self, number: int) -> bool:
        """Whether any of the readers trained on its digits. They are not shown the sign."""
        return len(str(abs(number))) <= self._longest_seen

    def answers(self, numbers: range) -> Iterator[str]:
        for block in _blocks(numbers):
            yield from self._block_answers(block)

    def text(self, numbers: range) -> Iterator[str]:
        for block in _blocks(numbers):
            if len(block) == BLOCK and abs(block[0]) >= BLOCK:
                beginning = str(block[0])[:-ENDING_DIGITS]
                yield beginning.join(self._templates(self._read(beginning), block[0] < 0))
            else:
                yield "\n".join(self._block_answers(block)) + "\n"

    def explain(self, number: int) -> list[str]:
        digits, lines = str(abs(number)), []
        for rule, table in zip(self.rules, self.tables, strict=True):
            path = table.path(digits)
            steps = "".join(
                f" ─{digit}→ {state_name(state)}"
                for digit, state in zip(digits, path[1:], strict=True)
            )
            verdict = f"yes, so {rule.word}" if table.says_yes[path[-1]] else "no"
            lines.append(f"reader for {rule.divisor}: {state_name(0)}{steps}, which says {verdict}")
        return lines

    def _read(self, numeral: str) -> States:
        return tuple(table.read(numeral.lstrip("-")) for table in self.tables)

    def _block_answers(self, block: range) -> list[str]:
        if abs(block[0]) < BLOCK:  # no beginning, and no zeros in front of the ending
            return [self._short_number_words(number) or str(number) for number in block]
        beginning = str(block[0])[:-ENDING_DIGITS]
        words = self._words(self._read(beginning))
        first = int(str(block[0])[-ENDING_DIGITS:])
        endings = range(first, BLOCK) if block[0] > 0 else range(first, -1, -1)
        return [words[ending] or f"{beginning}{ending:03}" for ending in endings[: len(block)]]

    def _short_number_words(self, number: int) -> str:
        states = zip(self.rules, self.tables, self._read(str(number)), strict=True)
        return "".join(rule.word for rule, table, state in states if table.says_yes[state])

    @cached_property
    def _yes_after_endings(self) -> list[list[list[bool]]]:
        """Whether a reader says yes, by [rule][state][ending]."""
        return [
            np.array(table.says_yes)[table.after_endings(ENDING_DIGITS)].tolist()
            for table in self.tables
        ]

    def _words_for_endings(self, states: States) -> list[str]:
        words = [""] * BLOCK
        for rule, says_yes, state in zip(self.rules, self._yes_after_endings, states, strict=True):
            for ending in compress(range(BLOCK), says_yes[state]):
                words[ending] += rule.word
        return words

    def _template(self, states: States, negative: bool) -> list[str]:
        """A block's text, cut at every place where the beginning goes."""
        lines = [word or number for word, number in zip(self._words(states), _ENDINGS, strict=True)]
        return ("\n".join(reversed(lines) if negative else lines) + "\n").split("\0")


def _blocks(numbers: range) -> Iterator[range]:
    """Cut a range into runs of numbers that share a sign and a beginning."""
    start = numbers.start
    while start < numbers.stop:
        if start >= 0:
            stop = (start // BLOCK + 1) * BLOCK
        else:
            stop = min(-(-start // BLOCK * BLOCK) + 1, 0)
        yield range(start, min(stop, numbers.stop))
        start = stop
