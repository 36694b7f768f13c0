"""Choosing what `fit` learns from: a table of ours, a formula, pasted cells or a file."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding

from arithnet.errors import ArithnetError, printable, shorten
from arithnet.experiments import catalogue
from arithnet.experiments.fit.rows import table_rows
from arithnet.experiments.fit.settings import FOR_FORMULAS, LAW_SETTINGS, FitSettings, with_data
from arithnet.runs.recipe import Recipe, own_table_in
from arithnet.tables.dataset import Dataset
from arithnet.tables.reading import read_file, read_pasted
from arithnet.tables.shipped import SHIPPED_TABLES, shipped_table
from arithnet.tables.used_columns import used_columns
from arithnet.text.formatting import listed
from arithnet.tui.keyboard import is_table
from arithnet.tui.pane import AppState
from arithnet.tui.panes.train.settings_form import SettingsForm
from arithnet.tui.session import Session
from arithnet.tui.widgets.controls import Label
from arithnet.tui.widgets.dialogs import ChoiceDialog, FormDialog, InputDialog
from arithnet.tui.widgets.text_box import TextBox

MAX_NAME = 24
ALL_OTHERS = "all the other columns"

Chosen = Callable[[Mapping[str, object]], None]  # takes the settings to change


class DataPicker:
    """A chain of dialogs. `chosen` may raise, and is then asked again."""

    def __init__(self, app: App[Any], state: AppState, recipe: Recipe, chosen: Chosen) -> None:
        self._app, self._state, self._recipe, self._chosen = app, state, recipe, chosen

    def open(self, other_settings: Sequence[str], pasted: str = "") -> None:
        """The menu ends with a form for `other_settings`. Pasted cells go straight to their box."""
        if pasted:
            self._paste(pasted)
            return
        entries: dict[str, tuple[str, Callable[[], None]]] = {
            name: (table.about, partial(self._use, name)) for name, table in SHIPPED_TABLES.items()
        }
        own = [own_table_in(self._recipe.settings), *self._state.course.library.tables()]
        for table in dict.fromkeys(filter(None, own)):
            name = shorten(table.name, MAX_NAME)
            while name in entries:
                name += " "
            headings = ", ".join(each.heading for each in table.usable)
            entries[name] = shorten(headings, 44), partial(self._use, table)
        entries["a formula…"] = "such as x^2, with noise if you like", self._ask_for_formula
        entries["paste cells…"] = "copied from a spreadsheet", self._paste
        if self._state.host.allows_paths:
            entries["a file…"] = "CSV, text or .xlsx", self._ask_for_file
        if other_settings:
            about = shorten(", ".join(other_settings), 44)
            entries["other settings…"] = about, partial(self._ask_for, other_settings)
        options = {name: about for name, (about, _) in entries.items()}
        self._app.push_screen(DataMenu(options, lambda name: entries[name][1](), self._paste))

    def _ask_for(self, names: Sequence[str]) -> None:
        self._app.push_screen(SettingsForm(self._recipe, self._chosen, names))

    def _ask_for_formula(self) -> None:
        def accepted(typed: dict[str, Any]) -> None:
            if not typed["formula"].strip():
                raise ArithnetError("Type a formula, such as x^2.")
            self._choose(with_data(**typed))

        self._app.push_screen(SettingsForm(self._recipe, accepted, FOR_FORMULAS))

    def _paste(self, cells: str = "") -> None:
        """Open the box for cells, with any that were pasted before it was open."""
        self._app.push_screen(PasteDialog(self._state.session, self._use, cells))

    def _ask_for_file(self) -> None:
        def answered(typed: str) -> None:
            self._use(read_file(typed))

        self._app.push_screen(InputDialog("Open a table", "Its path:", answered, is_path=True))

    def _use(self, given: str | Dataset) -> None:
        """Go on with a table. If it has columns to spare, ask which are meant."""
        table = shipped_table(given) if isinstance(given, str) else given
        headings = [each.heading for each in table.usable]
        if len(headings) <= 2:
            self._choose(with_data(table=given))
            return

        def ask_for_x(y: str) -> None:
            usual = used_columns(table, {"y": y})
            columns = table.usable if usual.has_labels else table.numeric
            others = [each.heading for each in columns if each.heading != y]
            choices = {each: [each] for each in others} | {ALL_OTHERS: others}
            usual_x = listed(usual.headings[:-1])
            choices.setdefault(usual_x, usual.headings[:-1])

            def picked(x: str) -> None:
                self._choose(with_data(table=given, y=y, x=choices[x]))

            self._ask("From which column?", [*choices], picked, usual_x)

        usual_y = used_columns(table, {}).target.heading
        # Later, once the dialog that gave the table has closed.
        self._app.call_later(self._ask, "Predict which column?", headings, ask_for_x, usual_y)

    def _ask(
        self, title: str, names: Sequence[str], picked: Callable[[str], None], usual: str
    ) -> None:
        self._app.push_screen(ChoiceDialog(title, dict.fromkeys(names, ""), picked, [usual]))

    def _choose(self, changes: Mapping[str, object]) -> None:
        try:
            recipe = catalogue.replan(self._recipe, changes)
        except ArithnetError:  # the law or the axes may suit only the last table
            changes = {**changes, **{name: getattr(FitSettings, name) for name in LAW_SETTINGS}}
            recipe = catalogue.replan(self._recipe, changes)
            self._app.notify("Your law and axes did not suit these rows, so they are cleared.")
        settings = FitSettings(**recipe.settings)
        self._chosen(changes)
        notes = settings.rows(self._recipe.seed).notes
        if notes and (table := own_table_in(changes)) and (table.origin or table.usable[2:]):
            self._app.notify(" ".join(notes), markup=False, timeout=8)


class DataMenu(ChoiceDialog):
    """A menu of what to learn from, which also takes a paste."""

    def __init__(
        self,
        options: Mapping[str, str],
        chosen: Callable[[str], None],
        pasted: Callable[[str], None],
    ) -> None:
        super().__init__("Data", options, chosen)
        self._pasted = pasted

    def on_paste(self, event: events.Paste) -> None:
        if self.is_active:
            self.dismiss()
            self._pasted(event.text)


class _Cells(TextBox):
    """A pasted table replaces the one that is here, unless Enter has just made room for it."""

    BINDINGS = [
        Binding("tab", "type('\\t')", show=False),  # as in a paste that is not marked as one
        Binding("enter,shift+enter,ctrl+j", "new_row", show=False),
    ]
    _with_room: str | None = None  # the text just after the last Enter

    def action_new_row(self) -> None:
        if self.text and self.selected_text == self.text:  # as it opens; this must not delete it
            self.move_cursor(self.document.end)
        if self.cursor_location != (self.document.end[0], 0) or not self.text:
            self.action_type("\n")
        self._with_room = self.text

    def on_paste(self, event: events.Paste) -> None:
        if is_table(event.text) and self.text != self._with_room:
            self.select_all()


class PasteDialog(FormDialog):
    """A box for a table's cells. What is in it can be mended if it is refused."""

    ACCEPT = "Use it (Ctrl+S)"
    KIND, ENTRY = "table", "paste cells"  # what it is for, and what opens it from the menu
    PROMPT = "Paste cells, or type rows with commas between the values. Headings are optional."
    BINDINGS = [Binding("ctrl+s", "accept", show=False)]

    def __init__(self, session: Session, accepted: Callable[[Any], None], pasted: str) -> None:
        super().__init__(f"Paste a {self.KIND}")
        self._pasted, self._is_used = pasted, False
        self._session, self._accepted, self._warned_about = session, accepted, ""
        self._box = _Cells(session.pasted_text, soft_wrap=False, show_line_numbers=True)

    def body(self) -> ComposeResult:
        yield Label(self.PROMPT, classes="paragraph")
        yield self._box

    def on_mount(self) -> None:
        self._box.move_cursor(self._box.document.end)
        if self._pasted or self._session.is_pasted_text_used:
            self._box.select_all()  # some terminals paste by typing
        if self._pasted:
            self._box.action_type(self._pasted)

    @property
    def is_changed(self) -> bool:
        return self._box.text != self._session.pasted_text

    def action_close(self) -> None:
        if self.is_active:
            self._keep(self._box.text, self._is_used)
            self.dismiss()

    def _keep(self, text: str, is_used: bool = False) -> None:
        """Keep this text for the next time, and the one before it under Undo."""
        session, app, old = self._session, self.app, self._session.pasted_text

        def restore() -> None:
            self._keep(old)
            app.notify(f"The {self.KIND} is in its box again: press d, and choose '{self.ENTRY}'.")

        if old.strip() and old != text:
            first, *others = old.strip().splitlines()
            name = f"pasted {self.KIND}, {' '.join(first.split())} and {len(others)} more lines"
            session.replaced.keep(printable(name), "train", restore)
        session.is_pasted_text_used = is_used or (session.is_pasted_text_used and old == text)
        session.pasted_text = text

    def accept(self) -> None:
        table = read_pasted(text := self._box.text)
        is_pair = len(table.numeric) == len(table.usable) == 2
        skipped = table_rows(table, (), "").skipped if is_pair else ()
        if skipped and text != self._warned_about:
            self._warned_about = text
            raise ArithnetError(
                f"Line {skipped[0]} is not a row of two numbers. Mend it, or press Ctrl+S again to "
                "leave out such lines."
            )
        self._accepted(table)
        self._is_used = True
