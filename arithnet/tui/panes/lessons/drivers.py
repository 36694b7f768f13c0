"""A driver for each kind of activity in `course/lessons/activities.py`."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from arithnet.cards import MAX_NUMBER
from arithnet.compare.arena.background import BackgroundArena
from arithnet.compare.arena.results import Cell, all_cells
from arithnet.compare.arena.runner import ArenaRunner
from arithnet.compare.playground import Measurement, read_question
from arithnet.course.lessons import activities
from arithnet.course.lessons.dials import NAMES
from arithnet.course.lessons.views import MAP_FIGURE, NETWORK_FIGURE, run_views, shown
from arithnet.course.students.kept_tables import keep_table
from arithnet.errors import quote
from arithnet.experiments import catalogue
from arithnet.figures.data import Diagram, message_table
from arithnet.figures.grids import CARD_WIDTH
from arithnet.runs.recipe import own_table_in
from arithnet.runs.results import Status
from arithnet.runs.shipped import ADDER_MODELS
from arithnet.text.parsing import parse_int
from arithnet.tui.answers import AnswerCollector
from arithnet.tui.data_picker import DataPicker
from arithnet.tui.panes.lessons.base_driver import Driver
from arithnet.tui.panes.train.settings_form import SettingsForm
from arithnet.tui.panes.train.status import status_line
from arithnet.tui.widgets.dialogs import InputDialog
from arithnet.workers.messages import Frame
from arithnet.workers.pool import WorkerPool

MIN_RUN_SECONDS = 3  # a quicker run is slowed, so that it can be watched
MAX_PREVIEW_BYTES = 64_000_000


class TrainDriver(Driver[activities.TrainActivity]):
    """Trains in the app's own session, so that the other panes can look at the run too."""

    view_label = "Next figure"
    _started: object = None  # the very recipe that this step gave the session
    _reported, _is_closed, _figure_offset = False, False, 0
    _is_borrowed = False  # it was trained before this step was opened, and is not trained again

    def open(self) -> None:
        recipe = self.activity.recipe
        self.modify_label = "Modify" if self.activity.controls else ""
        self.takes_tables = "table" in self.activity.controls
        if self.activity.controls:
            self.status = f"{self.status} {self._controls_text}"
        if self._is_in_the_session:
            self._started, self._is_borrowed = self.session.recipe, True
            return
        self.show([message_table("Not trained yet", catalogue.find(recipe.experiment).about)])
        if catalogue.settings_of(recipe).memory_needed() < MAX_PREVIEW_BYTES:
            on_cpu = replace(self.activity, recipe=recipe._replace(device="cpu"))
            preview = partial(on_cpu.measure, self.step.figure or NETWORK_FIGURE, is_trained=False)
            self.session.call(preview, self._show_untrained)

    @property
    def _controls_text(self) -> str:
        recipe = self.activity.recipe
        values = {"seed": str(recipe.seed), **catalogue.settings_of(recipe).as_text()}
        if table := own_table_in(recipe.settings):
            values["table"] = quote(table.name)
        yours = ", ".join(f"{name} {values[name]}" for name in self.activity.controls)
        return f"Yours to modify, with m: {yours}."

    @property
    def _is_in_the_session(self) -> bool:
        """Whether the session holds this very run, finished and untouched."""
        saved, device = self.session.checkpoint(), self.session.recipe.device
        is_finished = saved is not None and saved.status is Status.FINISHED
        wanted = self.activity.recipe._replace(device=device)
        return is_finished and self.session.recipe_so_far == wanted

    def _show_untrained(self, preview: Measurement) -> None:
        if self._started is None and not self._is_closed:
            (figure,) = preview.figures
            figure = figure._replace(note="") if isinstance(figure, Diagram) else figure
            self.show([figure._replace(title=f"Before training: {figure.title}")])

    def close(self) -> None:
        self._is_closed = True

    def run(self) -> None:
        if self.session.recipe is self._started and (self.session.edits or not self.session.over):
            self.session.toggle()
            return
        if self._is_borrowed and self._is_in_the_session:
            return
        self._is_borrowed = False
        recipe = self.activity.recipe._replace(device=self.session.recipe.device)
        self._started, self._reported = None, False
        self.session.start(recipe, play=True, pace=recipe.settings["steps"] / MIN_RUN_SECONDS)
        self._started = self.session.recipe
        self.update()

    def paste_table(self, cells: str) -> None:
        self.modify(cells)

    def modify(self, pasted: str = "") -> None:
        def accepted(typed: Mapping[str, object]) -> None:
            self.activity, self._started = self.activity.changed(typed), None
            if table := own_table_in(self.activity.recipe.settings):
                keep_table(self.course.progress.folder, self.step, table)
            self.run()

        app, recipe = self.view.app, self.activity.recipe
        others = [name for name in self.activity.controls if name != "table"]

        if self.takes_tables:
            DataPicker(app, self.state, recipe, accepted).open(others, pasted)
        else:
            app.push_screen(SettingsForm(recipe, accepted, others))

    def next_view(self) -> None:
        self._figure_offset += 1

    def update(self) -> None:
        session, frame = self.session, self.session.frame
        if session.recipe is not self._started:
            self.run_label, self.run_verb = Driver.run_label, Driver.run_verb
            return
        self.run_label = session.play_label.replace("Play", "Run")
        self.run_verb = "pause" if session.playing else "go"
        self.status = session.problem or status_line(session, frame and frame.snapshot, False)
        if frame is None:
            return
        self._show_figure(frame)
        if frame.snapshot.status.over:
            self.status, recipe = self._outcome(frame), frame.checkpoint.recipe
            if not self._reported and not (recipe.rate_changes or recipe.hand_changes):
                self._reported = True
                what = replace(self.activity, recipe=recipe).what
                self.report(what, self.activity.metrics_of(frame.checkpoint))

    def _show_figure(self, frame: Frame) -> None:
        """The figure that the step names, or a later one. The network's come after the rest."""
        figures = [*frame.snapshot.all_figures(), *(frame.inside or [])]
        views = run_views(figures, self.session.models[0], frame.checkpoint)
        self.view.show(shown(self.step.figure, views, self._figure_offset).figures)

    def _outcome(self, frame: Frame) -> str:
        """The last status. The run's own summary could give away what a later step asks."""
        if frame.snapshot.status is Status.DIVERGED:
            return frame.snapshot.summary
        if self._is_borrowed and self.activity.controls:
            return f"Trained already. {self._controls_text}"
        again = " Press m to try another." if self.activity.controls else ""
        state = "Trained already" if self._is_borrowed else "Finished"
        return f"{state}.{again} Press v for other figures."


