"""How far out each model is, and what that means."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from arithnet.experiments.fit.examples import Examples
from arithnet.experiments.fit.laws import Law
from arithnet.figures.data import Table
from arithnet.inside.problems import Array
from arithnet.text.formatting import number, percent

# Errors are judged against that of always answering with the mean of the seen rows.
LEARNED, CLOSE, EXACT = 0.8, 0.1, 0.002
AS_GOOD_AS_SEEN = 2  # times the seen error; with noisy rows, no model can do much better
AS_GOOD_AS_BEST = 1.5  # times the best model's unseen error


class Sides(NamedTuple):
    """A figure for the seen rows, and one for the unseen."""

    seen: float
    unseen: float


class Errors(NamedTuple):
    """One model's errors."""

    absolute: Sides  # the mean
    relative: Sides | None  # the median, if y keeps clear of 0
    baseline: Sides  # of always guessing the seen rows' mean
    from_formula: float | None  # the mean distance from the true curve, over all rows

    @property
    def has_learned(self) -> bool:
        return self.absolute.seen < LEARNED * self.baseline.seen

    @property
    def carries_over(self) -> bool:
        (seen, unseen), baseline = self.absolute, self.baseline.unseen
        is_as_good = unseen <= AS_GOOD_AS_SEEN * seen and unseen < LEARNED * baseline
        return self.has_learned and (is_as_good or unseen < CLOSE * baseline)


@np.errstate(all="ignore")
def errors_of(examples: Examples, answers: Array) -> Errors:
    rows, sides = examples.rows, (examples.seen, examples.unseen)
    misses, guesses = np.abs(answers - rows.y), np.abs(rows.y[examples.seen].mean() - rows.y)
    relative = None
    if rows.y.min() > 0 or rows.y.max() < 0:
        relative = Sides(*(float(np.median(misses[at] / np.abs(rows.y[at]))) for at in sides))
    return Errors(
        Sides(*(float(misses[at].mean()) for at in sides)),
        relative,
        Sides(*(float(guesses[at].mean()) for at in sides)),
        float(np.abs(answers - rows.formula.at(rows.x)).mean()) if rows.formula else None,
    )


def metrics(errors: Mapping[str, Errors], laws: Mapping[str, Law]) -> dict[str, float]:
    found: dict[str, float] = {}
    for name, each in errors.items():
        if each.relative:
            found |= {f"{name}_relative_error_{k}": v for k, v in each.relative._asdict().items()}
        if each.from_formula is not None:
            found[f"{name}_error_from_formula"] = each.from_formula
    for name, kind in (("line", "slope"), ("power", "exponent")):
        for at, weight in enumerate(laws[name].weights if name in laws else (), start=1):
            found[f"{name}_{kind}" if at == 1 else f"{name}_{kind}_{at}"] = weight
    return found


def verdict(errors: Mapping[str, Errors], has_settled: bool) -> tuple[str, str]:
    """The facts, best model first, and their meaning."""

    def unseen_error(name: str) -> float:
        return math.inf if math.isnan(error := errors[name].absolute.unseen) else error

    ranked = sorted(errors, key=unseen_error)
    misses = [
        f"{name} {'misses ' if name == ranked[0] else ''}by {_miss(errors[name], 1)}"
        for name in ranked
    ]
    best = errors[ranked[0]]
    near = max(AS_GOOD_AS_BEST * best.absolute.unseen, EXACT * best.baseline.unseen)
    general = [name for name in ranked if errors[name].absolute.unseen <= near]
    learned = [name for name in errors if errors[name].has_learned]
    if not has_settled:
        meaning = "it takes more steps to tell, as the weights have not settled"
    elif best.carries_over and len(general) == 1:
        meaning = f"what {general[0]} learned carries over best"
    elif best.carries_over:
        meaning = f"what {_listed(general)} learned carries over about equally well"
    elif learned:
        meaning = f"{_listed(learned)} learned the seen rows, but nothing carries over"
    else:
        meaning = "even the seen rows are not learned"
    if has_settled and not best.absolute.unseen < LEARNED * best.baseline.unseen:
        meaning += ". Always guessing the mean does as well"
    return f"On unseen rows, {_listed(misses)}", meaning


def laws_table(
    examples: Examples, laws: Mapping[str, Law], errors: Mapping[str, Errors] | None = None
) -> Table:
    rows = [
        [name, law.formula, *(_miss(errors[name], side) for side in (0, 1) if errors)]
        for name, law in laws.items()
    ]
    header = ["model", "formula", *(["seen error", "unseen error"] if errors else [])]
    notes = [f"{len(examples.seen):,} rows are seen, and {len(examples.unseen):,} unseen."]
    if errors and any(each.relative for each in errors.values()):
        notes.append("Errors are means; percentages are medians.")
    note = " ".join([*notes, *remarks(examples)])
    return Table(f"Formulas for {examples.rows.source}", header, rows, note, name="formula")


def remarks(examples: Examples) -> list[str]:
    """What the user should know of the table, and of what it allows."""
    together = "The inputs rise and fall together, so their separate effects are hard to tell."
    ours = [examples.why_no_power, together if examples.inputs_move_together else ""]
    return [*filter(None, ours), *examples.rows.notes]


def _miss(errors: Errors, side: int) -> str:
    text = number(errors.absolute[side])
    if errors.relative and (share := errors.relative[side]) < 100:
        text += f" ({percent(share) if share < 0.1 else format(share, '.0%')})"
    return text


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
