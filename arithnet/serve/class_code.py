"""The class code, and the slowing of wrong guesses."""

import asyncio
import hmac
import secrets
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable

from arithnet.errors import ArithnetError, quote

_ALPHABET = "ACDEFHJKMNPRTWXY3479"  # no two of them look alike in handwriting
MAX_CODE_LENGTH = 64
SECONDS_PER_WRONG_GUESS = 1.0
MAX_WAITING = 60  # from one address


class TooManyGuessesError(ArithnetError):
    """One address has too many tries waiting."""


def fresh_code() -> str:
    return "-".join("".join(secrets.choice(_ALPHABET) for _ in range(4)) for _ in range(2))


def _normalise(code: str) -> str:
    """A code without its letter case, spaces and dashes."""
    letters = unicodedata.normalize("NFKC", code).casefold()
    return "".join(c for c in letters if not c.isspace() and unicodedata.category(c) != "Pd")


class CodeChecker:
    """Holds the class code, and checks guesses at a limited rate."""

    def __init__(self, code: str | None = None) -> None:
        self.code = fresh_code() if code is None else code.strip()
        self.normalised = _normalise(self.code)
        if not (self.normalised and len(self.code) <= MAX_CODE_LENGTH and self.code.isprintable()):
            raise ArithnetError(
                f"The code {quote(self.code)} needs letters or digits, "
                f"and at most {MAX_CODE_LENGTH}."
            )
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._waiting: Counter[str] = Counter()

    async def accepts(
        self, typed: str, address: str, is_abandoned: Callable[[], bool] = lambda: False
    ) -> bool:
        """Whether this is the code. An address's guesses queue, and a wrong one delays the rest.

        If right ones skipped the queue, a guesser could send thousands and take the quick answer.
        A guess whose sender has gone is not looked at, so it costs nothing and tells nothing.
        """
        if self._waiting[address] >= MAX_WAITING:
            raise TooManyGuessesError("Too many tries are waiting. Try again in a minute.")
        self._waiting[address] += 1
        try:
            async with self._turns[address]:
                if is_abandoned():
                    return False
                guess = _normalise(typed).encode(errors="replace")
                if hmac.compare_digest(guess, self.normalised.encode()):
                    return True
                await asyncio.sleep(SECONDS_PER_WRONG_GUESS)
                return False
        finally:
            self._waiting[address] -= 1
            if not self._waiting[address]:
                del self._waiting[address], self._turns[address]
