from pathlib import Path

import click

from arithnet.cards import MAX_NUMBER, cards_for
from arithnet.cli.options import (
    command,
    int_option,
    int_range,
    output_options,
    seed_option,
)
from arithnet.cli.output import print_json, print_records
from arithnet.cli.saving import check_plot, plot_option, save_plot
from arithnet.figures.data import CardGrid
from arithnet.figures.printing import print_figures


@command("cards 3", "cards 42 --count 6 --seed 1")
@click.argument("n", type=int_range(0, MAX_NUMBER))
@int_option("--count", 1, 10_000, "How many cards.", default=3)
@seed_option("Decides which cells are filled.")
@plot_option
@output_options
def cards(n: int, count: int, seed: int, plot: Path | None, form: str, ascii: bool) -> None:
    """Show quantity cards for N: a 10 by 10 grid with any N cells filled."""
    check_plot(plot)
    dealt = cards_for(n, count, seed)
    figures = [CardGrid(f"Cards for {n}", dealt)]
    rows = dealt.astype(int).tolist()
    if form == "json":
        print_json(rows)
    elif form == "csv":
        print_records(form, ({f"cell_{at}": cell for at, cell in enumerate(row)} for row in rows))
    else:
        print_figures(figures, ascii=ascii)
    save_plot(figures, plot)
