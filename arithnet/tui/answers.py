"""Putting a question to the models without holding up the keys."""

import asyncio
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from textual.timer import Timer

from arithnet.compare.playground import Question, stages_of
from arithnet.figures.data import Figure, message_table
from arithnet.runs.checkpoint import Checkpoint
from arithnet.tui.widgets.controls import Scroller
from arithnet.tui.widgets.figure_view import FigureView

SECONDS_UNANNOUNCED = 0.3
SECONDS_PER_DIGIT = 1
WORKING = message_table("Working…", "This is a long one. Asking something else drops it.")


class AnswerCollector:
    """Shows the answers to the latest question in a view."""

    def __init__(self, view: FigureView) -> None:
        self._view = view
        self._latest: Question[Any] | None = None
        self._next_stage: Timer | None = None
        self._one_at_a_time = asyncio.Lock()
        view.styles.min_height = "100%"  # or anchoring would push a short answer to the bottom

    def cancel(self) -> None:
        """Drop the question, and ignore any answers that are still to come."""
        if self._latest:
            self._latest.drop()
        self._latest = None
        self._stop_revealing()

    def _stop_revealing(self) -> None:
        if self._next_stage:
            self._next_stage.stop()
            self._next_stage = None
            if self._view.is_attached:  # or the app is closing
                self._view.query_ancestor(Scroller).anchor(False)

    def _reveal(self, stages: list[list[Figure]]) -> None:
        """Show each stage in turn, and keep the newest digit in sight until the user scrolls."""
        scroller, later = self._view.query_ancestor(Scroller), stages[1:]
        self._view.show(stages[0].copy, in_full=stages[-1].copy)
        if later:
            if self._next_stage is None:
                scroller.anchor()
            self._next_stage = self._view.set_timer(SECONDS_PER_DIGIT, partial(self._reveal, later))
        elif self._next_stage:
            self._stop_revealing()
            if scroller.is_vertical_scroll_end:
                scroller.scroll_home(animate=False)

    def ask(
        self,
        question: Question[Any],
        models: Mapping[str, Checkpoint],
        on_complete: Callable[[Mapping[str, float]], None] = lambda metrics: None,
    ) -> None:
        """Ask each model once, on a thread."""
        self.cancel()
        self._latest = question

        async def collect() -> None:
            async with self._one_at_a_time:
                if question is not self._latest:
                    return
                asking = asyncio.create_task(asyncio.to_thread(question.put_to, models))
                try:
                    await asyncio.wait([asking], timeout=SECONDS_UNANNOUNCED)
                    if not asking.done() and question is self._latest:
                        self._view.show([WORKING].copy)
                    figures, metrics = await asking
                except asyncio.CancelledError:  # the app is closing, and would wait for the thread
                    question.drop()
                    raise
            if question is self._latest:
                self._reveal(stages_of(figures))
                on_complete(metrics)

        self._view.run_worker(collect())
