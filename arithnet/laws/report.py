"""The law to report, with its constants, its rivals, and what a reader should know of it."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from arithnet.errors import ArithnetError, quote, shorten
from arithnet.laws.evidence import Evidence
from arithnet.laws.fitting import Law
from arithnet.laws.named import NAMED
from arithnet.laws.residuals import slip_in
from arithnet.laws.sample import Array, Names
from arithnet.laws.standard_forms import DECAYS, GROWTHS, LINE
from arithnet.laws.writing import input_names, names_for, with_numbers
from arithnet.text.formatting import listed, number

MUCH_UNEXPLAINED = 0.05  # of y's variance


class FoundLaw:
    """A law in a table's own names and units."""

    def __init__(self, law: Law, evidence: Evidence, names: Names) -> None:
        self._law, self._evidence, self._table = law, evidence, names
        self._names = names_for(law.form, input_names(names.x))

    def __repr__(self) -> str:
        return f"<FoundLaw {self.formula}>"

    @property
    def name(self) -> str:
        return self._law.name

    @property
    def is_beaten(self) -> bool:
        """Whether the rows rule it out, as they may a law that the user named."""
        return self._law.score > self._evidence.worst_allowed

    @property
    def has_proportional_noise(self) -> bool:
        return self._law.noise == "proportional"

    @property
    def form(self) -> str:
        """The formula with its constants' names."""
        return f"{self._table.y} = {self._law.form.formula.written(self._names)}"

    @property
    def formula(self) -> str:
        """The formula with their numbers."""
        return f"{self._table.y} ≈ {self.right_side}"

    @property
    def right_side(self) -> str:
        law = self._law
        return with_numbers(law.form, law.values, self._evidence.sample.x, self._table.x)

    @property
    def constants(self) -> dict[str, dict[str, float]]:
        """By name, each one's `value` and standard `uncertainty`, which is 0 if it was fixed."""
        law = self._law
        return {
            self._names[name]: {
                "value": law.values[name],
                "uncertainty": law.uncertainties.get(name, 0.0),
            }
            for name in law.form.constants
        }

    @property
    def rivals(self) -> list["FoundLaw"]:
        """The other forms that the rows cannot rule out, the likeliest first."""
        rivals = self._evidence.rivals if self._law is self._evidence.law else []
        return [FoundLaw(each, self._evidence, self._table) for each in rivals]

    def predict(self, rows: ArrayLike) -> Array:
        """An answer for each row. `rows` has a column for each input."""
        count = len(self._table.x)
        try:
            x = np.asarray(rows, float)
        except (TypeError, ValueError) as error:
            raise ArithnetError("A prediction needs rows of numbers, all of one length.") from error
        x = x.reshape(-1, 1) if x.ndim < 2 and count == 1 else np.atleast_2d(x)
        if x.shape[1:] != (count,):
            names = ", then ".join(map(quote, self._table.x))
            raise ArithnetError(f"A prediction needs one column for each x: {names}.")
        return self._law.at(x)

    def as_record(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("formula", "form", "name", "constants")}

    @property
    def about_rivals(self) -> str:
        """The closest rival, and what to measure next. Empty if there is none."""
        if not (rivals := self.rivals) or self.is_beaten:
            return ""
        closest, point = rivals[0], self._evidence.where_rivals_part
        more = f" or {len(rivals) - 1} more" if rivals[1:] else ""
        where = _written_point(self._table, point)
        return (
            f"The rows cannot rule out {closest.right_side}{more}. "
            f"To tell them apart, measure as near as you can to {where}."
        )

    @property
    def warnings(self) -> list[str]:
        """Reasons not to trust it, or its uncertainties."""
        return list(self._warnings())

    def _warnings(self) -> Iterator[str]:
        law, evidence = self._law, self._evidence
        if law is not evidence.law:
            return
        if not evidence.has_trend and law.name == NAMED:
            yield f"It fits no better than luck would: {_no_trend(self._table)}."
        elif self.is_beaten:
            better = FoundLaw(evidence.best, evidence, self._table)
            yield f"These rows fit {better.name} far better: {better.right_side}."
        elif evidence.pattern.is_real:
            yield "Its misses have a pattern, so it is only approximate, and its ± are too small."
        if law.noise == "stated" and law.scatter > 1:
            times = number(law.scatter)
            yield f"The rows scatter by {times} times their error bars, so each ± is widened too."
        if (row := evidence.stray_row) is not None:
            which, advice = _stray(row, evidence, self._table)
            yield f"{which[0].upper()}{which[1:]} lies far from it.{advice}"
        elif self._table.unused and evidence.unexplained > MUCH_UNEXPLAINED:
            yield f"It leaves much unexplained. {_other_inputs(self._table)}"
        if vague := [self._names[name] for name in evidence.vague_constants]:
            yield f"These rows hardly decide {listed(vague)}: the uncertainty is above the value."

    @property
    def notes(self) -> list[str]:
        """What a constant means, and how the rows were weighted."""
        law, notes = self._law, []
        if law.name == LINE and abs(law.values["b"]) < 2 * law.uncertainties["b"]:
            notes.append(f"{self._names['b']} may be 0, so the line may pass through the origin.")
        if law.name in DECAYS + GROWTHS:
            what = "It" if "c" not in law.values else f"Its distance from {self._names['c']}"
            does = "doubles" if (law.name in GROWTHS) == (law.values["tau"] > 0) else "halves"
            rise = number(abs(law.values["tau"]) * math.log(2))
            notes.append(f"{what} {does} each time that {self._names['x']} rises by {rise}.")
        if self.has_proportional_noise:
            notes.append("The scatter grows with y, so each miss counts as a share of its y.")
        if (errors := self._evidence.sample.errors) is not None and np.ptp(errors):
            notes.append("A row with a smaller error bar counts for more.")
        return notes


def why_no_law(evidence: Evidence, names: Names) -> str:
    if (row := slip_in(evidence.sample)) is not None:
        which, advice = _stray(row, evidence, names)
        return f"No law fits, as {which} lies far from the rest.{advice}"
    return f"{_cause(evidence, names)} {_other_inputs(names)}".strip()


def _stray(row: int, evidence: Evidence, names: Names) -> tuple[str, str]:
    """What to call a row that lies far off, and the advice to check it, if a person wrote it."""
    if names.lines is None:
        return f"the point at {_written_point(names, evidence.sample.x[row])}", ""
    return f"line {names.lines[row]:,}", " Check that row."


def _written_point(names: Names, point: Array) -> str:
    pairs = zip(input_names(names.x), point, strict=True)
    return listed([f"{name} = {value:.10g}" for name, value in pairs])


def _other_inputs(names: Names) -> str:
    others = shorten(listed([*map(quote, names.unused)], "or"), 200)
    return f"If {others} matters too, give each input as an x." if others else ""


def _cause(evidence: Evidence, names: Names) -> str:
    if not evidence.has_trend:
        return f"No law fits: {_no_trend(names)}."
    closest = f"No law fits. The closest, {evidence.first.name}, misses"
    if evidence.is_far_outside_bars:
        advice = "If those are too small, set error to none."
        return f"{closest} by {evidence.first.scatter:.0f} times the error bars. {advice}"
    return f"{closest} in a pattern, and not at random."


def _no_trend(names: Names) -> str:
    inputs = listed([*map(quote, names.x)], "or")
    return f"these rows do not show that {quote(names.y)} depends on {inputs}"
