"""From a typed expression to its tree, by the shunting-yard method, which needs no recursion."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from arithnet.errors import ArithnetError, printable
from arithnet.text.parsing import MAX_DIGITS, ascii_forms

T = TypeVar("T")

MAX_LENGTH = 10_000
MAX_NESTING = 100
NUMBER, NEGATE = "number", "negate"

_OPERATORS = {"+": "+", "-": "−"} | dict.fromkeys("*×xX·⋅∙✕∗", "×") | dict.fromkeys("/÷:∕", "÷")
_OPERATORS |= {"%": "%", "^": "^", "**": "^"}
_PRECEDENCE = {"+": 1, "−": 1, "×": 2, "÷": 2, "%": 2, NEGATE: 3, "^": 4}
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_NOT_PER_CENT = "% gives a remainder, as in 17 % 5. For a percentage, divide by 100."
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_TOKEN = re.compile(rf"[\d.,]+|[{_SUPERSCRIPTS}]+|\*\*|[^\s\ufeff\u200b]")


class Node(NamedTuple):
    """A number or an operator in an expression's tree."""

    kind: str  # NUMBER, NEGATE, or one of + − × ÷ % ^
    at: int  # its place in the text
    numeral: str = ""
    operands: tuple[int, ...] = ()  # indices of earlier nodes


class ExpressionError(ArithnetError):
    """A mistake in an expression. The second line quotes it, with >> << around the place."""

    def __init__(self, text: str, at: int, cause: str) -> None:
        before, after = printable(text[:at])[-25:], printable(text[at + 1 :])[:25]
        excerpt = f"{'...' if at > 25 else ''}{before}>>{printable(text[at : at + 1])}<<{after}"
        super().__init__(f"At character {at + 1:,}: {cause}\n  {excerpt}")
        self.cause = cause


class Expression(NamedTuple):
    """A parsed expression."""

    text: str
    nodes: list[Node]  # operands come before their operator, so the root is last

    def evaluate(self, value_of: Callable[[Node, list[T]], T]) -> list[T]:
        """A value for every node, given how to get one from a node and its operands' values."""
        values: list[T] = []
        for node in self.nodes:
            values.append(value_of(node, [values[index] for index in node.operands]))
        return values

    def error(self, node: Node, cause: str) -> ExpressionError:
        return ExpressionError(self.text, node.at, cause)


