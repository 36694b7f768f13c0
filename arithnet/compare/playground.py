"""One question put to several models, and their answers set beside the truth."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from threading import Event
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from arithnet.calculator.calculation import Calculation
from arithnet.calculator.exact import true_values
from arithnet.errors import ArithnetError, cause_of, shorten
from arithnet.experiments.adder.calculator import AdderCalculator, operands_of
from arithnet.experiments.fizzbuzz_answers import Played, Tally, numbers_between
from arithnet.experiments.fizzbuzz_players import make_player
from arithnet.experiments.fizzbuzz_rules import CLASSIC, Rule, true_answer
from arithnet.experiments.qnet.calculator import METHODS, Calculator
from arithnet.experiments.qnet.model import SavedQNet
from arithnet.experiments.qnet.on_codes import is_example
from arithnet.figures.data import Figure, Preformatted, Table, message_table
from arithnet.runs.checkpoint import Checkpoint
from arithnet.runs.shipped import (
    ADDER,
    CALCULATOR_MODELS,
    FIZZBUZZ_MODELS,
    Models,
    experiments_of,
)
from arithnet.text.expressions import ExpressionError, parse
from arithnet.text.parsing import ascii_forms, parse_int

MAX_NUMBERS = 1000
MAX_CHARACTERS = 20_000  # in a range's numbers
MAX_WORKING_LINES = 200
WRITING = "writes"  # a GPT's only method
PARTS = {"columns": "the single-digit facts", "latent": "its separate steps"}  # by method
KEY = "✓ right  ✗ wrong. Seen means that the model trained on it."

_INTEGER = r"\s*([+-]?\d+)\s*"
_RANGE = re.compile(rf"{_INTEGER}(?:\.\.+|…|to){_INTEGER}", re.IGNORECASE)


AnswerT = TypeVar("AnswerT")


class Measurement(NamedTuple):
    """Figures to show, and the numbers behind them, for a lesson's goals."""

    figures: list[Figure]
    metrics: dict[str, float]


class Question(ABC, Generic[AnswerT]):
    """Something to `ask` of each model once, and then to `compare`."""

    models: ClassVar[Models]  # the kinds that can answer

    def suitable(self, checkpoints: Mapping[str, Checkpoint]) -> dict[str, Checkpoint]:
        kinds = experiments_of(self.models)
        return {name: each for name, each in checkpoints.items() if each.recipe.experiment in kinds}

    def put_to(self, checkpoints: Mapping[str, Checkpoint]) -> Measurement:
        """The answers of those models that suit it, beside the truth."""
        models = self.suitable(checkpoints)
        return self.compare({name: self.ask(each) for name, each in models.items()})

    def drop(self) -> None:
        """Have an `ask` that is under way on another thread give up soon."""

    @abstractmethod
    def as_arguments(self) -> str:
        """What to type after `arithnet` to ask this, with FizzBuzz's usual rules."""

    @abstractmethod
    def ask(self, model: Checkpoint) -> AnswerT:
        """The model's answer, or the reason why it has none."""

    @abstractmethod
    def compare(self, answers: Mapping[str, AnswerT]) -> Measurement:
        """The answers, by model name, beside the truth."""


@dataclass(frozen=True)
class FizzBuzzQuestion(Question[Played | str]):
    """FizzBuzz on a range of numbers."""

    models = FIZZBUZZ_MODELS
    numbers: range
    rules: tuple[Rule, ...]

    def as_arguments(self) -> str:
        return f"fizzbuzz {self.numbers[0]} {self.numbers[-1]}"

    def ask(self, model: Checkpoint) -> Played | str:
        own_rules = () if self.rules == CLASSIC else self.rules
        try:
            played = make_player(model, own_rules).play(self.numbers)
        except ArithnetError as error:
            return cause_of(error)
        return played._replace(is_changed_by_hand=model.is_changed_by_hand)

    def compare(self, answers: Mapping[str, Played | str]) -> Measurement:
        if not answers:
            title = "None of these models plays FizzBuzz. Type an expression."
            return Measurement([message_table(title)], {})
        numbers, is_single = self.numbers, len(self.numbers) == 1
        header, rows = ["n", "truth"], [[str(n), true_answer(n, self.rules)] for n in numbers]
        metrics: dict[str, float] = {"count": len(numbers), "length": len(str(abs(numbers[-1])))}
        remarks = []
        for name, played in answers.items():
            if isinstance(played, str):
                remarks.append([name, played])
                continue
            header.append(f"{name}, changed by hand" if played.is_changed_by_hand else name)
            tally = Tally()
            for row, marked in zip(rows, tally.counting(played.answers), strict=True):
                row.append(_verdict(marked.answer, marked.correct, marked.seen))
            first, *rest = played.working if is_single else [tally.summary()]
            remarks += [[header[-1], first], *(["", line] for line in rest)]
            metrics[f"{name}_accuracy"] = sum(tally.right.values()) / len(numbers)
            metrics[f"{name}_unseen"] = tally.asked["unseen"]
        table = Table("FizzBuzz", header, rows, KEY)
        if is_single:
            return Measurement([table, Table("Working", ["", ""], remarks)], metrics)
        return Measurement([Table("Scores", ["", ""], remarks), table], metrics)


Calculations = dict[str, Calculation | str]  # by method; text says why there is no answer


