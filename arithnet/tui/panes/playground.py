from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding

from arithnet.compare.beginnings import BeginningQuestion
from arithnet.compare.playground import Question, read_question
from arithnet.errors import ArithnetError, cause_of
from arithnet.experiments.fizzbuzz_rules import CLASSIC, parse_rules
from arithnet.experiments.writer.settings import WRITER
from arithnet.figures.data import Figure, Table, message_table
from arithnet.runs.checkpoint import Checkpoint
from arithnet.runs.shipped import SHIPPED_MODELS, experiments_of, open_model
from arithnet.tui.answers import AnswerCollector
from arithnet.tui.models import THIS_RUN, choose_model
from arithnet.tui.pane import AppState, Pane, hidden
from arithnet.tui.widgets.controls import (
    Label,
    Scroller,
    TextField,
    Toolbar,
    ToolbarButton,
    set_texts,
)
from arithnet.tui.widgets.dialogs import InputDialog, TickDialog
from arithnet.tui.widgets.figure_view import FigureView
from arithnet.tui.widgets.slider import Slider

PLACEHOLDER = "15, or 90..120, or 7 * 8 + 5"
MODEL_KINDS = [*experiments_of(), WRITER]
HOTTEST, NOTCH = 3, 0.1  # of the temperature

EXAMPLES = Table(
    "Ask the trained networks, and press Enter",
    ["try", "to see"],
    [
        ["15", "FizzBuzz for one number, with each model's working"],
        ["90..120", "where the NALU's examples end"],
        ["123456789012345", "a number far past anything in training"],
        ["7 * 8 + 5", "the paper's Q-Net beside the repaired one"],
        ["4821 + 977", "two GPTs write the answer, a digit at a time"],
        ["128 x 256 / 0.5", "column arithmetic on the network's digit facts"],
    ],
)


class _Question(TextField):
    def check_consume_key(self, key: str, character: str | None) -> bool:
        return character != "?" and super().check_consume_key(key, character)


