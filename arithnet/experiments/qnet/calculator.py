"""An expression's answer by either method, beside the truth."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property

import numpy as np

from arithnet.calculator.calculation import Calculation
from arithnet.calculator.decimals import DecimalArithmetic
from arithnet.calculator.exact import true_numeral, true_shape, true_values
from arithnet.calculator.facts import MAX_OPERANDS, NO_SUBTRACTION, DigitFacts
from arithnet.calculator.long_arithmetic import LongArithmetic
from arithnet.calculator.working import Working
from arithnet.cards import MAX_NUMBER, deal_cards
from arithnet.errors import ArithnetError
from arithnet.experiments.qnet.model import SavedQNet
from arithnet.runs.checkpoint import damaged
from arithnet.text.expressions import Expression, parse
from arithnet.text.parsing import MAX_DIGITS, choose

METHODS = ("columns", "latent")


class Calculator:
    """Works out expressions with a Q-Net. `seed` deals the cards, and `places` cuts a quotient."""

    def __init__(
        self, model: SavedQNet, method: str = "columns", seed: int = 0, places: int = 10
    ) -> None:
        if not 0 <= places <= MAX_DIGITS:
            raise ArithnetError(f"The decimal places must be 0 to {MAX_DIGITS:,}.")
        self.model = model
        self.method = choose(method, METHODS, "method")
        self.seed = seed
        self.places = places
        self.is_dropped: Callable[[], bool] = lambda: False  # asked often during a long sum

    @cached_property
    def facts(self) -> DigitFacts:
        """The network's rounded answers, from one card for each operand."""
        model, numbers = self.model, np.tile(np.arange(MAX_NUMBER + 1), (2, 1))
        left, right = model.encode(deal_cards(numbers, np.random.default_rng(self.seed)))
        tables = {}
        for operation in model.operations:
            largest_a, largest_b = MAX_OPERANDS[operation]
            a, b = np.indices((largest_a + 1, largest_b + 1)).reshape(2, -1)
            answers = model.decode(model.operate(operation, left[a], right[b]))
            if np.isnan(answers).any():
                raise damaged("its answers are not numbers", "The model")
            # However wrong an answer is, a column has room only for a digit and a carry.
            table = np.rint(answers.clip(0, MAX_NUMBER)).astype(int).reshape(largest_a + 1, -1)
            tables[operation] = table.tolist()
        return DigitFacts(tables)

    def calculate(self, text: str, explain: bool = False) -> Calculation:
        expression = parse(text)
        truths = true_values(expression)
        method = self._by_columns if self.method == "columns" else self._on_codes
        return method(expression, truths, explain)

    def _check_dropped(self) -> None:
        if self.is_dropped():
            raise ArithnetError("The sum was dropped.")

    @staticmethod
    def _refuse_subtraction(expression: Expression, truths: list[Fraction]) -> None:
        """Refuse what needs differences: 3 + (−4) and division do, but not 3 − (−4)."""
        for node in expression.nodes:
            if node.kind in ("+", "−", "÷", "%", "^"):
                a, b = (truths[index] for index in node.operands)
                if {"+": a * b < 0, "−": a * b > 0, "^": b < 0}.get(node.kind, True):
                    raise expression.error(node, NO_SUBTRACTION)

    def _by_columns(
        self, expression: Expression, truths: list[Fraction], explain: bool
    ) -> Calculation:
        if "sub" not in self.model.operations:
            self._refuse_subtraction(expression, truths)
        divides = true_shape(expression).denominator is not None
        working = Working(write=explain)
        self.facts.take_asked()  # left over if the last expression was refused part-way
        answer, cut = DecimalArithmetic(
            LongArithmetic(self.facts, working, self._check_dropped), expression
        ).answer(self.places)
        expected = true_numeral(truths[-1], self.places if divides else None)
        unseen = sum(not fact.seen for fact in working.facts)
        working.add_note(
            f"Digit facts from the network: {len(working.facts)}, of which {unseen} unseen and "
            f"{sum(not fact.correct for fact in working.facts)} wrong. "
            "Columns, signs and the decimal point are ordinary code."
        )
        notes = [f"The quotient is cut after {self.places} decimal places."] if cut else []
        return Calculation(expression.text, answer, expected, not unseen, notes, working.lines[:-1])

    def _on_codes(
        self, expression: Expression, truths: list[Fraction], explain: bool
    ) -> Calculation:
        from arithnet.experiments.qnet import on_codes

        values = self.model.decode(on_codes.node_codes(expression, self.model, self.seed)).tolist()
        notes = [
            f"The {node.kind} at character {node.at + 1:,} leaves 0 to {MAX_NUMBER}, the only "
            "numbers that the network has codes for."
            for node, truth in zip(expression.nodes, truths, strict=True)
            if not 0 <= truth <= MAX_NUMBER
        ]
        return Calculation(
            expression.text,
            on_codes.rounded(values[-1]),
            true_numeral(truths[-1], 0),
            all(on_codes.was_seen(node, truths) for node in expression.nodes),
            notes[:1],
            on_codes.tree_lines(expression, values, truths) if explain else [],
        )
