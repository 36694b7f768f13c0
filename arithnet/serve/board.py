"""The teacher's screen while a class is served: how to join, and who has got where."""

from collections.abc import Callable, Collection

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import DataTable, Footer

from arithnet.course.lessons.library import Library
from arithnet.course.students.registry import Student, StudentRegistry, admission_notice
from arithnet.course.students.status import HEADER, student_status
from arithnet.serve.class_controls import ClassControls
from arithnet.serve.step_screen import StepScreen
from arithnet.tui.themes import ThemedApp
from arithnet.tui.widgets.controls import Label, set_texts
from arithnet.tui.widgets.dialogs import MessageDialog

RELOAD_SECONDS = 2
MAX_NAME_WIDTH = 16  # so that a row fits in 80 columns
KEYS = (
    "s puts a step on this screen, to collect answers and to pace the class. p pauses every "
    "screen. a lets the chosen student in from a new device, and e everyone who is away. t "
    "switches to the light theme, for a projector."
)


class Board(ThemedApp):
    """A live table of the class. `here` and `is_asked_for` go by students' keys."""

    ENABLE_COMMAND_PALETTE = False
    CSS_PATH = "../tui/app.tcss"
    CSS = """
    #joining { padding: 1 2; background: $surface; color: $accent; text-style: bold; }
    #count { padding: 0 2; margin-bottom: 1; background: $surface; }
    DataTable { height: 1fr; background: $background; scrollbar-size-vertical: 1; }
    """
    BINDINGS = [
        Binding("s", "step", "Show a step"),
        Binding("p", "pause", "Pause"),
        Binding("h", "release_hold", "End hold"),
        Binding("a", "admit", "Admit"),
        Binding("e", "admit_absent", "Admit all away"),
        Binding("question_mark", "help", "Help", key_display="?"),
        Binding("t", "switch_theme", "Theme", show=False),
        Binding("ctrl+c", "quit", "Stop", priority=True),
    ]

    def __init__(
        self,
        registry: StudentRegistry,
        library: Library,
        *,
        here: Collection[str],
        is_asked_for: Callable[[str], bool],
        joining: str,
        advice: list[str],
    ) -> None:
        super().__init__()
        self._class, self._library = registry, library
        self._controls = ClassControls(registry, library)
        self._here, self._is_asked_for = here, is_asked_for
        self._joining, self._advice = joining, advice
        self._students: list[Student] = []
        self._table: DataTable[Text] = DataTable(cursor_type="row")

    def compose(self) -> ComposeResult:
        yield Label(self._joining, id="joining")
        yield Label(id="count")
        yield self._table
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self._table.add_columns(*HEADER, "")
        self._table.focus()
        self.reload()
        self.set_interval(RELOAD_SECONDS, self.reload)

    def reload(self) -> None:
        """Refill the table. The cursor keeps its student, so a newcomer cannot shift it."""
        table, chosen = self._table, self._chosen
        scrolled_to, self._students = table.scroll_y, self._class.students()
        table.clear()
        for student in self._students:
            name, *cells = map(Text, student_status(student, self._library).cells(self._library))
            name.truncate(MAX_NAME_WIDTH, overflow="ellipsis")
            table.add_row(name, *cells, self._state(student))
            if chosen and student.folder == chosen.folder:
                table.move_cursor(row=table.row_count - 1, scroll=False)
        table.scroll_y = table.scroll_target_y = scrolled_to
        count = f"{len(self._here)} here, of {len(self._students)} who have joined."
        set_texts(self.screen_stack[0], count=f"{count} {self._controls.state or self._advice[0]}")
        self.refresh_bindings()

    @property
    def _chosen(self) -> Student | None:
        return self._students[self._table.cursor_row] if self._students else None

    def _state(self, student: Student) -> Text:
        if student.is_admitted:
            return Text("may come in")
        is_here = student.key in self._here
        if self._is_asked_for(student.key):
            return Text("● name tried too" if is_here else "asks to come in", "bold reverse")
        return Text("● here") if is_here else Text("away", "dim")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """The list's own keys work only while it is in view."""
        is_in_view = len(self.screen_stack) <= 1
        if action == "release_hold":
            return is_in_view and self._controls.pacing.held_at is not None
        return is_in_view or action not in ("step", "admit", "admit_absent")

    def action_step(self) -> None:
        self.push_screen(StepScreen(self._controls, self._here), lambda _: self.reload())

    def action_pause(self) -> None:
        self._controls.switch_pause()
        self.reload()

    def action_release_hold(self) -> None:
        self._controls.release_hold()
        self.reload()

    def action_admit(self) -> None:
        if student := self._chosen:
            self._admit([student], student.name)

    def action_admit_absent(self) -> None:
        away = [each for each in self._students if each.key not in self._here]
        self._admit(away, "Everyone who is away")

    def _admit(self, students: list[Student], who: str) -> None:
        for student in students:
            student.admit()
        self.notify(admission_notice(who), markup=False)
        self.reload()

    def action_help(self) -> None:
        self.push_screen(MessageDialog("Serving a class", [*self._advice, KEYS]))
