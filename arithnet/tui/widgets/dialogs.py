"""Small questions in front of a pane. An `ArithnetError` from the answer is shown in place."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol, cast

from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.containers import VerticalGroup, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import OptionList

from arithnet.errors import ArithnetError, quote
from arithnet.storage.atomic import atomic_write
from arithnet.storage.paths import make_folder, unused_name, user_path
from arithnet.storage.saving import is_picture, needs_consent
from arithnet.tui.keyboard import KeyboardApp
from arithnet.tui.widgets.controls import Label, TextField, Toolbar, ToolbarButton


@contextmanager
def errors_notified(app: App[Any]) -> Iterator[None]:
    """Show an `ArithnetError` as a notification, and carry on after the block."""
    try:
        yield
    except ArithnetError as error:
        app.notify(str(error), markup=False, severity="error")


class Field(Protocol):
    """A box or a menu in a dialog."""

    value: Any

    def start_with(self, text: str) -> None: ...


class Dialog(ModalScreen[None]):
    """A box in front of the pane, with a title, a body and buttons."""

    AUTO_FOCUS = "*"
    OTHER_LINES = 6  # besides the part that scrolls
    BINDINGS = [
        Binding("escape", "close", "Close"),
        Binding("ctrl+z,super+z", "bring_back", show=False),
    ]

    def __init__(self, title: str) -> None:
        super().__init__()
        self._heading = title
        self.fields: dict[str, Field] = {}  # whose text is kept if the dialog is cancelled
        self._first_values: dict[str, str] | None = None  # until it is on the screen

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog") as box:
            box.border_title = Content(self._heading)
            yield from self.body()
            if self._heading in self._cancelled:
                yield Label("Ctrl+Z brings back what you typed here last time.", classes="note")
            yield Label(classes="problem")
            yield Toolbar(*self.buttons())

    def on_mount(self) -> None:
        self._first_values = self._values

    def on_resize(self) -> None:
        room = self.size.height - self.OTHER_LINES - len(self.query(".note"))
        for scroller in self.query("VerticalScroll, OptionList"):
            scroller.styles.max_height = max(room, 1)

    @property
    def is_changed(self) -> bool:
        return self._first_values is not None and self._values != self._first_values

    @property
    def _values(self) -> dict[str, str]:
        return {name: str(field.value) for name, field in self.fields.items()}

    @property
    def _cancelled(self) -> dict[str, dict[str, str]]:
        return cast(KeyboardApp, self.app).cancelled_forms

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def buttons(self) -> list[ToolbarButton]:
        return [ToolbarButton("Close (Esc)", "close")]

    def action_close(self) -> None:
        if self.is_active:  # a second key may arrive before the first has closed it
            if self.is_changed:
                self._cancelled[self._heading] = self._values
            self.dismiss()

    def action_bring_back(self) -> None:
        for name, text in self._cancelled.get(self._heading, {}).items():
            if name in self.fields:
                self.fields[name].start_with(text)

    def show_error(self, problem: str) -> None:
        words = self.query_one(".problem", Label)
        words.set_text(problem)
        words.display = bool(problem)


class FormDialog(Dialog):
    """A dialog whose answer may be refused, and then stays open to be mended."""

    ACCEPT = "OK (Enter)"

    def accept(self) -> None:
        raise NotImplementedError

    def buttons(self) -> list[ToolbarButton]:
        return [
            ToolbarButton(self.ACCEPT, "accept", classes="main"),
            ToolbarButton("Cancel (Esc)", "close"),
        ]

    def on_input_submitted(self) -> None:
        self.action_accept()

    def action_accept(self) -> None:
        if not self.is_active:
            return
        try:
            self.accept()
        except ArithnetError as error:
            self.show_error(str(error))
        else:
            self._cancelled.pop(self._heading, None)
            self._first_values = self._values
            self.action_close()


class MessageDialog(Dialog):
    """Shows some paragraphs."""

    def __init__(self, title: str, paragraphs: Sequence[str]) -> None:
        super().__init__(title)
        self._paragraphs = paragraphs

    def body(self) -> ComposeResult:
        words = [Label(text, classes="paragraph") for text in self._paragraphs]
        yield VerticalScroll(*words)


class Notice(MessageDialog):
    """A message that waits for Enter, so that keys already on their way do nothing."""

    BINDINGS = [Binding("enter", "close", show=False)]

    def __init__(self, *paragraphs: str) -> None:
        super().__init__("One moment", paragraphs)

    def buttons(self) -> list[ToolbarButton]:
        return [ToolbarButton("OK (Enter)", "close", classes="main")]


class ChoiceDialog(Dialog):
    """Asks for one of `options`, which maps each name to a few words about it."""

    MARK = "▶"  # beside those that are `marked` as being in use

    def __init__(
        self,
        title: str,
        options: Mapping[str, str],
        chosen: Callable[[str], None],
        marked: Collection[str] = (),
    ) -> None:
        super().__init__(title)
        self._options, self._chosen, self._marked = options, chosen, marked

    def body(self) -> ComposeResult:
        yield OptionList(*self._lines(), compact=True)

    def _lines(self) -> Iterator[Content]:
        width = max(map(len, self._options))
        for name, about in self._options.items():
            mark = self.MARK if name in self._marked else " "
            yield Content.assemble(f"{mark} {name:<{width if about else 0}}  ", (about, "dim"))

    def on_mount(self) -> None:
        marked = (at for at, name in enumerate(self._options) if name in self._marked)
        self.query_one(OptionList).highlighted = next(marked, 0)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self.is_active:
            self._choose(list(self._options)[event.option_index])

    def _choose(self, name: str) -> None:
        self.dismiss()  # first, as the choice may open another dialog
        with errors_notified(self.app):
            self._chosen(name)


class TickDialog(ChoiceDialog):
    """A list that stays open while its ticks are changed. `chosen` must change `marked` itself.

    As elsewhere, a name that ends in … leads on to another dialog.
    """

    MARK = "✓"
    BINDINGS = [Binding("space", "tick", show=False)]

    def buttons(self) -> list[ToolbarButton]:
        return [ToolbarButton("Done (Esc)", "close", classes="main")]

    def action_tick(self) -> None:
        self.query_one(OptionList).action_select()

    def _choose(self, name: str) -> None:
        if name.endswith("…"):
            super()._choose(name)
            return
        self.show_error("")
        try:
            self._chosen(name)
        except ArithnetError as error:
            self.show_error(str(error))
        for index, line in enumerate(self._lines()):
            self.query_one(OptionList).replace_option_prompt_at_index(index, line)


class InputDialog(FormDialog):
    """Asks for one line of text."""

    def __init__(
        self,
        title: str,
        prompt: str,
        answered: Callable[[str], None],
        value: str = "",
        *,
        is_path: bool = False,
    ) -> None:
        super().__init__(title)
        self._prompt, self._answered, self._is_path = prompt, answered, is_path
        self._box = self.fields["text"] = TextField(value)

    def body(self) -> ComposeResult:
        yield Label(self._prompt, classes="paragraph")
        yield self._box

    def accept(self) -> None:
        typed = self._box.value.strip()
        # A file dragged into a terminal, or copied as a path, comes in quotes.
        self._answered(typed.strip("\"'") if self._is_path else typed)


class SaveDialog(InputDialog):
    """Asks where to save a file, and asks again before it replaces one."""

    def __init__(
        self, title: str, folder: Path, name: str, content: bytes, inputs: Sequence[Path]
    ) -> None:
        self._inputs = inputs
        self._folder, self._suffix, self._content = folder, Path(name).suffix, content
        self._may_replace: Path | None = None
        prompt = f"A name in {folder}, or a whole path:"
        super().__init__(title, prompt, self._save, unused_name(folder, name), is_path=True)

    def _save(self, typed: str) -> None:
        if not typed:
            raise ArithnetError("Type a name for the file.")
        path = self._folder / user_path(
            typed if typed.endswith(self._suffix) else typed + self._suffix
        )
        if path.parent == self._folder:
            make_folder(self._folder)
        if needs_consent(path, self._inputs, is_picture) and path != self._may_replace:
            self._may_replace = path
            raise ArithnetError(f"{quote(path.name)} exists. Press Enter again to replace it.")
        atomic_write(path, self._content)
        self.app.notify(f"Saved {path}", markup=False, timeout=4)
