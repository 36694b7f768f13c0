"""Things that once misled a reader of the charts."""

from dataclasses import replace

import numpy as np
import pytest

from arithnet import run_arena
from arithnet.compare.arena.figures import rate_charts
from arithnet.course.lessons.library import Library
from arithnet.experiments import catalogue
from arithnet.experiments.qnet.latent import share_text
from arithnet.figures.data import Chart, HeatMap, Series, SumTable
from arithnet.figures.draw import draw
from arithnet.figures.style import ChartStyle
from arithnet.runs.score_figures import loss_chart
from tests.helpers import small_run


def text_of(figure, width=60, height=16):
    return ["".join(part.text for part in line) for line in draw(figure, width, height)]


def test_exact_answers_never_share_a_column_on_two_rows():
    x = np.linspace(0, 81, 300)
    chart = Chart("", [Series("", x, x, "seen", joined=False)], against_truth=True)
    columns = [at for line in text_of(chart) for at, mark in enumerate(line) if mark == "o"]
    assert len(columns) == len(set(columns)) > 40


def test_a_first_frame_spans_the_run():
    assert small_run("arithmetic", steps=3000).snapshot().all_figures()[0].x_range == (0, 3000)


def test_a_neuron_with_no_activation_is_not_named_for_one():
    run = small_run("identity", networks="ReLU,NAC", layers=0)
    now = run.finish()
    figures = [*now.all_figures(), *run.inside(), *run.diagrams()]
    shown = " ".join([now.summary, *(line for each in figures for line in text_of(each))])
    assert ("ReLU" in shown, "+ examples" in shown) == (False, True)
    assert "relu_error_unseen" in now.metrics


def test_a_pinned_run_shows_on_top_of_an_equal_one():
    curves = small_run("arithmetic").finish().curves
    plot = "".join(text_of(loss_chart({"": curves, "A": curves}))[1:-3])
    assert set("Aaox") <= set(plot)


def test_a_heat_map_has_a_key():
    assert "negative" in text_of(HeatMap("", [("W", np.ones((2, 2)))]))[-1]


def test_a_tiny_share_of_variance_has_no_exponent():
    assert [share_text(each) for each in (7e-6, 1e-9, 2e-5)] == ["0.0007%", "<0.0001%", "0.002%"]


@pytest.mark.usefixtures("thread_worker")
def test_a_unit_keeps_its_colour_in_every_chart_of_the_arena():
    cells = run_arena(["nac", "nalu"], ["add", "mul"], ranges=[(1, 2)], seeds=1, steps=1)
    charts = rate_charts(cells)
    assert len(charts) == 2
    assert len({s.colour for chart in charts for s in chart.series if s.label == "nalu"}) == 1


@pytest.mark.parametrize(
    ("width", "height", "ascii"), [(38, 15, False), (90, 40, False), (60, 30, True)]
)
def test_every_dot_of_a_table_of_sums_has_the_keys_colour_for_right(width, height, ascii):
    is_right = np.random.default_rng(0).random((47, 47)) < 0.7
    _, *rows, key = draw(SumTable("T", is_right, is_right), width, height, ChartStyle(ascii=ascii))
    assert "right" in key[0].text
    assert {part.style for row in rows for part in row} == {key[0].style}


@pytest.mark.parametrize("points", [36, 800])
@pytest.mark.sweep
def test_lesson_bs_charts_leave_room_for_the_curve_in_the_smallest_terminal(points):
    steps = Library().lessons["more/overfitting"].steps
    for step in (each for each in steps if each.activity and each.figure != "residuals"):
        recipe = catalogue.replan(step.activity.recipe, {"steps": 20, "points": points})
        (chart,) = replace(step.activity, recipe=recipe).measure(step.figure).figures
        plot = [line for line in text_of(chart, 46, 15) if "│" in line or "┤" in line]
        assert sum(each.joined for each in chart.series) == 2
        assert sum(line.count("o") + line.count("x") for line in plot) <= 36
        assert len(plot) >= 10