class PlaygroundPane(Pane):
    """The Playground pane: ask the trained models, and compare their answers."""

    TITLE = "Playground"
    HELP = (
        "A whole number, or a range such as 1..20, is put to the FizzBuzz models. Anything else is "
        "an expression for the Q-Nets, so 1-20 is a subtraction.\n\n"
        "A sum of two whole numbers also goes to the GPTs. For each digit you see the text that "
        "one reads, the characters that each of its heads looks at, and its chance for each of "
        "the ten digits.\n\n"
        "Once you have trained a writer, type the beginning of a line. You see the chance of each "
        "next letter, and some lines that it writes. ↑ and ↓ turn the temperature, and Enter "
        "draws new lines.\n\n"
        "Every answer is the network's own, and a wrong one is shown as it is. The run in the "
        "Train pane joins in as 'this run' when it is of the right kind.\n\n"
        "While you type, digits and letters go into the box. Esc leaves it, so that they work as "
        "keys again."
    )
    BINDINGS = [
        Binding("ctrl+r", "rules", "Rules", tooltip="Change the FizzBuzz rules"),
        Binding("ctrl+o", "models", "Models", tooltip="Add or remove a model"),
        Binding("escape", "leave_box", "Leave box", tooltip="Leave the box"),
        hidden("enter", "ask", "Ask, or go back into the box"),
        hidden("down", "down(1)", "Scroll the answers down, or cool a writer"),
        hidden("up", "down(-1)", "Scroll them up, or heat a writer"),
        Binding("pagedown", "scroll_by(15)", show=False, priority=True),
        Binding("pageup", "scroll_by(-15)", show=False, priority=True),
    ]

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._models: dict[str, Checkpoint | None] = {
            name: open_model(name) for name in SHIPPED_MODELS
        }
        self._models[THIS_RUN] = None
        self._rules = CLASSIC
        self._asked = ""  # the last question that could be read
        self._temperature, self._draws = 1.0, 0  # for the writers

    def compose(self) -> ComposeResult:
        with Toolbar():
            yield _Question(placeholder=PLACEHOLDER, select_on_focus=False)
            yield ToolbarButton("Ask", "ask", classes="main")
            yield ToolbarButton("Rules", "rules")
            yield ToolbarButton("Models", "models")
        yield Label(id="status")
        yield Scroller(FigureView(scrolls=True))
        with Toolbar(id="heat"):
            yield ToolbarButton("↓ Cooler", "heat(-1)")
            yield Slider()
            yield ToolbarButton("↑ Hotter", "heat(1)")

    def on_mount(self) -> None:
        self._answers = AnswerCollector(self.query_one(FigureView))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "leave_box" or self.screen.focused is not self

    @property
    def box(self) -> TextField:
        return self.query_one(TextField)

    def session_changed(self) -> None:
        """Do nothing: answers hold still while a run trains, until they are asked for again."""

    def redraw(self) -> None:
        checkpoints = self._checkpoints()
        try:
            question, figure = self._question(checkpoints), EXAMPLES
        except ArithnetError as error:
            question, figure = None, message_table("That cannot be asked", str(error))
            self._asked = ""
        is_for_writers = isinstance(question, BeginningQuestion)
        status = f"{self._rules_text} · {', '.join(self._models) or 'none'}"
        if is_for_writers:
            status = f"Temperature {self._temperature:g} · type a beginning · Enter draws again"
        set_texts(self, status=status)
        self.box.placeholder = "the beginning of a line" if is_for_writers else PLACEHOLDER
        self.query_one("#heat").display = is_for_writers
        self.query_one(Slider).move(*[self._temperature / HOTTEST] * 2)
        if question:
            self._answers.ask(question, checkpoints)
        else:
            self._show([figure])

    def _question(self, checkpoints: dict[str, Checkpoint]) -> Question[Any] | None:
        """A beginning, if a writer knows its letters or it is no arithmetic. Else arithmetic."""
        beginning = BeginningQuestion(self._asked, self._temperature, self._draws)
        if beginning.is_readable(checkpoints):
            return beginning
        try:
            return read_question(self._asked, self._rules) if self._asked else None
        except ArithnetError:
            if beginning.suitable(checkpoints) and not any(map(str.isdigit, self._asked)):
                return beginning
            raise

    @property
    def _rules_text(self) -> str:
        return ", ".join(f"{divisor}={word}" for divisor, word in self._rules)

    def on_input_submitted(self) -> None:
        self.action_ask()

    def on_input_changed(self) -> None:
        """A writer answers as its letters are typed."""
        if BeginningQuestion(self.box.value).is_readable(self._checkpoints()):
            self._asked = self.box.value
            self.redraw()

    def action_ask(self) -> None:
        box = self.box
        self._draws += 1
        self.enter_box()
        box.select_all()  # so that typing starts the next question
        self.query_one(Scroller).scroll_home(animate=False)
        typed = self._asked = box.value if box.value.strip() else ""
        self.redraw()
        if self._asked != typed:  # it was refused, and is there to be mended
            box.action_end()

    def _checkpoints(self) -> dict[str, Checkpoint]:
        found = {}
        for name, checkpoint in self._models.items():
            if checkpoint:
                found[name] = checkpoint
            elif self.session.frame and self.session.recipe.experiment in MODEL_KINDS:
                found[name] = self.session.frame.checkpoint
        return found

    def _show(self, figures: list[Figure]) -> None:
        self._answers.cancel()
        self.query_one(FigureView).show(figures.copy)

    def action_scroll_by(self, lines: int) -> None:
        self.query_one(Scroller).scroll_relative(y=lines, animate=False)

    def action_down(self, by: int) -> None:
        if self.query_one("#heat").display:
            self.action_heat(-by)
        else:
            self.action_scroll_by(by)

    def action_heat(self, notches: int) -> None:
        self._set_temperature(self._temperature + NOTCH * notches)

    def on_slider_dragged(self, event: Slider.Dragged) -> None:
        self._set_temperature(HOTTEST * event.share)

    def _set_temperature(self, temperature: float) -> None:
        self._temperature = round(min(max(temperature, 0), HOTTEST), 1)
        self.redraw()

    def action_rules(self) -> None:
        def answered(typed: str) -> None:
            try:
                self._rules = parse_rules([typed]) if typed else CLASSIC
            except ArithnetError as error:  # its later lines are for the command line
                raise ArithnetError(cause_of(error)) from error
            self.redraw()

        prompt = "Divisors from 2 to 20 and their words, as in 3=Fizz, 5=Buzz, 7=Bazz:"
        self.app.push_screen(InputDialog("Rules", prompt, answered, self._rules_text))

    def action_models(self) -> None:
        removed: dict[str, Checkpoint | None] = {}  # as one from a file may be ticked again

        def chosen(name: str, checkpoint: Checkpoint | None) -> None:
            if name in self._models:
                removed[name] = self._models.pop(name)
            else:
                self._models[name] = checkpoint or removed.get(name)
            self.redraw()

        title = "Add or remove a model"
        choose_model(self, title, MODEL_KINDS, chosen, in_use=self._models, dialog=TickDialog)
