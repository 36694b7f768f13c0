import json

import numpy as np
import pytest
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st

import arithnet
from arithnet.compare.playground import read_question, stages_of
from arithnet.errors import ArithnetError, CheckpointError
from arithnet.experiments import catalogue
from arithnet.experiments.adder.calculator import AdderCalculator
from arithnet.experiments.adder.model import SavedAdder
from arithnet.experiments.adder.proof import prove
from arithnet.experiments.adder.sums import draw_sums, random_digits
from arithnet.experiments.adder.text import DIRECTIONS, POSITIONS
from arithnet.serve.shared_training.hub import check_size
from tests.helpers import shipped, small_run

every_layout = pytest.mark.parametrize(
    "layout", [{"positions": p, "direction": d} for p in POSITIONS for d in DIRECTIONS], ids=str
)
# Runs of one digit make long carries.
numerals = st.lists(
    st.tuples(st.sampled_from("0123456789999"), st.integers(1, 60)), min_size=1
).map(lambda runs: "".join(digit * count for digit, count in runs)[:200])


@settings(max_examples=20, derandomize=True, deadline=None)
@given(numerals, numerals)
@example("9" * 1000, "1")
@example("1234567890" * 100, "8765432109" * 99 + "8765432110")
@example("0", "0")
def test_the_model_with_columns_adds_exactly(a, b):
    assert arithnet.calc(f"{a}+{b}", model="gpt-columns") == str(int(a) + int(b))


def test_the_plain_model_gives_its_own_answer_right_or_wrong(cli):
    assert arithnet.calc("482 + 977", model="gpt") == "1459"
    code, out, _ = cli("calc", "48210000+97700000", "--model=gpt", "--check", "--format=json")
    record = json.loads(out)
    assert (code, record["expected"], record["seen"]) == (1, "145910000", False)
    assert record["answer"].isdigit()


def test_it_knows_which_sums_it_trained_on():
    sums, calculator = draw_sums(3, 20_000, 0), AdderCalculator(shipped("gpt"))
    assert sums.seen[0].tolist() == [20, 683]  # as when the shipped models trained
    assert calculator.calculate("{}+{}".format(*sums.seen[-1])).seen
    assert not calculator.calculate("{}+{}".format(*sums.new[0])).seen
    assert {*map(frozenset, sums.seen.tolist())}.isdisjoint(map(frozenset, sums.new.tolist()))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *((each, "only adds two whole") for each in ("5", "3-1", "-3+1", "1+2+3", "1.5+2", "2*3")),
        ("12345678901+1", "up to 10 digits"),
        ("1" * 1001 + "+1", "limit of 1,000 digits"),
    ],
    ids=range(8),
)
def test_anything_else_is_refused(text, message):
    with pytest.raises(ArithnetError, match=message):
        arithnet.calc(text, model="gpt")


def test_the_shipped_model_is_proved(cli):
    code, out, _ = cli("prove", "--model=gpt-columns", "--format=json")
    record = json.loads(out)
    assert (code, record["proved"], record["windows"]) == (0, True, 20_100)
    assert record["least_margin"] > 1


def assert_really_wrong(cli, model):
    code, out, _ = cli("prove", "--model", model, "--format=json")
    record = json.loads(out)
    truth = str(sum(map(int, record["counterexample"].split("+"))))
    assert (code, record["proved"], record["expected"]) == (1, False, truth)
    assert arithnet.calc(record["counterexample"], model=model) == record["answer"] != truth
    return record


@pytest.mark.parametrize(
    "damage",
    [
        lambda name, array: (
            array[[0, 1, 2, 3, 4, 5, 6, 8, 7, 9, 10, 11]] if name == "tokens" else array
        ),
        lambda name, array: array * (name != "answer_side"),
        lambda name, array: array * np.nan,
    ],
)
def test_damaged_weights_give_wrong_answers_and_fail_the_proof(cli, altered, damage):
    assert assert_really_wrong(cli, altered("gpt-columns", damage))["wrong_windows"] > 0


def test_the_plain_model_can_have_no_proof(cli):
    assert "positions that it has never trained on" in assert_really_wrong(cli, "gpt")["reason"]
    backwards = small_run("adder", positions="columns", direction="first-first").checkpoint()
    assert "carry from any distance" in prove(SavedAdder.of(backwards)).obstacle


