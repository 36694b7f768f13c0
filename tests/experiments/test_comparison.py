import math
from dataclasses import replace

import pytest

import arithnet
from arithnet.experiments import catalogue
from arithnet.experiments.comparison import Comparison, KeptRun
from arithnet.runs.results import Score
from arithnet.runs.shipped import shipped_path
from arithnet.text.formatting import measured
from tests.helpers import small_run


def kept(experiment, seed=0, **changes):
    run = small_run(experiment, seed, **changes)
    return KeptRun(run.recipe, run.finish())


def sentence(now, *pinned):
    return Comparison(now, dict(zip("ABC", pinned, strict=False))).sentence()


@pytest.mark.parametrize("experiment", catalogue.all_experiments())
def test_every_experiment_compares_two_seeds_by_their_unseen_scores(experiment):
    runs = kept(experiment, 0), kept(experiment, 1)
    said = sentence(*runs)
    for name, run in zip(("this run (seed 0)", "A (seed 1)"), runs, strict=True):
        score = run.snapshot.main_score
        assert f"{measured(score.measure, score.unseen)} for {name}" in said


@pytest.mark.parametrize(
    ("measure", "unseen", "start"),
    [
        ("error", [1, 2], "This run did better"),
        ("error", [2, 0], "A did better"),
        ("accuracy", [0.4, 0.9], "A did better"),
        ("accuracy", [1, 0.99], "This run did better"),
        ("error", [5, 5.05], "This run and A did about equally well"),
        ("error", [0, 0], "This run and A did about equally well"),
        ("error", [9, 2, 2], "A and B did best, about equally"),
        ("error", [9, 3, 2], "B did best"),
        ("error", [math.nan, 1e9], "A did better"),
        ("error", [math.nan, math.inf], "No run gives a number"),
    ],
)
def test_the_winner_goes_by_the_unseen_score_alone(measure, unseen, start):
    recipe, snapshot = kept("arithmetic")
    runs = (
        KeptRun(
            recipe._replace(seed=seed),
            replace(snapshot, main_score=Score("net", measure, -value, value)),
        )
        for seed, value in enumerate(unseen)
    )
    assert sentence(*runs).startswith(start)


@pytest.mark.parametrize(
    ("experiment", "change"),
    [
        ("arithmetic", {"op": "add"}),
        ("arithmetic", {"test_range": (2, 60)}),
        ("identity", {"test_limit": 6}),
        ("fit", {"formula": "2x"}),
        ("fit", {"unseen_share": 0.5}),
        ("clock", {"modulus": 7}),
    ],
)
def test_a_run_with_another_test_is_not_compared(experiment, change):
    said = sentence(kept(experiment), kept(experiment, **change))
    assert said == "Not compared: A (other data)."


def test_a_run_of_another_experiment_is_neither_compared_nor_shown():
    comparison = Comparison(kept("fit"), {"A": kept("clock")})
    assert comparison.sentence() == "Not compared: A (clock)."
    assert comparison.shown == {}


def test_an_unfinished_run_and_one_changed_by_hand_are_named_so():
    run = small_run("arithmetic", unit="linear")
    run.step(3)
    run.change_by_hand({"weight[0,0,0]": 2})
    said = sentence(KeptRun(run.recipe, run.snapshot()), kept("arithmetic", unit="linear"))
    assert said.startswith("So far, ")
    assert "for this run (changed by hand, at step 3)" in said


def test_a_q_net_that_has_not_come_to_products_has_no_score():
    run = small_run("qnet")
    run.step()
    said = sentence(KeptRun(run.recipe, run.snapshot()), kept("qnet"))
    assert said == "This run has no score to compare yet."


def test_the_adder_that_is_right_at_more_lengths_wins():
    runs = [arithnet.load(shipped_path(name)) for name in ("gpt-columns", "gpt")]
    now, pinned = (KeptRun(each.recipe, each.snapshot()) for each in runs)
    assert sentence(now, pinned).startswith("This run did better")


def test_scores_of_different_networks_are_named():
    said = sentence(kept("identity", networks="NAC"), kept("identity", networks="Tanh,NAC"))
    assert "the NAC of this run" in said
    assert "Tanh MLP of A" in said
