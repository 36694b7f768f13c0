"""The true values, for marking an answer and for refusing bad input at once. Never the answer."""

import operator
from decimal import Decimal
from fractions import Fraction

from arithnet.inference.calculator.numerals import with_point
from arithnet.inference.calculator.syntax import NEGATE, NUMBER, Expression, Node
from arithnet.parsing import MAX_DIGITS

_TOO_LARGE = 10**MAX_DIGITS
_OPERATORS = {"+": operator.add, "−": operator.sub, "×": operator.mul, "÷": operator.truediv}


def true_values(expression: Expression) -> list[Fraction]:
    def value_of(node: Node, operands: list[Fraction]) -> Fraction:
        if node.kind == NUMBER:
            return Fraction(node.numeral)
        if node.kind == NEGATE:
            return -operands[0]
        if node.kind == "÷" and operands[1] == 0:
            raise expression.error(node, "division by zero.")
        value: Fraction = _OPERATORS[node.kind](*operands)
        if abs(value) >= _TOO_LARGE:
            raise expression.error(node, f"this result is past the limit of {MAX_DIGITS:,} digits.")
        return value

    return expression.evaluate(value_of)


def true_numeral(value: Fraction, places: int | None) -> str:
    """A value as text, cut after `places` decimals. With None they must end, and all are kept."""
    if places is None:
        places = value.denominator.bit_length()  # enough, for any product of 2s and 5s
    digits = str(Decimal(abs(value.numerator) * 10**places // value.denominator))
    return with_point(value < 0, digits, places)
