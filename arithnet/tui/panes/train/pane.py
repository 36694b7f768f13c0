"""Watch a run, steer it, and look back through it.

This is the first screen, so what only one key needs is imported when that key is pressed.
"""

from functools import partial
from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding

from arithnet.errors import ArithnetError, split_traceback
from arithnet.experiments import catalogue
from arithnet.experiments.identity.opening import is_opening, opening_charts
from arithnet.experiments.settings import LEARNING_RATE
from arithnet.figures.data import Preformatted
from arithnet.runs.checkpoint import SUFFIX, Checkpoint
from arithnet.runs.recipe import MAX_SEED, Recipe
from arithnet.runs.results import Status
from arithnet.runs.snapshot import Snapshot
from arithnet.tui.models import choose_model, runs_folder
from arithnet.tui.pane import PLAY, AppState, Pane, hidden
from arithnet.tui.panes.train.pages import FigurePage, Grid, all_pages, describe, run_figures
from arithnet.tui.panes.train.status import comparison_of, sentence, status_line
from arithnet.tui.widgets.controls import Label, Toolbar, ToolbarButton, set_texts
from arithnet.tui.widgets.dialogs import ChoiceDialog, InputDialog, MessageDialog
from arithnet.tui.widgets.figure_view import FigureView
from arithnet.tui.widgets.slider import Slider

PACES = (None, 100, 30, 10, 2)  # steps a second


