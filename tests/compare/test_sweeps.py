import json

import pytest

import arithnet
from arithnet.figures.draw import draw
from tests.helpers import SMALL, small_run

SETTINGS = {**SMALL["identity"], "networks": "ReLU"}
OPTIONS = [f"--set={key}={value}" for key, value in SETTINGS.items()]


@pytest.mark.usefixtures("thread_worker")
def test_each_row_is_the_run_that_it_names(cli):
    words = ["train", "identity", *OPTIONS, "--sweep=width=8,2", "--seeds=2", "--seed=5"]
    rows = json.loads(cli(*words, "--device=cpu", "--format=json").out)
    assert [(row["width"], row["seed"]) for row in rows] == [(8, 5), (8, 6), (2, 5), (2, 6)]
    alone = small_run("identity", seed=6, networks="ReLU", width=2).finish().metrics
    assert alone.items() <= rows[3].items()
    swept = arithnet.sweep("identity", "width", [8, 2], seeds=2, seed=5, device="cpu", **SETTINGS)
    assert swept.rows == rows
    (chart,) = swept.charts()
    assert chart.series[1].y[1] == pytest.approx(sum(r["relu_error_unseen"] for r in rows[2:]) / 2)
    assert ["8", "2"] in ["".join(s.text for s in line).split() for line in draw(chart, 60)]


def test_values_may_be_names_or_ranges():
    units = arithnet.sweep("arithmetic", "unit", "nau, nmu", **SMALL["arithmetic"])
    assert [len(each.x) for each in units.charts()[0].series] == [2, 2]
    ranges = arithnet.sweep("arithmetic", "test-range", "2,3; 2,9", **SMALL["arithmetic"])
    assert [row["test_range"] for row in ranges.rows] == [(2, 3), (2, 9)]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--sweep=width"], "has no '='"),
        (["--sweep=widht=1,2"], "Did you mean 'width'"),
        (["--sweep=width=2,2"], "two different values"),
        (["--sweep=width=2,0"], "outside the range"),
        (["--sweep=test_limit=30,1"], "must be above train_limit"),
        (["--sweep=width=1,2", "--seeds=501"], "up to 1,000 runs"),
        (["--sweep=width=1,2", "--out=a"], "saves one run"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_run(cli, words, cause):
    code, _, err = cli("train", "identity", *words)
    assert (code, cause in err, "Training" in err) == (2, True, False)
