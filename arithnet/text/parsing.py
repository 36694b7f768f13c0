"""Names and numbers as people type them."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from arithnet.errors import ArithnetError, quote

MAX_DIGITS = 1000
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺"
CURRENCY = "[$€£¥₹]"
TIMES_TEN_TO = r"\s*[x×X*·]\s*10\s*(?:\^|\*\*)"
COMMA_ADVICE = "Use a point for decimals, and nothing between thousands."

# Not Unicode normalisation, which would also read 2² as 22.
_PLAIN_FORMS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("−–", "--")
_LOWERED = str.maketrans(SUPERSCRIPTS, "0123456789-+")
_GAP = r"[\s'’_]"
_DIGITS = rf"[.,]?\d(?:[\d.,]|{_GAP}\d{{3}}(?!\d))*"
_NUMERAL = rf"""(?xs)
    (?P<before>[+-]?\s*(?:{CURRENCY}\s*)?|{CURRENCY}\s*-)                        # -$
    (?P<digits>{_DIGITS})                                                        # 1 200.5
    (?:(?:[eE]|{TIMES_TEN_TO})\s*[({{]?(?P<exponent>[+-]?\d{{1,9}})[)}}]?)?      # × 10^8
    (?:\s*/\s*(?P<divisor>-?{_DIGITS}(?:[eE][+-]?\d{{1,9}})?))?                  # / 3
    (?P<rest>.*)"""
# By decimal mark: a whole part, plain or in groups, and then any decimals.
_WRITTEN_WITH = {
    mark: rf"(\d*|[1-9]\d{{0,2}}(([{other}]\d{{2,3}})*[{other}]\d{{3}}|({_GAP}\d{{3}})+))"
    rf"([{mark}](\d*|\d{{3}}({_GAP}\d{{3}})+))?"
    for mark, other in (".,", ",.")
}


class Numeral(NamedTuple):
    """A number as it was written. What a comma or a point means is for its user to choose."""

    digits: str  # with their commas, points and gaps
    readings: dict[str, str]  # in Python's notation, by each decimal mark that makes sense
    exponent: int | None = None  # which the readings include
    divisor: "Numeral | None" = None  # which they do not
    currency: str = ""
    rest: str = ""  # whatever follows, such as % or a unit

    @property
    def is_ambiguous(self) -> bool:
        """Whether it is like 1,000 or 1.000, which are a thousand only in some countries."""
        return len({*self.readings.values()}) > 1

    @property
    def has_doubtful_comma(self) -> bool:
        return self.is_ambiguous and "," in self.digits

    @property
    def usual(self) -> str:
        """Its reading with a decimal point, if it has one."""
        return self.readings.get(".") or self.readings[","]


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


def read_numeral(typed: str, may_be_list: bool = True) -> Numeral | None:
    """The number that a text starts with: -2.5, 0,5, 1 000, $2, 1/2, 3e8, 3 × 10⁸ or 10^8.

    Odd grouping, as in India's 1,10,100 or in 1234 567, counts only if it cannot be a list.
    """
    text = typed.strip()
    if text.isdecimal():
        return Numeral(text, {".": text, ",": text})
    if not text.isascii():
        text = re.sub(f"[{SUPERSCRIPTS}]+", lambda run: f"^{lowered(run[0])}", ascii_forms(text))
    if "^" in text:
        text = re.sub(r"^([+-]?)(?=10\s*\^)", r"\g<1>1×", text)
    if not (found := re.fullmatch(_NUMERAL, text)):
        return None
    before, digits, exponent, below, rest = found.groups()
    if may_be_list and re.search(r"[.,]\d\d[.,]", digits):
        return None
    if not may_be_list:
        digits = re.sub(r"^(\d{4,})\s", r"\1", digits)
    sign, readings = "-" if "-" in before else "", {}
    for mark, form in _WRITTEN_WITH.items():
        if re.fullmatch(form, digits):
            plain = re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".")
            readings[mark] = f"{sign}{plain}e{exponent or 0}"
    divisor = read_numeral(below) if below else None
    if not readings or (below and not (divisor and Decimal(divisor.usual))):
        return None
    currency = before.strip("+-").strip()
    return Numeral(digits, readings, int(exponent) if exponent else None, divisor, currency, rest)


def parse_int(given: object, within: tuple[int, int] | None = None) -> int:
    """Read 1000, 1,000, 1 000 or 1e3, of up to `MAX_DIGITS` digits, as text or as a number."""
    typed = str(Decimal(given) if type(given) is int else given)  # str refuses a very long int
    found = read_numeral(typed)
    if found and "." in found.digits and "," in found.readings and found.exponent is None:
        raise ArithnetError(f"{quote(typed)} is ambiguous. Write a whole number without points.")
    is_alone = found and not (found.divisor or found.currency or found.rest)
    value = Decimal(found.usual) if found and is_alone and "." in found.readings else None
    if value is None or value != value.to_integral_value():
        raise ArithnetError(f"{quote(typed)} is not a whole number. Write one such as 15.")
    if within and not within[0] <= value <= within[1]:
        raise ArithnetError(f"{quote(typed)} is outside the range {within[0]:,} to {within[1]:,}.")
    if value and value.adjusted() >= MAX_DIGITS:
        raise ArithnetError(f"{quote(typed)} is past the limit of {MAX_DIGITS:,} digits.")
    return int(value)


def parse_float(typed: str) -> float:
    """Read 0.5, .5, 0,5, 5e-1 or 1/2."""
    found = read_numeral(typed)
    if not found or found.currency or found.rest:
        raise ArithnetError(f"{quote(typed)} is not a number. Write one such as 0.01.")

    def value(part: Numeral) -> float:
        if part.has_doubtful_comma and part.exponent is None:
            raise ArithnetError(f"{quote(typed)} is ambiguous. {COMMA_ADVICE}")
        return float(part.readings[","] if part.has_doubtful_comma else part.usual)

    return value(found) / (value(found.divisor) if found.divisor else 1)


def parse_quantity(typed: str) -> float:
    """Read what `parse_float` does, and also 50 %."""
    text = ascii_forms(typed).strip()
    return parse_float(text[:-1]) / 100 if text.endswith("%") else parse_float(typed)


def split_numbers(typed: str, count: int) -> list[str]:
    """Cut text at spaces or semicolons, or at commas if those give fewer than `count` parts."""
    text = ascii_forms(typed).strip()
    words = [text] if count == 1 else re.split(r"\s*;\s*|,?\s+", text)
    return text.split(",") if len(words) < count else words