def test_at_any_length_a_digit_depends_on_its_window_alone():
    """Which is what the proof rests on. It must hold for any weights, so these are untrained."""
    adder = SavedAdder.of(small_run("adder", positions="columns").checkpoint())
    a, b = random_digits(50, 40, np.random.default_rng(0))
    text, answer = adder.layout.example(a, b)
    long = adder.predict(text[:, : 2 * 42 + 21], 40).scores  # of the digit in column 21
    short_a, short_b = (np.pad(each[:, 20:22], ((0, 0), (1, 0))) for each in (a, b))
    question = adder.layout.question(short_a, short_b)
    short = adder.predict(np.hstack([question, answer[:, 19:21]]), 3).scores
    np.testing.assert_allclose(long, short, atol=1e-12)


@every_layout
def test_numpy_scores_as_torch_does(layout):
    run = small_run("adder", learning_rate=0.1, **layout)
    adder = SavedAdder.of(run.checkpoint(run.finish()))
    text = run.task.unseen[6].text[:5]
    scores = run.task.scores(text, 7).detach().numpy()
    for digit in range(7):
        ours = adder.predict(text.numpy()[:, : text.shape[1] - 6 + digit], 6).scores
        np.testing.assert_allclose(ours, scores[:, digit], atol=1e-4)


@every_layout
def test_no_digit_of_the_answer_leaks_into_its_own_prediction(layout):
    task = small_run("adder", **layout).task
    text = task.seen.text
    before = task.scores(text, 4)
    for digit in range(3):
        changed = text.clone()
        changed[:, digit - 3 :] = (changed[:, digit - 3 :] + 1) % 10
        after = task.scores(changed, 4)
        assert torch.equal(after[:, : digit + 1], before[:, : digit + 1])
        assert not torch.equal(after[:, digit + 1], before[:, digit + 1])


def test_unseen_sums_do_not_touch_the_weights():
    first, second = small_run("adder"), small_run("adder")
    for batch in second.task.unseen.values():
        batch.answer.zero_()
    assert first.finish().metrics["gpt_loss_unseen"] != second.finish().metrics["gpt_loss_unseen"]
    np.testing.assert_equal(first.task.weights(), second.task.weights())


def test_the_playground_shows_each_digit_with_its_chances_and_heads():
    question = read_question("4821 + 977")
    models = {name: shipped(name) for name in ("gpt", "gpt-columns")}
    figures, metrics = question.put_to(models)
    assert (metrics["gpt_right"], metrics["gpt_columns_right"], metrics["length"]) == (0, 1, 4)
    heading, *first = figures[-1].lines[10:19]
    assert [len(each[-1].lines) for each in stages_of(figures)[:2]] == [19, 39]
    assert (heading, first[0]) == ("gpt-columns: units", "reads  04821+00977=")
    assert {digit for line in first[1:5] for digit in line[7:] if digit.isdigit()} == {"1", "7"}
    assert (first[-2].split()[9], first[-1]) == ("99", "writes 8 ✓")
    assert stages_of(figures)[-1] == figures


@pytest.mark.parametrize("changes", [{"heads": 5}, {"digits": 10**9}, {"positions": None}])
def test_garbled_settings_are_named_as_damage(changes):
    saved = shipped("gpt")
    recipe = saved.recipe._replace(settings=saved.recipe.settings | changes)
    with pytest.raises(CheckpointError, match="damaged"):
        SavedAdder.of(saved._replace(recipe=recipe))


@pytest.mark.parametrize(
    "recipe", [catalogue.plan("clock"), catalogue.plan("adder", {"positions": "columns"})]
)
def test_the_default_runs_fit_a_served_class(recipe):
    check_size(recipe)
    with pytest.raises(ArithnetError, match="shared trainers allow"):
        check_size(
            catalogue.replan(
                recipe,
                {"width": 512, "modulus": 97} if recipe.experiment == "clock" else {"width": 512},
            )
        )


@pytest.mark.parametrize(
    ("text", "written", "last"),
    [
        ("478+365", "3480", "thousands"),
        ("5+7", "2100", "thousands"),
        ("9" * 8 + "+1", "000000001", "10^8"),
    ],
)
def test_the_working_says_in_what_order_the_digits_come(text, written, last):
    working = AdderCalculator(shipped("gpt-columns")).calculate(text, explain=True).working
    assert working[:3] == [f"Units come first: it wrote {written}.", "", "units"]
    assert working[-9].endswith(last)


def test_a_gpt_that_writes_the_largest_place_first_says_so():
    saved = small_run("adder", direction="first-first").checkpoint()
    working = AdderCalculator(saved).calculate("478+365", explain=True).working
    assert (working[0][:16], working[2]) == ("Units come last:", "thousands")
