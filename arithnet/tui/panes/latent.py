from textual.app import ComposeResult
from textual.binding import Binding
from textual.reactive import var

from arithnet.cards import MAX_NUMBER
from arithnet.experiments.clock.codes import ClockCodes
from arithnet.experiments.pca import Projection
from arithnet.experiments.qnet.latent import meaning, project_model, scatter
from arithnet.experiments.qnet.on_codes import trace
from arithnet.figures.data import Figure, message_table
from arithnet.text.expressions import ExpressionError
from arithnet.text.parsing import parse_int
from arithnet.tui.models import THIS_RUN
from arithnet.tui.pane import PLAY, hidden
from arithnet.tui.panes.with_qnet import QNetPane
from arithnet.tui.widgets.controls import Toolbar, ToolbarButton, set_texts
from arithnet.tui.widgets.dialogs import InputDialog
from arithnet.tui.widgets.figure_view import FigureView

TURN_SECONDS, TURN_RADIANS = 0.1, 0.06


class LatentPane(QNetPane):
    """The Latent pane: a Q-Net's codes in two or three dimensions, or a clock's in two."""

    TITLE = "Latent"
    HELP = (
        "Each dot is one card's code, coloured by its number; the digit 3 stands amid the "
        "thirties. A code has 16 numbers, so the picture uses the two or three directions in which "
        "codes differ most, called principal components (PC).\n\n"
        "On equal axes a trained network's codes lie on a line: a number line. Magnifying the "
        "other axes shows the little that is left of which cells were filled.\n\n"
        "Train a Q-Net and come back here to watch the line form. With the clock experiment in "
        "Train, each number stands at its code, and they form a ring."
    )
    FOLLOWS = [*QNetPane.FOLLOWS, "clock"]
    BINDINGS = [
        Binding("d", "dims", "2D/3D", tooltip="Two dimensions or three"),
        Binding("z", "magnify", "Magnify", tooltip="Equal or magnified axes"),
        Binding("a", "type_trace", "Trace", tooltip="Trace a + b from its operands to its result"),
        hidden("n", "type_number", "Highlight one number's cards"),
        hidden("up", "highlight_by(1)", "Highlight the next number"),
        hidden("down", "highlight_by(-1)", "Highlight the one before"),
        hidden("r", "rotate", "Stop or start the 3D rotation"),
        hidden("left", "turn(-3)", "Turn the 3D view left"),
        hidden("right", "turn(3)", "Turn it right"),
        PLAY,
    ]

    dims, magnified, rotating, angle = var(2), var(True), var(True), var(0.6)
    highlight: var[int | None] = var(None)
    traced = var("")
    _mode: object = None  # what decides the keys and buttons, when they were last set
    _projection: Projection | None = None  # the last one drawn, so that axes do not flip

    def compose(self) -> ComposeResult:
        with Toolbar():
            yield ToolbarButton("", "dims", id="dims", classes="main")
            yield ToolbarButton("", "magnify", id="magnify")
            yield ToolbarButton("Rotate", "rotate", id="rotate")
            yield ToolbarButton("Highlight", "type_number")
            yield ToolbarButton("Trace", "type_trace", id="trace")
            yield ToolbarButton("", "model", id="model")
        yield FigureView()

    def on_mount(self) -> None:
        self._turning = self.set_interval(TURN_SECONDS, lambda: self.action_turn(1), pause=True)
        for name in ("dims", "magnified", "rotating", "angle", "highlight", "traced"):
            self.watch(self, name, self.redraw, init=False)

    def leave(self) -> None:
        self._turning.pause()

    @property
    def _shows_clock(self) -> bool:
        return self.follows_run and self.session.recipe.experiment == "clock"

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """A key works only if what it does can be seen."""
        if action == "play":
            return self.follows_run
        if action in ("rotate", "turn"):
            return self.dims == 3 and not self._shows_clock
        return not self._shows_clock or action not in ("dims", "magnify", "type_trace")

    def redraw(self) -> None:
        if self._mode != (mode := (self._shows_clock, self.follows_run, self.dims)):
            self._mode = mode
            self.query("#dims, #magnify, #trace, #rotate").set(display=not self._shows_clock)
            self.refresh_bindings()
        if self._shows_clock:
            self._draw_clock()
        else:
            self._draw_q_net()

    def _draw_clock(self) -> None:
        self._turning.pause()
        set_texts(self, model=f"Model: {THIS_RUN} ▼")
        saved, highlight = self.session.checkpoint(), self.highlight

        def figures() -> list[Figure]:
            if saved is None:
                return [message_table("clock", "Getting ready…")]
            codes = ClockCodes(saved.weights["codes"])
            ring = codes.ring(highlight)
            return [ring._replace(title=f"{ring.title} at step {saved.steps:,}"), codes.waves()]

        self.query_one(FigureView).show(figures, columns=2)

    def _draw_q_net(self) -> None:
        name, model = self.model()
        axes = "Magnified" if self.magnified else "Equal axes"
        set_texts(self, dims=f"{self.dims}D", magnify=axes, model=f"Model: {name[:16]} ▼")
        self.query_one("#rotate").display = self.dims == 3
        turns = self.dims == 3 and self.rotating and self.display
        (self._turning.resume if turns else self._turning.pause)()

        frame = self.session.frame if self.follows_run else None

        def figures() -> list[Figure]:
            self._projection = project_model(model, like=self._projection)
            marks, note = [], meaning(self._projection, self.magnified, self.dims)
            try:
                marks = trace(self.traced, model) if self.traced else []
            except ExpressionError as error:  # it was typed for another model
                note = f"{self.traced} is not traced: {error.cause.partition('. ')[0]}. {note}"
            chart = scatter(
                self._projection, self.dims, self.magnified, self.angle, self.highlight, marks
            )
            title = f"{chart.title}, at step {frame.snapshot.step:,}" if frame else chart.title
            return [chart._replace(title=title, note=f"{note} {chart.note}.")]

        self.query_one(FigureView).show(figures)

    def action_dims(self) -> None:
        self.dims = 2 if self.dims == 3 else 3

    def action_magnify(self) -> None:
        self.magnified = not self.magnified

    def action_rotate(self) -> None:
        self.rotating = not self.rotating

    def action_turn(self, notches: int) -> None:
        self.angle += notches * TURN_RADIANS

    def action_highlight_by(self, change: int) -> None:
        self.highlight = (
            0 if self.highlight is None else (self.highlight + change) % (MAX_NUMBER + 1)
        )

    def action_type_number(self) -> None:
        def answered(typed: str) -> None:
            self.highlight = parse_int(typed, within=(0, MAX_NUMBER)) if typed else None

        prompt = f"A number from 0 to {MAX_NUMBER}, or nothing for none:"
        self.app.push_screen(InputDialog("Highlight", prompt, answered))

    def action_type_trace(self) -> None:
        def answered(typed: str) -> None:
            if typed:
                trace(typed, self.model()[1])  # to refuse it here, where it can be corrected
            self.traced = typed

        prompt = "A sum or a product, or nothing for none:"
        self.app.push_screen(InputDialog("Trace", prompt, answered, self.traced or "20 + 35"))
