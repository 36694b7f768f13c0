"""The shipped models beside the text: their answers, cards and codes."""

from functools import partial
from typing import TYPE_CHECKING

from arithnet.cards import MAX_NUMBER
from arithnet.course.lessons import activities
from arithnet.course.lessons.lesson import Step
from arithnet.course.lessons.still_views import cards_view, latent_view
from arithnet.figures.grids import CARD_WIDTH
from arithnet.inference.shipped import open_model
from arithnet.parsing import parse_int
from arithnet.playground import read_question
from arithnet.tui.answers import AnswerCollector
from arithnet.tui.panes.lessons.live.base import Live
from arithnet.tui.widgets.dialogs import InputDialog

if TYPE_CHECKING:
    from arithnet.tui.panes.lessons.panel import LivePanel


class LivePlayground(Live):
    go_label, scrolls = "▶ Ask", True

    def __init__(self, panel: "LivePanel", step: Step, activity: activities.Play) -> None:
        super().__init__(panel, step)
        self.activity, self._typed = activity, activity.question
        self._answers = AnswerCollector(panel.session, panel.view(scrolls=True))

    def go(self) -> None:
        prompt = "A number, a range such as 1..20, or an expression:"
        self.panel.app.push_screen(InputDialog("Ask the networks", prompt, self._ask, self._typed))

    def _ask(self, typed: str) -> None:
        models = {name: open_model(name) for name in self.activity.models}
        self._answers.ask(read_question(typed), models, partial(self.report, {"asked": typed}))
        self._typed, self.status = typed, "Space asks another. Page Down scrolls."
        self.panel.redraw()

    def close(self) -> None:
        self._answers.cancel()


class LiveCards(Live):
    go_label, change_label, scrolls = "▶ Deal", "Modify", True

    def __init__(self, panel: "LivePanel", step: Step, activity: activities.Cards) -> None:
        super().__init__(panel, step)
        self.activity, self._deals = activity, 0

    def go(self) -> None:
        self._deals += 1
        fits = self.panel.view(scrolls=True).size.width // (CARD_WIDTH + 3)
        figures, metrics = cards_view(self.activity, self._deals, max(fits, 1))
        self.show(figures)
        self.status = "Space deals again, and m changes the number."
        self.report({"cards": self.activity.number}, metrics)

    def change(self) -> None:
        def answered(typed: str) -> None:
            self.activity = activities.Cards(parse_int(typed, within=(0, MAX_NUMBER)))
            self.go()

        self.panel.app.push_screen(InputDialog("Number", f"From 0 to {MAX_NUMBER}:", answered))


class LiveLatent(Live):
    go_label, view_label = "▶ Show", "Magnify"

    def __init__(self, panel: "LivePanel", step: Step, activity: activities.Latent) -> None:
        super().__init__(panel, step)
        self.activity, self._magnified = activity, "magnified" in step.figure.lower()

    def go(self) -> None:
        figures, metrics = latent_view(self.activity, self._magnified)
        self.show(figures)
        self.status = "Each mark is a card; a 3 is one in the thirties."
        self.report({"codes": self.activity.codes}, metrics)

    def view(self) -> None:
        self._magnified = not self._magnified
        self.go()
