"""Each default preset makes its point, and the shipped checkpoints are what they claim."""

import numpy as np
import pytest

import arithnet
from arithnet.errors import ArithnetError
from arithnet.experiments import catalogue
from arithnet.experiments.catalogue import shipped_recipes
from arithnet.networks.operations import ACTIVATIONS
from arithnet.runs.shipped import shipped_path
from tests.helpers import shipped, small_run


def trained(experiment, **options):
    return arithnet.train(experiment, device="cpu", **options).snapshot()


@pytest.mark.slow
def test_mlps_copy_only_inside_their_range_while_the_units_go_on():
    metrics = trained("identity").metrics
    for name in map(str.lower, ACTIVATIONS):
        assert metrics[f"{name}_error_seen"] < 0.05
        assert metrics[f"{name}_error_unseen"] > 20 * metrics[f"{name}_error_seen"]
    assert metrics["tanh_error_unseen"] > 5
    assert max(metrics["nac_error_unseen"], metrics["nalu_error_unseen"]) < 0.01


@pytest.mark.slow
def test_the_nalu_memorises_fizzbuzz():
    snapshot = trained("fizzbuzz-nalu")
    metrics = snapshot.metrics
    assert metrics["nalu_accuracy_seen"] > 0.9
    assert metrics["nalu_accuracy_unseen"] < metrics["always_the_number_accuracy_unseen"] == 8 / 15
    assert "the examples, not the rule" in snapshot.summary


def test_digit_readers_find_minimal_tables_but_drift_when_run_freely():
    metrics = trained("fizzbuzz-digits").metrics
    assert [metrics[key] for key in ("states_3", "states_5", "proved_3", "proved_5")] == [
        3,
        2,
        1,
        1,
    ]
    assert metrics["reader_3_accuracy_seen"] == metrics["snapped_3_accuracy_unseen"] == 1
    assert metrics["reader_3_accuracy_unseen"] < 0.99


def test_the_posts_hundred_numbers_do_not_teach_three():
    assert trained("fizzbuzz-digits", preset="post", divisors=3).metrics["proved_3"] == 0


@pytest.mark.slow
def test_the_papers_qnet_adds_unseen_numbers_but_does_not_multiply_them():
    metrics = trained("qnet").metrics
    assert metrics["a_module_loss_unseen"] < 0.01
    assert min(metrics["q_net_sums_accuracy_unseen"], metrics["linear_sums_accuracy_unseen"]) > 0.99
    assert metrics["q_net_products_error_seen"] < 1
    assert min(metrics["q_net_products_error_unseen"], metrics["mlp_products_error_unseen"]) > 4


@pytest.mark.slow
def test_the_repaired_qnet_is_exact_from_a_fresh_seed():
    run = arithnet.train("qnet-product", seed=123, device="cpu")
    accuracies = [score.unseen for score in run.snapshot().scores if score.measure == "accuracy"]
    assert accuracies == [1] * 5
    assert run.inside()[0].rows[2] == ["products", "y ≈ 1.00·a·b + 0.00·a + 0.00·b + 0.00"]


@pytest.mark.slow
def test_without_the_product_term_it_cannot_multiply():
    metrics = trained("qnet-product", product_term=False, steps=900, cards=50).metrics
    assert metrics["q_net_products_error_unseen"] > 2


def test_a_dead_a_module_is_reported_and_the_safe_start_prevents_it():
    options = {"seed": 1, "steps": 300, "a_share": 0.99, "cards": 20}
    assert "A-module is dead" in trained("qnet", safe_start=False, **options).summary
    assert trained("qnet", **options).metrics["a_module_loss_unseen"] < 5


@pytest.mark.parametrize("experiment", ["qnet", "qnet-product"])
def test_unseen_problems_do_not_steer_a_qnet(experiment):
    runs = [small_run(experiment, patience=1, steps=60) for _ in range(2)]
    task = runs[1].task
    for tensor in (
        *task.data.decks["unseen"],
        *(each["unseen"].results for each in task.data.problems.values()),
    ):
        tensor.fill_(7)
    for run in runs:
        run.finish()
    np.testing.assert_equal(runs[0].task.weights(), task.weights())


def test_the_qnet_source_preset_has_the_papers_amounts_of_data():
    task = arithnet.start("qnet", preset="source", device="cpu").task
    assert [len(task.data.decks[side][0]) for side in ("seen", "unseen")] == [70_000, 30_000]
    sizes = [
        len(task.data.problems[op][side].results)
        for op in ("add", "mul")
        for side in ("seen", "unseen")
    ]
    assert sizes == [6250, 6250, 5000, 3200]
    assert task.settings.a_steps == 200 * 547


def test_a_nalu_asked_about_negative_products_says_why_it_fails():
    snapshot = trained("arithmetic", test_range="-6,6", steps=1000, learning_rate=0.1)
    assert "drops the sign" in snapshot.summary


def test_the_learned_formula_is_shown():
    run = arithnet.train("arithmetic", unit="nau", op="sub", train_range="-2,2", steps=600)
    assert run.inside()[0].rows == [["y ≈ 1.00·a − 1.00·b"]]


@pytest.mark.parametrize(("name", "recipe"), shipped_recipes().items())
def test_a_shipped_checkpoint_has_its_rebuild_recipe_and_its_stated_scores(name, recipe):
    saved = shipped(name)
    assert catalogue.stored_recipe(saved) == recipe
    measured = catalogue.reopen(saved).snapshot().metrics
    assert measured == pytest.approx(saved.metrics, rel=0.02, abs=0.005)


def test_shipped_checkpoints_are_small():
    assert sum(shipped_path(name).stat().st_size for name in shipped_recipes()) < 5e6


@pytest.mark.parametrize(
    ("key", "typed", "value"),
    [
        ("STEPS", "1,000", 1000),
        ("steps", "1e3", 1000),
        ("steps", " １ 000 ", 1000),
        ("learning-rate", "0,001", 0.001),
        ("lr", ".5", 0.5),
        ("op", "MUL", "mul"),
        ("train_range", "[−2, 1.5]", (-2, 1.5)),
        ("train_range", "-2..-1", (-2, -1)),
        ("train_range", "0,5; 1,5", (0.5, 1.5)),
    ],
)
def test_settings_are_read_as_people_type_them(key, typed, value):
    assert value in catalogue.plan("arithmetic", {key: typed}).settings.values()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"steps": "0"}, "steps: '0' is outside the range 1 to"),
        ({"steps": "1.000"}, "ambiguous"),
        ({"steps": "2²"}, "not a whole number"),
        ({"steps": "1e999999999"}, "outside the range"),
        ({"steps": True}, "not a whole number"),
        ({"learning_rate": "nan"}, "not a number"),
        ({"learning_rate": "1,000"}, "ambiguous"),
        ({"step": "5"}, "Did you mean 'steps'"),
        ({"train_range": "1,1,1,2"}, "not two numbers"),
        ({"train_range": "2,1"}, "lower to higher"),
        ({"train_range": "0,9"}, "nothing is unseen"),
    ],
)
def test_bad_settings_are_refused_by_name(changes, message):
    with pytest.raises(ArithnetError, match=message):
        catalogue.plan("arithmetic", changes)
