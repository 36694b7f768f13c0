import random
import re
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arithnet.calculator.facts import DigitFacts
from arithnet.compare.playground import read_question
from arithnet.errors import ArithnetError
from arithnet.experiments.qnet.calculator import Calculator
from arithnet.experiments.qnet.model import SavedQNet
from tests.helpers import shipped

PRODUCT, PAPER = SavedQNet.open("product"), SavedQNet.open("paper")
COLUMNS, LATENT = Calculator(PRODUCT), Calculator(PRODUCT, "latent")


def random_expression(rng, depth):
    """Its text, value, and how tightly its top operator binds."""
    if depth == 0 or rng.random() < 0.2:
        digits = "".join(rng.choices("00123456789999", k=rng.randint(1, 7)))
        point = rng.randint(0, 2 * len(digits))
        text = f"{digits[:point]}.{digits[point:]}" if point < len(digits) else digits
        return (f"-{text}", -Fraction(text), 3) if rng.random() < 0.3 else (text, Fraction(text), 3)
    (left, a, a_binds), (right, b, b_binds) = (random_expression(rng, depth - 1) for _ in range(2))
    sign = rng.choice("+-*/" if b else "+-*")
    binds = 1 if sign in "+-" else 2
    left, right = (
        f"({left})" if a_binds < binds else left,
        f"({right})" if b_binds <= binds else right,
    )
    return (
        f"{left}{sign}{right}",
        a / b if sign == "/" else {"+": a + b, "-": a - b, "*": a * b}[sign],
        binds,
    )


def test_thousands_of_expressions_match_exact_arithmetic():
    rng = random.Random(0)
    for _ in range(3000):
        text, value, _ = random_expression(rng, 3)
        if "/" in text:
            value = Fraction(int(value * 10**10), 10**10)
        result = COLUMNS.calculate(text)
        assert Fraction(result.answer) == value
        assert result.correct


@given(
    st.integers(-99, 99).filter(bool),
    st.integers(-9, 30),
    st.integers(0, 10**30),
    st.integers(1, 10**9),
)
def test_powers_and_remainders_match_exact_arithmetic(base, exponent, dividend, divisor):
    power, remainder = (
        COLUMNS.calculate(text) for text in (f"({base})^{exponent}", f"{dividend}%{divisor}")
    )
    assert Fraction(power.answer) == Fraction(int(Fraction(base) ** exponent * 10**10), 10**10)
    assert int(remainder.answer) == dividend % divisor
    assert power.correct
    assert remainder.correct


def test_powers_and_remainders_come_from_the_network(altered):
    assert not Calculator(PAPER).calculate("9^2").correct
    path = altered("qnet-product", lambda name, w: 1.3 * w if ".sub.linear" in name else w)
    assert not Calculator(SavedQNet.open(path)).calculate("89 % 30").correct


def test_thousand_digit_results():
    rng = random.Random(1)
    a, b = rng.randrange(10**499, 10**500), rng.randrange(4 * 10**499, 10**500)
    assert COLUMNS.calculate(f"{a}*{b}").answer == str(a * b)
    assert COLUMNS.calculate(f"{a * b}/{b}").answer == str(a)
    assert COLUMNS.calculate("9" * 999 + "+1").answer == "1" + "0" * 999
    assert COLUMNS.calculate("9" * 1000 + "/7*7").answer == "9" * 1000


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("128 × 256", "32768"),
        ("7x8 =", "56"),
        ("=7·8", "56"),
        ("84 ÷ 2 : 3", "14"),
        ("−3 – 4", "-7"),
        ("2(3+4)", "14"),
        ("(2)(3)4", "24"),
        ("[1+2]*{3}", "9"),
        (".5+5.", "5.5"),
        ("１２＋（３）", "15"),
        ("٣+٤", "7"),
        ("1/3*3", "1"),
        ("-2/3", "-0.6666666666"),
        ("0.000001*0.000001", "0.000000000001"),
        ("--5", "5"),
        ("-0", "0"),
        ("2*-+3", "-6"),
        ("007.50", "7.5"),
        ("2^10", "1024"),
        ("2**3 + 12²", "152"),
        ("-2^2", "-4"),
        ("(-2)^3", "-8"),
        ("2^-2*3", "0.75"),
        ("0.5^(40/2)", "0.00000095367431640625"),
        ("7^0", "1"),
        ("2⁻² + 1.5e3", "1500.25"),
        ("17 % 5", "2"),
        ("1 + 34/2 % 5 * 3", "7"),
        pytest.param("(" * 100 + "1" + ")" * 100, "1", id="deepest"),
        pytest.param("+".join("1" * 5000), "5000", id="longest"),
        pytest.param("-" * 9999 + "1", "-1", id="signs"),
    ],
)
def test_what_people_type(typed, answer):
    assert COLUMNS.calculate(typed, explain=True).answer == answer


