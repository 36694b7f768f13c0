"""A whole class's answers to one step, as bars, dots or a list."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from arithnet.course.grading.hand_in import HandIn
from arithnet.course.lessons.goals import is_share, quantity_names
from arithnet.course.lessons.lesson import LETTERS, Lesson, Step, StepKind
from arithnet.course.lessons.prose import unmarked_field
from arithnet.course.lessons.typed_answers import read_quantity
from arithnet.errors import printable, shorten
from arithnet.figures.data import Chart, Figure, Series, Table
from arithnet.runs.results import Spread, median
from arithnet.text.formatting import number

BAR_WIDTH = 20
DOT_COLUMNS = 60
MAX_RESULTS_PLOTTED = 2
MAX_PLOTTED, MAX_TEXT = 1e30, 600
OUTLIER_DISTANCE = 6  # times the middle half's width; one beyond that would squash the rest
WIDE_RATIO = 1000  # results that span more are plotted by their logarithms


class Response(NamedTuple):
    """One student's first answer, their latest writing, or the results of their latest run."""

    name: str
    text: str
    results: dict[str, float]


def responses(hand_ins: Sequence[HandIn], lesson: Lesson, step: Step) -> list[Response]:
    found = []
    for each in hand_ins:
        record = each.record(lesson, step)
        if record.runs and step.activity:
            stored = record.runs[-1].get("results")
            pairs = stored.items() if isinstance(stored, dict) else ()
            results = {
                k: float(v) for k, v in pairs if isinstance(v, int | float) and abs(v) < 1e39
            }
            found.append(Response(each.name, str(record.runs[-1].get("asked", "")), results))
        elif step.kind is StepKind.EXPLAIN and (text := record.last_try.strip()):
            found.append(Response(each.name, text, {}))
        elif step.kind.takes_answer and (text := record.first_try):
            found.append(Response(each.name, text.strip(), {}))
    return found


def spread_figures(step: Step, given: Sequence[Response], with_names: bool) -> list[Figure]:
    if not given:
        return []
    if step.activity:
        return list(_run_figures(step, given, with_names))
    if step.options:
        return [_bars(step, given, with_names)]
    if step.kind is StepKind.EXPLAIN:
        # In order of their text, as the order of the names would show whose each is.
        ordered = given if with_names else sorted(given, key=lambda each: each.text)
        rows = [[each.name if with_names else "•", _one_line(each.text)] for each in ordered]
        return [Table("What they wrote", ["", ""], rows)]
    values = {
        text: value
        for text in {r.text for r in given}
        if (value := _plotted(step, text)) is not None
    }
    numbers = [values[each.text] for each in given if each.text in values]
    wanted = [each.number.value for each in step.typed_answers[:1] if each.number]
    right = [float(each) for each in wanted if abs(each) < MAX_PLOTTED]
    usual = _without_outliers(numbers, right)
    listed = [each for each in given if with_names or values.get(each.text) not in usual]
    figures: list[Figure] = [_dot_plot("Their numbers", usual, right)] if usual else []
    title = "Other answers" if usual and not with_names else "Their answers"
    return figures + ([_tally(title, step, listed, with_names)] if listed else [])


def spread_records(
    lesson: Lesson, step: Step, given: Sequence[Response], with_names: bool
) -> Iterator[dict[str, object]]:
    """A record for each different answer, or for each result of each run."""
    names: dict[tuple[str, str | float], list[str]] = defaultdict(list)
    for each in given:
        for pair in each.results.items() if step.activity else [("", each.text)]:
            names[pair].append(each.name)
    for (result, answer), students in sorted(names.items()):
        is_right = step.is_right(str(answer)) if step.kind is StepKind.QUESTION else None
        place = {"lesson": lesson.id, "step": step.title, "kind": step.kind, "result": result}
        counted = {"answer": answer, "count": len(students), "right": is_right}
        yield place | counted | ({"names": students} if with_names else {})


def _bars(step: Step, given: Sequence[Response], with_names: bool) -> Table:
    rows = []
    for letter, option in zip(LETTERS, step.options, strict=False):
        names = [each.name for each in given if option in step.picked(each.text)]
        bar = "█" * math.ceil(BAR_WIDTH * len(names) / len(given))
        mark = "✓" if option.right and step.kind is StepKind.QUESTION else " "
        text = unmarked_field(option.text).replace("\n", " ")
        rows.append([f"{mark} {letter}) {text}", str(len(names)), bar.ljust(BAR_WIDTH, "·")])
        if with_names and names:
            rows.append([f"     {', '.join(names)}", "", ""])
    return Table("First choices", ["", "", ""], rows)


