"""A quick arena beside the text."""

import time
from typing import TYPE_CHECKING

from arithnet.arena.background import BackgroundArena
from arithnet.arena.plan import ArenaPlan, interval_text
from arithnet.arena.results import all_cells
from arithnet.arena.runner import ArenaRunner
from arithnet.course.lessons import activities
from arithnet.course.lessons.lesson import Step
from arithnet.figures.data import Table
from arithnet.figures.formatting import duration
from arithnet.tui.panes.lessons.live.base import Live

if TYPE_CHECKING:
    from arithnet.tui.panes.lessons.panel import LivePanel


class LiveArena(Live):
    scrolls = True

    def __init__(self, panel: "LivePanel", step: Step, plan: ArenaPlan) -> None:
        super().__init__(panel, step)
        self._plan = plan
        self._running: BackgroundArena | None = None

    def go(self) -> None:
        self.close()
        self._runner = ArenaRunner(
            self._plan._replace(device=self.panel.session.recipe.device), True
        )
        self._running = BackgroundArena(self._runner, self.panel.host.pool)
        self.needs_ticks = True

    def follow(self) -> None:
        running = self._running
        if running is None or not self.needs_ticks:
            return
        self.needs_ticks, runner = running.busy, self._runner
        so_far = {row: runner.in_progress[row] | runner.finished[row] for row in self._plan.rows}
        cells = all_cells(self._plan, so_far)
        rows = [
            [
                str(cell.row),
                interval_text(cell.train_range),
                f"{cell.successes}/{cell.seeds}",
                cell.interval,
            ]
            for cell in cells
        ]
        self.show([Table("Seeds solved", ["unit", "trained", "solved", "95%"], rows)])
        left = (
            f"{duration(max(running.ends_at - time.monotonic(), 0))} left."
            if running.ends_at
            else ""
        )
        self.status = running.problem or (
            f"Training… {left}" if self.needs_ticks else f"{self._plan.label}."
        )
        if not self.needs_ticks and not running.problem:
            self.report(
                {"arena": [str(row) for row in self._plan.rows]}, activities.arena_metrics(cells)
            )

    def close(self) -> None:
        if self._running:
            self._running.cancel()
