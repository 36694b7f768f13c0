"""The game's rules, and its true answers, which serve only to mark a model's."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from arithnet.errors import ArithnetError, quote
from arithnet.text.parsing import ascii_forms, parse_int

MAX_DIVISOR = 100  # past it, two more digits cannot tell all remainders apart
MAX_WORD_LENGTH = 100
_NEXT_RULE = re.compile(r"(?<=[^,;\s])[,;\s]+(?=\d+\s*[=＝])")


class Rule(NamedTuple):
    """Say `word` for the multiples of `divisor`."""

    divisor: int
    word: str


CLASSIC: tuple[Rule, ...] = (Rule(3, "Fizz"), Rule(5, "Buzz"))


def parse_rule(typed: str) -> Rule:
    """Read 7=Bazz."""
    at = ascii_forms(typed).find("=")
    word = typed[at + 1 :].strip()
    if at < 0 or not word:
        raise ArithnetError(f"The rule {quote(typed)} needs a divisor and a word, as in 7=Bazz.")
    divisor = parse_int(typed[:at])
    if not 2 <= divisor <= MAX_DIVISOR:
        raise ArithnetError(
            f"The divisor {quote(divisor)} is outside 2 to {MAX_DIVISOR}. Readers ship for "
            "2 to 20.\nAttempt a larger one with: arithnet train fizzbuzz-digits --set divisors=23"
        )
    if re.search("[\ud800-\udfff]", word):
        raise ArithnetError(
            f"The word {quote(word)} is not in this terminal's encoding. Set PYTHONUTF8=1."
        )
    if len(word) > MAX_WORD_LENGTH or not word.isprintable():
        raise ArithnetError(
            f"The word {quote(word)} must be one line of at most {MAX_WORD_LENGTH} characters."
        )
    return Rule(divisor, word)


def parse_rules(typed: Iterable[str]) -> tuple[Rule, ...]:
    """Read rules. A text may hold several, with commas, semicolons or spaces between."""
    rules = tuple(
        parse_rule(part) for text in typed for part in _NEXT_RULE.split(text.strip(",; \t\n"))
    )
    if len(rules) > MAX_DIVISOR:
        raise ArithnetError(f"That is past the limit of {MAX_DIVISOR} rules.")
    return rules


def true_answer(number: int, rules: Sequence[Rule]) -> str:
    return "".join(word for divisor, word in rules if number % divisor == 0) or str(number)
