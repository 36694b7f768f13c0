"""The school methods, on whole numbers written as digits.

This file only moves digits about. Every sum, difference and product of them is asked of the
network, and each method ends whatever it answers.
"""

from collections.abc import Callable
from itertools import zip_longest

from arithnet.calculator.facts import DigitFacts
from arithnet.calculator.numerals import is_smaller, shifted, trimmed
from arithnet.calculator.working import Working

_TENS_AND_UNITS = [(int(numeral[0]), numeral[1]) for numeral in map("{:02}".format, range(100))]
_WITH_BORROWED_TEN = [int(f"1{digit}") for digit in range(10)]


def _from_the_right(top: str, bottom: str) -> list[tuple[int, int]]:
    return list(zip_longest(map(int, reversed(top)), map(int, reversed(bottom)), fillvalue=0))


class LongArithmetic:
    """Column addition and subtraction, long multiplication and long division."""

    def __init__(self, facts: DigitFacts, working: Working, on_row: Callable[[], None]) -> None:
        self._on_row = on_row  # which may raise, to give up
        self.facts = facts
        self.working = working

    def add(self, a: str, b: str) -> str:
        total = self._add(a, b)
        self.working.column_sum(a, "+", b, total, self.facts.take_asked())
        return total

    def subtract(self, larger: str, smaller: str) -> str:
        difference = self._subtract(larger, smaller)
        self.working.column_sum(larger, "−", smaller, difference, self.facts.take_asked())
        return difference

    def multiply(self, a: str, b: str) -> str:
        rows = {
            digit: (self._times_digit(a, int(digit)), self.facts.take_asked()) for digit in set(b)
        }
        first, *others = (shifted(rows[digit][0], place) for place, digit in enumerate(reversed(b)))
        total = first
        for place, row in enumerate(others, start=1):
            # The last `place` digits are already final, so only those before them are added.
            total = total.rjust(place + 1, "0")
            total = self._add(total[:-place], row[:-place] or "0") + total[-place:]
        total = trimmed(total)
        self.working.long_product(
            a, b, [rows[digit] for digit in reversed(b)], total, self.facts.take_asked()
        )
        return total

    def divide(self, dividend: str, divisor: str, places: int) -> tuple[str, int, str]:
        """The quotient's digits, how many of them are decimals, and the remainder."""
        multiples = [self._times_digit(divisor, digit) for digit in range(10)]
        quotient, remainder, steps = "", "0", []
        for digit in dividend + "0" * places:
            if len(quotient) >= len(dividend) and remainder == "0":
                break
            part = trimmed(remainder + digit)
            times = max((n for n in range(10) if not is_smaller(part, multiples[n])), default=0)
            remainder = self._subtract(part, multiples[times]) if times else part
            quotient += str(times)
            steps.append((part, times, multiples[times], remainder))
        self.working.long_division(dividend, divisor, steps, self.facts.take_asked())
        return quotient, len(quotient) - len(dividend), remainder

    def _add(self, a: str, b: str) -> str:
        return self._carry([self.facts.ask("add", *column) for column in _from_the_right(a, b)])

    def _times_digit(self, a: str, digit: int) -> str:
        return self._carry([self.facts.ask("mul", int(each), digit) for each in reversed(a)])

    def _carry(self, columns: list[int]) -> str:
        """Write down the units of each column, from the right, and carry its tens to the next."""
        self._on_row()
        written, carry = [], 0
        for column in columns:
            carry, units = _TENS_AND_UNITS[
                self.facts.ask("add", column, carry) if carry else column
            ]
            written.append(units)
        return trimmed(str(carry) + "".join(reversed(written)))

    def _subtract(self, larger: str, smaller: str) -> str:
        self._on_row()
        written, owed = [], False
        for top, bottom in _from_the_right(larger, smaller):
            borrows = top <= bottom if owed else top < bottom
            column = self.facts.ask("sub", _WITH_BORROWED_TEN[top] if borrows else top, bottom)
            if owed:
                column = self.facts.ask("sub", column, 1)
            written.append(_TENS_AND_UNITS[column][1])
            owed = borrows
        return trimmed("".join(reversed(written)))
