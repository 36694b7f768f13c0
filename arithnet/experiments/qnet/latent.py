"""The Q-Net's 16-number codes, seen along the few directions in which they vary most (PCA)."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arithnet.cards import MAX_NUMBER, deal_cards
from arithnet.experiments.pca import Array, Projection, project
from arithnet.experiments.qnet.model import SavedQNet
from arithnet.figures.data import Chart, Series
from arithnet.runs.shipped import open_model
from arithnet.text.formatting import number

CARDS_PER_NUMBER = 5
CODE_KINDS = ("cards", "untrained", "trained")
TILT = 0.45  # radians from which the 3D view looks down


class LabelledCode(NamedTuple):
    """One more code to show among the rest."""

    label: str
    marker: str
    code: Array


def project_model(
    model: SavedQNet,
    seed: int = 0,
    like: Projection | None = None,
    cards_per_number: int = CARDS_PER_NUMBER,
) -> Projection:
    numbers = np.arange(MAX_NUMBER + 1).repeat(cards_per_number)
    return project(model.encode(deal_cards(numbers, np.random.default_rng(seed))), numbers, like)


def project_kind(kind: str) -> Projection:
    """The cards themselves, their codes from random weights, or the paper model's codes."""
    numbers, rng = np.arange(MAX_NUMBER + 1).repeat(CARDS_PER_NUMBER), np.random.default_rng(0)
    if kind == "cards":
        return project(deal_cards(numbers, rng), numbers)
    saved = open_model("paper")
    if kind == "untrained":
        weights = dict(saved.weights)
        for name in sorted(name for name in weights if ".encoder." in name):
            inputs = weights[name.replace(".bias", ".weight")].shape[1]
            bound = inputs**-0.5  # as `nn.Linear` starts
            weights[name] = rng.uniform(-bound, bound, weights[name].shape).astype(np.float32)
        saved = saved._replace(weights=weights)
    return project_model(SavedQNet(saved))


def code_chart(code: Array) -> Chart:
    """A code as 16 bars."""
    bars = [
        Series("", [at, at], [0, value], "ramp2" if value > 0 else "ramp9")
        for at, value in enumerate(code.tolist(), start=1)
    ]
    return Chart(
        f"Its code: {len(code)} numbers",
        bars,
        x_range=(0.5, len(code) + 0.5),
        note=" ".join(f"{value:+z.1f}" for value in code),
        integer_x=True,
        y_label="value",
    )


def share_text(share: float) -> str:
    """A share as a percentage, with enough digits to tell 99.99% from 99.9999%."""
    if 0 < share < 1e-5:
        return f"{share:.4%}" if share >= 1e-6 else "<0.0001%"
    if share < 0.99 or share >= 1:
        return f"{number(100 * share)}%"
    return f"{share:.{min(1 - math.floor(math.log10(100 * (1 - share))), 8)}%}"


def meaning(projection: Projection, magnified: bool, dims: int) -> str:
    """A sentence on what the scatter shows."""
    with np.errstate(all="ignore"):
        in_order = np.corrcoef(projection.points[:, 0], projection.numbers)[0, 1] > 0.99
    if not (in_order and projection.shares[0] > 0.95):
        return "Each dot is one card's code. The codes do not yet lie on a number line."
    if magnified:
        along, across = ("Left to right", "up and down") if dims == 2 else ("Along X", "on Y and Z")
        return (
            f"Each dot is one card's code. {along} they are in order: a number line. The "
            f"spread {across} is magnified; press z to see how thin the line really is."
        )
    return "Each dot is one card's code. At true scale they lie on one line, in order of number."


def scatter(
    projection: Projection,
    dims: int = 2,
    magnified: bool = True,
    angle: float = 0.6,
    highlight: int | None = None,
    trace: Sequence[LabelledCode] = (),
) -> Chart:
    """The codes, as dots coloured by number. `angle` turns the 3D view, in radians.

    The first axis can hold nearly all of the variance, and then equal axes show a flat line.
    `magnified` stretches the others to match it, and the note says by how much.
    """
    reach = np.abs(projection.points).max(axis=0)
    longest = float(reach[0]) or 1.0
    # An axis with nothing but rounding error on it stays flat.
    stretch = longest / np.maximum(reach, 1e-6 * longest) if magnified else np.ones(3)

    def on_screen(points: Array) -> tuple[Array, Array]:
        first, second, third = (points * stretch).T
        if dims == 2:
            return first, points[:, 1]
        across = first * math.cos(angle) + third * math.sin(angle)
        depth = third * math.cos(angle) - first * math.sin(angle)
        return across, second * math.cos(TILT) + depth * math.sin(TILT)

    x, y = on_screen(projection.points)
    series = []
    if dims == 3:
        for axis, end in enumerate(np.diag(1.25 * longest / stretch)):
            ends = on_screen(np.array([-end, end]))
            letter, tip = "XYZ"[axis], (ends[0][1:], ends[1][1:])
            series.append(Series("", *ends, "guide", name=f"{letter} axis"))
            series.append(Series("", *tip, "text", False, letter, f"{letter} axis"))
    for tens in range(10):
        rows = projection.numbers // 10 == tens
        name = f"cards of {10 * tens} to {10 * tens + 9}"
        series.append(Series("", x[rows], y[rows], f"ramp{tens}", False, "•", name))
    for tens in range(10):  # a digit amid each colour, so that the key needs no colour
        rows = projection.numbers // 10 == tens
        mean, name = ([x[rows].mean()], [y[rows].mean()]), f"mean of {10 * tens}–{10 * tens + 9}"
        series.append(Series(f"{10 * tens}+", *mean, f"ramp{tens}", False, str(tens), name))
    if highlight is not None:
        rows = projection.numbers == highlight
        series.append(Series(f"cards of {highlight}", x[rows], y[rows], "highlight", False, "@"))
    if trace:
        trace_x, trace_y = on_screen(projection.place(np.array([mark.code for mark in trace])))
        for at, operand in enumerate(trace[:-1]):
            name = f"from {operand.label} to the result"
            series.append(Series("", trace_x[[at, -1]], trace_y[[at, -1]], "text", name=name))
        for mark, mark_x, mark_y in zip(trace, trace_x, trace_y, strict=True):
            series.append(Series(mark.label, [mark_x], [mark_y], "highlight", False, mark.marker))

    described = [
        f"PC{axis + 1}{f' ({name})' if dims == 3 else ''} {share_text(projection.shares[axis])}"
        + (f" magnified {number(stretch[axis])}×" if magnified and axis else "")
        for axis, name in enumerate("XYZ"[:dims])
    ]
    window = (-1.3 * longest, 1.3 * longest) if dims == 3 else None
    return Chart(
        f"Each card's code, {'magnified' if magnified else 'equal axes'}",
        series,
        x_label="" if dims == 3 else "PC1",
        x_range=window,
        y_range=window or (-longest / stretch[1], longest / stretch[1]),
        note="Variance: " + ", ".join(described),
        framed=dims == 2,
        y_label="PC2",
        name="codes",
    )
