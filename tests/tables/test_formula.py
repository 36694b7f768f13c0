import math
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arithnet
from arithnet.calculator.exact import true_values
from arithnet.errors import ArithnetError
from arithnet.tables.formula import parse_formula
from arithnet.text.expressions import parse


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
        ("sin(x)^2 + sin x^2", math.sin(3) ** 2 + math.sin(9)),
        ("sin x cos x", math.sin(3) * math.cos(3)),
        ("2|x - |1 - x||", 2),
        ("2x1", 6),
        ("x^(3^2)", 3**9),
        ("(x % 2) pi", math.pi),
        ("[x + 1]x⁻¹", 4 / 3),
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
        ("1/2x", "ambiguous"),
        ("e^2x", "could be"),
        ("sin 2x", "brackets"),
        ("sinx", r"sin\(x\)"),
        ("sqr(x)", "Did you mean 'sqrt'"),
        ("0,5*x", "point for decimals"),
        ("(x + 1", "character 1: this bracket is never closed"),
        ("y = x +", "character 7: a number is missing"),
        ("2 + 2", "no variable"),
        ("max(x)", "two values"),
        ("max(x, 1, 2)", "two values"),
        ("sin(x, 2)", "comma"),
        ("x²3", "ambiguous"),
        ("__import__('os')", "'_' is not a digit"),
        ("x.real", "character 2"),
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


def test_whatever_the_calculator_works_out_is_the_same_in_a_formula():
    rng, compared = random.Random(0), 0
    tokens = [*"22337+-*/%^()[] ²:·÷−", "**", "⁻¹", ".5", "1e1", "٣"]
    for _ in range(10_000):
        text = "".join(rng.choices(tokens, k=rng.randint(2, 6)))
        try:
            wanted = true_values(parse(text))[-1]
        except ArithnetError:
            continue
        if abs(wanted) < 1e30:
            compared += 1
            assert parse_formula(f"{text} + t").at(np.zeros((1, 1))) == pytest.approx(float(wanted))
    assert compared > 500


@pytest.mark.parametrize(
    ("text", "stored_at_two"),
    [("x^3^2", 512), ("(x+1]", 3), ("2x3", 4), ("3x2+1", 7), ("x % -3", -1), ("7 % 2(x)", 2)],
)
def test_an_ambiguous_formula_is_refused_when_typed_and_keeps_its_meaning_when_stored(
    text, stored_at_two
):
    with pytest.raises(ArithnetError, match="At character"):
        arithnet.start("fit", formula=text)
    saved = arithnet.start("fit", formula="x").checkpoint()
    recipe = saved.recipe._replace(settings=saved.recipe.settings | {"formula": text})
    saved._replace(recipe=recipe).save("old")
    arithnet.load("old").checkpoint().save("again")
    formula = arithnet.load("again").task.examples.rows.formula
    assert formula.at(np.array([[2.0]])) == pytest.approx([stored_at_two])