@pytest.mark.parametrize(
    ("typed", "place", "cause"),
    [
        ("1/(2-2)", "1>>/<<", "division by zero"),
        ("2*(3+4", "2*>>(<<", "never closed"),
        ("(3+4]", "4>>]<<", "no opening"),
        ("3+$4", ">>$<<", "not a digit"),
        ("1,000+1", "1>>,<<", "ambiguous"),
        ("3,5", "3>>,<<", "ambiguous"),
        ("1 000", ">>0<<00", "ambiguous"),
        ("6/2(1+2)", "2>>(<<", "ambiguous"),
        ("2x+3", "x>>+<<", "ambiguous"),
        ("2²3", "²>>3<<", "ambiguous"),
        ("1e1000", ">>1<<", "1,000 digits"),
        ("2^3^2", "3>>^<<", "ambiguous"),
        ("2²^-1", "²>>^<<", "ambiguous"),
        ("2**0.5", "2>>*<<", "whole number"),
        ("0^-1", ">>^<<", "division by zero"),
        ("9^9999999999", ">>^<<", "1,000 digits"),
        ("10^1000", ">>^<<", "1,000 digits"),
        ("(2/2)^99999", ">>^<<", "unreduced fraction"),
        ("5 % 0", ">>%<<", "division by zero"),
        ("-7 % 2", ">>%<<", "from 0 up"),
        ("7.5 % 2", ">>%<<", "whole numbers"),
        ("200 * 10%", ">>%<<", "For a percentage"),
        ("50%+2", ">>+<<", "For a percentage"),
        ("1.2.3", "2>>.<<", "one point"),
        ("3+", ">>+<<", "missing"),
        ("()", "(>>)<<", "missing"),
        ("1+1=2", ">>=<<", "only stand at the end"),
        ("1+\x1b[2J", ">>\\x1b<<", "not a digit"),
        pytest.param("(" * 101 + "1" + ")" * 101, "character 101", "100 levels", id="deep"),
        pytest.param("1+" * 5000 + "1", "character 10,001", "10,000 characters", id="long"),
        pytest.param("9" * 1001, "character 1:", "1,000 digits", id="operand"),
        pytest.param("9" * 1000 + "+1", "character 1,001", "1,000 digits", id="result"),
    ],
)
def test_errors_point_at_the_place(typed, place, cause):
    with pytest.raises(ArithnetError, match=cause) as error:
        COLUMNS.calculate(typed)
    assert place in str(error.value)
    assert len(str(error.value).splitlines()) == 2


def test_a_fraction_past_the_limit_is_refused_before_the_network_is_asked(monkeypatch):
    monkeypatch.setattr(DigitFacts, "ask", lambda *question: pytest.fail("it began to work"))
    with pytest.raises(ArithnetError, match="unreduced fraction is past the limit of 3,000"):
        COLUMNS.calculate("+".join(f"1/{n}" for n in range(1, 1300)))


@settings(max_examples=400)
@given(
    st.text("0123456789+-*/(). x=,²é^%", max_size=14),
    st.sampled_from([PRODUCT, PAPER]),
    st.booleans(),
)
def test_any_text_gets_an_answer_or_a_message(text, model, latent):
    try:
        result = Calculator(model, "latent" if latent else "columns").calculate(text, explain=True)
    except ArithnetError as error:
        expected = r"At character \d+: \S.*\n  .*>>.+<<|The expression is empty|With this"
        assert re.match(expected, str(error))  # noqa: PT017
    else:
        assert Decimal(result.answer).is_finite()


