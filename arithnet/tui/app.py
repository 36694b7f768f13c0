"""The app: a row of tabs, one pane at a time, and the keys that work everywhere."""

import asyncio
import pkgutil
import signal
import sys
import time
from functools import partial
from importlib import import_module

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.dom import DOMNode
from textual.screen import ModalScreen
from textual.widget import Widget

from arithnet.course.students.context import CourseContext
from arithnet.errors import ArithnetError, shorten
from arithnet.experiments.own_files import own_files
from arithnet.runs.recipe import Recipe
from arithnet.tui import MIN_SIZE
from arithnet.tui.host import Host
from arithnet.tui.keyboard import UserInput, is_text
from arithnet.tui.main_screen import MainScreen, PaneFooter
from arithnet.tui.pane import BROUGHT, AppState, Pane, hidden
from arithnet.tui.preferences import load_preferences, remember
from arithnet.tui.session import Session
from arithnet.tui.themes import ThemedApp
from arithnet.tui.widgets.controls import Label, TightButton, Toolbar, ToolbarButton, set_texts
from arithnet.tui.widgets.dialogs import ChoiceDialog, Dialog, MessageDialog, Notice, TickDialog
from arithnet.workers.messages import Reply

# Each is imported when it is first opened, as the larger dialogs are, for a quick first screen.
PANES = {
    "train": "arithnet.tui.panes.train.pane:TrainPane",
    "inside": "arithnet.tui.panes.inside:InsidePane",
    "cards": "arithnet.tui.panes.cards:CardsPane",
    "latent": "arithnet.tui.panes.latent:LatentPane",
    "playground": "arithnet.tui.panes.playground:PlaygroundPane",
    "arena": "arithnet.tui.panes.arena:ArenaPane",
    "lessons": "arithnet.tui.panes.lessons.pane:LessonsPane",
}
# The drawing thread hands the interpreter back this often, in seconds, so that keys stay quick.
SWITCH_INTERVAL = 0.001
SECONDS_TO_CONFIRM = 5
PANES_CLOSED = (
    "Your teacher is holding the class at a question. The other panes are closed meanwhile, "
    "so that everyone answers for themselves."
)
WIDE = 100  # columns
MAX_LINE = 66  # in a list
TEACHER_SECONDS = 0.5  # between looks at a served class's pacing and marks


class PauseScreen(ModalScreen[None]):
    """What a student sees while the class is paused. It covers everything, and takes no key."""

    def compose(self) -> ComposeResult:
        yield Label("Your teacher has paused the class.\nYour work is kept, just as you left it.")


