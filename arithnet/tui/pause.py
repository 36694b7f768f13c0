"""What a served student sees while the teacher has paused the class."""

from textual.app import ComposeResult
from textual.screen import ModalScreen

from arithnet.tui.widgets.controls import Label


class PauseScreen(ModalScreen[None]):
    """What a student sees while the class is paused. It covers everything, and takes no key."""

    def compose(self) -> ComposeResult:
        yield Label("Your teacher has paused the class.\nYour work is kept, just as you left it.")
