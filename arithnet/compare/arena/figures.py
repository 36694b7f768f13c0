"""An arena's cells as tables and charts."""

import math
from collections.abc import Sequence

import numpy as np

from arithnet.compare.arena.plan import interval_text
from arithnet.compare.arena.results import THIS_RANGE, Cell, Tally, by_row, published_total, total
from arithnet.experiments.arithmetic.protocol import TASKS, Ranges
from arithnet.figures.data import Chart, Figure, Series, Table
from arithnet.figures.style import NUMBERED_COLOURS
from arithnet.text.formatting import number, percent

MAX_RANGES_WITH_INTERVALS = 3  # in the overview, which has no room for more
HEADER = ("solved", "95% interval", "test MSE", "needs", "solved at", "sparsity", "published")


def arena_figures(cells: Sequence[Cell], label: str) -> list[Figure]:
    """The details, a chart for each operation, and last the table that compares the units."""
    charts = rate_charts(cells, label)
    if _has_one_range(cells):
        return [*charts, *detail_tables(cells, label)]
    return [*detail_tables(cells), *charts, _overview(cells, label, with_published=False)]


def report_tables(cells: Sequence[Cell], label: str) -> list[Table]:
    """Tables that can each stand alone in a report."""
    overview = [] if _has_one_range(cells) else [_overview(cells, label, with_published=True)]
    return [*overview, *detail_tables(cells, label)]


def _conditions(cells: Sequence[Cell], label: str) -> str:
    """The label, the rates and the test ranges, where those are not the published ones."""
    if not label or cells[0].published_protocol:
        return label and f"{label}."
    rates = dict.fromkeys(f"{cell.unit} {cell.learning_rate:g}" for cell in cells)
    tests = [interval_text(each.test) for each in _ranges(cells)]
    tested_on = tests[0] if len(set(tests)) == 1 else f"{'; '.join(tests)} in turn"
    return f"{label}. Learning rate: {', '.join(rates)}. Tested on {tested_on}."


def detail_tables(cells: Sequence[Cell], label: str = "") -> list[Table]:
    """One for each row. With a single range, one for each operation, with a line for each unit."""
    tables = []
    if _has_one_range(cells):
        train, test = map(interval_text, _ranges(cells)[0])
        for op in dict.fromkeys(cell.op for cell in cells):
            ours = [cell for cell in cells if cell.op == op]
            lines = [[cell.unit, *_details(cell)] for cell in ours]
            title = f"{_formula(ours[0])}, trained on {train} and tested on {test}"
            tables.append(_table(title, "unit", lines, ours, label))
        return tables
    for row, ours in by_row(cells).items():
        lines = [[name, *_details(c)] for name, c in zip(_names(ours), ours, strict=True)]
        together, source = total(ours), published_total(ours)
        comparison = _compared(together, source and source.rate)
        lines.append(["all", str(together), together.interval, *[""] * 4, comparison])
        tables.append(_table(f"{row.unit}: {_formula(ours[0])}", "trained on", lines, ours, label))
    return tables


def _details(cell: Cell) -> list[str]:
    return [
        str(cell.tally),
        cell.tally.interval,
        number(cell.test_error),
        number(cell.threshold),
        *(
            "" if math.isnan(each) else number(each)
            for each in (cell.solved_at, cell.sparsity_error)
        ),
        _compared(cell.tally, _published_rate(cell)),
    ]


def _published_rate(cell: Cell) -> float | None:
    return cell.published if cell.published_for == THIS_RANGE else None


def _compared(ours: Tally, published: float | None) -> str:
    if published is None:
        return ""
    return f"{percent(published)}, {'agrees' if ours.agrees_with(published) else 'differs'}"


def _table(
    title: str, first: str, lines: list[list[str]], cells: Sequence[Cell], label: str
) -> Table:
    return _with_sources(Table(title, [first, *HEADER], lines, _conditions(cells, label)), cells)


