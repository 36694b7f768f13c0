import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arithnet.errors import ArithnetError
from arithnet.tables.formula import parse_formula


@pytest.mark.parametrize(
    ("text", "at_three"),
    [
        ("x^2", 9),
        ("y = x² − 2x", 3),
        ("-x**2", -9),
        ("2^-x", 1 / 8),
        ("2^x^2", 512),
        ("f(t) = 2(t + 1)(t - 1)", 16),
        ("3 sin x + ln(e)", 3 * math.sin(3) + 1),
        ("2π√(L/9.81)", 2 * math.pi * math.sqrt(3 / 9.81)),
        ("|1 - x| × max(x, 5) ÷ 4", 2.5),
        ("1e-1x % 0.2", 0.1),
        ("12/x/2", 2),
        ("πr²", 9 * math.pi),
    ],
)
def test_a_formula_as_it_is_typed(text, at_three):
    assert parse_formula(text).at(np.array([[3.0]])) == pytest.approx([at_three])


def test_variables_come_in_order_and_the_left_side_names_the_result():
    assert parse_formula("F = m*a + m")[:2] == ("F", ("m", "a"))
    assert parse_formula("x*y").result == "result"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1/2x", "could be"),
        ("e^2x", "could be"),
        ("sin 2x", "brackets"),
        ("sinx", r"sin\(x\)"),
        ("sqr(x)", "Did you mean 'sqrt'"),
        ("0,5*x", "point for decimals"),
        ("(x + 1", "closing"),
        ("x +", "ends too soon"),
        ("2 + 2", "no variable"),
        ("max(x)", "two values"),
        ("__import__('os')", "cannot have"),
        ("x.real", "cannot have"),
        ("x" * 201, "200 characters"),
    ],
)
def test_a_bad_formula_gets_a_message(text, message):
    with pytest.raises(ArithnetError, match=message):
        parse_formula(text)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"x9.e+-*/^()|,= ²", "sin", "max", "٣"]), max_size=12))
def test_any_text_is_a_formula_or_a_message(tokens):
    try:
        formula = parse_formula("".join(tokens))
    except ArithnetError:
        return
    assert formula.at(np.ones((3, len(formula.variables)))).shape == (3,)
