import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from arithnet.experiments.fizzbuzz_digits.player import DigitPlayer, snap_reader
from arithnet.experiments.fizzbuzz_digits.proof import smallest_counterexample
from arithnet.experiments.fizzbuzz_digits.reader import StateTable
from arithnet.experiments.fizzbuzz_rules import CLASSIC, Rule, parse_rules
from arithnet.nn import DigitReader
from arithnet.runs import checkpoint
from tests.helpers import shipped

READERS = shipped("fizzbuzz-digits")


def truth(number, rules):
    return "".join(word for divisor, word in rules if number % divisor == 0) or str(number)


@settings(max_examples=60)
@given(
    start=st.integers(-3000, 3000) | st.integers(-(10**999), 10**999),
    count=st.sampled_from([1, 40, 2500]),
    divisors=st.lists(st.integers(2, 20), min_size=1, max_size=4),
)
def test_any_rules_on_any_numbers(start, count, divisors):
    rules = [Rule(divisor, f"W{divisor}é") for divisor in divisors]
    player, numbers = DigitPlayer(READERS, rules), range(start, start + count)
    expected = [truth(number, rules) for number in numbers]
    assert list(player.answers(numbers)) == expected
    assert "".join(player.text(numbers)) == "\n".join(expected) + "\n"


@pytest.mark.parametrize("divisor", range(2, 21))
def test_every_shipped_reader_is_proved(divisor):
    table = snap_reader(READERS, divisor)
    assert smallest_counterexample(table, divisor) is None
    assert smallest_counterexample(table, divisor + 1) == divisor


@given(st.data())
def test_the_counterexample_is_the_smallest(data):
    divisor = data.draw(st.integers(2, 13))
    after = [[(10 * state + digit) % divisor for digit in range(10)] for state in range(divisor)]
    states = st.integers(0, divisor - 1)
    after[data.draw(states)][data.draw(st.integers(0, 9))] = data.draw(states)
    table = StateTable(after, [state == 0 for state in range(divisor)])
    wrong = (n for n in range(20_000) if table.says_yes[table.read(str(n))] != (n % divisor == 0))
    assert smallest_counterexample(table, divisor) == next(wrong, None)


def test_the_numpy_reader_equals_the_torch_one():
    module = DigitReader(8, generator=torch.Generator().manual_seed(0))
    digits = np.random.default_rng(0).integers(0, 10, (50, 6))
    expected = module(torch.tensor(digits)).detach().numpy()
    np.testing.assert_allclose(module.in_numpy()(digits), expected, atol=1e-6)


def test_answers_follow_the_weights_and_not_the_divisors_name():
    swapped = {name.replace("7.", "3."): w for name, w in READERS.weights.items() if name[0] == "7"}
    player = DigitPlayer(READERS._replace(weights=swapped), CLASSIC[:1])
    assert list(player.answers(range(5, 8))) == ["5", "6", "Fizz"]


@pytest.mark.parametrize("noise", [0.3, 30, np.nan])
def test_damaged_weights_give_wrong_answers_by_every_route(altered, noise):
    rng = np.random.default_rng(0)
    path = altered("fizzbuzz-digits", lambda _, w: w + np.float32(noise * rng.normal(size=w.shape)))
    player, numbers = DigitPlayer(checkpoint.load(path), CLASSIC), range(-2100, 2100)
    answers = list(player.answers(numbers))
    assert answers != [truth(number, CLASSIC) for number in numbers]
    assert "".join(player.text(numbers)).splitlines() == answers
    assert [next(player.answers(range(n, n + 1))) for n in numbers[::97]] == answers[::97]


def test_seen_means_seen_by_any_reader():
    classic, with_eleven = (
        DigitPlayer(READERS, each) for each in (CLASSIC, [*CLASSIC, Rule(11, "x")])
    )
    assert [classic.saw(n) for n in (0, 999, -999, 1000)] == [True, True, True, False]
    assert with_eleven.saw(99_999)


@pytest.mark.parametrize("typed", ["3=Fizz, 5=Buzz", " 3 = Fizz;5=Buzz; ", "3=Fizz 5＝Buzz"])
def test_a_list_of_rules_as_typed(typed):
    assert parse_rules([typed]) == CLASSIC