class DialsDriver(Driver[activities.DialsActivity]):
    """Lets the student turn two weights, and shows the loss as a hill or a map."""

    run_label, view_label = "Other dial", "Hill or map"
    has_dials = True
    _dial = 0

    def open(self) -> None:
        self._shows_map = self.step.figure.lower() == MAP_FIGURE
        self._redraw()

    def run(self) -> None:
        self._dial = 1 - self._dial
        self._redraw()

    def turn(self, notches: int, dial: int | None = None) -> None:
        self._dial = self._dial if dial is None else dial
        dials = self.activity.dials.turned(self._dial, notches)
        self.activity = activities.DialsActivity(dials)
        self._redraw()
        self.report(self.activity.what, dials.metrics)

    def next_view(self) -> None:
        self._shows_map = not self._shows_map
        self._redraw()

    def _redraw(self) -> None:
        dials, dial, view = self.activity.dials, self._dial, int(self._shows_map)
        self.view.show(lambda: [dials.figures(dial)[view]])
        self.status = f"+ and - turn {NAMES[dial]}. Space takes the other dial."


class PlaygroundDriver(Driver[activities.PlaygroundActivity]):
    """Asks for a question, and shows the models' answers."""

    run_label, scrolls = "▶ Ask", True
    takes_questions = True

    def open(self) -> None:
        super().open()
        self._answers = AnswerCollector(self.view)

    def run(self) -> None:
        prompt = "A number, a range such as 1..20, or an expression:"
        if set(self.activity.models) <= set(ADDER_MODELS):
            prompt = "A sum of two whole numbers:"
        self.view.app.push_screen(
            InputDialog("Ask the networks", prompt, self._ask, self.activity.question)
        )

    def _ask(self, typed: str) -> None:
        report = partial(self.report, {"asked": typed})
        self._answers.ask(read_question(typed), self.activity.checkpoints(), report)
        self.activity = self.activity.solved(typed)
        self.status = "Space asks another. Page Down scrolls."

    def close(self) -> None:
        self._answers.cancel()


