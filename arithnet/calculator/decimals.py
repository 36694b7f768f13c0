"""Signs, decimal points and fractions on top of the school methods. This is ordinary code."""

from typing import NamedTuple

from arithnet.calculator.long_arithmetic import LongArithmetic
from arithnet.calculator.numerals import is_smaller, shifted, trimmed, with_point
from arithnet.text.expressions import NEGATE, NUMBER, Expression, ExpressionNode
from arithnet.text.parsing import MAX_DIGITS

# Fractions are not reduced, so their parts may outgrow the limit on results for a while.
MAX_FRACTION_DIGITS = 3 * MAX_DIGITS


class Value(NamedTuple):
    """± digits ÷ 10^places ÷ denominator. Dividing last keeps 1/3 × 3 exactly 1."""

    negative: bool
    digits: str
    places: int = 0
    denominator: str | None = None

    def tidy(self) -> "Value":
        """The same value without zeros at the end of its decimals."""
        if self.digits == "0":
            return self._replace(negative=False, places=0)
        zeros = min(len(self.digits) - len(self.digits.rstrip("0")), self.places)
        return self._replace(
            digits=self.digits[: len(self.digits) - zeros], places=self.places - zeros
        )

    def __str__(self) -> str:
        numeral = with_point(self.negative, self.digits, self.places)
        return f"{numeral}/{self.denominator}" if self.denominator else numeral


class DecimalArithmetic:
    """Evaluates an expression by reducing it to long arithmetic on whole numbers."""

    def __init__(self, arithmetic: LongArithmetic, expression: Expression) -> None:
        self.arithmetic = arithmetic
        self.expression = expression

    def value(self) -> Value:
        return self.expression.evaluate(self._value_of)[-1]

    def answer(self, places: int) -> tuple[str, bool]:
        """The numeral, and whether a quotient was cut short."""
        value = self.value()
        if value.denominator is None:
            return str(value), False
        divisor = shifted(value.denominator, value.places)
        quotient, decimals, remainder = self.arithmetic.divide(value.digits, divisor, places)
        return with_point(value.negative, quotient, decimals), remainder != "0"

    def _value_of(self, node: ExpressionNode, operands: list[Value]) -> Value:
        if node.kind == NUMBER:
            whole, _, decimals = node.numeral.partition(".")
            return Value(False, trimmed(whole + decimals), len(decimals)).tidy()
        if node.kind == NEGATE:
            return _negated(operands[0])
        a, b = operands
        if node.kind in "÷%" and b.digits == "0":
            raise self.expression.error(node, "the network makes this divisor zero.")
        if node.kind == "^":
            value = self._power(node, a, b)
        elif node.kind == "%":
            value = Value(False, self.arithmetic.divide(self._whole(a), self._whole(b), 0)[2])
        elif node.kind in "×÷":
            value = self._multiply(a, b) if node.kind == "×" else self._divide(a, b)
        else:
            value = self._add(a, b if node.kind == "+" else _negated(b))
        value = self._within_limit(node, value)
        left = _bracketed(a) if node.kind == "^" else a
        self.arithmetic.working.add_note(f"so {left} {node.kind} {_bracketed(b)} = {value}")
        return value

    def _within_limit(self, node: ExpressionNode, value: Value) -> Value:
        value = value.tidy()
        limit = MAX_FRACTION_DIGITS if value.denominator else MAX_DIGITS
        if max(len(value.digits), value.places, len(value.denominator or "")) > limit:
            what = "this unreduced fraction" if value.denominator else "this result"
            raise self.expression.error(node, f"{what} is past the limit of {limit:,} digits.")
        return value

    def _whole(self, value: Value) -> str:
        """The digits of a value that should be a whole number, though it may be written as 6/2."""
        if value.denominator is None and not value.places:
            return value.digits
        divisor = shifted(value.denominator or "1", value.places)
        return trimmed(self.arithmetic.divide(value.digits, divisor, 0)[0])

    def _power(self, node: ExpressionNode, base: Value, exponent: Value) -> Value:
        """Repeated products, by squaring. The exponent only counts them."""
        bits, one = f"{int(self._whole(exponent)):b}", Value(False, "1")
        value = base if bits != "0" else one
        for bit in bits[1:]:
            value = self._within_limit(node, self._multiply(value, value))
            if bit == "1":
                value = self._within_limit(node, self._multiply(value, base))
        if exponent.negative and value.digits == "0":
            raise self.expression.error(node, "the network makes this divisor zero.")
        return self._divide(one, value) if exponent.negative else value

    def _add(self, a: Value, b: Value) -> Value:
        top_a, top_b, denominator = a.digits, b.digits, a.denominator
        if a.denominator != b.denominator:
            top_a, top_b = self._scaled(top_a, b.denominator), self._scaled(top_b, a.denominator)
            denominator = self._product(a.denominator, b.denominator)
        places = max(a.places, b.places)
        top_a, top_b = shifted(top_a, places - a.places), shifted(top_b, places - b.places)
        if a.negative == b.negative or "0" in (top_a, top_b):
            return Value(
                a.negative or b.negative, self.arithmetic.add(top_a, top_b), places, denominator
            )
        if is_smaller(top_a, top_b):
            return Value(b.negative, self.arithmetic.subtract(top_b, top_a), places, denominator)
        return Value(a.negative, self.arithmetic.subtract(top_a, top_b), places, denominator)

    def _multiply(self, a: Value, b: Value) -> Value:
        digits = self.arithmetic.multiply(a.digits, b.digits)
        denominator = self._product(a.denominator, b.denominator)
        return Value(a.negative != b.negative, digits, a.places + b.places, denominator)

    def _divide(self, a: Value, b: Value) -> Value:
        digits = shifted(self._scaled(a.digits, b.denominator), b.places)
        return Value(
            a.negative != b.negative, digits, a.places, self._scaled(b.digits, a.denominator)
        )

    def _scaled(self, digits: str, factor: str | None) -> str:
        return digits if factor is None else self.arithmetic.multiply(digits, factor)

    def _product(self, a: str | None, b: str | None) -> str | None:
        return b if a is None else self._scaled(a, b)


def _negated(value: Value) -> Value:
    return value._replace(negative=not value.negative).tidy()


def _bracketed(value: Value) -> str:
    return f"({value})" if value.negative or value.denominator else str(value)