@dataclass(frozen=True)
class ExpressionQuestion(Question[Calculations]):
    """An arithmetic expression, for the Q-Nets to work out by each method, and for the GPTs."""

    models = CALCULATOR_MODELS
    text: str
    _dropped: Event = field(default_factory=Event, compare=False)

    def suitable(self, checkpoints: Mapping[str, Checkpoint]) -> dict[str, Checkpoint]:
        """A GPT is asked only for a sum, unless there is nothing else to ask."""
        every = super().suitable(checkpoints)
        q_nets = {name: each for name, each in every.items() if each.recipe.experiment != ADDER}
        return q_nets if q_nets and not operands_of(self.text) else every

    def drop(self) -> None:
        self._dropped.set()

    def as_arguments(self) -> str:
        return f'calc "{self.text}"'

    def ask(self, model: Checkpoint) -> Calculations:
        if model.recipe.experiment == ADDER:
            try:
                return {WRITING: AdderCalculator(model).calculate(self.text, explain=True)}
            except ArithnetError as error:
                return {WRITING: cause_of(error)}
        results: Calculations = {}
        for method in METHODS:
            try:
                calculator = Calculator(SavedQNet(model), method)
                calculator.is_dropped = self._dropped.is_set
                results[method] = calculator.calculate(self.text, explain=True)
            except ExpressionError as error:  # it has a value, so this is a limit of the method
                results[method] = f"does not apply: {error.cause.partition('. ')[0]}"
            except ArithnetError as error:
                results[method] = cause_of(error)
        return results

    def compare(self, answers: Mapping[str, Calculations]) -> Measurement:
        title, rows = "None of these models can answer that", []
        writings, workings = dict[str, list[str]](), list[Figure]()
        metrics: dict[str, float] = {}
        if operands := operands_of(self.text):
            metrics["length"] = max(map(len, operands))
        for name, results in answers.items():
            for method, result in results.items():
                if isinstance(result, str):
                    rows.append([name, method, result])
                    continue
                title = (
                    f"The true answer is {result.expected}, for {shorten(result.expression, 30)}"
                )
                key = name.replace("-", "_") if method == WRITING else f"{name}_{method}"
                metrics |= {f"{key}_right": int(result.correct), f"{key}_seen": int(result.seen)}
                parts = "" if method == WRITING or is_example(self.text) else PARTS[method]
                verdict = _verdict(result.answer, result.correct, result.seen, parts)
                notes = result.notes
                if method == WRITING:
                    order, *writings[name] = "\n".join(result.working).split("\n\n")
                    notes = [order]
                else:
                    workings.append(Preformatted(f"Working: {name}, {method}", _start_of(result)))
                rows.append([name, method, " ".join([verdict, *notes])])
        table = Table(title, ["model", "method", "answer"], rows, KEY)
        return Measurement([table, *_side_by_side(writings), *workings], metrics)


def _side_by_side(writings: Mapping[str, list[str]]) -> list[Figure]:
    """The GPTs' blocks of working: every one's first digit, then every one's second, and so on."""
    named = ([f"{name}: {block}" for block in blocks] for name, blocks in writings.items())
    blocks = [block for group in zip_longest(*named, fillvalue=" ") for block in group]
    title, lines = "A digit at a time. Each head shows what it looks at", "\n\n".join(blocks)
    figure = Preformatted(title, lines.splitlines(), in_blocks=True, group=len(writings))
    return [figure] if writings else []


def _start_of(result: Calculation) -> list[str]:
    if len(result.working) <= MAX_WORKING_LINES:
        return result.working
    return [*result.working[:MAX_WORKING_LINES], "… and so on."]


def stages_of(figures: Sequence[Figure]) -> list[list[Figure]]:
    """The figures as the GPTs write one digit after another, and at last all of them."""
    for at, figure in enumerate(figures):
        if isinstance(figure, Preformatted) and figure.in_blocks:
            ends = [end for end, line in enumerate([*figure.lines, ""]) if not line]
            ends = ends[figure.group - 1 :: figure.group]
            written = ([*figures[:at], figure._replace(lines=figure.lines[:end])] for end in ends)
            return [*written, list(figures)]
    return [list(figures)]


def read_question(typed: str, rules: tuple[Rule, ...] = CLASSIC) -> Question[Any]:
    """Numbers to play FizzBuzz on (15, 1..20, 1 to 20), or else an expression that has a value."""
    text = ascii_forms(typed)
    if match := re.fullmatch(_INTEGER, text) or _RANGE.fullmatch(text):
        start, end = parse_int(match.groups()[0]), parse_int(match.groups()[-1])
        numbers = numbers_between(start, end)
        limit = min(MAX_NUMBERS, MAX_CHARACTERS // max(len(str(start)), len(str(end))))
        if end - start >= limit:
            raise ArithnetError(f"That is past the limit of {limit:,} such numbers. Ask for fewer.")
        return FizzBuzzQuestion(numbers, rules)
    if not operands_of(typed):  # a sum may carry past the limit of digits, and a GPT can still add
        true_values(parse(typed))
    return ExpressionQuestion(typed)


def _verdict(answer: str, correct: bool, seen: bool, parts: str = "") -> str:
    """With `parts`, it is they that `seen` speaks of."""
    status = "unseen" if not seen else f"only {parts} were seen" if parts else "seen"
    return f"{'✓' if correct else '✗'} {answer}  ({status})"
