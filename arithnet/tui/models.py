"""The models that a pane can choose among: shipped ones, the current run, and saved ones."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path

from arithnet.errors import ArithnetError, printable, quote
from arithnet.runs.checkpoint import SUFFIX, Checkpoint, load
from arithnet.runs.shipped import SHIPPED_MODELS, open_model
from arithnet.storage.paths import data_folder, user_path
from arithnet.tui.pane import Pane
from arithnet.tui.widgets.dialogs import ChoiceDialog, InputDialog

THIS_RUN = "this run"
ANOTHER_FILE = "another file…"
MAX_SAVED_LISTED = 50


def runs_folder() -> Path:
    return data_folder() / "runs"


def _saved_runs(experiments: Collection[str]) -> Iterator[tuple[str, Checkpoint]]:
    """The saved runs of these experiments, newest first, less any that do not open."""
    paths: list[Path] = []
    with suppress(OSError):
        paths = sorted(runs_folder().glob(f"*{SUFFIX}"), key=lambda path: -path.stat().st_mtime)
    for path in paths[:MAX_SAVED_LISTED]:
        with suppress(ArithnetError):
            if (checkpoint := load(path)).recipe.experiment in experiments:
                yield _name(path), checkpoint


def _name(path: Path) -> str:
    """A file's name in the list, which is never the same as a shipped model's."""
    name = printable(path.name.removesuffix(SUFFIX))
    return f"my {name}" if name in (*SHIPPED_MODELS, THIS_RUN, ANOTHER_FILE) else name


def choose_model(
    pane: Pane,
    title: str,
    experiments: Collection[str],
    chosen: Callable[[str, Checkpoint | None], None],
    *,
    in_use: Collection[str] = (),
    with_this_run: bool = True,
    dialog: type[ChoiceDialog] = ChoiceDialog,
) -> None:
    """Ask for a model of one of `experiments`. The current run is reported with no checkpoint."""
    saved = dict(_saved_runs(experiments))
    options = {
        name: f"shipped {model.experiment}"
        for name, model in SHIPPED_MODELS.items()
        if model.experiment in experiments
    }
    if with_this_run:
        options[THIS_RUN] = "the one in the Train pane, when it is of this kind"
    for name, each in saved.items():
        by_hand = ", changed by hand" if each.is_changed_by_hand else ""
        options[name] = f"saved {each.recipe.experiment}{by_hand}"
    options |= {name: "opened from a file" for name in in_use if name not in options}
    if pane.host.allows_paths:
        options[ANOTHER_FILE] = ""

    def from_file(typed: str) -> None:
        checkpoint = load(typed)
        if checkpoint.recipe.experiment not in experiments:
            kind = quote(checkpoint.recipe.experiment)
            raise ArithnetError(f"That is a run of {kind}. This needs {' or '.join(experiments)}.")
        chosen(_name(user_path(typed)), checkpoint)

    def picked(name: str) -> None:
        if name == ANOTHER_FILE:
            pane.app.push_screen(
                InputDialog("Open a checkpoint", "Its path:", from_file, is_path=True)
            )
        else:
            chosen(
                name,
                open_model(name) if name in SHIPPED_MODELS else saved.get(name),
            )

    pane.app.push_screen(dialog(title, options, picked, marked=in_use))
