import click

from arithnet.cards import MAX_NUMBER, cards_for
from arithnet.cli.options import command, int_option, int_range, seed_option
from arithnet.cli.showing import Display, display_options
from arithnet.figures.data import CardGrid


@command("cards 3", "cards 42 --count 6 --seed 1")
@click.argument("n", type=int_range(0, MAX_NUMBER))
@int_option("--count", 1, 10_000, "How many cards.", default=3)
@seed_option("Decides which cells are filled.")
@display_options
def cards(n: int, count: int, seed: int, display: Display) -> None:
    """Show quantity cards for N: a 10 by 10 grid with any N cells filled."""
    display.check_plot()
    dealt = cards_for(n, count, seed)
    figures = [CardGrid(f"Cards for {n}", dealt)]
    rows = dealt.astype(int).tolist()
    records = ({f"cell_{at}": cell for at, cell in enumerate(row)} for row in rows)
    display.print(figures, records, rows)
    display.save_plot(figures)
