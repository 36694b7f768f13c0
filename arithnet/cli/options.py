"""The argument types and options that commands share."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import click
from click.shell_completion import CompletionItem

from arithnet.errors import ArithnetError, quote
from arithnet.parsing import ascii_forms, choose, parse_int
from arithnet.results import MAX_SEED

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

_NEGATIVE = re.compile(r"-[-+]*[\s\d.(\[{]")


class Command(click.Command):
    """Takes -5 and -(3+4) as arguments, while --chek is still an unknown option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        takes_value = {
            name
            for param in self.params
            if isinstance(param, click.Option) and not param.is_flag
            for name in param.opts
        }
        shielded = [
            f" {arg}" if _NEGATIVE.match(arg) and before not in {"--", *takes_value} else arg
            for before, arg in zip(["", *args], args, strict=False)
        ]
        return super().parse_args(ctx, shielded)


def command(*examples: str) -> Callable[[Callable[..., Any]], click.Command]:
    lines = "".join(f"\n  arithnet {example}" for example in examples)
    return click.command(cls=Command, epilog=f"\b\nExample{'s' if examples[1:] else ''}:{lines}")


class Parsed(click.ParamType):  # type: ignore[type-arg]
    """A value read by one of the library's own parsers, with the parameter named in its errors."""

    def __init__(self, name: str, parse: Callable[[str], object], words: Sequence[str] = ()):
        self.name, self._parse, self._words = name, parse, words

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(str(value).strip())
        except ArithnetError as error:
            if param is None:
                raise
            name = param.opts[0] if isinstance(param, click.Option) else param.human_readable_name
            raise ArithnetError(f"{name}: {error}") from error

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        return [CompletionItem(word) for word in self._words if word.startswith(incomplete)]


INTEGER = Parsed("integer", parse_int)


def int_range(low: int, high: int) -> Parsed:
    def parse(typed: str) -> int:
        return parse_int(typed, within=(low, high))

    return Parsed("integer", parse)


def one_of(words: Iterable[str], kind: str) -> Parsed:
    words = list(words)
    return Parsed("|".join(words), lambda typed: choose(typed, words, kind), words)


def choice_option(flag: str, words: Sequence[str], help: str, name: str | None = None) -> Decorator:
    """The first word is the default."""
    kind = flag.lstrip("-")
    return click.option(
        flag,
        name or kind,
        type=one_of(words, kind),
        default=words[0],
        metavar="|".join(words),
        show_default=True,
        help=help,
    )


def format_option(*others: str) -> Decorator:
    return choice_option("--format", ["text", *others], "How to print the result.", "form")


def seed_option(help: str) -> Decorator:
    return click.option(
        "--seed", type=int_range(0, MAX_SEED), default=0, show_default=True, help=help
    )


ascii_option = click.option("--ascii", is_flag=True, help="Draw with ASCII characters only.")


def key_and_value(typed: str, example: str) -> tuple[str, str]:
    key, equals, value = ascii_forms(typed).partition("=")
    if not equals:
        raise ArithnetError(f"{quote(typed)} has no '='. Write it as in {example}.")
    return key.strip(), value.strip()