def _with_sources(table: Table, cells: Sequence[Cell]) -> Table:
    """A table whose last column has published rates, with their sources, or without it if empty."""
    if not any(line[-1] for line in table.rows):
        return table._replace(header=table.header[:-1], rows=[line[:-1] for line in table.rows])
    sources = "; ".join(dict.fromkeys(cell.source for cell in cells if cell.source))
    note = f"{table.note} Published: {sources}. It agrees if it lies within our 95% interval."
    return table._replace(note=note.strip())


def _overview(cells: Sequence[Cell], label: str, with_published: bool) -> Table:
    """A line for each row. A terminal has no room for the published rates too."""
    seeds, names, lines = max(cell.seeds for cell in cells), _names(cells), []

    def count(tally: Tally) -> str:
        if len(names) <= MAX_RANGES_WITH_INTERVALS:
            return f"{tally} ({tally.interval})"
        return str(tally.successes if tally.runs == seeds else tally)

    for row, ours in by_row(cells).items():
        together, source = total(ours), published_total(ours) if with_published else None
        counts = [*(count(each.tally) for each in ours), percent(together.rate)]
        lines.append([str(row), *counts, _compared(together, source and source.rate)])
    header = ["", *(name.replace(",", ", ") for name in names), "all", "published"]
    solved = f"that solve {_formula(cells[0])}" if TASKS[cells[0].task].op else "solved"
    title = f"Seeds {solved}, of {seeds}, by training range"
    return _with_sources(Table(title, header, lines, _conditions(cells, label)), cells)


def rate_charts(cells: Sequence[Cell], label: str = "") -> list[Chart]:
    """For each operation, every unit's success rate on each range, with its interval as a bar."""
    charts, rows, names = [], by_row(cells), _names(cells)
    units = list(dict.fromkeys(cell.unit for cell in cells))
    for op in dict.fromkeys(row.op for row in rows):
        chosen = [ours for row, ours in rows.items() if row.op == op]
        series, published = [], []
        for place, ours in enumerate(chosen):
            x = np.arange(len(names)) + 0.7 * ((place + 0.5) / len(chosen) - 0.5)
            rates, low, high = 100 * np.transpose(
                [(c.tally.rate, c.rate_low, c.rate_high) for c in ours]
            )
            colour = str(units.index(ours[0].unit) % NUMBERED_COLOURS)  # the same in every chart
            bars = np.array([rates - low, high - rates])
            series.append(Series(ours[0].unit, x, rates, colour, joined=False, errors=bars))
            theirs = zip(x, map(_published_rate, ours), strict=True)
            published += [(at, 100 * rate) for at, rate in theirs if rate is not None]
        if published:
            at, heights = zip(*published, strict=True)
            series.insert(0, Series("published", at, heights, "text", joined=False, marker="x"))
        charts.append(
            Chart(
                f"% of seeds that solve {_formula(chosen[0][0])}, with 95% intervals",
                series,
                "training range",
                x_range=(-0.5, len(names) - 0.5),
                y_range=(0, 100),
                note=_conditions([each for ours in chosen for each in ours], label),
                x_names=names,
                y_label="% of seeds",
            )
        )
    return charts


def _formula(cell: Cell) -> str:
    return TASKS[cell.task].formula(cell.op)


def _ranges(cells: Sequence[Cell]) -> list[Ranges]:
    return list(dict.fromkeys(Ranges(cell.train_range, cell.test_range) for cell in cells))


def _has_one_range(cells: Sequence[Cell]) -> bool:
    return len(_ranges(cells)) == 1


def _names(cells: Sequence[Cell]) -> list[str]:
    """Each training range, with its test range where that is needed to tell two apart."""
    ranges = _ranges(cells)
    is_enough = len({each.train for each in ranges}) == len(ranges)
    return [" → ".join(map(interval_text, each[:1] if is_enough else each)) for each in ranges]
