"""The command palette. Textual's own searches in the background, and a key or click that comes
while it does so can crash the app; ours has few commands, and filters them at once."""

from collections.abc import Callable, Mapping

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Input, OptionList

from arithnet.tui.widgets.controls import TextField
from arithnet.tui.widgets.dialogs import Dialog


class _Matches(OptionList, can_focus=False):
    def on_click(self, event: events.Click) -> None:
        filtered_out_since_drawn = event.style.meta.get("option", 0) >= self.option_count
        if filtered_out_since_drawn:
            event.prevent_default()


class Palette(Dialog):
    """A searchable list of commands."""

    OTHER_LINES = 8
    BINDINGS = [Binding("down", "move(1)", show=False), Binding("up", "move(-1)", show=False)]

    def __init__(self, commands: Mapping[str, Callable[[], object]]) -> None:
        super().__init__("Commands")
        self._commands, self._shown = commands, list(commands)
        self._list = _Matches(*map(Content, commands), compact=True)

    def body(self) -> ComposeResult:
        yield TextField(placeholder="Type to search")
        yield self._list

    def on_input_changed(self, event: Input.Changed) -> None:
        words = event.value.casefold().split()
        self._shown = [name for name in self._commands if all(w in name.casefold() for w in words)]
        self._list.set_options(map(Content, self._shown))
        self._list.highlighted = 0 if self._shown else None

    def action_move(self, by: int) -> None:
        if self._shown:
            self._list.highlighted = ((self._list.highlighted or 0) + by) % len(self._shown)

    def on_input_submitted(self) -> None:
        self._run(self._list.highlighted or 0)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._run(event.option_index)

    def _run(self, index: int) -> None:
        if self.is_active and index < len(self._shown):
            self.dismiss()
            self.app.call_later(self._commands[self._shown[index]])
