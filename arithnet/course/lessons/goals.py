"""A challenge's goal in sentences, with the student's own figures."""

import math
import re
from collections.abc import Mapping

from arithnet.course.lessons.conditions import Condition, Requirement
from arithnet.text.formatting import number, percent

_BOUNDS = {"<": "under", "<=": "at most", ">": "over", ">=": "at least", "=": "exactly"}

# For results that are 1 or 0: the pattern of the name, and what each value says.
_FACTS = [
    (r"proved_(\d+)", r"the reader for \1 is proved", r"the reader for \1 is not proved"),
    (r"proved", "it is proved", "it is not proved"),
    (r"diverged", "the run diverges", "the run does not diverge"),
    (r"(gpt|gpt_columns)_right", r"\1 is right", r"\1 is wrong"),
    (r"(gpt|gpt_columns)_seen", r"\1 has seen the sum", r"\1 has not seen the sum"),
    (
        r"(.+)_(columns|latent)_right",
        r"the \1 model is right by \2",
        r"the \1 model is wrong by \2",
    ),
    (r"(.+)_(columns|latent)_seen", r"\1 saw each \2 step", r"some \2 step is new to \1"),
]
_QUANTITIES = [
    (r"(?:(.+)_)?relative_error_(seen|unseen)", r"the typical \2 miss"),
    (r"(?:(.+)_)?(error|loss|accuracy)_(seen|unseen)", r"the \3 \2"),
    (r"(.+)_error_from_formula", "the distance from the true curve"),
    (r"(.+)_worst_group", "the accuracy for the worst group"),
    (r"(.+)_accuracy", "the accuracy"),
    (r"accuracy_at_(\d+)", r"the accuracy at \1 digits"),
    (r"digits_\d+", "the number of digits that it trains on"),
    (r"copied", "the share of copies"),
    (r"different", "the share of different samples"),
    (r"count", "the count of numbers"),
    (r"length", "the number of digits"),
    (r"(.+)_unseen", "the number of unseen numbers"),
    (r"(.+)", r"the \1"),
]


def goal_sentences(
    goal: Condition, results: Mapping[str, object] | None, which_try: str = "your try"
) -> list[str]:
    """One for each part of the goal. `results` are from a try, if there has been one."""
    names = quantity_names(goal.metrics)
    sentences = []
    for each in goal.comparisons:
        wanted = _fact(each.metric, _value_wanted(each)) or _requirement(each, names)
        if results is None:
            sentences.append(f"Goal: {wanted}.")
            continue
        values = {name: _as_number(results.get(name)) for name in goal.metrics}
        value = values[each.metric]
        yours = _fact(each.metric, value) or f"it is {_written(each.metric, value)}"
        if isinstance(each.bound, str):
            other = _written(each.bound, values[each.bound])
            yours = f"they are {_written(each.metric, value)} and {other}"
        if _fact(each.metric, value) and each.holds(values):
            sentences.append(f"✓ Goal: {wanted}.")
        elif math.isnan(value + values.get(str(each.bound), 0)):
            sentences.append(f"✗ Goal: {wanted}. Your try gave no such result.")
        else:
            mark = "✓" if each.holds(values) else "✗"
            sentences.append(f"{mark} Goal: {wanted}. In {which_try}, {yours}.")
    return sentences


def _value_wanted(comparison: Requirement) -> int | None:
    """Of a result that is 1 or 0, the one that the comparison asks for."""
    if isinstance(comparison.bound, str):
        return None
    passing = [value for value in (0, 1) if comparison.holds({comparison.metric: value})]
    return passing[0] if len(passing) == 1 else None


def _as_number(stored: object) -> float:
    return stored if isinstance(stored, int | float) else math.nan


def _fact(metric: str, value: float | None) -> str:
    for pattern, if_one, if_zero in _FACTS:
        if value in (0, 1) and (found := re.fullmatch(pattern, metric)):
            return found.expand(if_one if value else if_zero).replace("_", "-")
    return ""


def quantity_names(metrics: list[str]) -> dict[str, str]:
    """Short names, unless two would be the same; those then say whose they are."""

    def short(metric: str) -> str:
        matches = ((re.fullmatch(pattern, metric), name) for pattern, name in _QUANTITIES)
        return next(found.expand(name) for found, name in matches if found).replace("_", " ")

    names = [*map(short, metrics)]
    return {
        metric: name if names.count(name) == 1 else name + _whose(metric)
        for metric, name in zip(metrics, names, strict=True)
    }


def _whose(metric: str) -> str:
    owner = re.sub(r"_?(relative_)?(error|loss|accuracy|unseen).*", "", metric)
    return f" of {owner.replace('_', ' ')}" if owner else " overall"


def _requirement(comparison: Requirement, names: Mapping[str, str]) -> str:
    metric, sign, bound = comparison
    limit = names[bound] if isinstance(bound, str) else _written(metric, bound)
    return f"{names[metric]} is {_BOUNDS[sign]} {limit}"


def _written(metric: str, value: float) -> str:
    return percent(value) if is_share(metric) and 0 <= value <= 1 else number(value)


def is_share(metric: str) -> bool:
    return (
        re.search("accuracy|worst_group|relative|share|_rate|copied|different", metric) is not None
    )
