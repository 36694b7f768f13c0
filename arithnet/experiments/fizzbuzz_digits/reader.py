"""A trained digit reader, snapped to a table of states."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arithnet.networks.digit_reader import DigitReader, check_shortcuts
from arithnet.networks.operations import Array
from arithnet.runs.checkpoint import Checkpoint

YES_ABOVE = 0.5  # trained towards 1 for divisible and 0 for not
MAX_STATES = 200  # a good reader needs no more than its divisor; a bad one has no bound


def state_name(state: int) -> str:
    """A, B, … Z, AA: letters, since a state is not a remainder until someone shows that it is."""
    laps, letter = divmod(state, 26)
    return (state_name(laps - 1) if laps else "") + chr(ord("A") + letter)


class StateTable(NamedTuple):
    """A finite machine that starts in state 0."""

    after: list[list[int]]  # [state][digit] -> state
    says_yes: list[bool]  # [state]

    def read(self, digits: str) -> int:
        return self.path(digits)[-1]

    def path(self, digits: str) -> list[int]:
        """Every state on the way, the start included."""
        states = [0]
        for digit in digits:
            states.append(self.after[states[-1]][int(digit)])
        return states

    def after_endings(self, length: int) -> NDArray[np.intp]:
        """(states, 10^length): where each state goes on each string of this many digits."""
        after = np.array(self.after)
        reached = np.arange(len(after))[:, None]
        for _ in range(length):
            reached = after[reached].reshape(len(after), -1)
        return reached


def saved_reader(checkpoint: Checkpoint, divisor: int) -> DigitReader:
    size = len(checkpoint.weight(f"{divisor}.start", None))
    return DigitReader(size).loaded(checkpoint.weight, f"{divisor}.")


@np.errstate(all="ignore")
def snap(reader: DigitReader) -> StateTable:
    """Merge the states whose rounded answers agree on every ending of up to two digits.

    Run freely, small errors add up digit by digit. Going back to the first state found with
    the same answers sheds them. Only the weights are used: the divisor is not known here.
    """
    check_shortcuts()
    endings = np.vstack(reader.endings(2))  # (111, size)

    def answers(states: Array) -> Array:
        return states @ endings.T > YES_ABOVE

    vectors = [reader.start]
    known = np.zeros((MAX_STATES, len(endings)), dtype=bool)
    known[0] = answers(reader.start)
    index = {known[0].tobytes(): 0}
    after = []
    for vector in vectors:  # which grows as states are found
        successors = vector @ reader.matrices  # (10, size)
        row = []
        for successor, said in zip(successors, answers(successors), strict=True):
            key = said.tobytes()
            if key not in index and len(vectors) < MAX_STATES:
                index[key], known[len(vectors)] = len(vectors), said
                vectors.append(successor)
            elif key not in index:  # the table is full, so take the closest state
                index[key] = int(np.count_nonzero(known != said, axis=1).argmin())
            row.append(index[key])
        after.append(row)
    return StateTable(after, known[: len(vectors), 0].tolist())
