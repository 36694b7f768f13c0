"""One question put to several models, and their answers set beside the truth."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from arithnet.checkpoint import Checkpoint
from arithnet.errors import ArithnetError, one_line
from arithnet.figures.data import Figure, Preformatted, Table
from arithnet.inference.calculator.calculator import METHODS, Calculator
from arithnet.inference.calculator.exact import true_values
from arithnet.inference.calculator.syntax import parse
from arithnet.inference.fizzbuzz.player import Played, Tally, numbers_between
from arithnet.inference.fizzbuzz.rules import CLASSIC, Rule, true_answer
from arithnet.inference.qnet import SavedQNet
from arithnet.inference.shipped import FIZZBUZZ_MODELS, experiments_of, needs_torch
from arithnet.parsing import ascii_forms, parse_int
from arithnet.workers.calls import play_fizzbuzz

MAX_NUMBERS = 1000
MAX_CHARACTERS = 20_000  # in a range's numbers
MAX_WORKING_LINES = 200
KEY = "✓ right  ✗ wrong. Seen means that the model trained on it."

_INTEGER = r"\s*([+-]?\d+)\s*"
_RANGE = re.compile(rf"{_INTEGER}(?:\.\.+|…|to){_INTEGER}", re.IGNORECASE)


class Answers(NamedTuple):
    figures: list[Figure]
    metrics: dict[str, float]  # for a lesson's goals


def read_question(typed: str) -> range | str:
    """Numbers to play FizzBuzz on (15, 1..20, 1 to 20), or else an expression that has a value."""
    text = ascii_forms(typed)
    if match := re.fullmatch(_INTEGER, text) or _RANGE.fullmatch(text):
        start, end = parse_int(match.groups()[0]), parse_int(match.groups()[-1])
        numbers = numbers_between(start, end)
        limit = min(MAX_NUMBERS, MAX_CHARACTERS // max(len(str(start)), len(str(end))))
        if end - start >= limit:
            raise ArithnetError(
                f"That is past the limit of {limit:,} such numbers. Use 'arithnet fizzbuzz'."
            )
        return numbers
    true_values(parse(typed))
    return typed


class Enquiry:
    """Numbers go to the FizzBuzz models among `models`, and an expression to the Q-Nets."""

    def __init__(
        self,
        question: range | str,
        models: Mapping[str, Checkpoint],
        rules: Sequence[Rule] = CLASSIC,
    ) -> None:
        self.question, self.rules = question, tuple(rules)
        self.models = {
            name: model
            for name, model in models.items()
            if (model.recipe.experiment in experiments_of(FIZZBUZZ_MODELS))
            == isinstance(question, range)
        }
        # For the models that need torch: what each played, or why it could not.
        self.from_trainer: dict[str, Played | str] = {}

    def for_trainer(self) -> dict[str, tuple[Checkpoint, range, Sequence[Rule]]]:
        """The arguments of `calls.play_fizzbuzz`, for each model that needs torch."""
        if isinstance(self.question, str):
            return {}
        rules = () if self.rules == CLASSIC else self.rules
        return {k: (m, self.question, rules) for k, m in self.models.items() if needs_torch(m)}

    def answer_here(self) -> Answers:
        """For a process that may load torch itself."""
        self.from_trainer = {name: _play(*each) for name, each in self.for_trainer().items()}
        return self.answer()

    def answer(self) -> Answers:
        if isinstance(self.question, str):
            return _calculate(self.question, self.models)
        results = {
            name: self.from_trainer.get(name, "waiting for the trainer…")
            if needs_torch(model)
            else _play(model, self.question, self.rules)
            for name, model in self.models.items()
        }
        return _compare(self.question, self.rules, results)


def _play(model: Checkpoint, numbers: range, rules: Sequence[Rule]) -> Played | str:
    try:
        return next(play_fizzbuzz(model, numbers, rules))
    except ArithnetError as error:
        return one_line(error)


def _verdict(answer: str, correct: bool, seen: bool) -> str:
    return f"{'✓' if correct else '✗'} {answer}  ({'seen' if seen else 'unseen'})"


def _compare(numbers: range, rules: Sequence[Rule], results: Mapping[str, Played | str]) -> Answers:
    if not results:
        return Answers(
            [Table("None of these models plays FizzBuzz. Type an expression.", [""], [])], {}
        )
    played = {name: result for name, result in results.items() if isinstance(result, Played)}
    rows = [[str(number), true_answer(number, rules)] for number in numbers]
    remarks = {name: [result] for name, result in results.items() if isinstance(result, str)}
    metrics: dict[str, float] = {"count": len(numbers), "length": len(str(abs(numbers[-1])))}
    for name, (answers, working) in played.items():
        tally = Tally()
        for row, marked in zip(rows, tally.counting(answers), strict=True):
            row.append(_verdict(marked.answer, marked.correct, marked.seen))
        remarks[name] = working if len(numbers) == 1 else [tally.summary()]
        metrics[f"{name}_accuracy"] = sum(tally.right.values()) / len(numbers)
        metrics[f"{name}_unseen"] = tally.asked["unseen"]
    answers_table = Table("FizzBuzz", ["n", "truth", *played], rows, KEY)
    remarks_table = Table(
        "Working" if len(numbers) == 1 else "Scores",
        ["", ""],
        [[name * (not at), line] for name in results for at, line in enumerate(remarks[name])],
    )
    tables: list[Figure] = [answers_table, remarks_table]
    return Answers(tables if len(numbers) == 1 else tables[::-1], metrics)


def _calculate(text: str, models: Mapping[str, Checkpoint]) -> Answers:
    rows, workings, truth = [], [], ""
    metrics: dict[str, float] = {}
    for name, checkpoint in models.items():
        for method in METHODS:
            try:
                result = Calculator(SavedQNet(checkpoint), method).calculate(text, explain=True)
            except ArithnetError as error:
                rows.append([name, method, str(error).splitlines()[0]])
                continue
            truth = result.expected
            metrics[f"{name}_{method}_right"] = int(result.correct)
            metrics[f"{name}_{method}_seen"] = int(result.seen)
            verdict = _verdict(result.answer, result.correct, result.seen)
            rows.append([name, method, " ".join([verdict, *result.notes])])
            lines = result.working[:MAX_WORKING_LINES]
            if len(result.working) > len(lines):
                lines.append("'arithnet calc --explain' shows the rest.")
            workings.append(Preformatted(f"Working: {name}, {method}", lines))
    title = f"The true answer is {truth}" if truth else "None of these models can answer that"
    return Answers([Table(title, ["model", "method", "answer"], rows, KEY), *workings], metrics)
