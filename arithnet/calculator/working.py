"""The working, laid out as it would be on paper."""

from collections.abc import Sequence

from arithnet.calculator.facts import Fact

FACTS_LISTED = 8


def _listed(facts: Sequence[Fact]) -> str:
    """Facts as text. When there are too many to list, the wrong ones come first."""
    if len(facts) <= FACTS_LISTED:
        return ", ".join(map(str, facts))
    first = sorted(facts, key=lambda fact: fact.correct)[:FACTS_LISTED]
    return f"{_listed(first)} and {len(facts) - FACTS_LISTED} more"


class Working:
    """A record of the facts that were used and, with `write`, of the lines written."""

    def __init__(self, write: bool) -> None:
        self.write = write
        self.lines: list[str] = []
        self.facts: set[Fact] = set()

    def add_note(self, text: str) -> None:
        if self.write:
            self.lines += [text, ""]

    def column_sum(self, a: str, sign: str, b: str, result: str, facts: Sequence[Fact]) -> None:
        self._columns([(a, ()), (f"{sign} {b.rjust(len(a))}", ()), ("", ()), (result, facts)])

    def long_product(
        self,
        a: str,
        b: str,
        rows: Sequence[tuple[str, Sequence[Fact]]],
        total: str,
        facts: Sequence[Fact],
    ) -> None:
        partial = [(row + " " * place, used) for place, (row, used) in enumerate(rows)]
        summed = [("", ()), (total, facts)] if len(rows) > 1 else []
        self._columns([(a, ()), (f"× {b.rjust(len(a))}", ()), ("", ()), *partial, *summed])

    def long_division(
        self,
        dividend: str,
        divisor: str,
        steps: Sequence[tuple[str, int, str, str]],
        facts: Sequence[Fact],
    ) -> None:
        self.facts.update(facts)
        if not self.write:
            return
        self.lines.append(f"  {dividend} ÷ {divisor}, bringing down one digit at a time")
        for index, (part, times, multiple, remainder) in enumerate(steps):
            if index == len(dividend):
                self.lines.append("  . (the decimal point)")
            working = f"{part} − {multiple} = {remainder}" if times else f"{part} is too small"
            self.lines.append(f"  {times}   {working}")
        self.lines += [f"  using {_listed(facts)}", ""]

    def _columns(self, rows: Sequence[tuple[str, Sequence[Fact]]]) -> None:
        """Right-aligned rows, each with its facts beside it. An empty row is a rule."""
        for _, facts in rows:
            self.facts.update(facts)
        if self.write:
            width = max(len(row) for row, _ in rows)
            for row, facts in rows:
                self.lines.append(f"  {row or '─' * width:>{width}}   {_listed(facts)}".rstrip())
            self.lines.append("")
