"""Choosing what `fit` learns from: a table of ours, a formula, pasted cells or a file."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.widgets import TextArea

from arithnet.datasets.columns import usual_columns
from arithnet.datasets.dataset import Dataset
from arithnet.datasets.reading import read_file, read_pasted
from arithnet.datasets.shipped import SHIPPED_TABLES, shipped_table
from arithnet.errors import ArithnetError, shorten
from arithnet.experiments import catalogue
from arithnet.experiments.fit.own_table import own_table_in
from arithnet.experiments.fit.rows import table_rows
from arithnet.experiments.fit.settings import FOR_FORMULAS, FitSettings, with_data
from arithnet.results import Recipe
from arithnet.tui.panes.train.settings_form import SettingsForm
from arithnet.tui.session import Session
from arithnet.tui.state import AppState
from arithnet.tui.widgets.controls import Label, ToolbarButton
from arithnet.tui.widgets.dialogs import ChoiceDialog, Dialog, InputDialog

MAX_NAME = 24
ALL_OTHERS = "all the other columns"

Chosen = Callable[[Mapping[str, object]], None]  # takes the settings to change


class DataPicker:
    """A chain of dialogs. `chosen` may raise, and is then asked again."""

    def __init__(self, app: App[Any], state: AppState, recipe: Recipe, chosen: Chosen) -> None:
        self._app, self._state, self._recipe, self._chosen = app, state, recipe, chosen

    def open(self, other_settings: Callable[[], None] | None = None) -> None:
        entries: dict[str, tuple[str, Callable[[], None]]] = {
            name: (table.about, partial(self._use, name)) for name, table in SHIPPED_TABLES.items()
        }
        own = [own_table_in(self._recipe.settings), *self._state.course.library.tables()]
        for table in dict.fromkeys(filter(None, own)):
            name = shorten(table.name, MAX_NAME)
            while name in entries:
                name += " "
            headings = ", ".join(each.heading for each in table.numeric)
            entries[name] = shorten(headings, 44), partial(self._use, table)
        entries["a formula…"] = "such as x^2, with noise if you like", self._ask_for_formula
        entries["paste cells…"] = "copied from a spreadsheet", self._ask_for_cells
        if self._state.host.allows_paths:
            entries["a file…"] = "CSV, text or .xlsx", self._ask_for_file
        if other_settings:
            entries["other settings…"] = "", other_settings
        options = {name: about for name, (about, _) in entries.items()}
        self._app.push_screen(ChoiceDialog("Data", options, lambda name: entries[name][1]()))

    def _ask_for_formula(self) -> None:
        def accepted(typed: dict[str, Any]) -> None:
            if not typed["formula"].strip():
                raise ArithnetError("Type a formula, such as x^2.")
            self._choose(with_data(**typed))

        self._app.push_screen(SettingsForm(self._recipe, accepted, FOR_FORMULAS))

    def _ask_for_cells(self) -> None:
        self._app.push_screen(PasteDialog(self._state.session, self._use))

    def _ask_for_file(self) -> None:
        def answered(typed: str) -> None:
            self._use(read_file(typed))

        self._app.push_screen(InputDialog("Open a table", "Its path:", answered, is_path=True))

    def _use(self, given: str | Dataset) -> None:
        """Go on with a table. If it has columns to spare, ask which are meant."""
        table = shipped_table(given) if isinstance(given, str) else given
        usual_x, usual_y = (each.heading for each in usual_columns(table))
        headings = [each.heading for each in table.numeric]
        if len(headings) == 2:
            self._choose(with_data(table=given))
            return

        def ask_for_x(y: str) -> None:
            others = [each for each in headings if each != y]

            def picked(x: str) -> None:
                self._choose(with_data(table=given, y=y, x=[x] if x in others else others))

            self._ask("From which column?", [*others, ALL_OTHERS], picked, usual_x)

        # Later, once the dialog that gave the table has closed.
        self._app.call_later(self._ask, "Predict which column?", headings, ask_for_x, usual_y)

    def _ask(
        self, title: str, names: Sequence[str], picked: Callable[[str], None], usual: str
    ) -> None:
        self._app.push_screen(ChoiceDialog(title, dict.fromkeys(names, ""), picked, [usual]))

    def _choose(self, changes: Mapping[str, object]) -> None:
        settings = FitSettings(**catalogue.replan(self._recipe, changes).settings)
        self._chosen(changes)
        notes = settings.examples(self._recipe.seed).rows.notes
        if notes and (table := own_table_in(changes)) and (table.origin or table.numeric[2:]):
            self._app.notify(" ".join(notes), markup=False, timeout=8)


class _Cells(TextArea):
    def on_key(self, event: events.Key) -> None:
        if event.key == "tab":  # as a terminal sends it when it does not mark a paste
            event.stop()
            event.prevent_default()
            self.insert("\t")


class PasteDialog(Dialog):
    """A box for a table's cells. What is in it can be mended if it is refused."""

    BINDINGS = [Binding("ctrl+s", "accept", show=False)]

    def __init__(self, session: Session, accepted: Callable[[Dataset], None]) -> None:
        super().__init__("Paste a table")
        self._session, self._accepted, self._warned_about = session, accepted, ""
        self._box = _Cells(
            session.pasted_text, compact=True, soft_wrap=False, show_line_numbers=True
        )

    def body(self) -> ComposeResult:
        self._box.cursor_blink = False
        prompt = "Paste cells, or type rows with commas between the numbers. Headings are optional."
        yield Label(prompt, classes="paragraph")
        yield self._box

    def buttons(self) -> list[ToolbarButton]:
        return [
            ToolbarButton("Use it (Ctrl+S)", "accept", main=True),
            ToolbarButton("Cancel (Esc)", "close"),
        ]

    def on_mount(self) -> None:
        self._box.move_cursor(self._box.document.end)

    def on_unmount(self) -> None:
        self._session.pasted_text = self._box.text

    def action_accept(self) -> None:
        self.attempt(self._accept)

    def _accept(self) -> None:
        table = read_pasted(text := self._box.text)
        skipped = table_rows(table, (), "").skipped if len(table.numeric) == 2 else ()
        if skipped and text != self._warned_about:
            self._warned_about = text
            raise ArithnetError(
                f"Line {skipped[0]} is not a row of two numbers. Mend it, or press Ctrl+S again to "
                "leave out such lines."
            )
        self._accepted(table)
