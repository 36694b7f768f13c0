"""A model's weights, written as a formula in the table's own names and units."""

import math
from typing import NamedTuple

import numpy as np

from arithnet.experiments.fit.examples import Scales
from arithnet.experiments.fit.rows import Rows
from arithnet.inside.problems import Array
from arithnet.text.formatting import signed_sum

DIGITS = 4
NEGLIGIBLE = 1e-5  # of y's spread: float32's rounding, and no intercept


class Law(NamedTuple):
    """A formula and its numbers: slopes and an intercept, or exponents and a factor."""

    formula: str
    weights: tuple[float, ...] = ()
    constant: float = math.nan


def line_law(rows: Rows, scales: Scales, weights: Array, bias: float) -> Law:
    slopes, intercept = _unscaled(scales, weights, bias)
    # Far from zero, as years are, the terms nearly cancel, and so need more digits.
    distance = float(np.max(np.abs(scales.x.mean) / scales.x.spread))
    digits = DIGITS + int(math.log10(max(distance, 1)))
    terms = [(slope, f" × {_name(x)}") for slope, x in zip(slopes, rows.x_names, strict=True)]
    if abs(intercept) > NEGLIGIBLE * scales.y.spread:
        terms.append((intercept, ""))
    text = signed_sum((n, _written(abs(n), digits) + rest) for n, rest in terms)
    return Law(f"{rows.y_name} ≈ {text}", slopes, intercept)


@np.errstate(all="ignore")
def power_law(rows: Rows, scales: Scales, weights: Array, bias: float) -> Law:
    exponents, log_factor = _unscaled(scales, weights, bias)
    factor = float(np.exp(log_factor))
    powers = [f"{_name(x)}^{power:.3f}" for power, x in zip(exponents, rows.x_names, strict=True)]
    return Law(
        f"{rows.y_name} ≈ {' × '.join([_written(factor, DIGITS), *powers])}", exponents, factor
    )


def _unscaled(scales: Scales, weights: Array, bias: float) -> tuple[tuple[float, ...], float]:
    """A line's slopes and intercept, from those that it has between standardised values."""
    slopes = weights * scales.y.spread / scales.x.spread
    intercept = scales.y.mean + bias * scales.y.spread - slopes @ scales.x.mean
    return tuple(slopes.tolist()), float(intercept)


def _name(heading: str) -> str:
    return heading if heading.isidentifier() else f"[{heading}]"


def _written(value: float, digits: int) -> str:
    rounded = float(f"{value:.{digits}g}")
    return (
        f"{rounded:.{max(digits, 7)}g}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")
    )