class ArithnetApp(ThemedApp):
    """The app. It owns the session, and shows one pane at a time."""

    TITLE = "arithnet"
    CSS_PATH = "app.tcss"
    AUTO_FOCUS = None
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (WIDE, "wide")]
    ALLOW_SELECT = False  # dragging scrubs and toggles; Shift still selects in the terminal itself
    BINDINGS = [
        Binding(
            "question_mark,f1",
            "help",
            "Help",
            key_display="?",
            priority=True,
            tooltip="Help for this pane",
        ),
        Binding("k", "explain", "Explain", tooltip="Explain the terms on the screen (or F2)"),
        Binding("f2", "explain", show=False, priority=True),  # also in a dialog, or a text box
        hidden("enter", "accept_offer"),
        Binding("q", "quit", "Quit", tooltip="Quit"),
        hidden("ctrl+n", "next_pane", "Next pane (or its number)"),
        Binding("ctrl+p", "command_palette", "More", show=False, priority=True),
        hidden("colon", "command_palette"),  # VS Code's terminal keeps Ctrl+P
        hidden("t", "switch_theme", "Light or dark theme"),
        hidden("i", "save_picture", "Save the screen as an SVG image"),
        Binding(
            "ctrl+e",
            "export_figures",
            show=False,
            priority=True,
            tooltip="Save the charts in view, as a picture or as CSV",
        ),
        hidden("ctrl+z,super+z", "bring_back", "Undo: bring back a run or other replaced work"),
        *(hidden(str(n), f"show_pane('{name}')") for n, name in enumerate(PANES, 1)),
    ]

    def __init__(
        self,
        recipe: Recipe,
        course: CourseContext | None = None,
        *,
        ascii: bool = False,
        host: Host | None = None,
    ) -> None:
        self.course, self.host = course or CourseContext(), host or Host()
        self.host.files_in_use = lambda: own_files(self.session.recipe.settings)
        super().__init__(ascii)
        self.session = Session(recipe, self.host.connect, self._deliver, self._session_changed)
        self.panes: dict[str, Pane] = {}
        self.pane_name = ""
        self._mounting = asyncio.Lock()
        self._asked_to_quit_at = float("-inf")
        self._is_standalone = self._are_panes_closed = False
        self._last_typed_in: Widget | None = None
        self._brought_when = load_preferences().get("brought", 0.0)

    def run_standalone(self) -> int:
        """Run as this process's only job, and return the exit code."""
        self._is_standalone = True
        sys.setswitchinterval(SWITCH_INTERVAL)
        if sys.platform == "win32":
            import_module("plotext")  # it starts a shell, which must end before we take the console
        self.fit_to_terminal()
        self.run()
        if "lessons" in self.panes:
            self.course.progress.save()  # one last try, if saving has been failing
            if problem := self.course.progress.problem:
                print(problem, file=sys.stderr)
        return self.return_code or 0

    @property
    def pane(self) -> Pane:
        return self.panes[self.pane_name]

    def get_key_display(self, binding: Binding) -> str:
        return super().get_key_display(binding).replace("⏎", "enter")

    def update_styles(self, node: DOMNode, animate: bool = True) -> None:
        """Leave a widget that is still being built: mounting it works its styles out anyway."""
        if node is self or node.parent:
            super().update_styles(node, animate)

    def get_default_screen(self) -> MainScreen:
        # With its class from the start, it is not styled and laid out again once its size is known.
        return MainScreen(classes="wide" if self.size.width >= WIDE else "narrow")

    def compose(self) -> ComposeResult:
        with Toolbar(id="tabs"):
            for key, name in enumerate(PANES, start=1):
                yield TightButton(
                    f"{key} {name.capitalize()}",
                    f"show_pane('{name}')",
                    id=f"to-{name}",
                    classes="tab",
                )
            yield Label("arithnet", id="brand")
            yield TightButton("Undo", "bring_back", id="bring-back")
            yield TightButton("Save chart", "export_figures", id="save-chart")
        with Toolbar(id="offer"):
            yield ToolbarButton("", "accept_offer", id="invitation")
        yield Container(id="panes")
        yield PaneFooter(compact=True)
        yield Label(id="too-small")

    async def on_mount(self) -> None:
        self.main_screen, self._offer = self.screen, self.query_one("#offer")
        self.session.replaced.on_change = self._show_undo
        if self._is_standalone and sys.platform != "win32":  # leave the terminal as it was found
            asyncio.get_running_loop().add_signal_handler(
                signal.SIGTERM, self.exit, None, 128 + signal.SIGTERM
            )
        await self.action_show_pane("lessons" if self.course.asked_for else "train")
        self.call_after_refresh(self._after_first_screen)
        if self.course.classroom:
            await self._follow_the_teacher()
            self.set_interval(TEACHER_SECONDS, self._follow_the_teacher)

    async def _follow_the_teacher(self) -> None:
        """Pause, or move the student, as the teacher's pacing now says."""
        classroom = self.course.classroom
        assert classroom
        pacing, was_typing, why = classroom.pacing, self._is_typing, ""
        is_brought = pacing.brought_when != self._brought_when
        has_closed = self._close_or_open_panes()
        must_leave = self._are_panes_closed or (is_brought and classroom.brought_to)
        if self.pane_name != "lessons" and must_leave:
            why = PANES_CLOSED if self._are_panes_closed else BROUGHT
            await self.action_show_pane("lessons")
        if "lessons" in self.panes:
            why = self.panes["lessons"].teacher_changed(is_brought) or why
        if is_brought:
            self._brought_when = pacing.brought_when
            remember("brought", pacing.brought_when)
        if why or (has_closed and self._dialogs):
            await self._interrupt(why or PANES_CLOSED, was_typing)
        if pacing.is_paused and not self._is_paused:
            await self.push_screen(PauseScreen())
        while self._is_paused and not pacing.is_paused:
            await self.pop_screen()

    def _close_or_open_panes(self) -> bool:
        """Close all but Lessons during a hold at a question. True if that has just begun."""
        from arithnet.course.students.lesson_session import is_held_at_question

        were_closed = self._are_panes_closed
        self._are_panes_closed = is_held_at_question(self.course.classroom)
        self.main_screen.query_one("#tabs").set_class(self._are_panes_closed, "closed")
        return self._are_panes_closed and not were_closed

    async def _interrupt(self, why: str, was_typing: bool) -> None:
        """Close the dialogs, which were about what is being left, and say why."""
        while self.screen is not self.main_screen:
            if isinstance(self.screen, Dialog):
                self.screen.action_close()  # which keeps what was typed
            else:
                await self.pop_screen()
        if was_typing:  # the rest of a word would answer the new step
            await self.push_screen(Notice(why, "What you were typing is kept."))
        else:
            self.pane.show_message(why)

    @property
    def _is_typing(self) -> bool:
        """Whether a dialog has a box, or the student has been using one that has text in it."""
        box = self.main_screen.focused
        has_text = bool(getattr(box, "value", "") or getattr(box, "text", ""))
        in_dialog = any(each.query("Input, TextArea") for each in self._dialogs)
        return in_dialog or (self._last_typed_in is box and has_text)

    @property
    def _dialogs(self) -> list[Dialog]:
        return [each for each in self.screen_stack if isinstance(each, Dialog)]

    @property
    def _is_paused(self) -> bool:
        return any(isinstance(each, PauseScreen) for each in self.screen_stack)

    def _after_first_screen(self) -> None:
        """Launch the worker and load numpy, either of which would have delayed the first screen."""
        if not self.session.started:  # a quick key may have started something already
            self.session.start(self.session.recipe)
        # Left to the threads that draw and that read the worker's replies, it could deadlock.
        import_module("numpy")
        set_texts(self.main_screen, invitation=self.course.invitation)

    def on_unmount(self) -> None:
        self.session.close()

    def on_resize(self, event: events.Resize) -> None:
        (width, height), (least_width, least_height) = event.size, MIN_SIZE
        for note in self.screen_stack[0].query("#too-small").results(Label):
            note.display = width < least_width or height < least_height
            note.set_text(
                f"arithnet needs {least_width} × {least_height}, and this {self.host.window} is "
                f"{width} × {height}. Enlarge the window, or {self.host.resize_advice}."
            )

    def before_input(self, event: UserInput) -> None:
        """Where a pane has a box, what is typed or pasted goes into it, whatever was clicked."""
        if isinstance(self.screen, TickDialog) and self.pane.box and is_text(event):
            self.screen.action_close()
        if self.screen is not self.main_screen:
            return
        is_on_footer = isinstance(event, events.MouseEvent) and event.y == self.size.height - 1
        if isinstance(event, events.Key) or is_on_footer:  # whose buttons press keys
            self.pane.take_keys()
        else:
            self.pane.enter_box()
        self._last_typed_in = self.focused

    def _deliver(self, reply: Reply) -> None:
        """Bring a reply from the worker onto the app's thread."""
        self.call_later(self.session.receive, reply)

    async def action_accept_offer(self) -> None:
        if self._offer.display:
            await self.action_show_pane("lessons")

    def _session_changed(self) -> None:
        if self.session.playing or (self.session.over and not self.session.problem):
            self._offer.display = False
        if self.session.playing and len(self.screen_stack) > 1:
            return  # behind a dialog, each frame would repaint the whole screen
        if self.is_running and self.pane.is_attached and self.pane.children:
            self.pane.session_changed()

    def show_refusal(self, why: str) -> None:
        self.pane.show_message(why)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self._is_paused:
            return False
        needs_main_screen = action in (
            "show_pane",
            "next_pane",
            "help",
            "command_palette",
            "export_figures",
            "bring_back",
        )
        return not needs_main_screen or len(self.screen_stack) <= 1

    async def _mount_pane(self, name: str) -> None:
        """A pane is listed only once it is whole, as timers look for it in the meantime."""
        async with self._mounting:
            if name not in self.panes:
                state = AppState(self.session, self.host, self.course)
                pane = pkgutil.resolve_name(PANES[name])(state)
                pane.display = False
                await self.main_screen.query_one("#panes").mount(pane)
                self.panes[name] = pane

    async def action_show_pane(self, name: str) -> None:
        if self._are_panes_closed and name != "lessons":
            self.pane.show_message(PANES_CLOSED)
            return
        try:
            await self._mount_pane(name)
        except ArithnetError as error:  # a shipped model is missing or damaged
            self.notify(str(error), markup=False, severity="error")
            return
        if not self.screen_stack:  # the app has closed in the meantime
            return
        if self.pane_name:
            self.pane.display = False
            self.pane.leave()
        self.pane_name = name
        if name != "train":
            self._offer.display = False
        self.pane.display = True
        for other in PANES:
            self.main_screen.query_one(f"#to-{other}").set_class(other == name, "current")
        self.pane.enter()

    async def action_quit(self) -> None:
        """Quit, but ask for the key again if anything would be lost."""
        loss, now = self._loss_on_quitting, time.monotonic()
        if not loss or now < self._asked_to_quit_at + SECONDS_TO_CONFIRM:
            self.exit()
        else:
            self._asked_to_quit_at = now
            self.notify(f"Press it again to quit. {loss}", timeout=SECONDS_TO_CONFIRM)

    @property
    def _loss_on_quitting(self) -> str:
        session = self.session
        if "lessons" in self.panes and not self.course.progress.saving:
            return "Your latest answers could not be saved."
        if session.has_work or session.pinned:
            return "A run is lost unless you have saved it."
        if session.replaced.items:
            return "What is under Undo is lost."
        if session.pasted_text.strip():
            return "The table or list that you pasted is lost."
        if any(each.is_changed for each in self._dialogs):
            return "What you have typed here is lost."
        return next(filter(None, (pane.loss_on_quitting for pane in self.panes.values())), "")

    def action_help_quit(self) -> None:
        """Answer a Ctrl+C that found nothing to copy."""
        self.pane.show_message(f"Nothing is selected to copy.{self.host.quit_advice}")

    def action_bring_back(self) -> None:
        replaced = self.session.replaced
        items = {f"{n:>2}. {each.name}": each for n, each in enumerate(replaced.items, start=1)}
        lines = {shorten(line, MAX_LINE): each for line, each in items.items()}

        def chosen(line: str) -> None:
            replaced.bring_back(lines[line])
            self.call_next(self.action_show_pane, lines[line].pane)

        if self._are_panes_closed:
            raise ArithnetError(PANES_CLOSED)
        if not lines:
            raise ArithnetError("Nothing has been replaced, so there is nothing to bring back.")
        self.push_screen(ChoiceDialog("Bring back", dict.fromkeys(lines, ""), chosen))

    def _show_undo(self) -> None:
        self.main_screen.query_one("#bring-back").display = bool(self.session.replaced.items)

    async def action_next_pane(self) -> None:
        names = list(PANES)
        await self.action_show_pane(names[(names.index(self.pane_name) + 1) % len(names)])

    def action_save_picture(self) -> None:
        picture = self.export_screenshot(simplify=True).encode()
        self.host.save(self, "Save the screen", f"arithnet-{self.pane_name}.svg", picture)

    def action_export_figures(self) -> None:
        from arithnet.tui.exporting import export_figures

        export_figures(self.pane)

    def _own_keys(self) -> list[Binding]:
        return [each for each in self.BINDINGS if isinstance(each, Binding) and each.tooltip]

    def action_help(self) -> None:
        def line(binding: Binding) -> str:
            first = Binding(binding.key.split(",")[0], "", key_display=binding.key_display)
            return f"{self.get_key_display(first).replace('^', 'ctrl+'):>8}  {binding.tooltip}"

        keys = [
            *map(line, [*self.pane.keys(), *self._own_keys()]),
            "  ctrl+p  Search all commands (or :)",
        ]
        self.push_screen(
            MessageDialog(self.pane.TITLE, [*self.pane.HELP.split("\n\n"), "\n".join(keys)])
        )

    def action_explain(self) -> None:
        from arithnet.course.lessons.terms import explanations
        from arithnet.tui.panes.train.settings_form import SettingsForm
        from arithnet.tui.widgets.explainer import Explainer, terms_on

        if isinstance(self.screen, Explainer):
            self.screen.action_close()
            return
        form = self.screen if isinstance(self.screen, SettingsForm) else None
        recipe = form.recipe if form else self.session.recipe
        meanings = explanations(recipe.experiment, with_settings=form is not None)
        if terms := sorted(terms_on(self.screen, meanings)):
            self.push_screen(Explainer(terms))
        else:
            self.notify("No word here is in the glossary. Press ? for help.")

    def action_command_palette(self) -> None:
        from arithnet.tui.widgets.palette import Palette

        commands = {
            key.tooltip: partial(self.run_action, key.action, owner)
            for owner, keys in ((self.pane, self.pane.keys()), (self, self._own_keys()))
            for key in keys
        }
        panes = {f"Go to {name.title()}": partial(self.action_show_pane, name) for name in PANES}
        self.push_screen(Palette({**commands, **panes}))