@pytest.mark.parametrize(
    ("operation", "expression"),
    [("add", "37+48"), ("sub", "81-37"), ("mul", "7*8"), ("sub", "84/7")],
)
@pytest.mark.parametrize("method", ["columns", "latent"])
def test_damage_to_one_module_spoils_its_operation(altered, operation, expression, method):
    path = altered("qnet-product", lambda name, w: 1.3 * w if f".{operation}.linear" in name else w)
    calculator = Calculator(SavedQNet.open(path), method)
    if method == "columns" or "/" not in expression:
        assert not calculator.calculate(expression).correct
    assert calculator.calculate("2+3" if operation != "add" else "2*3").correct


def test_every_procedure_ends_whatever_the_facts_are(altered):
    rng, texts = np.random.default_rng(0), random.Random(0)
    path = altered("qnet-product", lambda _, w: w + np.float32(0.02 * rng.normal(size=w.shape)))
    calculator, wrong = Calculator(SavedQNet.open(path)), 0
    for _ in range(200):
        try:
            wrong += not calculator.calculate(random_expression(texts, 2)[0], explain=True).correct
        except ArithnetError as error:
            assert "makes this divisor zero" in str(error)  # noqa: PT017
    assert wrong > 100


def test_the_papers_wrong_facts_spread_and_are_marked():
    result = Calculator(PAPER).calculate("37*86", explain=True)
    assert not (result.correct)
    assert result.expected == "3182"
    assert any("7×8=" in line and "(wrong)" in line for line in result.working)


@pytest.mark.parametrize(
    ("method", "typed"), [("latent", "5-3"), ("columns", "5+-3"), ("columns", "6/3")]
)
def test_the_papers_model_refuses_subtraction(method, typed):
    with pytest.raises(ArithnetError, match="needs subtraction"):
        Calculator(PAPER, method).calculate(typed)


def test_long_multiplication_is_laid_out_as_on_paper():
    working = COLUMNS.calculate("128*256", explain=True).working
    columns = [line[:7] for line in working[:8]]
    assert columns == [
        "    128",
        "  × 256",
        "  ─────",
        "    768",
        "   640 ",
        "  256  ",
        "  ─────",
        "  32768",
    ]


def test_the_tree_shows_the_network_beside_the_truth():
    result = LATENT.calculate("7*8+5", explain=True)
    assert result.working[2].split()[1] == "×"
    assert result.working[2].split()[3:] == ["56", "right,", "unseen"]
    assert float(result.working[2].split()[2]) == pytest.approx(56, abs=0.1)
    assert not (result.seen)
    assert LATENT.calculate("2*3+4").seen


def test_latent_warns_outside_its_range_and_refuses_what_has_no_card():
    assert "leaves 0 to 99" in LATENT.calculate("60+60-50").notes[0]
    for typed in ("100+1", "1.5+1", "-3+5", "6/3", "2^3", "7%2"):
        with pytest.raises(ArithnetError, match="columns method"):
            LATENT.calculate(typed)


@pytest.mark.parametrize(
    ("text", "method", "status"),
    [
        ("478213+365989", "columns", "only the single-digit facts were seen"),
        ("1.5+2.5", "columns", "only the single-digit facts were seen"),
        ("213*3", "columns", "only the single-digit facts were seen"),
        ("3*4+5", "latent", "only its separate steps were seen"),
        ("3*4", "columns", "seen"),
        ("20+4", "latent", "seen"),
        ("(7)", "latent", "seen"),
        ("78*9", "columns", "unseen"),
    ],
)
def test_the_playground_calls_a_question_seen_only_if_all_of_it_was(text, method, status):
    question = read_question(text)
    table = question.put_to({"product": shipped("qnet-product")}).figures[0]
    assert {row[1]: row[2] for row in table.rows}[method].endswith(f"  ({status})")
