"""How keys, pastes and clicks reach the screen."""

import asyncio
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from textual import events
from textual.dom import DOMNode
from textual.widget import Widget

from arithnet.errors import ArithnetError
from arithnet.tui.toasts import NotifyingApp

UserInput = events.Key | events.Paste | events.MouseDown | events.MouseUp

# A double click on these is one click. So it is on anything whose click opens or closes a dialog.
CLICKED_ONCE = "FooterKey, OptionList, .main, .choice, .once"
LONGEST_WAIT = 0.5  # seconds, for a widget that may be gone before it answers


def is_text(event: UserInput) -> bool:
    """Whether this is a paste, or a key that types something other than a space."""
    if isinstance(event, events.Key):
        return event.is_printable and event.key != "space"
    return isinstance(event, events.Paste)


def is_table(pasted: str) -> bool:
    return len(pasted.strip().splitlines()) > 1


@cache
def _backspace_sends_delete() -> bool:
    """Whether the terminal is of the usual kind, where only Ctrl+Backspace sends Ctrl+H."""
    if sys.platform != "win32":
        import termios

        with suppress(termios.error):
            return bool(termios.tcgetattr(0)[6][termios.VERASE] != b"\b")
    return True


class KeyboardApp(NotifyingApp):
    """An app that finishes with each key before it takes the next.

    Textual types letters at once but queues other keys. So when they come in a burst, as they do
    over a slow network, a letter would overtake the Backspace or the change of pane before it.
    """

    def __init__(self) -> None:
        super().__init__()
        self.cancelled_forms: dict[str, dict[str, str]] = {}  # their fields, by heading
        self._last_click: events.MouseDown | None = None
        self._clicked_screen: object = None
        self._counts_once = self._skips_click = False

    def before_input(self, event: UserInput) -> None:
        """Move the focus to where this event should find it."""

    def show_refusal(self, why: str) -> None:
        self.notify(why, markup=False, severity="error")

    async def run_action(
        self,
        action: Any,
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        """Run a key's or a button's action. It may refuse, by raising an `ArithnetError`."""
        if isinstance(default_namespace, Widget) and not default_namespace.is_running:
            return True  # a click on a dialog that has closed since
        # Textual's lists crash on a page key that comes before their layout. Ours are short.
        if "page_" in str(action) and self.screen.query("OptionList"):
            return True
        try:
            return await super().run_action(action, default_namespace, namespaces)
        except ArithnetError as error:
            self.show_refusal(str(error))
            return True

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, UserInput) and not event.is_forwarded and await self._handle(event):
            return
        await super().on_event(event)

    def on_app_blur(self, event: events.AppBlur) -> None:
        """Keep the focus, which Textual would drop with the pane's keys. Tabs start blurred."""
        event.prevent_default()

    async def _handle(self, event: UserInput) -> bool:
        """Return whether the event is dealt with, or else is ready for the focused widget."""
        await self._catch_up()
        if not self.screen_stack:  # the app is closing
            return True
        if isinstance(event, events.MouseDown):
            self._skips_click = self._is_second_click(event)
        if isinstance(event, events.MouseEvent) and self._skips_click:
            return True
        self.before_input(event)
        return isinstance(event, events.Key) and await self._run_as_command(event)

    async def _catch_up(self) -> None:
        """Wait until the last key has passed from the focused widget up to the screen."""
        waited_for = None
        while self.screen_stack and waited_for is not (target := self.focused or self.screen):
            waited_for = target
            for node in target.ancestors_with_self[:-1]:
                reached = asyncio.Event()
                if node.call_later(reached.set):
                    with suppress(TimeoutError):
                        await asyncio.wait_for(reached.wait(), LONGEST_WAIT)

    async def _run_as_command(self, event: events.Key) -> bool:
        if self.focused and self.focused.check_consume_key(event.key, event.character):
            return False
        if len(event.key) == 1:
            event.key = event.key.lower()  # for Caps Lock
        elif event.character == "\b" and _backspace_sends_delete():
            event.key = "ctrl+backspace"
        found = self.active_bindings.get(event.key)
        return found is not None and await self.run_action(found.binding.action, found.node)

    def _is_second_click(self, event: events.MouseDown) -> bool:
        """Whether this ends a double click that is to count as one."""
        first = self._last_click
        if (
            first
            and event.time - first.time < self.CLICK_CHAIN_TIME_THRESHOLD
            and event.y == first.y
            and abs(event.x - first.x) <= 1
            and (self._counts_once or self.screen is not self._clicked_screen)
        ):
            return True
        self._last_click, self._clicked_screen = event, self.screen
        self._counts_once = any(
            each.region.contains(event.x, event.y) for each in self.screen.query(CLICKED_ONCE)
        )
        return False
