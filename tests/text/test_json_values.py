from http import HTTPStatus
from pathlib import Path

import numpy as np
import pytest

from arithnet.tables.formula import StoredFormula
from arithnet.text.json_values import json_ready


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (StoredFormula("x^2"), "x^2"),
        (Path("lab.csv"), "lab.csv"),
        (HTTPStatus.OK, 200),
        (np.int64(3), 3),
        (np.float32(0.5), 0.5),
        (np.float64("inf"), None),
        (True, True),
    ],
)
def test_a_value_gets_exactly_one_of_jsons_types(given, expected):
    (ready,) = json_ready({"a": (given,)})["a"]
    assert (ready, type(ready)) == (expected, type(expected))
