from textual.app import ComposeResult
from textual.containers import VerticalScroll

from arithnet.errors import split_traceback
from arithnet.tui.pane import PLAY, Pane
from arithnet.tui.widgets.controls import Label
from arithnet.tui.widgets.figure_view import FigureView


class InsidePane(Pane):
    """The Inside pane: the current run's weights and formulas."""

    TITLE = "Inside"
    HELP = (
        "The weights of the run in the Train pane, as they are now. In a heat map each row is a "
        "neuron and each column one of its inputs; blue is positive and orange negative.\n\n"
        "A small unit's weights can be read off as a formula. A NALU's gate says whether it adds "
        "or multiplies. A digit reader's table shows the states that it found for itself.\n\n"
        "The arrow keys and the mouse wheel scroll."
    )
    BINDINGS = [PLAY]

    def compose(self) -> ComposeResult:
        yield Label(id="status")
        yield VerticalScroll(FigureView(scrolls=True))

    def enter(self) -> None:
        self.query_one(VerticalScroll).focus()
        self.session.want_inside(True)
        self.redraw()

    def leave(self) -> None:
        self.session.want_inside(False)

    def redraw(self) -> None:
        session, frame = self.session, self.session.frame
        step = f"step {frame.snapshot.step:,}" if frame else "getting ready…"
        status = (
            split_traceback(session.problem)[0]
            or f"{session.recipe.experiment}, seed {session.recipe.seed}, {step}"
        )
        self.query_one(Label).set_text(status)
        if frame is None or frame.inside is not None:
            self.query_one(FigureView).show(((frame and frame.inside) or []).copy)