class TrainPane(Pane):
    """The Train pane: the current run's figures and controls."""

    TITLE = "Train"
    HELP = (
        "A network is a formula with adjustable numbers, its weights. Each step of training nudges "
        "them to lower the loss: how wrong it is on its examples.\n\n"
        "Every score comes twice. Seen is on the examples. Unseen is on numbers kept out of "
        "training. If only the seen loss falls, the network learned its examples and not the rule."
    )
    BINDINGS = [
        PLAY,
        Binding("e", "experiment", "Experiment", tooltip="Choose the experiment"),
        Binding("c", "settings", "Settings", tooltip="Change the settings"),
        Binding("f", "page(1)", "Page", tooltip="Next page of figures"),
        hidden("d", "data", "Learn from a table or a formula, or give writer a list"),
        hidden("b", "page(-1)", "Previous page of figures"),
        hidden("z", "zoom", "One figure at a time, or several"),
        hidden("l", "log", "Log or linear loss"),
        hidden("s", "step", "Take a single step"),
        hidden("r", "reset", "Go back to step 0"),
        hidden("n", "new_seed", "Start again with a new seed"),
        hidden("w", "pace", "Slow the run down, to watch it"),
        hidden("plus,equals_sign", "scale_rate(2)", "Double the learning rate", "+"),
        hidden("minus", "scale_rate(0.5)", "Halve the learning rate"),
        hidden("a", "type_rate", "Type a learning rate"),
        hidden("left", "scrub(-1)", "Look back through the run"),
        hidden("right", "scrub(1)", "Look forward again"),
        hidden("p", "pin", "Pin this run, to compare the next with it"),
        hidden("u", "unpin", "Choose a pinned run to drop"),
        hidden("ctrl+s", "save", "Save this run"),
        hidden("ctrl+o", "open", "Open a saved or shipped run"),
        hidden("x", "export", "Export the curves as CSV"),
        hidden("y", "copy", "Copy the command that repeats this run"),
    ]

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._page, self._zoomed, self._log = 0, False, True
        self._looking_at: int | None = None  # a step in the past

    def compose(self) -> ComposeResult:
        with Toolbar():
            yield ToolbarButton("", "experiment", id="experiment")
            yield ToolbarButton("Data ▼", "data", id="data")
            yield ToolbarButton("", "play", id="play", classes="main")
            yield ToolbarButton("Step", "step")
            yield ToolbarButton("Reset", "reset")
            yield ToolbarButton("", "new_seed", id="seed")
            yield ToolbarButton("Settings", "settings")
            yield ToolbarButton("", "pace", id="pace")
        yield Label(id="status")
        yield Slider()
        yield FigureView()
        yield Label(id="sentence")
        with Toolbar():
            yield ToolbarButton("", "page(1)", id="page")
            yield ToolbarButton("Zoom", "zoom")
            yield ToolbarButton("", "log", id="log")
            yield ToolbarButton("", "type_rate", id="rate")
            yield ToolbarButton("", "pins", id="pin")
            yield ToolbarButton("Save", "save")
            yield ToolbarButton("Open", "open")
            yield ToolbarButton("CSV", "export")
            yield ToolbarButton("Copy", "copy")

    def on_resize(self) -> None:
        self.redraw()

    @property
    def shown(self) -> Snapshot | None:
        frame, step = self.session.frame, self._looking_at
        if frame is None or step is None:
            return frame.snapshot if frame else None
        snapshot = min(self.session.snapshots, key=lambda each: abs(each.step - step))
        return snapshot.with_curves_from(frame.snapshot)

    @property
    def _rate(self) -> float:
        frame, settings = self.session.frame, self.session.recipe.settings
        return frame.snapshot.learning_rate if frame else settings["learning_rate"]

    def redraw(self) -> None:
        session = self.session
        if session.frame is None or session.playing:
            self._looking_at = None
        shown = self.shown
        pages = self._show_figures(shown)
        # Its height is fixed, as a change repaints the screen, unless it compares runs at rest.
        self.query_one("#sentence").set_class(bool(session.pinned) and not session.playing, "grows")
        set_texts(
            self,
            experiment=f"{session.recipe.experiment} ▼",
            play=session.play_label,
            pin="Pins ▼" if session.pinned else "Pin",
            seed=f"Seed {session.recipe.seed}",
            pace=f"Pace {session.pace}/s" if session.pace else "Pace full",
            page=f"Page {self._page + 1}/{pages} ▶",
            log="Log" if self._log else "Linear",
            rate=f"Rate {self._rate:.3g}",
            status=status_line(session, shown, self._looking_at is not None),
            sentence=sentence(session, shown),
        )
        self.query_one("#data").display = bool({"table", "text"} & {*session.recipe.settings})
        now = session.frame.snapshot if session.frame else None
        shares = [each.step / now.total_steps if now and each else 0 for each in (now, shown)]
        self.query_one(Slider).move(*(min(share, 1) for share in shares))

    def _show_figures(self, shown: Snapshot | None) -> int:
        session, (width, height) = self.session, self.size
        grid = Grid(1, 1, True) if self._zoomed else Grid.for_size(width, height - 7)
        pages = [FigurePage(list, 1)]
        if traceback := split_traceback(session.problem)[1]:
            pages = [
                FigurePage(lambda: [Preformatted(traceback[0], traceback[1:], keep_end=True)], 1)
            ]
        elif shown and (saved := session.checkpoint(shown.step)):
            figures = run_figures(comparison_of(session, shown), self._log)
            pages = all_pages(figures, session.models, saved, grid)
            if is_opening(session.recipe):
                pages.insert(0, FigurePage(partial(opening_charts, session.models, saved), 2))
        elif is_opening(session.recipe) and session.started:  # the true line needs no trainer
            pages = [FigurePage(partial(opening_charts, session.models, None), 2)]
        self._page %= len(pages)
        self.query_one(FigureView).show(*pages[self._page])
        return len(pages)

    def action_step(self) -> None:
        self._looking_at = None
        super().action_step()

    def action_new_seed(self) -> None:
        recipe = self.session.recipe
        seed = (recipe.seed + 1) % (MAX_SEED + 1)
        self.session.start(recipe._replace(seed=seed), play=True)

    def action_experiment(self) -> None:
        def chosen(name: str) -> None:
            recipe = self.session.recipe
            self.session.start(catalogue.plan(name, seed=recipe.seed, device=recipe.device))

        options = {name: each.question for name, each in catalogue.all_experiments().items()}
        self.app.push_screen(
            ChoiceDialog("Experiment", options, chosen, [self.session.recipe.experiment])
        )

    def paste_table(self, cells: str) -> None:
        self.action_data(cells)

    def action_data(self, pasted: str = "") -> None:
        from arithnet.tui.panes.train.choosing_data import choose_data

        def chosen(recipe: Recipe) -> None:
            self._page = 0
            self.session.start(recipe)

        choose_data(self, chosen, pasted)

    def action_settings(self) -> None:
        from arithnet.tui.panes.train.settings_form import SettingsForm

        def accepted(typed: dict[str, Any]) -> None:
            preset, seed, device = typed.pop("preset"), typed.pop("seed"), typed.pop("device")
            if device != self.session.recipe.device and not self.host.allows_devices:
                raise ArithnetError("The whole class trains on one device, so leave that as it is.")
            name = self.session.recipe.experiment
            self.session.start(catalogue.plan(name, typed, preset=preset, seed=seed, device=device))

        self.app.push_screen(
            SettingsForm(self.session.recipe, accepted, own_unit=self.session.own_unit)
        )

    def action_pace(self) -> None:
        self.session.set_pace(PACES[(PACES.index(self.session.pace) + 1) % len(PACES)])
        self.redraw()

    def action_scale_rate(self, factor: float) -> None:
        self._set_rate(f"{self._rate * factor:.3g}")

    def action_type_rate(self) -> None:
        prompt = "The size of each nudge. It applies from this step on."
        self.app.push_screen(InputDialog("Learning rate", prompt, self._set_rate, str(self._rate)))

    def _set_rate(self, typed: str) -> None:
        if self.session.over:
            raise ArithnetError("This run is over. Reset it first, or change its settings.")
        self.session.set_rate(LEARNING_RATE.parse(typed))

    def action_page(self, by: int) -> None:
        self._page += by
        self.redraw()

    def action_zoom(self) -> None:
        self._zoomed, self._page = not self._zoomed, 0
        self.redraw()

    def action_log(self) -> None:
        self._log = not self._log
        self.redraw()

    def action_pin(self) -> None:
        self.show_message(f"Pinned as {self.session.pin()}, to compare the next run with.")
        self.redraw()

    def action_pins(self) -> None:
        """Pin this run; or, if any is pinned already, ask whether to pin or unpin."""
        (self.action_unpin if self.session.pinned else self.action_pin)()

    def action_unpin(self) -> None:
        pinned = self.session.pinned

        def chosen(name: str) -> None:
            if name == "Pin":
                self.action_pin()
            else:
                del pinned[name.removeprefix("Unpin ")]
                self.redraw()

        if not pinned:
            raise ArithnetError("No run is pinned.")
        options = {f"Unpin {letter}": describe(run.recipe) for letter, run in pinned.items()}
        self.app.push_screen(ChoiceDialog("Pinned runs", options | {"Pin": "this run"}, chosen))

    @property
    def _file_stem(self) -> str:
        return f"{self.session.recipe.experiment}-seed-{self.session.recipe.seed}"

    def action_save(self) -> None:
        frame = self.session.frame
        if frame is None or frame.snapshot.status is Status.DIVERGED:
            raise ArithnetError("There are no usable weights to save.")
        name, content = self._file_stem + SUFFIX, frame.checkpoint.to_bytes()
        self.host.save(self.app, "Save this run", name, content, runs_folder())

    def action_open(self) -> None:
        def chosen(name: str, checkpoint: Checkpoint | None) -> None:
            if checkpoint:
                self.session.open(checkpoint)

        choose_model(self, "Open a run", catalogue.all_experiments(), chosen, with_this_run=False)

    def action_export(self) -> None:
        from arithnet.tables.writing import csv_file

        if self.session.frame is None:
            raise ArithnetError("There is nothing to export yet.")
        records = comparison_of(self.session, self.session.frame.snapshot).curve_records()
        self.host.save(self.app, "Export the curves", f"{self._file_stem}.csv", csv_file(records))

    def action_copy(self) -> None:
        line = self.session.command_line
        self.app.copy_to_clipboard(line)
        self.app.push_screen(MessageDialog("To repeat this run", [line, self.host.copy_advice]))

    def action_scrub(self, by: int) -> None:
        if shown := self.shown:
            steps = [snapshot.step for snapshot in self.session.snapshots]
            self._look_at(steps[min(max(steps.index(shown.step) + by, 0), len(steps) - 1)])

    def on_slider_dragged(self, event: Slider.Dragged) -> None:
        if frame := self.session.frame:
            self._look_at(round(event.share * frame.snapshot.total_steps))

    def _look_at(self, step: int) -> None:
        if self.session.playing:
            self.session.toggle()
        self._looking_at = step if step < self.session.snapshots[-1].step else None
        self.redraw()