def _tally(title: str, step: Step, given: Sequence[Response], with_names: bool) -> Table:
    rows = []
    for text, count in Counter(sorted(each.text for each in given)).most_common():
        names = ", ".join(each.name for each in given if each.text == text) if with_names else ""
        mark = "✓ " if step.answers and step.is_right(text) else ""
        rows.append([str(count), mark + _one_line(text), names])
    return Table(title, ["", "", ""], rows)


def _run_figures(step: Step, given: Sequence[Response], with_names: bool) -> Iterator[Figure]:
    # Accuracy is what a room compares, and the first chart is the one that fits on the screen.
    metrics = sorted(
        step.result_names or ["loss"], key=lambda m: (not is_share(m), "unseen" not in m)
    )
    metrics = metrics[:MAX_RESULTS_PLOTTED]
    titles = quantity_names(metrics)
    for metric in metrics:
        values = [each.results[metric] for each in given if metric in each.results]
        title = f"Everyone's run: {titles[metric]}"
        if values and is_share(metric):
            chart = _dot_plot(f"{title}, in %", [100 * each for each in values], [])
            is_accuracy = "accuracy" in metric
            yield chart._replace(x_range=(0, 100)) if is_accuracy else chart
        elif values and 0 < min(values) < max(values) / WIDE_RATIO:
            chart = _dot_plot(title, [*map(math.log10, values)], [])
            yield chart._replace(x_label="10 to the power of", note=_middle(values))
        elif values:
            yield _dot_plot(title, values, [])
    if asked := [each for each in given if each.text]:
        yield _tally("What they asked", step, asked, with_names)
    if with_names:
        rows = [[r.name, *(number(r.results.get(m, math.nan)) for m in metrics)] for r in given]
        yield Table("Each student's run", ["", *titles.values()], rows)


def _dot_plot(title: str, values: Sequence[float], right: Sequence[float]) -> Chart:
    """A dot for each value. Those that would overlap are stacked."""
    low, high = min([*values, *right]), max([*values, *right])
    width = (high - low) / DOT_COLUMNS or 1
    columns = np.round((np.sort(values) - low) / width)
    heights = 1 + np.arange(len(columns)) - np.searchsorted(columns, columns)
    margin = 3 * width if high > low else max(abs(low) / 2, 1e-9 if low else 1)
    return Chart(
        title,
        [Series("", low + columns * width, heights, "seen", joined=False, marker="●")],
        x_marks=right,
        x_range=(low - margin, high + margin),
        y_range=(0, max(int(heights.max()), 5)),
        note=_middle(values) + "".join(f" The line is the answer, {each:g}." for each in right),
        y_label="students",
    )


def _middle(values: Sequence[float]) -> str:
    middle, lowest, *_, highest = map(number, Spread.of(values))
    if len(values) > 1 and lowest == highest:
        return f"All {len(values)} are {middle}."
    return f"The middle one is {middle}. They go from {lowest} to {highest}."


def _without_outliers(values: Sequence[float], right: Sequence[float]) -> list[float]:
    middle = median(values)
    usual_gap = median(abs(each - middle) for each in values)
    reach = OUTLIER_DISTANCE * max(
        [2 * usual_gap, abs(middle), 1, *(abs(each - middle) for each in right)]
    )
    return [each for each in values if abs(each - middle) <= reach]


def _plotted(step: Step, typed: str) -> float | None:
    """Where an answer's dot goes. Where a percentage is asked for, a right 8/15 goes at 53.3."""
    given = read_quantity(typed)
    if given is None or given.is_ambiguous or not given.is_plain or abs(given.value) >= MAX_PLOTTED:
        return None
    for answer in step.typed_answers[:1]:
        if (wanted := answer.number) and answer.accepts(typed):
            return float(min(answer.readings(given), key=lambda each: abs(each - wanted.value)))
    return float(given.value)


def _one_line(text: str) -> str:
    return printable(shorten(" ".join(text.split()), MAX_TEXT))
