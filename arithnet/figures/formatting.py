"""Numbers and formulas in the few characters that a sentence or a table has for them."""

import math
import re
import textwrap
from collections.abc import Iterable

PAGE_WIDTH = 78


def number(value: float) -> str:
    """A value to about three significant digits."""
    if not math.isfinite(value):
        return "no number"
    if value and not 1e-3 <= abs(value) < 1e6:
        mantissa, exponent = f"{value:.1e}".split("e")
        return f"{mantissa}e{int(exponent)}"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def percent(share: float) -> str:
    """A share as a percentage, never rounded to 100% or 0% when it is not quite there."""
    if not math.isfinite(share):
        return "no number"
    if share in (0, 1):
        return f"{share:.0%}"
    if not 0.0005 < share < 0.9995:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}".replace(".0%", "%")


def measured(measure: str, value: float) -> str:
    return percent(value) if measure == "accuracy" else number(value)


def weighted_terms(terms: Iterable[tuple[float, str]]) -> str:
    """[(1, "a"), (-1, "b")] reads 1.00·a − 1.00·b. An empty name is a constant."""
    text = ""
    for weight, name in terms:
        sign = "−" if round(weight, 2) < 0 else "+"
        text += f" {sign} {abs(weight):.2f}" + (f"·{name}" if name else "")
    return text[3:] if text.startswith(" +") else "−" + text[3:]


def powers(terms: Iterable[tuple[float, str]]) -> str:
    """[(1, "a"), (-1, "b")] reads |a|^1.00·|b|^-1.00."""
    return "·".join(f"|{name}|^{power:.2f}" for power, name in terms)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def fill(text: str, first_indent: str = "", indent: str = "") -> str:
    """A paragraph for printing. Endless words are cut first: textwrap takes minutes over one."""
    pieces = re.sub(r"\S{1000}", r"\g<0> ", text)
    return textwrap.fill(pieces, PAGE_WIDTH, initial_indent=first_indent, subsequent_indent=indent)
