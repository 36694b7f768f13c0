"""Whether a table of states is right for every integer."""

from collections import deque

from arithnet.experiments.fizzbuzz_digits.reader import StateTable


def smallest_counterexample(table: StateTable, divisor: int) -> int | None:
    """The smallest number from 0 up that the table gets wrong, or None if there is none.

    What the table will say, and what is true, depend only on the pair (state, remainder). There
    are finitely many pairs, so visiting each reachable one covers all integers. The walk meets
    numbers in rising order. A negative number has the same digits, and the same truth.
    """
    if not table.says_yes[table.after[0][0]]:
        return 0
    visited: set[tuple[int, int]] = set()
    waiting = deque((digit, table.after[0][digit]) for digit in range(1, 10))
    while waiting:
        number, state = waiting.popleft()
        remainder = number % divisor
        if (state, remainder) in visited:
            continue
        visited.add((state, remainder))
        if table.says_yes[state] != (remainder == 0):
            return number
        waiting.extend((10 * number + digit, table.after[state][digit]) for digit in range(10))
    return None
