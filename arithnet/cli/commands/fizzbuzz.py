import sys
from collections.abc import Iterable, Iterator

import click

from arithnet.cli.options import (
    INTEGER,
    Parsed,
    command,
    format_option,
    repeatable_option,
)
from arithnet.cli.output import BAD_INPUT, CHECK_FAILED, note, print_records
from arithnet.cli.streams import input_lines
from arithnet.errors import ArithnetError, quote
from arithnet.experiments.fizzbuzz_answers import Marked, Player, Tally, numbers_between
from arithnet.experiments.fizzbuzz_players import make_player
from arithnet.experiments.fizzbuzz_rules import parse_rules
from arithnet.runs.shipped import FIZZBUZZ_MODELS, open_model
from arithnet.text.parsing import MAX_DIGITS, parse_int

rule_option = repeatable_option(
    "--rule",
    "rules",
    "DIVISOR=WORD",
    "Replace the rules. Repeatable; words join in the order given.",
)


@command(
    "fizzbuzz 1 100",
    "fizzbuzz - < numbers.txt",
    "fizzbuzz 100 999 --model nalu --check",
    "fizzbuzz -21 21 --rule 3=Fizz --rule 7=Bazz --explain",
)
@click.argument(
    "start", type=Parsed("integer", lambda typed: None if typed == "-" else parse_int(typed))
)
@click.argument("end", type=INTEGER, required=False)
@click.option("--model", default="digits", show_default=True, help="digits, nalu or a checkpoint.")
@rule_option
@click.option("--check", is_flag=True, help="Score the answers, and exit 1 if any is wrong.")
@click.option("--explain", is_flag=True, help="Show how each answer was reached.")
@format_option
def fizzbuzz(
    start: int | None,
    end: int | None,
    model: str,
    rules: tuple[str, ...],
    check: bool,
    explain: bool,
    form: str,
) -> None:
    """Play FizzBuzz from START to END with a trained network.

    One number alone plays from 1 up to it. A START of - reads a number a line from standard input.
    """
    saved, parsed, bad_lines = open_model(model, FIZZBUZZ_MODELS), parse_rules(rules), list[int]()
    if saved.is_changed_by_hand:
        note("Some of this model's weights were set by hand.")
    if start is None:
        if end is not None:
            raise ArithnetError("With -, the numbers come from standard input. Leave out the end.")
        player = make_player(saved, parsed)
        marked = _answer_lines(player, bad_lines)
    else:
        numbers = numbers_between(1, start) if end is None else numbers_between(start, end)
        player = make_player(saved, parsed)
        if form == "text" and not check and not explain:
            for lines in player.text(numbers):
                sys.stdout.write(lines)
            return
        marked = player.marked(numbers)

    tally = Tally()
    answers = tally.counting(marked)
    if form == "text":
        _print_lines(answers, player if explain else None)
    else:
        print_records(form, _records(answers, check, player if explain else None))
    if check and any(tally.asked.values()):
        note(tally.summary())
        for wrong in tally.first_mistakes:
            answer, expected = quote(wrong.answer), quote(wrong.expected)
            note(f"Wrong: {quote(wrong.number)} got {answer}, and should get {expected}.")
    if bad_lines:
        sys.exit(BAD_INPUT)
    if check and tally.first_mistakes:
        sys.exit(CHECK_FAILED)


def _answer_lines(player: Player, bad_lines: list[int]) -> Iterator[Marked]:
    """An answer for each line of standard input. A bad line is reported, and the rest go on."""
    for line_number, line in enumerate(input_lines(2 * MAX_DIGITS), start=1):
        try:
            if line.strip():
                if len(line) >= 2 * MAX_DIGITS:
                    raise ArithnetError(f"It is past the limit of {MAX_DIGITS:,} digits.")
                number = parse_int(line.strip())
                yield from player.marked(range(number, number + 1))
        except ArithnetError as error:
            note(f"Error: line {line_number}: {error}")
            bad_lines.append(line_number)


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
