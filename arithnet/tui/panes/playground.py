from textual.app import ComposeResult
from textual.binding import Binding

from arithnet.compare.playground import read_question
from arithnet.errors import ArithnetError, cause_of
from arithnet.experiments.fizzbuzz_rules import CLASSIC, parse_rules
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
        hidden("down", "scroll_by(1)", "Scroll the answers down"),
        hidden("up", "scroll_by(-1)", "Scroll them up"),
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

    def compose(self) -> ComposeResult:
        with Toolbar():
            yield _Question(placeholder="15, or 90..120, or 7 * 8 + 5", select_on_focus=False)
            yield ToolbarButton("Ask", "ask", classes="main")
            yield ToolbarButton("Rules", "rules")
            yield ToolbarButton("Models", "models")
        yield Label(id="status")
        yield Scroller(FigureView(scrolls=True))

    def on_mount(self) -> None:
        self._answers = AnswerCollector(self.query_one(FigureView))

    @property
    def box(self) -> TextField:
        return self.query_one(TextField)

    def session_changed(self) -> None:
        """Do nothing: answers hold still while a run trains, until they are asked for again."""

    def redraw(self) -> None:
        models = ", ".join(self._models) or "none"
        set_texts(self, status=f"{self._rules_text} · {models}")
        if self._asked:
            self._answers.ask(read_question(self._asked, self._rules), self._checkpoints())
        else:
            self._show([EXAMPLES])

    @property
    def _rules_text(self) -> str:
        return ", ".join(f"{divisor}={word}" for divisor, word in self._rules)

    def on_input_submitted(self) -> None:
        self.action_ask()

    def action_ask(self) -> None:
        box = self.box
        self.enter_box()
        box.select_all()  # so that typing starts the next question
        self.query_one(Scroller).scroll_home(animate=False)
        try:
            self._asked = box.value if box.value.strip() else ""
            self.redraw()
        except ArithnetError as error:
            self._asked = ""
            box.action_end()
            self._show([message_table("That cannot be asked", str(error))])

    def _checkpoints(self) -> dict[str, Checkpoint]:
        found = {}
        for name, checkpoint in self._models.items():
            if checkpoint:
                found[name] = checkpoint
            elif self.session.frame and self.session.recipe.experiment in experiments_of():
                found[name] = self.session.frame.checkpoint
        return found

    def _show(self, figures: list[Figure]) -> None:
        self._answers.cancel()
        self.query_one(FigureView).show(figures.copy)

    def action_scroll_by(self, lines: int) -> None:
        self.query_one(Scroller).scroll_relative(y=lines, animate=False)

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
        choose_model(self, title, experiments_of(), chosen, in_use=self._models, dialog=TickDialog)
