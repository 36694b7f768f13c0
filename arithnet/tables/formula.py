"""Formulas such as 3 sin(2x) + x^2. They are parsed into numpy operations, never run as code."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arithnet.errors import ArithnetError, quote
from arithnet.text.parsing import ascii_forms, choose

MAX_LENGTH = 200

Values = Mapping[str, NDArray[np.float64]]  # of each variable
Evaluate = Callable[[Values], Any]

CONSTANTS = {"pi": np.pi, "e": np.e}
FUNCTIONS: dict[str, np.ufunc] = {
    **{name: getattr(np, name) for name in ("sqrt", "cbrt", "abs", "sign", "floor", "ceil", "exp")},
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{name: getattr(np, name) for name in ("asin", "acos", "atan", "arcsin", "arccos", "arctan")},
    **{name: getattr(np, name) for name in ("log", "log2", "log10", "mod", "pow")},
    "ln": np.log,
    "round": np.rint,
    "min": np.minimum,
    "max": np.maximum,
}
_OPERATORS: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "%": np.mod,
    "^": np.power,
}
_SYMBOLS = str.maketrans("×·⋅÷[]{}", "***/()()")
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_NUMBER, _NAME = r"(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?", r"[^\W\d_]\w*"


class Formula(NamedTuple):
    """A parsed formula."""

    result: str  # the name on its left, or else y
    variables: tuple[str, ...]  # in the order that they first appear
    evaluate: Evaluate

    @np.errstate(all="ignore")
    def at(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """(points, variables) -> (points,). Where it has no value, that is NaN or infinite."""
        return np.asarray(self.evaluate(dict(zip(self.variables, points.T, strict=True))))


def parse_formula(typed: str) -> Formula:
    if len(typed) > MAX_LENGTH:
        raise ArithnetError(f"A formula can have up to {MAX_LENGTH} characters.")
    text = ascii_forms(typed).translate(_SYMBOLS).replace("**", "^")
    text = text.replace("√", " sqrt ").replace("π", " pi ")
    if re.search(r"(?<!\w)e\s*\^\s*-?[\d.]+[^\W\d]", text):
        raise ArithnetError("e^2x could be e^(2x) or (e^2) x. Add brackets.")
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda found: f"^({found[0].translate(_RAISED)})", text)
    named = re.match(rf"\s*({_NAME})\s*(?:\([\w\s,]*\)\s*)?=", text)
    parser = _Parser(text[named.end() :] if named else text)
    try:
        evaluate = parser.parse()
    except RecursionError as error:
        raise ArithnetError("That formula has too many brackets.") from error
    variables = tuple(parser.variables)
    if not variables:
        raise ArithnetError(f"{quote(typed)} has no variable. Write a formula such as x^2.")
    if named and named[1] in variables:
        raise ArithnetError(f"{named[1]} is on both sides of the formula. Rename one.")
    return Formula(
        named[1] if named else "result" if "y" in variables else "y", variables, evaluate
    )


def _apply(function: np.ufunc, *operands: Evaluate) -> Evaluate:
    return lambda values: function(*(operand(values) for operand in operands))


class _Parser:
    """Recursive descent: a method for each level of precedence, from the loosest."""

    def __init__(self, text: str) -> None:
        self._tokens: list[str] = re.findall(rf"{_NUMBER}|{_NAME}|\S", text)[::-1]
        self._open_bars = 0
        self.variables: dict[str, None] = {}

    def parse(self) -> Evaluate:
        result = self._sum()
        if self._tokens:
            raise self._unexpected()
        return result

    def _sum(self) -> Evaluate:
        result = self._product()
        while sign := self._take("+", "-"):
            result = _apply(_OPERATORS[sign], result, self._product())
        return result

    def _product(self) -> Evaluate:
        result, before = self._signed(), ""
        while (sign := self._take("*", "/", "%")) or self._starts_a_factor:
            if not sign and before == "/":
                raise ArithnetError("a/b c could be (a/b) c or a/(b c). Add brackets, or a *.")
            result, before = _apply(_OPERATORS[sign or "*"], result, self._signed()), sign
        return result

    def _signed(self) -> Evaluate:
        if sign := self._take("+", "-"):
            return _apply(np.negative if sign == "-" else np.positive, self._signed())
        base = self._factor()
        return _apply(np.power, base, self._signed()) if self._take("^") else base

    def _factor(self) -> Evaluate:
        if self._take("("):
            return self._closed(self._sum(), ")")
        if self._take("|"):
            self._open_bars += 1
            inside = self._closed(self._sum(), "|")
            self._open_bars -= 1
            return _apply(np.abs, inside)
        if re.fullmatch(_NUMBER, self._next):
            number = float(self._tokens.pop())
            return lambda values: number
        if re.fullmatch(_NAME, self._next):
            return self._named(self._tokens.pop())
        raise self._unexpected()

    def _named(self, name: str) -> Evaluate:
        if name.lower() in FUNCTIONS:
            return self._call(name.lower())
        if constant := CONSTANTS.get("pi" if name.lower() == "pi" else name):
            return lambda values: constant
        if len(name) > 1 and self._next == "(":
            choose(name, FUNCTIONS, "function")
        if name.endswith("x") and name[:-1].lower() in FUNCTIONS:
            raise ArithnetError(f"Write {name[:-1]}(x), with brackets.")
        self.variables[name] = None
        return lambda values: values[name]

    def _call(self, name: str) -> Evaluate:
        function = FUNCTIONS[name]
        if self._take("("):
            operands = [self._sum()]
            while function.nin > 1 and self._take(","):
                operands.append(self._sum())
            self._closed(operands[0], ")")
        else:
            operands = [self._signed()]
            if self._starts_a_factor and self._next.lower() not in FUNCTIONS:
                raise ArithnetError(f"Put brackets around what {name} applies to: {name}(2x).")
        if len(operands) != function.nin:
            raise ArithnetError(f"{name} takes two values, as in {name}(x, 2).")
        return _apply(function, *operands)

    @property
    def _next(self) -> str:
        return self._tokens[-1] if self._tokens else ""

    @property
    def _starts_a_factor(self) -> bool:
        """Whether what follows multiplies with no sign, as in 2x or 3(x + 1)."""
        opens_bars = self._next == "|" and not self._open_bars
        return opens_bars or self._next == "(" or bool(re.fullmatch(_NAME, self._next))

    def _take(self, *tokens: str) -> str:
        return self._tokens.pop() if self._next in tokens else ""

    def _closed(self, inside: Evaluate, bracket: str) -> Evaluate:
        if self._take(bracket):
            return inside
        if self._tokens:
            raise self._unexpected()
        raise ArithnetError(f"The formula needs a closing {quote(bracket)}.")

    def _unexpected(self) -> ArithnetError:
        if not self._tokens:
            return ArithnetError("The formula ends too soon. Write one such as 3 sin(x) + x^2.")
        advice = " Use a point for decimals." if self._next == "," else ""
        return ArithnetError(f"The formula cannot have {quote(self._next)} there.{advice}")
