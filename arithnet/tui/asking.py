"""Putting an enquiry to the models without holding up the keys."""

import asyncio
from collections.abc import Callable, Mapping
from functools import partial

from arithnet.inference.fizzbuzz.player import Played
from arithnet.playground import Enquiry
from arithnet.tui.session import Session
from arithnet.tui.widgets.figure_view import FigureView

Complete = Callable[[Mapping[str, float]], None]


class Asker:
    """Shows the latest enquiry's answers in a view, as they come."""

    def __init__(self, session: Session, view: FigureView) -> None:
        self._session, self._view = session, view
        self._enquiry: Enquiry | None = None
        self._one_at_a_time = asyncio.Lock()

    def forget(self) -> None:
        """Late answers to the last enquiry will go nowhere."""
        self._enquiry = None

    def ask(self, enquiry: Enquiry, complete: Complete | None = None) -> None:
        """`complete` is given the results once every model has answered."""
        self._enquiry, calls = enquiry, enquiry.for_trainer()

        def show_what_is_known() -> None:
            is_all = len(enquiry.from_trainer) == len(calls)
            self._view.run_worker(self._answer(enquiry, complete if is_all else None))

        def trainer_answered(name: str, answer: Played | str) -> None:
            enquiry.from_trainer[name] = answer
            show_what_is_known()

        show_what_is_known()
        for name, arguments in calls.items():
            self._session.ask(
                "arithnet.workers.calls:play_fizzbuzz", arguments, partial(trainer_answered, name)
            )

    async def _answer(self, enquiry: Enquiry, complete: Complete | None) -> None:
        async with self._one_at_a_time:
            if enquiry is not self._enquiry:
                return
            answers = await asyncio.to_thread(enquiry.answer)
        if enquiry is self._enquiry:
            self._view.show(answers.figures.copy)
            if complete:
                complete(answers.metrics)
