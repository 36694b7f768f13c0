"""The `latent` method: the whole tree is worked on codes, and only the root is decoded."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arithnet.calculator.exact import true_numeral
from arithnet.calculator.facts import NO_SUBTRACTION
from arithnet.calculator.operations import OPERATIONS
from arithnet.cards import MAX_NUMBER, deal_cards
from arithnet.errors import ArithnetError
from arithnet.experiments.qnet.latent import LabelledCode
from arithnet.experiments.qnet.model import SavedQNet
from arithnet.text.expressions import NEGATE, NUMBER, Expression, ExpressionNode, parse
from arithnet.text.formatting import number

OPERATION_NAMES = {operation.symbol: name for name, operation in OPERATIONS.items()}
_ONLY_IN_COLUMNS = {NEGATE: "negative numbers", "÷": "division", "%": "remainders", "^": "powers"}
MAX_INDENT = 60  # characters


def node_codes(expression: Expression, model: SavedQNet, seed: int) -> NDArray[np.float32]:
    """Each node's code, as (nodes, 16). Only codes are passed up the tree, never numbers."""
    rng = np.random.default_rng(seed)

    def code_of(node: ExpressionNode, operands: list[Any]) -> Any:
        if what := _ONLY_IN_COLUMNS.get(node.kind):
            raise expression.error(
                node, f"the latent method has no {what}. The columns method does."
            )
        if node.kind == "−" and "sub" not in model.operations:
            raise expression.error(node, NO_SUBTRACTION)
        if node.kind != NUMBER:
            return model.operate(OPERATION_NAMES[node.kind], *operands)
        if (count := float(node.numeral)) > MAX_NUMBER or Fraction(node.numeral).denominator != 1:
            raise expression.error(
                node,
                f"a card shows a whole number up to {MAX_NUMBER}. The columns method takes any.",
            )
        return model.encode(deal_cards(int(count), rng))

    return np.array(expression.evaluate(code_of))


def trace(text: str, model: SavedQNet, seed: int = 0) -> list[LabelledCode]:
    """The codes of a and b, and of the result that the network makes of them."""
    expression = parse(text)
    if len(expression.nodes) != 3 or expression.nodes[1].kind != NUMBER:
        raise ArithnetError("Give two numbers and one sign, as in 20 + 35.")
    codes, (a, b, sign) = node_codes(expression, model, seed), expression.nodes
    result = number(float(model.decode(codes[2])))
    labels = [a.numeral, b.numeral, f"{a.numeral} {sign.kind} {b.numeral} comes out as {result}"]
    return [LabelledCode(*each) for each in zip(labels, "ab=", codes, strict=True)]


def rounded(value: float) -> str:
    return str(round(value)) if math.isfinite(value) else "?"


def was_seen(node: ExpressionNode, truths: Sequence[Fraction]) -> bool:
    """Whether this step was a training example. The A-module saw every number that a card shows."""
    operands = (int(truths[index]) for index in node.operands)
    return node.kind == NUMBER or OPERATIONS[OPERATION_NAMES[node.kind]].saw(*operands)


def is_example(text: str) -> bool:
    """Whether the whole expression was a training example, and not just its parts."""
    *operands, root = parse(text).nodes
    numbers = [Fraction(each.numeral) for each in operands or [root] if each.kind == NUMBER]
    if len(operands) > 2 or any(each.denominator != 1 or each > MAX_NUMBER for each in numbers):
        return False
    if root.kind == NUMBER:
        return True
    is_learned = len(numbers) == 2 and root.kind in OPERATION_NAMES
    return is_learned and was_seen(root, numbers)


def tree_lines(expression: Expression, values: list[float], truths: list[Fraction]) -> list[str]:
    rows = [("", "network", "true", "")]
    waiting = [(len(expression.nodes) - 1, "", "")]  # node, its branch, the indent below it
    while waiting:
        index, branch, indent = waiting.pop()
        node, value, truth = expression.nodes[index], values[index], true_numeral(truths[index], 0)
        mark = "right" if rounded(value) == truth else "wrong"
        if node.operands:
            mark += ", seen" if was_seen(node, truths) else ", unseen"
            left, right = node.operands
            indent = indent[-MAX_INDENT:]
            waiting += [
                (right, f"{indent}└─ ", f"{indent}   "),
                (left, f"{indent}├─ ", f"{indent}│  "),
            ]
        shown = f"{value:.2f}" if abs(value) < 1e6 else number(value)
        rows.append((branch + (truth if node.kind == NUMBER else node.kind), shown, truth, mark))
    width = max(len(row[0]) for row in rows)
    return [
        f"{name:<{width}}  {ours:>8}  {true:>6}  {mark}".rstrip() for name, ours, true, mark in rows
    ]
