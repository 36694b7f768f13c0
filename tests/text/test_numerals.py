from fractions import Fraction

import pytest

from arithnet.course.lessons.typed_answers import TypedAnswer, read_quantity
from arithnet.errors import ArithnetError
from arithnet.tables.reading import read_mapping
from arithnet.text.parsing import parse_float, parse_int, parse_quantity, read_numeral


@pytest.mark.parametrize(
    ("typed", "readings"),
    [
        ("25", {".": 25, ",": 25}),
        ("1 000", {".": 1000, ",": 1000}),
        ("1,000", {".": 1000, ",": 1}),
        ("1.000", {".": 1, ",": 1000}),
        ("0,125", {",": 0.125}),
        ("1,000,000", {".": 1e6}),
        ("-$1.234,5", {",": -1234.5}),
    ],
)
def test_a_numeral_has_a_reading_for_each_decimal_mark_that_makes_sense(typed, readings):
    assert {mark: float(each) for mark, each in read_numeral(typed).readings.items()} == readings


@pytest.mark.parametrize(
    "typed",
    [
        *("-1500", "−１５００", "-١٥٠٠", "- 1 500", "-1’500", "-1,500.0", "-1.500,0", "-1,5E+03"),
        *("-1.5 × 10³", "-1.5*10**3", "-15x10^(2)", "-1 500 000e-3"),
    ],
)
def test_a_setting_a_cell_and_an_answer_read_a_number_alike(typed):
    cell = read_mapping({"y": [typed]}).columns[0].values[0]
    assert parse_float(typed) == cell == read_quantity(typed).value == -1500


@pytest.mark.parametrize("typed", ["", "--5", "1.2.3", "2 3", "2. 500", "1/0", "1/2/3", "2²"])
def test_what_is_no_number_is_none_to_any_of_them(typed):
    assert read_quantity(typed) is None
    assert read_mapping({"y": [typed]}).numeric == []
    for parse in (parse_int, parse_float, parse_quantity):
        with pytest.raises(ArithnetError, match="is not a"):
            parse(typed)


def test_each_chooses_its_own_reading():
    assert (parse_int("1,000"), parse_int("10^3"), parse_float("1.000")) == (1000, 1000, 1)
    assert parse_float("1,250e-3") == 0.00125
    assert parse_quantity("25 %") == parse_quantity("1/4") == 0.25
    for parse, typed in [(parse_int, "1.000"), (parse_float, "1,000"), (parse_float, "1/1,000")]:
        with pytest.raises(ArithnetError, match="ambiguous"):
            parse(typed)


def test_a_list_is_not_taken_for_one_number():
    assert TypedAnswer("1,10,100").accepts("1, 10, 100")
    with pytest.raises(ArithnetError, match="not a whole number"):
        parse_int("1,10,100")


def test_a_divisor_is_read_as_carefully_as_any_number():
    assert read_quantity("1/1 000").value == Fraction(1, 1000)
    assert not TypedAnswer("1").accepts("1/1,000")
    assert read_quantity("1/2 × 10^3") is None
    assert read_quantity("1/1e999999999") is None
