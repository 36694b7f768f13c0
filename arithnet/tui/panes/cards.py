from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from arithnet.cards import CELLS, MAX_NUMBER, SIDE, cards_for, cards_up_to_full
from arithnet.experiments.qnet.latent import code_chart
from arithnet.figures.data import CardGrid
from arithnet.figures.grids import CARD_WIDTH, SMALL_CARD_WIDTH, card_block
from arithnet.text.parsing import parse_int
from arithnet.tui.pane import hidden
from arithnet.tui.panes.with_qnet import QNetPane
from arithnet.tui.widgets.controls import Label, Toolbar, ToolbarButton, set_texts
from arithnet.tui.widgets.dialogs import InputDialog
from arithnet.tui.widgets.figure_view import FigureView, on_background, style_of

FIRST_NUMBER = 3
FLOW_LINES = 15  # above the other cards


class CardEditor(Widget):
    """A title, then one card with a cursor."""

    class Clicked(Message):
        """A cell was clicked, and the cursor is on it."""

    def __init__(self) -> None:
        super().__init__()
        self.card = cards_for(FIRST_NUMBER, 1, 0)[0]
        self.row = self.column = 0
        self.caption = ""

    def render_line(self, y: int) -> Strip:
        style = style_of(self)
        lines = [[Segment("Your card", style.text("text", bold=True))]]
        lines += card_block(self.card, style, self.caption)
        line = lines[2 + self.row]
        text = line[1 + self.column].text
        line[1 + self.column] = Segment(f"{text[0]}◀", style.text("unseen") + Style(reverse=True))
        return on_background(lines[y] if y < len(lines) else [], self)

    def on_click(self, event: events.Click) -> None:
        row, column = event.y - 2, (event.x - 2) // 2
        if row in range(SIDE) and column in range(SIDE):
            self.row, self.column = row, column
            self.post_message(self.Clicked())


class CardsPane(QNetPane):
    """The Cards pane: edit a card, and follow it to its code and on to a number."""

    TITLE = "Cards"
    HELP = (
        "A Q-Net is never shown the numeral 3. It sees a card of 100 cells with any three filled, "
        "and there are 161,700 such cards.\n\n"
        "Its encoder squeezes a card into a code of 16 numbers, and its decoder reads a count off "
        "the code. Move a dot and the code hardly changes; add one and all of it shifts."
    )
    BINDINGS = [
        Binding(
            "space,enter", "toggle_cell", "Toggle", tooltip="Fill or empty the cell at the cursor"
        ),
        Binding("r", "shuffle", "Reshuffle", tooltip="Deal new cards for the same number"),
        Binding("n", "type_number", "Number", tooltip="Type a number"),
        hidden("plus,equals_sign", "count_by(1)", "One more", "+"),
        hidden("minus", "count_by(-1)", "One fewer"),
        hidden("up", "move(-1, 0)", "Move the cursor", "arrows"),
        hidden("down", "move(1, 0)"),
        hidden("left", "move(0, -1)"),
        hidden("right", "move(0, 1)"),
    ]

    _deal = 0
    _is_drawn_by_hand = False

    def compose(self) -> ComposeResult:
        with Toolbar():
            yield ToolbarButton("", "type_number", id="number", classes="main")
            yield ToolbarButton("−1", "count_by(-1)")
            yield ToolbarButton("+1", "count_by(1)")
            yield ToolbarButton("Reshuffle", "shuffle")
            yield ToolbarButton("", "model", id="model")
        with Horizontal(id="table"):
            yield CardEditor()
            yield Label("encoder\n──────▶", classes="arrow")
            yield FigureView(id="code")
            yield Label("decoder\n──────▶", classes="arrow")
            yield Label(id="reading")
        yield FigureView(id="others")

    def on_resize(self) -> None:
        self.redraw()

    @property
    def count(self) -> int:
        return int(self.query_one(CardEditor).card.sum())

    def redraw(self) -> None:
        editor, count, deal = self.query_one(CardEditor), self.count, self._deal
        name, model = self.model()
        code = model.encode(editor.card)
        reading = float(model.decode(code))
        editor.caption = f"{count} filled"
        editor.refresh()
        said = f"It reads\n{reading:.2f}" + "\n\nIt never saw a full card" * (count > MAX_NUMBER)
        set_texts(self, number=f"Number {count}", model=f"Model: {name[:24]} ▼", reading=said)
        self.query_one("#code", FigureView).show(lambda: [code_chart(code)])

        room = self.size.height - FLOW_LINES
        small = room < SIDE + 2
        across = max((self.size.width + 1) // ((SMALL_CARD_WIDTH if small else CARD_WIDTH) + 3), 1)
        others = cards_up_to_full(count, 1 + across * max(room // (SIDE + 2), 1), deal)[1:]
        captions = [f"{each:.2f}" for each in model.decode(model.encode(others))]
        title = f"Other cards for {count}, and what the network reads from each one's code"
        self.query_one("#others", FigureView).show([CardGrid(title, others, captions, small)].copy)

    def action_move(self, down: int, across: int) -> None:
        editor = self.query_one(CardEditor)
        editor.row, editor.column = (editor.row + down) % SIDE, (editor.column + across) % SIDE
        editor.refresh()

    def on_card_editor_clicked(self) -> None:
        self.action_toggle_cell()

    def action_toggle_cell(self) -> None:
        editor = self.query_one(CardEditor)
        cell = editor.row * SIDE + editor.column
        editor.card[cell], self._is_drawn_by_hand = not editor.card[cell], True
        self.redraw()

    @property
    def loss_on_quitting(self) -> str:
        return "The card that you drew is lost." if self._is_drawn_by_hand else ""

    def _keep_drawing(self) -> None:
        """Put a card that was drawn by hand under Undo, as another is about to replace it."""
        editor = self.query_one(CardEditor)
        card = editor.card

        def restore() -> None:
            self._keep_drawing()
            editor.card, self._is_drawn_by_hand = card, True

        if self._is_drawn_by_hand:
            self.session.replaced.keep(f"your card for {self.count}", "cards", restore)
        self._is_drawn_by_hand = False

    def action_shuffle(self) -> None:
        self._deal += 1
        self.action_count_by(0)

    def action_count_by(self, change: int) -> None:
        self._deal_for(min(max(self.count + change, 0), CELLS))

    def action_type_number(self) -> None:
        def answered(typed: str) -> None:
            self._deal_for(parse_int(typed, within=(0, CELLS)))

        self.app.push_screen(
            InputDialog("Number", f"From 0 to {CELLS}:", answered, str(self.count))
        )

    def _deal_for(self, number: int) -> None:
        self._keep_drawing()
        self.query_one(CardEditor).card = cards_up_to_full(number, 1, self._deal)[0]
        self.redraw()
