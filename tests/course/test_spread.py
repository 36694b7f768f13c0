import pytest

from arithnet.course.grading.spread import Response, spread_figures
from arithnet.course.lessons.library import Library


def step(title):
    return next(each for each in Library([]).find("6").steps if each.title == title)


def test_a_right_fraction_is_plotted_as_the_percentage_it_stands_for():
    given = [Response("", text, {}) for text in ("8/15", "53.3", "53.3%", "0.533")]
    (chart,) = spread_figures(step("Doing nothing"), given, with_names=False)
    assert "All 4 are 53.3." in chart.note


@pytest.mark.parametrize("title", ["Rig a test", "Watch it happen"])
def test_the_accuracy_that_matters_comes_first_on_a_whole_scale(title):
    results = dict.fromkeys(step(title).result_names, 7.0)
    results |= {"nalu_accuracy": 0.25, "nalu_accuracy_unseen": 0.25, "nalu_accuracy_seen": 1.0}
    chart = spread_figures(step(title), [Response("", "", results)] * 2, with_names=False)[0]
    assert (chart.note, chart.x_range) == ("All 2 are 25.", (0, 100))
