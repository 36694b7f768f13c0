"""The true values, for marking an answer and for refusing bad input at once. Never the answer."""

import operator
from decimal import Context, Decimal
from fractions import Fraction

from arithnet.calculator.decimals import MAX_FRACTION_DIGITS, DecimalArithmetic, Value
from arithnet.calculator.long_arithmetic import LongArithmetic
from arithnet.calculator.numerals import with_point
from arithnet.calculator.working import Working
from arithnet.text.expressions import NEGATE, NUMBER, Expression, ExpressionNode
from arithnet.text.parsing import MAX_DIGITS

_EXACT = Context(prec=10 * MAX_DIGITS)
_TOO_LARGE = 10**MAX_DIGITS
_OPERATORS = {"+": operator.add, "−": operator.sub, "×": operator.mul, "÷": operator.truediv}
_OPERATORS |= {"%": operator.mod, "^": operator.pow}


class ExactArithmetic(LongArithmetic):
    """Long arithmetic with true digits and no waiting, to find in advance what passes a limit."""

    def __init__(self) -> None:
        self.working = Working(write=False)

    def add(self, a: str, b: str) -> str:
        return str(_EXACT.add(Decimal(a), Decimal(b)))

    def subtract(self, larger: str, smaller: str) -> str:
        return str(_EXACT.subtract(Decimal(larger), Decimal(smaller)))

    def multiply(self, a: str, b: str) -> str:
        return str(_EXACT.multiply(Decimal(a), Decimal(b)))

    def divide(self, dividend: str, divisor: str, places: int) -> tuple[str, int, str]:
        quotient, remainder = _EXACT.divmod(Decimal(dividend + "0" * places), Decimal(divisor))
        return str(quotient), places, str(remainder)


def true_values(expression: Expression) -> list[Fraction]:
    def value_of(node: ExpressionNode, operands: list[Fraction]) -> Fraction:
        if node.kind == NUMBER:
            return Fraction(node.numeral)
        if node.kind == NEGATE:
            return -operands[0]
        if cause := _refusal(node.kind, *operands):
            raise expression.error(node, cause)
        value: Fraction = _OPERATORS[node.kind](*operands)
        if abs(value) >= _TOO_LARGE:
            raise expression.error(node, f"this result is past the limit of {MAX_DIGITS:,} digits.")
        return value

    return expression.evaluate(value_of)


def _refusal(kind: str, a: Fraction, b: Fraction) -> str:
    """Why this operation has no value here, if it has none."""
    if (kind in "÷%" and b == 0) or (kind == "^" and a == 0 and b < 0):
        return "division by zero."
    if kind == "%" and (a < 0 or b < 0 or a.denominator != 1 or b.denominator != 1):
        return "a remainder is of whole numbers from 0 up."
    if kind == "^" and b.denominator != 1:
        return "a power must be a whole number."
    bits = max(a.numerator.bit_length(), a.denominator.bit_length()) - 1
    if kind == "^" and bits * abs(b) > 4 * MAX_FRACTION_DIGITS:  # too large even to try
        return f"this result is past the limit of {MAX_DIGITS:,} digits."
    return ""


def true_shape(expression: Expression) -> Value:
    """The unreduced value that long arithmetic should reach. It raises if that passes a limit."""
    return DecimalArithmetic(ExactArithmetic(), expression).value()


def true_numeral(value: Fraction, places: int | None) -> str:
    """A value as text, cut after `places` decimals. With None they must end, and all are kept."""
    if places is None:
        places = value.denominator.bit_length()  # enough, for any product of 2s and 5s
    digits = str(Decimal(abs(value.numerator) * 10**places // value.denominator))
    return with_point(value < 0, digits, places)
