"""A training run beside the text."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from arithnet.course.lessons import activities
from arithnet.course.lessons.lesson import Step
from arithnet.experiments import catalogue
from arithnet.figures.data import Table
from arithnet.results import Status
from arithnet.tui.panes.lessons.live.base import Live
from arithnet.tui.panes.train.settings_form import SettingsForm
from arithnet.tui.panes.train.status import status_line
from arithnet.workers.messages import Frame

if TYPE_CHECKING:
    from arithnet.tui.panes.lessons.panel import LivePanel

MIN_RUN_SECONDS = 3  # seconds; a quicker one is slowed, so that it can be watched


class LiveTraining(Live):
    """It trains in the app's own session, so the other panes can look at the run too."""

    view_label = "Next figure"

    def __init__(self, panel: "LivePanel", step: Step, activity: activities.Train) -> None:
        super().__init__(panel, step)
        self.activity, self.session = activity, panel.session
        self.change_label = "Modify" if activity.controls else ""
        self._started: object = None  # the very recipe that this step gave the session
        self._reported, self._turns = False, 0

    @property
    def _ours(self) -> bool:
        return self.session.recipe is self._started

    def open(self) -> None:
        recipe = self.activity.recipe
        values = {"seed": recipe.seed, **recipe.settings}
        declared = catalogue.find(recipe.experiment).defaults.declared()
        rows = [
            [
                name,
                declared[name].kind.show(values[name]) if name in declared else str(values[name]),
            ]
            for name in self.activity.controls
        ]
        self.show([Table("Yours to modify, with m", ["", ""], rows)] if rows else [])

    def go(self) -> None:
        if self._ours and not self.session.over:
            self.session.toggle()
            return
        recipe = self._started = self.activity.recipe._replace(device=self.session.recipe.device)
        self._reported = False
        self.session.start(recipe, play=True, pace=recipe.settings["steps"] / MIN_RUN_SECONDS)

    def change(self) -> None:
        def accepted(typed: Mapping[str, str]) -> None:
            self.activity, self._started = self.activity.changed(typed), None
            self.go()

        self.panel.app.push_screen(
            SettingsForm(self.activity.recipe, accepted, self.activity.controls)
        )

    def view(self) -> None:
        self._turns += 1
        self.follow()

    def follow(self) -> None:
        session, frame = self.session, self.session.frame
        if not self._ours:
            return
        self.go_label = "‖ Pause" if session.playing else "▶ Again" if session.over else "▶ Run"
        self.status = session.problem or status_line(session, frame and frame.snapshot, False)
        if frame is None:
            return
        figures = [*frame.snapshot.all_figures(), *(frame.inside or [])]
        wanted = (
            at for at, each in enumerate(figures) if self.step.figure.lower() in each.title.lower()
        )
        self.show([figures[(next(wanted, 0) + self._turns) % len(figures)]])
        if frame.snapshot.status.over:
            self.status = self._outcome(frame)
            if not self._reported and not frame.checkpoint.recipe.rate_changes:
                self._reported, recipe = True, frame.checkpoint.recipe
                what = {
                    "experiment": recipe.experiment,
                    "settings": recipe.settings,
                    "seed": recipe.seed,
                }
                self.report(what, activities.train_metrics(frame.checkpoint))

    def _outcome(self, frame: Frame) -> str:
        """Not the run's own sentence, which could give away what a later step asks."""
        if frame.snapshot.status is Status.DIVERGED:
            return frame.snapshot.summary
        if self.step.goal:
            values = self.step.goal.values_in(activities.train_metrics(frame.checkpoint))
            return f"Finished: {values.replace('_', ' ')}."
        return "Finished. Press v for other figures."
