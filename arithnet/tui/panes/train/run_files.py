"""Saving, opening and exporting the current run."""

from textual.binding import Binding

from arithnet.checkpoint import SUFFIX, Checkpoint
from arithnet.experiments.catalogue import all_experiments
from arithnet.results import Status
from arithnet.storage.tables import csv_file, curve_records
from arithnet.tui.models import choose_model, runs_folder
from arithnet.tui.pane import Pane
from arithnet.tui.widgets.dialogs import MessageDialog


class RunFiles(Pane):
    BINDINGS = [
        Binding("ctrl+s", "save", "Save", show=False, tooltip="Save this run"),
        Binding("ctrl+o", "open", "Open", show=False, tooltip="Open a saved or shipped run"),
        Binding("x", "export", "CSV", show=False, tooltip="Export the curves as CSV"),
        Binding("y", "copy", "Copy", show=False, tooltip="Copy the command that repeats this run"),
    ]

    @property
    def _file_name(self) -> str:
        return f"{self.session.recipe.experiment}-seed-{self.session.recipe.seed}"

    def action_save(self) -> None:
        frame = self.session.frame
        if frame is None or frame.snapshot.status is Status.DIVERGED:
            self.show_message("There are no usable weights to save.")
            return
        name, content = self._file_name + SUFFIX, frame.checkpoint.to_bytes()
        self.host.save(self.app, "Save this run", name, content, runs_folder())

    def action_open(self) -> None:
        def chosen(name: str, checkpoint: Checkpoint | None) -> None:
            if checkpoint:
                self.session.open(checkpoint)

        choose_model(self, "Open a run", all_experiments(), chosen, with_this_run=False)

    def action_export(self) -> None:
        if self.session.frame is None:
            self.show_message("There is nothing to export yet.")
            return
        content = csv_file(curve_records(self.session.frame.snapshot.curves))
        self.host.save(self.app, "Export the curves", f"{self._file_name}.csv", content)

    def action_copy(self) -> None:
        line = self.session.command_line
        self.app.copy_to_clipboard(line)
        advice = (
            "It is on the clipboard, if your terminal allows that. If not, hold Shift to select it."
        )
        self.app.push_screen(MessageDialog("To repeat this run", [line, advice]))