def parse(text: str) -> Expression:
    text = text.strip()
    if len(text) > MAX_LENGTH:
        raise ExpressionError(text, MAX_LENGTH, f"past the limit of {MAX_LENGTH:,} characters.")
    return _Parser(text).parse()


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.nodes: list[Node] = []
        self.roots: list[int] = []  # finished subtrees that wait for an operator
        self.waiting: list[Node] = []  # operators and open brackets
        self.nesting = 0

    def parse(self) -> Expression:
        after_value = False  # whether a number or a closing bracket came last
        last = ""
        for token, at in self._tokens():
            starts_value = token in _CLOSERS or token[0] in ".," or token[0].isdecimal()
            if starts_value and after_value:
                self._implied_product(token, at, after_bracket=last in _CLOSERS.values())
            if token in _CLOSERS:
                self._open(token, at)
            elif starts_value:
                self._finish(Node(NUMBER, at, self._numeral(token, at)))
            elif token not in _OPERATORS and token not in _CLOSERS.values():
                raise self._error(at, _stray(token))
            elif last == "%":
                raise self._error(at, _NOT_PER_CENT)
            elif token == "-" and not after_value:
                self.waiting.append(Node(NEGATE, at))
            elif not after_value:
                if token != "+":
                    raise self._error(at, "a number is missing before this.")
            elif token in _OPERATORS:
                self._push(Node(_OPERATORS[token], at))
            else:
                self._close(token, at)
            after_value, last = token not in _OPERATORS and token not in _CLOSERS, token

        if not last:
            raise ArithnetError("The expression is empty. Try one such as 7*8+5.")
        if not after_value:
            raise self._error(
                at, _NOT_PER_CENT if last == "%" else "a number is missing after this."
            )
        self._finish_waiting(0)
        if self.waiting:
            raise self._error(self.waiting[-1].at, "this bracket is never closed.")
        return Expression(self.text, self.nodes)

    def _tokens(self) -> Iterator[tuple[str, int]]:
        """Each token and its place, less an = at either end, as on a calculator."""
        matches = list(_TOKEN.finditer(ascii_forms(self.text)))
        for index, match in enumerate(matches):
            if match[0][0] in _SUPERSCRIPTS:
                yield "^", match.start()
                yield "".join(str(_SUPERSCRIPTS.index(each)) for each in match[0]), match.start()
            elif match[0] != "=" or 0 < index < len(matches) - 1:
                yield match[0], match.start()

    def _numeral(self, token: str, at: int) -> str:
        if "," in token:
            raise self._error(
                at + token.index(","),
                "a comma is ambiguous. Use a point for decimals, and nothing between thousands.",
            )
        if token.count(".") > 1 or token == ".":
            raise self._error(at + token.rindex("."), "a number has digits and at most one point.")
        if len(token.replace(".", "")) > MAX_DIGITS:
            raise self._error(at, f"this number is past the limit of {MAX_DIGITS:,} digits.")
        return "".join(c if c == "." else str(int(c)) for c in token)  # digits of any script

    def _implied_product(self, token: str, at: int, after_bracket: bool) -> None:
        if token not in _CLOSERS and not after_bracket:
            raise self._error(at, "two numbers in a row are ambiguous. Join them, or add a sign.")
        self._finish_waiting(_PRECEDENCE[NEGATE])
        if self.waiting and (sign := self.waiting[-1].kind) in ("÷", "%"):
            cause = f"a {sign} b(c) is ambiguous. Write (a {sign} b) × c or a {sign} (b × c)."
            raise self._error(at, cause)
        self._push(Node("×", at))

    def _open(self, bracket: str, at: int) -> None:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise self._error(at, f"past the limit of {MAX_NESTING} levels of brackets.")
        self.waiting.append(Node(bracket, at))

    def _close(self, bracket: str, at: int) -> None:
        self._finish_waiting(0)
        if not self.waiting or _CLOSERS[self.waiting.pop().kind] != bracket:
            raise self._error(at, "this bracket has no opening one to match.")
        self.nesting -= 1

    def _push(self, operator: Node) -> None:
        before = next((each.kind for each in reversed(self.waiting) if each.kind != NEGATE), "")
        if operator.kind == before == "^":  # calculators and spreadsheets disagree on it
            raise self._error(operator.at, "a^b^c is ambiguous. Write (a^b)^c or a^(b^c).")
        self._finish_waiting(_PRECEDENCE[operator.kind])
        self.waiting.append(operator)

    def _finish_waiting(self, precedence: int) -> None:
        """Finish the operators, back to the last open bracket, that bind at least this tightly."""
        while self.waiting and _PRECEDENCE.get(self.waiting[-1].kind, -1) >= precedence:
            operator = self.waiting.pop()
            count = 1 if operator.kind == NEGATE else 2
            operands, self.roots[-count:] = tuple(self.roots[-count:]), []
            self._finish(operator._replace(operands=operands))

    def _finish(self, node: Node) -> None:
        self.roots.append(len(self.nodes))
        self.nodes.append(node)

    def _error(self, at: int, cause: str) -> ExpressionError:
        return ExpressionError(self.text, at, cause)


def _stray(token: str) -> str:
    if token == "\ufffd":
        return "this byte is not UTF-8 or UTF-16 text. Save the file as UTF-8."
    if token == "=":
        return "an = can only stand at the end. Leave out the result."
    return f"'{printable(token)}' is not a digit, a bracket or one of + - * / % ^."
