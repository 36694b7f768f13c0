"""One step of a lesson on the projector, with the class's answers as they arrive."""

from collections.abc import Callable, Collection
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import Screen
from textual.widgets import Footer

from arithnet.course.grading.spread import responses, spread_figures
from arithnet.course.lessons.lesson import LETTERS, Step, StepKind
from arithnet.course.lessons.prose import plain_paragraphs, unmarked_field
from arithnet.serve.class_controls import ClassControls
from arithnet.tui.pane import hidden
from arithnet.tui.widgets.controls import Label, Scroller, set_texts
from arithnet.tui.widgets.dialogs import ChoiceDialog, MessageDialog, errors_notified
from arithnet.tui.widgets.figure_view import FigureView

RELOAD_SECONDS = 0.5
HELP = [
    "← and → move between steps, j jumps to one, and l picks a lesson. Moving here does not move "
    "the class.",
    "r reveals the answers, and hides them again. Once a question is revealed, later answers earn "
    "no point. n adds the names, or before that, lists who has yet to answer. Names go off when "
    "you reveal or move. ↑ and ↓ scroll.",
    "h holds the class: nobody can go past this step, or to another lesson. On the held step, "
    "h ends the hold. b brings everyone here, and p pauses every screen.",
    "f lets students see their marks for this lesson, or withdraws them. Give the marks with "
    "'arithnet lessons mark', in another terminal or after the class.",
]


