"""Statements about results, such as `relu_error_unseen < 0.1 and diverged = 0`."""

import operator
import re
from collections.abc import Mapping
from typing import NamedTuple

from arithnet.errors import ArithnetError, quote
from arithnet.text.formatting import number
from arithnet.text.parsing import ascii_forms, parse_quantity

_COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_NAME = r"[a-z_][a-z0-9_]*"


class Requirement(NamedTuple):
    """One part of a condition, such as `loss < 0.1`."""

    metric: str
    sign: str
    bound: float | str  # a number, or another metric

    def holds(self, metrics: Mapping[str, float]) -> bool:
        bound = metrics[self.bound] if isinstance(self.bound, str) else self.bound
        return bool(_COMPARISONS[self.sign](metrics[self.metric], bound))


class Condition(NamedTuple):
    """Requirements that must all hold, and the text that they were read from."""

    text: str
    comparisons: tuple[Requirement, ...]

    @property
    def metrics(self) -> list[str]:
        sides = (side for each in self.comparisons for side in (each.metric, each.bound))
        return list(dict.fromkeys(side for side in sides if isinstance(side, str)))

    def holds(self, metrics: Mapping[str, float]) -> bool:
        """Whether every comparison is true. One with a missing metric is not."""
        return set(self.metrics) <= set(metrics) and all(
            each.holds(metrics) for each in self.comparisons
        )

    def values_in(self, metrics: Mapping[str, float]) -> str:
        return ", ".join(
            f"{name} is {number(metrics[name]) if name in metrics else 'not among the results'}"
            for name in self.metrics
        )


def parse_condition(text: str) -> Condition:
    comparisons = []
    plain = ascii_forms(text).replace("≤", "<=").replace("≥", ">=")
    for part in re.split(r"\s+and\s+", plain.strip().lower()):
        match = re.fullmatch(rf"({_NAME})\s*({'|'.join(_COMPARISONS)})\s*(.+)", part)
        if not match:
            raise ArithnetError(f"{quote(part)} is not a comparison such as 'loss < 0.1'.")
        bound = match[3] if re.fullmatch(_NAME, match[3]) else parse_quantity(match[3])
        comparisons.append(Requirement(match[1], match[2], bound))
    return Condition(text, tuple(comparisons))
