"""What every pane has in common."""

from typing import TYPE_CHECKING, ClassVar, cast

from textual.binding import Binding
from textual.containers import Vertical
from textual.widget import Widget

from arithnet.course.students.context import CourseContext
from arithnet.tui.host import Host
from arithnet.tui.session import Session

if TYPE_CHECKING:
    from arithnet.tui.app import ArithnetApp

PLAY = Binding("space", "play", "Play", tooltip="Play or pause the run")


class AppPart(Widget):
    """A widget's typed way to what the app holds."""

    @property
    def session(self) -> Session:
        return cast("ArithnetApp", self.app).session

    @property
    def host(self) -> Host:
        return cast("ArithnetApp", self.app).host

    @property
    def course(self) -> CourseContext:
        return cast("ArithnetApp", self.app).course


class Pane(AppPart, Vertical, can_focus=True):
    """A binding's tooltip is its line in the pane's help and in the command palette."""

    TITLE: ClassVar[str]
    HELP: ClassVar[str]

    @classmethod
    def keys(cls) -> list[Binding]:
        bindings = (each for base in cls.__mro__ for each in vars(base).get("BINDINGS", ()))
        return [each for each in bindings if isinstance(each, Binding) and each.tooltip]

    def enter(self) -> None:
        """The pane has come into view."""
        self.focus()
        self.redraw()

    def leave(self) -> None:
        """Another pane has."""

    def session_changed(self) -> None:
        """Called only while the pane is in view."""
        self.redraw()

    def redraw(self) -> None:
        raise NotImplementedError

    def action_play(self) -> None:
        self.session.toggle()

    def show_message(self, message: str) -> None:
        self.notify(message, markup=False, timeout=4)
