"""Saving, opening and exporting the current run."""

from arithnet.experiments.catalogue import all_experiments
from arithnet.runs.checkpoint import SUFFIX, Checkpoint
from arithnet.runs.results import Status
from arithnet.tables.writing import csv_file
from arithnet.tui.models import choose_model, runs_folder
from arithnet.tui.pane import Pane
from arithnet.tui.panes.train.status import comparison_of
from arithnet.tui.widgets.dialogs import MessageDialog


def _file_stem(pane: Pane) -> str:
    return f"{pane.session.recipe.experiment}-seed-{pane.session.recipe.seed}"


def save_run(pane: Pane) -> None:
    frame = pane.session.frame
    if frame is None or frame.snapshot.status is Status.DIVERGED:
        pane.show_message("There are no usable weights to save.")
        return
    name, content = _file_stem(pane) + SUFFIX, frame.checkpoint.to_bytes()
    pane.host.save(pane.app, "Save this run", name, content, runs_folder())


def open_run(pane: Pane) -> None:
    def chosen(name: str, checkpoint: Checkpoint | None) -> None:
        if checkpoint:
            pane.session.open(checkpoint)

    choose_model(pane, "Open a run", all_experiments(), chosen, with_this_run=False)


def export_curves(pane: Pane) -> None:
    if pane.session.frame is None:
        pane.show_message("There is nothing to export yet.")
        return
    comparison = comparison_of(pane.session, pane.session.frame.snapshot)
    content = csv_file(comparison.curve_records())
    pane.host.save(pane.app, "Export the curves", f"{_file_stem(pane)}.csv", content)


def copy_command(pane: Pane) -> None:
    line = pane.session.command_line
    pane.app.copy_to_clipboard(line)
    pane.app.push_screen(MessageDialog("To repeat this run", [line, pane.host.copy_advice]))