class CardsDriver(Driver[activities.CardsActivity]):
    """Deals as many cards as fit across the view."""

    run_label, modify_label, scrolls = "▶ Deal", "Modify", True
    _deals = 0

    def run(self) -> None:
        self._deals += 1
        count = max(self.view.size.width // (CARD_WIDTH + 3), 1)
        figures, metrics = self.activity.deal(count, seed=self._deals)
        self.show(figures)
        self.status = "Space deals again, and m changes the number."
        self.report(self.activity.what, metrics)

    def modify(self) -> None:
        def answered(typed: str) -> None:
            self.activity = activities.CardsActivity(parse_int(typed, within=(0, MAX_NUMBER)))
            self.run()

        self.view.app.push_screen(InputDialog("Number", f"From 0 to {MAX_NUMBER}:", answered))


class LatentDriver(Driver[activities.LatentActivity]):
    """Shows the codes on equal or on magnified axes."""

    run_label, view_label = "▶ Show", "Magnify"

    def open(self) -> None:
        super().open()
        self._magnified = "magnified" in self.step.figure.lower()

    def run(self) -> None:
        figures, metrics = self.activity.plot(self._magnified)
        self.show(figures)
        self.status = "Each dot is a card, coloured by its number."
        self.report(self.activity.what, metrics)

    def next_view(self) -> None:
        self._magnified = not self._magnified
        self.run()


class ArenaDriver(Driver[activities.ArenaActivity]):
    """Runs the arena in the background, and shows how many seeds are solved so far."""

    MAX_ROWS_ON_ONE_WORKER = 2  # for so few, starting more workers costs more than it saves

    scrolls = outlasts_step = True
    _running: BackgroundArena | None = None
    _runner: ArenaRunner

    def open(self) -> None:
        super().open()
        if self._running and not self.needs_ticks:
            self._show_table()

    def run(self) -> None:
        if self.needs_ticks:
            self._stop()
            return
        if self._running and not self._runner.runs_left:  # the same seeds would do the same again
            return
        plan = self.activity.plan._replace(device=self.session.recipe.device)
        self._runner = ArenaRunner(plan, fresh=True)
        self._running, self.needs_ticks = BackgroundArena(self._runner, self._pool), True

    def _stop(self) -> None:
        self.update()  # it may have finished since the last tick
        if self.needs_ticks:
            self.needs_ticks, self.status = False, "Stopped. Space starts it again."
            self.close()

    def _pool(self, limit: int) -> WorkerPool:
        # A unit of the student's own may have the session's worker in a loop that never ends.
        may_be_busy = self.session.playing or self.session.own_unit
        if may_be_busy or len(self.activity.plan.rows) > self.MAX_ROWS_ON_ONE_WORKER:
            return self.host.pool(limit)
        return WorkerPool(1, self.session.share_worker)

    def update(self) -> None:
        if self._running and self.needs_ticks:
            self._show_progress(self._running)
        self.run_label, self.run_verb = ("■ Stop", "stop") if self.needs_ticks else ("▶ Run", "go")

    def _show_table(self) -> list[Cell]:
        runner, plan = self._runner, self.activity.plan
        so_far = {row: runner.in_progress[row] | runner.finished[row] for row in plan.rows}
        cells = all_cells(plan, so_far)
        table = self.activity.table_of(cells)
        self.show([table._replace(title=f"{table.title} so far") if runner.runs_left else table])
        return cells

    def _show_progress(self, running: BackgroundArena) -> None:
        self.needs_ticks, plan = running.busy, self.activity.plan
        cells = self._show_table()
        if running.problem:
            self.status = running.problem
        elif self.needs_ticks:
            self.status = f"Training… {running.time_left}." if running.time_left else "Training…"
        else:
            self.status = f"Finished: {plan.seeds} seeds on each range."
            self.report(self.activity.what, self.activity.metrics_of(cells))

    def close(self) -> None:
        if self._running:
            self._running.cancel()


class ChatbotDriver(Driver[activities.ChatbotActivity]):
    """Shows a language model's recorded answers."""

    run_label = "▶ Show"

    def run(self) -> None:
        figures, metrics = self.activity.measure()
        self.show(figures)
        self.status = ""
        self.report(self.activity.what, metrics)


DRIVERS: dict[type[activities.Activity], type[Driver[Any]]] = {
    activities.TrainActivity: TrainDriver,
    activities.DialsActivity: DialsDriver,
    activities.PlaygroundActivity: PlaygroundDriver,
    activities.CardsActivity: CardsDriver,
    activities.LatentActivity: LatentDriver,
    activities.ArenaActivity: ArenaDriver,
    activities.ChatbotActivity: ChatbotDriver,
}
