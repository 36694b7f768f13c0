import sys
from collections.abc import Iterable, Iterator
from typing import Any

import click

from arithnet.calculator.calculation import Calculation
from arithnet.cli.options import choice_option, command, format_option, int_option, seed_option
from arithnet.cli.output import BAD_INPUT, CHECK_FAILED, note, print_json, print_records
from arithnet.cli.streams import input_lines
from arithnet.errors import ArithnetError, quote
from arithnet.experiments.calculators import Calculate, open_calculator
from arithnet.experiments.qnet.calculator import METHODS
from arithnet.text.expressions import MAX_LENGTH
from arithnet.text.parsing import MAX_DIGITS


@command(
    'calc "128 * 256" --explain',
    'calc "7*8+5" --method latent --model paper --check',
    'calc "4821+977" --model gpt --explain',
    "calc - < homework.txt",
)
@click.argument("words", nargs=-1, metavar="EXPRESSION")
@choice_option("--method", METHODS, "As on paper, or all at once on number codes.")
@click.option(
    "--model",
    default="product",
    show_default=True,
    help="product, paper, gpt, gpt-columns or a checkpoint.",
)
@int_option("--places", 0, MAX_DIGITS, "A quotient's decimals.", default=10)
@seed_option("Deals the cards.")
@click.option("--explain", is_flag=True, help="Show the working.")
@click.option("--check", is_flag=True, help="Mark the answer, and exit 1 if it is wrong.")
@format_option
def calc(words: tuple[str, ...], explain: bool, check: bool, form: str, **calculator: Any) -> None:
    """Work out an expression with a Q-Net, or a sum with a GPT.

    With a Q-Net's columns method every digit fact comes from the network, while the columns, signs
    and decimal point are ordinary code. A GPT writes the whole answer, carries included. With - or
    a pipe, it reads an expression a line.
    """
    if not words and sys.stdin.isatty():
        raise click.UsageError("Missing argument 'EXPRESSION'.")
    worksheet = _Worksheet(open_calculator(**calculator), explain, check)
    many = words in ((), ("-",))
    results = (
        worksheet.answer_lines(input_lines(2 * MAX_LENGTH))
        if many
        else worksheet.answer(" ".join(words))
    )
    if form == "text":
        for result in results:
            if result.working:
                print(*result.working, sep="\n", end="\n\n")
            print(result.answer, flush=True)
    elif form == "json" and not many:
        for result in results:
            print_json(_record(result, explain))
    else:
        print_records(form, (_record(result, explain) for result in results))
    sys.exit(worksheet.exit_code)


class _Worksheet:
    """Yields each calculation, and once it is printed adds the notes about it."""

    def __init__(self, calculate: Calculate, explain: bool, check: bool) -> None:
        self.calculate, self.explain, self.check = calculate, explain, check
        self.exit_code = 0

    def answer(self, text: str, place: str = "") -> Iterator[Calculation]:
        result = self.calculate(text, self.explain)
        yield result
        for remark in result.notes:
            note(place + remark)
        if self.check and result.correct:
            note(f"{place}Right.")
        elif self.check:
            note(f"{place}Wrong: the true answer is {quote(result.expected)}.")
            self.exit_code = max(self.exit_code, CHECK_FAILED)

    def answer_lines(self, lines: Iterable[str]) -> Iterator[Calculation]:
        for number, line in enumerate(lines, start=1):
            if not line.strip():
                continue
            try:
                yield from self.answer(line, f"Line {number}: ")
            except ArithnetError as error:
                note(f"Error: line {number}: {error}")
                self.exit_code = BAD_INPUT


def _record(result: Calculation, explain: bool) -> dict[str, object]:
    fields = ("expression", "answer", "expected", "correct", "seen")
    record = {name: getattr(result, name) for name in fields}
    return record | ({"explanation": result.working} if explain else {})
