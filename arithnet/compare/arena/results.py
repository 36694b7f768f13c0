"""Success rates with their intervals, as records and as figures."""

import math
from collections.abc import Iterable, Mapping, Sequence
from statistics import NormalDist
from typing import NamedTuple

from arithnet.compare.arena.plan import ArenaPlan, Row, interval_text
from arithnet.compare.arena.store import RowOutcomes
from arithnet.experiments.arithmetic.protocol import OPERATIONS, Interval, Outcome
from arithnet.figures.data import Chart, Figure, Series, Table
from arithnet.figures.style import NUMBERED_COLOURS
from arithnet.runs.results import median
from arithnet.text.formatting import number


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """The 95% interval for a success rate. Unlike ±2σ, it is sound at 0 of 25 and at 25 of 25."""
    z = NormalDist().inv_cdf(0.975)
    centre = (successes + z**2 / 2) / (trials + z**2)
    margin = z * math.sqrt(successes * (trials - successes) / trials + z**2 / 4) / (trials + z**2)
    return (centre - margin if successes else 0.0, centre + margin if successes < trials else 1.0)


class Cell(NamedTuple):
    """One unit, operation and range. Errors are medians over the seeds."""

    unit: str
    op: str
    train_range: Interval
    test_range: Interval
    seeds: int
    successes: int
    rate_low: float
    rate_high: float
    test_error: float
    threshold: float
    solved_at: float  # over the solved seeds only, like the sparsity error; NaN if none
    sparsity_error: float
    diverged: int
    steps: int
    published_protocol: bool

    @property
    def row(self) -> Row:
        return Row(self.unit, self.op)

    @property
    def interval(self) -> str:
        return f"{100 * self.rate_low:.0f}–{self.rate_high:.0%}"


def summarise(plan: ArenaPlan, row: Row, column: int, outcomes: Sequence[Outcome]) -> Cell:
    solved = [each for each in outcomes if each.solved]
    return Cell(
        row.unit_name,
        row.op,
        *plan.ranges[column],
        len(outcomes),
        len(solved),
        *wilson_interval(len(solved), len(outcomes)),
        median(each.test_error for each in outcomes),
        outcomes[0].threshold,
        median(each.solved_at or 0 for each in solved),
        median(each.sparsity_error for each in solved),
        sum(each.diverged for each in outcomes),
        plan.steps,
        plan.is_published,
    )


def all_cells(plan: ArenaPlan, finished: Mapping[Row, RowOutcomes]) -> list[Cell]:
    return [
        summarise(plan, row, column, [each[column] for each in by_seed.values()])
        for row, by_seed in finished.items()
        if by_seed
        for column in range(len(plan.ranges))
    ]


def _by_row(cells: Iterable[Cell]) -> dict[Row, list[Cell]]:
    rows: dict[Row, list[Cell]] = {}
    for cell in cells:
        rows.setdefault(cell.row, []).append(cell)
    return rows


def detail_tables(cells: Iterable[Cell]) -> list[Table]:
    def shown(value: float) -> str:
        return "" if math.isnan(value) else number(value)

    header = ["trained on", "solved", "95% interval", "test MSE", "needs", "solved at", "sparsity"]
    return [
        Table(
            f"{row.unit}: a {OPERATIONS[row.op].symbol} b",
            header,
            [
                [
                    interval_text(cell.train_range),
                    f"{cell.successes}/{cell.seeds}",
                    cell.interval,
                    number(cell.test_error),
                    number(cell.threshold),
                    shown(cell.solved_at),
                    shown(cell.sparsity_error),
                ]
                for cell in ours
            ],
        )
        for row, ours in _by_row(cells).items()
    ]


def overview_table(cells: Sequence[Cell], label: str) -> Table:
    seeds = max(cell.seeds for cell in cells)
    header = ["", *("{:g} {:g}".format(*train) for train in _train_ranges(cells))]
    rows = [
        [
            str(row),
            *(f"{c.successes}/{c.seeds}" if c.seeds < seeds else str(c.successes) for c in ours),
        ]
        for row, ours in _by_row(cells).items()
    ]
    return Table("Seeds solved, by training range", header, rows, note=f"{label}.")


def arena_figures(cells: Sequence[Cell], label: str) -> list[Figure]:
    """Each row's details, a chart for each operation, and the overview."""
    return [*detail_tables(cells), *rate_charts(cells), overview_table(cells, label)]


def _train_ranges(cells: Iterable[Cell]) -> list[Interval]:
    return [train for train, _ in dict.fromkeys((c.train_range, c.test_range) for c in cells)]


def rate_charts(cells: Sequence[Cell]) -> list[Chart]:
    """For each operation, every unit's success rate on each range, with its interval as a bar."""
    charts, rows, ranges = [], _by_row(cells), _train_ranges(cells)
    units = list(dict.fromkeys(row.unit_name for row in rows))
    for op in dict.fromkeys(row.op for row in rows):
        ours = [row for row in rows if row.op == op]
        bars, points = [], []
        for place, row in enumerate(ours):
            x = [
                1 + column + 0.7 * ((place + 0.5) / len(ours) - 0.5)
                for column in range(len(ranges))
            ]
            for at, cell in zip(x, rows[row], strict=True):
                ends = [100 * cell.rate_low, 100 * cell.rate_high]
                bars.append(Series("", [at, at], ends, "guide", name=f"{row.unit_name}, interval"))
            rates = [100 * cell.successes / cell.seeds for cell in rows[row]]
            colour = str(units.index(row.unit_name) % NUMBERED_COLOURS)  # the same in every chart
            points.append(Series(row.unit_name, x, rates, colour, joined=False))
        key = "  ".join(f"{n}: {interval_text(each)}" for n, each in enumerate(ranges, 1))
        charts.append(
            Chart(
                f"% of seeds that solve a {OPERATIONS[op].symbol} b, with 95% intervals",
                bars + points,
                "training range",
                x_range=(0.5, len(ranges) + 0.5),
                y_range=(0, 100),
                note=key,
                integer_x=True,
                y_label="% of seeds",
            )
        )
    return charts
