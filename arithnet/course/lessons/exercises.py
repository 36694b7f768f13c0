"""The optional code exercises. A lesson file only names one, and never holds code that is run."""

from typing import NamedTuple


class Exercise(NamedTuple):
    """A function to fill in, with its solution and its checks."""

    header: str  # imports, then the function's first line and docstring
    solution: str  # its body
    checks: dict[str, str]  # what is wrong if it fails -> an expression that must be true

    @property
    def starter(self) -> str:
        return f"{self.header}    ...  # Replace this line, and save the file.\n"

    @property
    def solved(self) -> str:
        return self.header + "".join(f"    {line}\n" for line in self.solution.splitlines())


# Checks can use `close(a, b)` and `np`, besides the student's function.
EXERCISES = {
    "nac-weight": Exercise(
        "from math import exp, tanh\n\n\ndef nac_weight(w_hat, m_hat):\n"
        '    """Return tanh(w_hat) * sigmoid(m_hat), where sigmoid(z) = 1 / (1 + exp(-z))."""\n',
        "return tanh(w_hat) / (1 + exp(-m_hat))",
        {
            "nac_weight(20, 20) should be 1": "close(nac_weight(20, 20), 1)",
            "nac_weight(-20, 20) should be -1": "close(nac_weight(-20, 20), -1)",
            "nac_weight(20, -20) should be 0": "close(nac_weight(20, -20), 0)",
            "nac_weight(1, 0) should be about 0.381": "close(nac_weight(1, 0), 0.380797)",
        },
    ),
    "nalu-forward": Exercise(
        "from math import exp, log\n\n\ndef nalu(a, b, w_a, w_b, gate):\n"
        '    """Return gate * total + (1 - gate) * product.\n\n'
        "    total is w_a * a + w_b * b. product is exp of the same sum, taken over\n"
        '    log(abs(a)) and log(abs(b)).\n    """\n',
        "total = w_a * a + w_b * b\n"
        "product = exp(w_a * log(abs(a)) + w_b * log(abs(b)))\n"
        "return gate * total + (1 - gate) * product",
        {
            "With gate 1 and weights 1, 1 it should add": "close(nalu(3, 4, 1, 1, 1), 7)",
            "With gate 0 it should multiply": "close(nalu(3, 4, 1, 1, 0), 12)",
            "With gate 0 and weights 1, -1 it should divide": "close(nalu(3, 4, 1, -1, 0), 0.75)",
            "Like a real NALU, it should make -3 * 4 into 12": "close(nalu(-3, 4, 1, 1, 0), 12)",
            "With gate 0.5 it should be halfway between": "close(nalu(3, 4, 1, 1, 0.5), 9.5)",
        },
    ),
    "card": Exercise(
        "import random\n\n\ndef card(n):\n"
        '    """Return a list of 100 zeros and ones, with n ones in random places."""\n',
        "cells = [1] * n + [0] * (100 - n)\nrandom.shuffle(cells)\nreturn cells",
        {
            "A card should have 100 cells": "len(card(3)) == 100",
            "card(n) should have n ones, and zeros elsewhere": (
                "all(sorted(card(n)) == [0] * (100 - n) + [1] * n for n in range(100))"
            ),
            "Two cards for 50 should differ": "list(card(50)) != list(card(50))",
        },
    ),
    "pca": Exercise(
        "import numpy as np\n\n\ndef first_component(points):\n"
        '    """Return the direction, of length 1, in which the rows of `points` spread most.\n\n'
        "    Subtract the mean row. np.linalg.svd of what is left gives three arrays, and the\n"
        '    rows of the third are the directions, the widest first.\n    """\n',
        "centred = points - points.mean(axis=0)\nreturn np.linalg.svd(centred)[2][0]",
        {
            "Points along (3, 4) should give (0.6, 0.8), or its opposite": (
                "close(np.abs(first_component(np.array([[-3.0, -4], [0, 0], [3, 4]]))), [0.6, 0.8])"
            ),
            "Moving all of the points should change nothing: subtract their mean": (
                "close(np.abs(first_component(np.array([[1.0, 50], [2, 50], [6, 50]]))), [1, 0])"
            ),
        },
    ),
}