class StepScreen(Screen[None]):
    """A step, with only how many have answered it, until the teacher reveals more."""

    DEFAULT_CSS = """
    StepScreen #where { padding: 0 1; background: $surface; color: $accent; text-style: bold; }
    StepScreen Scroller { padding: 0 1; }
    StepScreen #asked { margin: 1 0; }
    StepScreen #tally { padding: 0 1; background: $surface; text-style: bold; }
    """
    BINDINGS = [
        Binding("r", "reveal", "Reveal"),
        Binding("n", "names", "Names"),
        Binding("h", "hold", "Hold"),
        Binding("b", "bring", "Bring"),
        Binding("p", "pause", "Pause"),
        Binding("right", "move(1)", "Step", key_display="←→"),
        Binding("question_mark", "help", "Help", key_display="?"),
        Binding("escape", "dismiss", "Back"),
        hidden("left", "move(-1)"),
        hidden("j", "jump"),
        hidden("l", "lesson"),
        hidden("f", "feedback"),
        hidden("down", "scroll_by(3)"),
        hidden("up", "scroll_by(-3)"),
    ]

    def __init__(self, controls: ClassControls, here: Collection[str]) -> None:
        super().__init__()
        self._controls, self._here = controls, here
        self._lesson, self._index = controls.usual_place()
        self._is_revealed = self._shows_names = False
        self._view = FigureView(scrolls=True, chart_height=11)
        self._shown: object = None

    def compose(self) -> ComposeResult:
        yield Label(id="where")
        yield Scroller(Label(id="asked"), self._view)
        yield Label(id="tally")
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self.reload()
        self.set_interval(RELOAD_SECONDS, self.reload)

    def reload(self) -> None:
        lesson, controls, step = self._lesson, self._controls, self._lesson.steps[self._index]
        work = controls.work()
        given = responses(work, lesson, step)
        answered = {each.name for each in given}
        waiting = [
            each.name for each in work if each.key in self._here and each.name not in answered
        ]
        tally = ""
        if step.kind not in (StepKind.READ, StepKind.CODE):
            verb = "have run it" if step.activity else "have answered"
            tally = f"{len(given)} of {len(given) + len(waiting)} {verb}."
        if tally and waiting and self._shows_names:
            tally += f" Waiting for {', '.join(waiting)}."
        # For a challenge, what others asked is a solution.
        is_scored = step.kind in (StepKind.QUESTION, StepKind.CHALLENGE)
        if self._is_revealed and is_scored and not given:
            self._is_revealed = False  # or the first answer to come would end everyone's point
            self.notify("There is nothing to reveal yet.")
        elif self._is_revealed and tally and not given:
            tally += " Answers will show as they come."
        elif self._is_revealed and is_scored and any(each.text for each in given):
            self._is_revealed = False  # unless it can be noted
            with errors_notified(self.app):
                controls.note_reveal((lesson, self._index), self._here)
                self._is_revealed, tally = True, f"{tally} Later answers earn no point."
        elif step.kind is StepKind.QUESTION and given and waiting:
            tally += " A reveal ends the others' chance of a point."
        set_texts(
            self,
            where=f"{controls.library.heading(lesson)} · {self._index + 1}. {step.heading}",
            asked=_asked(step, self._is_revealed and bool(given)),
            tally=f"{tally} {controls.state}".strip(),
        )
        shown = step, given if self._is_revealed else [], self._shows_names
        if shown != self._shown:
            self._shown = shown
            self._view.show(partial(spread_figures, *shown))

    def _go_to(self, index: int) -> None:
        self._index = min(max(index, 0), len(self._lesson.steps) - 1)
        self._is_revealed = self._shows_names = False
        self.query_one(Scroller).scroll_home(animate=False)
        self.reload()

    def action_move(self, by: int) -> None:
        self._go_to(self._index + by)

    def action_jump(self) -> None:
        names = [f"{n:>2}. {step.heading}" for n, step in enumerate(self._lesson.steps, start=1)]
        self._choose("Steps", names, self._index, self._go_to)

    def action_lesson(self) -> None:
        library = self._controls.library
        lessons = list(library.lessons.values())

        def chosen(at: int) -> None:
            self._lesson = lessons[at]
            self._go_to(0)

        self._choose(
            "Lessons", [*map(library.heading, lessons)], lessons.index(self._lesson), chosen
        )

    def _choose(
        self, title: str, names: list[str], now: int, chosen: Callable[[int], None]
    ) -> None:
        options = dict.fromkeys(names, "")
        self.app.push_screen(
            ChoiceDialog(title, options, lambda n: chosen(names.index(n)), [names[now]])
        )

    def action_reveal(self) -> None:
        # A list of who has yet to answer must not turn into names beside the answers.
        self._is_revealed, self._shows_names = not self._is_revealed, False
        self.reload()

    def action_names(self) -> None:
        self._shows_names = not self._shows_names
        self.reload()

    def action_hold(self) -> None:
        self._controls.switch_hold((self._lesson, self._index))
        self.reload()

    def action_bring(self) -> None:
        self._controls.bring((self._lesson, self._index))
        self.notify("Everyone is brought here. Questions that they skip stay open.", timeout=4)
        self.reload()

    def action_pause(self) -> None:
        self._controls.switch_pause()
        self.reload()

    def action_feedback(self) -> None:
        is_released = self._controls.switch_feedback(self._lesson)
        self.notify(f"This lesson's marks are {'released' if is_released else 'withdrawn'}.")
        self.reload()

    def action_scroll_by(self, lines: int) -> None:
        self.query_one(Scroller).scroll_relative(y=lines, animate=False)

    def action_help(self) -> None:
        self.app.push_screen(MessageDialog("A step on the projector", HELP))


def _asked(step: Step, is_revealed: bool) -> str:
    """The step's words. Once there are answers to show, only the last few, to leave them room."""
    paragraphs = plain_paragraphs(step.text)
    if is_revealed:
        is_typed = step.kind is StepKind.QUESTION and step.answers
        answer = [f"Answer: {step.typed_answers[0].text}"] if is_typed else []
        return "\n\n".join([*paragraphs[-1:], *answer])
    choices = [
        f"{n}) {unmarked_field(o.text)}" for n, o in zip(LETTERS, step.options, strict=False)
    ]
    return "\n\n".join([*paragraphs, "\n".join(choices)]).strip("\n")
