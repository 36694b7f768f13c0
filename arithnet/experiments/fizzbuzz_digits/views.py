"""A reader's states as a figure."""

from arithnet.experiments.fizzbuzz_digits.reader import StateTable, state_name
from arithnet.figures.data import Table


def states_figure(table: StateTable, divisor: int) -> Table:
    return Table(
        f"States of the reader for {divisor}",
        ["state", "says", *"0123456789"],
        [
            [state_name(state), "yes" if table.says_yes[state] else "no", *map(state_name, row)]
            for state, row in enumerate(table.after)
        ],
        note="Start at A. Each digit's column gives the next state.",
        name=f"states-{divisor}",
    )
