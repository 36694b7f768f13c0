"""The Arena pane's grid: a line for each unit and range, and a mark for each seed."""

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from arithnet.compare.arena.plan import Row, interval_text
from arithnet.compare.arena.results import summarise
from arithnet.compare.arena.runner import ArenaRunner
from arithnet.experiments.arithmetic.protocol import OPERATIONS, Outcome
from arithnet.text.formatting import number
from arithnet.tui.widgets.figure_view import on_background, style_of

LABEL_WIDTH = 21
NUMBERS_WIDTH = 31


class SeedGrid(ScrollView, can_focus=False):
    """The marks of all seeds, with a cursor."""

    class Picked(Message):
        """A seed was clicked: twice, if `opened`."""

        def __init__(self, opened: bool) -> None:
            super().__init__()
            self.opened = opened

    def __init__(self, runner: ArenaRunner) -> None:
        super().__init__()
        self.show(runner)

    def show(self, runner: ArenaRunner) -> None:
        self.runner, plan = runner, runner.plan
        self._cells = [(row, column) for row in plan.rows for column in range(len(plan.ranges))]
        self.virtual_size = Size(0, len(self._cells))
        self._line = self._seed = 0
        self.refresh()

    @property
    def place(self) -> tuple[Row, int, int]:
        """The cursor's row, which of the ranges it is at, and its seed."""
        return *self._cells[self._line], self._seed

    @property
    def _mark_width(self) -> int:
        return (
            2 if LABEL_WIDTH + 2 * self.runner.plan.seeds + NUMBERS_WIDTH < self.size.width else 1
        )

    @property
    def header(self) -> str:
        seeds = "seeds".ljust(self._mark_width * self.runner.plan.seeds)
        return f"{'unit':<11}{'trained':<10}{seeds} solved  95%     MSE     needs"

    def outcome(self, row: Row, column: int, seed: int) -> tuple[Outcome | None, bool]:
        """How the run stands, if it has begun, and whether that is final."""
        final = self.runner.finished[row].get(seed)
        outcomes = final or self.runner.in_progress[row].get(seed)
        return outcomes[column] if outcomes else None, final is not None

    def move(self, lines: int, seeds: int) -> None:
        self._line = min(max(self._line + lines, 0), len(self._cells) - 1)
        self._seed = min(max(self._seed + seeds, 0), self.runner.plan.seeds - 1)
        self.scroll_to_region(Region(0, self._line, 1, 1), animate=False)
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        line, seed = event.y + self.scroll_offset.y, (event.x - LABEL_WIDTH) // self._mark_width
        if line < len(self._cells):
            is_on_a_mark = seed in range(self.runner.plan.seeds)
            self.move(line - self._line, seed - self._seed if is_on_a_mark else 0)
            self.post_message(self.Picked(opened=is_on_a_mark and event.chain > 1))

    def render_line(self, y: int) -> Strip:
        index, plan, style = y + self.scroll_offset.y, self.runner.plan, style_of(self)
        if index >= len(self._cells):
            return on_background([], self)
        row, column = self._cells[index]
        name = f"{row.unit_name.rpartition(':')[2][:8]} {OPERATIONS[row.op].symbol}"
        label = f"{'' if column else name:<11}{interval_text(plan.ranges[column].train):<10}"
        line, begun = [Segment(label, style.text("text", bold=not column))], []
        for seed in range(plan.seeds):
            outcome, final = self.outcome(row, column, seed)
            mark, colour = "·", "guide"
            if outcome:
                begun.append(outcome)
                unsolved = ("✗", "wrong") if final else ("○", "guide")
                mark, colour = ("✓", "right") if outcome.solved else unsolved
            is_chosen = (index, seed) == (self._line, self._seed)
            mark_style = style.text(colour) + Style(reverse=is_chosen)
            line += [Segment(mark, mark_style), Segment(" " * (self._mark_width - 1))]
        if begun:
            cell = summarise(plan, row, column, begun)
            solved = f"{cell.successes}/{cell.seeds}"
            error = number(cell.test_error).replace("no number", "")
            numbers = f" {solved:<8}{cell.interval:<8}{error:<8}{number(cell.threshold)}"
            line.append(Segment(numbers, style.text("text")))
        return on_background(line, self)
