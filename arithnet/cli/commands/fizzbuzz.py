import sys
from collections.abc import Iterable, Iterator

import click

from arithnet.cli.options import (
    INTEGER,
    command,
    format_option,
    repeatable_option,
)
from arithnet.cli.output import CHECK_FAILED, note, print_records
from arithnet.errors import quote
from arithnet.experiments.fizzbuzz_players import make_player
from arithnet.inference.fizzbuzz.player import Marked, Player, Tally, numbers_between
from arithnet.inference.fizzbuzz.rules import parse_rules
from arithnet.inference.shipped import FIZZBUZZ_MODELS, open_model

rule_option = repeatable_option(
    "--rule",
    "rules",
    "DIVISOR=WORD",
    "Replace the rules. Repeatable; words join in the order given.",
)


@command(
    "fizzbuzz 1 100",
    "fizzbuzz 100 999 --model nalu --check",
    "fizzbuzz -21 21 --rule 3=Fizz --rule 7=Bazz --explain",
)
@click.argument("start", type=INTEGER)
@click.argument("end", type=INTEGER)
@click.option("--model", default="digits", show_default=True, help="digits, nalu or a checkpoint.")
@rule_option
@click.option("--check", is_flag=True, help="Score the answers, and exit 1 if any is wrong.")
@click.option("--explain", is_flag=True, help="Show how each answer was reached.")
@format_option
def fizzbuzz(
    start: int, end: int, model: str, rules: tuple[str, ...], check: bool, explain: bool, form: str
) -> None:
    """Play FizzBuzz from START to END with a trained network."""
    numbers = numbers_between(start, end)
    player = make_player(open_model(model, FIZZBUZZ_MODELS), numbers, parse_rules(rules))
    if form == "text" and not check and not explain:
        for lines in player.text(numbers):
            sys.stdout.write(lines)
        return

    tally = Tally()
    answers = tally.counting(player.marked(numbers))
    if form == "text":
        _print_lines(answers, player if explain else None)
    else:
        print_records(form, _records(answers, check, player if explain else None))
    if check:
        note(tally.summary())
        for wrong in tally.first_mistakes:
            answer, expected = quote(wrong.answer), quote(wrong.expected)
            note(f"Wrong: {quote(wrong.number)} got {answer}, and should get {expected}.")
        if tally.first_mistakes:
            sys.exit(CHECK_FAILED)


def _print_lines(answers: Iterable[Marked], explainer: Player | None) -> None:
    for marked in answers:
        sys.stdout.write(f"{marked.answer}\n")
        if explainer:
            sys.stdout.writelines(f"  {line}\n" for line in explainer.explain(marked.number))


def _records(
    answers: Iterable[Marked], check: bool, explainer: Player | None
) -> Iterator[dict[str, object]]:
    for marked in answers:
        record: dict[str, object] = {"n": str(marked.number), "answer": marked.answer}
        if check:
            record.update(expected=marked.expected, correct=marked.correct, seen=marked.seen)
        if explainer:
            record["explanation"] = explainer.explain(marked.number)
        yield record
