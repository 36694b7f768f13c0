"""Small questions in front of a pane. An `ArithnetError` from the answer is shown in place."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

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
from arithnet.tui.widgets.controls import Label, TextField, Toolbar, ToolbarButton


@contextmanager
def errors_notified(app: App[Any]) -> Iterator[None]:
    """Show an `ArithnetError` as a notification, and carry on after the block."""
    try:
        yield
    except ArithnetError as error:
        app.notify(str(error), markup=False, severity="error")


class Dialog(ModalScreen[None]):
    """A box in front of the pane, with a title, a body and buttons."""

    AUTO_FOCUS = "*"
    OTHER_LINES = 6  # besides the part that scrolls
    BINDINGS = [Binding("escape", "close", "Close")]

    def __init__(self, title: str) -> None:
        super().__init__()
        self._heading = title

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog") as box:
            box.border_title = Content(self._heading)
            yield from self.body()
            yield Label(classes="problem")
            yield Toolbar(*self.buttons())

    def on_resize(self) -> None:
        for scroller in self.query("VerticalScroll, OptionList"):
            scroller.styles.max_height = max(self.size.height - self.OTHER_LINES, 1)

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def buttons(self) -> list[ToolbarButton]:
        return [ToolbarButton("Close (Esc)", "close")]

    def action_close(self) -> None:
        if self.is_active:  # a second key may arrive before the first has closed it
            self.dismiss()

    def show_error(self, problem: str) -> None:
        words = self.query_one(".problem", Label)
        words.set_text(problem, layout=True)
        words.display = bool(problem)

    def attempt(self, action: Callable[[], None]) -> None:
        if not self.is_active:
            return
        try:
            action()
        except ArithnetError as error:
            self.show_error(str(error))
        else:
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
        return [ToolbarButton("OK (Enter)", "close", main=True)]


class ChoiceDialog(Dialog):
    """Asks for one of `options`, which maps each name to a few words about it."""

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
        width = max(map(len, self._options))
        lines = (
            Content.assemble(
                f"{'✓' if name in self._marked else ' '} {name:<{width if about else 0}}  ",
                (about, "dim"),
            )
            for name, about in self._options.items()
        )
        yield OptionList(*lines, compact=True)

    def on_mount(self) -> None:
        marked = (at for at, name in enumerate(self._options) if name in self._marked)
        self.query_one(OptionList).highlighted = next(marked, 0)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if not self.is_active:
            return
        self.dismiss()  # first, as the choice may open another dialog
        with errors_notified(self.app):
            self._chosen(list(self._options)[event.option_index])


class InputDialog(Dialog):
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
        self._prompt, self._answered, self._value, self._is_path = prompt, answered, value, is_path

    def body(self) -> ComposeResult:
        yield Label(self._prompt, classes="paragraph")
        yield TextField(self._value)

    def buttons(self) -> list[ToolbarButton]:
        return [
            ToolbarButton("OK (Enter)", "accept", main=True),
            ToolbarButton("Cancel (Esc)", "close"),
        ]

    def on_input_submitted(self) -> None:
        self.action_accept()

    def action_accept(self) -> None:
        self.attempt(self._accept)

    def _accept(self) -> None:
        typed = self.query_one(TextField).value.strip()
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
