"""Names and numbers as people type them."""

import re
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation

from arithnet.errors import ArithnetError, quote

MAX_DIGITS = 1000
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺"

# Not Unicode normalisation, which would also read 2² as 22.
_PLAIN_FORMS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("−–", "--")
_LOWERED = str.maketrans(SUPERSCRIPTS, "0123456789-+")
_GROUPED = r"[+-]?[1-9]\d{0,2}([,\s_'])\d{3}(\1\d{3})*"
_POINT_GROUPED = r"[+-]?[1-9]\d{0,2}(\.\d{3})+"


def ascii_forms(text: str) -> str:
    """Full-width characters and typographic minus signs as ASCII, one for one."""
    return text.translate(_PLAIN_FORMS)


def lowered(superscripts: str) -> str:
    return superscripts.translate(_LOWERED)


def choose(typed: str, names: Iterable[str], kind: str) -> str:
    """The one of `names` that was meant, whatever the letter case, and with - for _."""

    def key(name: str) -> str:
        return str(name).strip().casefold().replace("_", "-")

    by_key = {key(name): str(name) for name in names}
    if key(typed) in by_key:
        return by_key[key(typed)]

    from difflib import get_close_matches

    near = get_close_matches(key(typed)[:100], by_key, n=1)
    hint = f" Did you mean '{by_key[near[0]]}'?" if near else ""
    raise ArithnetError(
        f"There is no {kind} {quote(typed)}.{hint}\nChoose from: {', '.join(by_key.values())}."
    )


def parse_int(given: object, within: tuple[int, int] | None = None) -> int:
    """Read 1000, 1,000, 1 000 or 1e3, of up to `MAX_DIGITS` digits, as text or as a number."""
    typed = str(Decimal(given) if type(given) is int else given)  # str refuses a very long int
    text = ascii_forms(typed).strip()
    if re.fullmatch(_POINT_GROUPED, text):
        raise ArithnetError(f"{quote(typed)} is ambiguous. Write a whole number without points.")
    if grouped := re.fullmatch(_GROUPED, text):
        text = text.replace(grouped[1], "")
    value = _decimal(text)
    if value is None or value != value.to_integral_value():
        raise ArithnetError(f"{quote(typed)} is not a whole number. Write one such as 15.")
    if within and not within[0] <= value <= within[1]:
        raise ArithnetError(f"{quote(typed)} is outside the range {within[0]:,} to {within[1]:,}.")
    if value and value.adjusted() >= MAX_DIGITS:
        raise ArithnetError(f"{quote(typed)} is past the limit of {MAX_DIGITS:,} digits.")
    return int(value)


def parse_float(typed: str) -> float:
    """Read 0.5, .5, 0,5 or 5e-1."""
    text = ascii_forms(typed).strip()
    if "," in text and re.fullmatch(_GROUPED, text):
        raise ArithnetError(
            f"{quote(typed)} is ambiguous. Use a point for decimals, and nothing between thousands."
        )
    value = _decimal(text.replace(",", "."))
    if value is None:
        raise ArithnetError(f"{quote(typed)} is not a number. Write one such as 0.01.")
    return float(value)


def parse_quantity(typed: str) -> float:
    """Read what `parse_float` does, and also 50 % and 1/2."""
    text = ascii_forms(typed).strip()
    if text.endswith("%"):
        return parse_float(text[:-1]) / 100
    above, slash, below = text.partition("/")
    if slash and parse_float(below):
        return parse_float(above) / parse_float(below)
    return parse_float(typed)


def split_numbers(typed: str, count: int) -> list[str]:
    """Cut text at spaces or semicolons, or at commas if those give fewer than `count` parts."""
    text = ascii_forms(typed).strip()
    words = [text] if count == 1 else re.split(r"\s*;\s*|,?\s+", text)
    return text.split(",") if len(words) < count else words


def _decimal(text: str) -> Decimal | None:
    try:
        value = Decimal(text)
    except InvalidOperation:
        return None
    return value if value.is_finite() else None
