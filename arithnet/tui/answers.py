"""Putting a question to the models without holding up the keys."""

import asyncio
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from arithnet.checkpoint import Checkpoint
from arithnet.inference.shipped import needs_torch
from arithnet.playground import Question
from arithnet.tui.session import Session
from arithnet.tui.widgets.figure_view import FigureView


class AnswerCollector:
    """Shows the answers to the latest question in a view, as they come."""

    def __init__(self, session: Session, view: FigureView) -> None:
        self._session, self._view = session, view
        self._latest: Question[Any] | None = None
        self._one_at_a_time = asyncio.Lock()

    def cancel(self) -> None:
        """Ignore any answers that are still to come."""
        self._latest = None

    def ask(
        self,
        question: Question[Any],
        models: Mapping[str, Checkpoint],
        on_complete: Callable[[Mapping[str, float]], None] = lambda metrics: None,
    ) -> None:
        """Ask each model once: in the worker if it needs torch, and otherwise on a thread here."""
        self._latest, models = question, question.suitable(models)
        local = {name: model for name, model in models.items() if not needs_torch(model)}
        answers: dict[str, Any] = {}

        def show() -> None:
            if question is self._latest:
                so_far = dict.fromkeys(models, "waiting for the trainer…") | answers
                figures, metrics = question.compare(so_far)
                self._view.show(figures.copy)
                if len(answers) == len(models):
                    on_complete(metrics)

        def add(name: str, answer: object) -> None:
            answers[name] = answer
            show()

        async def collect() -> None:
            async with self._one_at_a_time:
                if question is not self._latest:
                    return
                answers.update(await asyncio.to_thread(question.ask_each, local))
            show()
            for name in models.keys() - local.keys():
                self._session.call(partial(question.ask, models[name]), partial(add, name))

        self._view.run_worker(collect())
