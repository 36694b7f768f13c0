"""A box for a written answer. It saves as the student types, so closing it loses nothing."""

from collections.abc import Callable
from contextlib import suppress

from textual.app import ComposeResult
from textual.widgets import TextArea

from arithnet.errors import ArithnetError
from arithnet.tui.widgets.controls import Label, ToolbarButton
from arithnet.tui.widgets.dialogs import Dialog

SAVE_SECONDS = 1


class WritingDialog(Dialog):
    """A text area that saves itself every second."""

    def __init__(self, title: str, prompt: str, text: str, save: Callable[[str], None]) -> None:
        super().__init__(title)
        self._prompt, self._saved, self._save = prompt, text, save
        self._box = TextArea(text, compact=True)

    def body(self) -> ComposeResult:
        self._box.cursor_blink = False
        yield Label(self._prompt, classes="paragraph")
        yield self._box

    def buttons(self) -> list[ToolbarButton]:
        return [ToolbarButton("Done (Esc)", "close", main=True)]

    def on_mount(self) -> None:
        self.set_interval(SAVE_SECONDS, self._keep)

    def on_unmount(self) -> None:
        """Save once more, as the app may be ending or the browser gone."""
        with suppress(ArithnetError):
            if self._box.text != self._saved:
                self._save(self._box.text)

    def _keep(self) -> bool:
        try:
            if self._box.text != self._saved:
                self._save(self._box.text)
                self._saved = self._box.text
        except ArithnetError as error:
            self.show_error(str(error))
            return False
        return True

    def action_close(self) -> None:
        if self._keep():
            super().action_close()
