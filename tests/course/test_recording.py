import json
import re
import tomllib
from importlib import resources

import numpy as np
import pytest
from bs4 import BeautifulSoup

from arithnet.course.lessons.activities import DialsActivity
from arithnet.course.lessons.dials import Dials
from arithnet.course.lessons.library import Library
from arithnet.course.lessons.parser import read_lesson
from arithnet.course.printing.html import render
from arithnet.course.site.choices import MAX_OFFERS, offers
from arithnet.course.site.recording import record_lessons
from arithnet.course.students.lesson_session import LessonSession
from arithnet.course.students.progress import Progress
from arithnet.figures.data import Chart, Series
from arithnet.figures.pictures.web import MovingChart, web_picture
from tests.thread_worker import give_pools_a_thread

ADDING = "train arithmetic unit=linear op=add train_range=-2,2 test_range=-6,6 steps=60"
LESSON = f"""# Recorded

## Run: Watch
Id: watch

Watch the loss.

Open: {ADDING}
Figure: loss

## Run: Look again
Id: again

Then press v.

Open: {ADDING}
Figure: formula

## Run: Shapes
Id: shapes

Training does not change these.

Open: train identity networks=tanh steps=3
Figure: shapes

## Challenge: Rate
Id: rate

Find a rate.

Open: {ADDING} learning_rate=0.001
Figure: formula
Controls: learning_rate
Goal: linear_error_unseen < 0.5
Solution: learning_rate=0.1

## Challenge: Dials
Id: dials

Turn them.

Open: dials w1=-1 w2=2
Goal: loss < 0.01
Solution: w1=1 w2=1

## Challenge: Ask
Id: ask

Catch it out.

Open: playground nalu
Try: 15
Goal: nalu_accuracy = 0
Solution: 102
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The lesson, its recordings by Id, and the progress that was reported."""
    path = tmp_path_factory.mktemp("site") / "recorded.md"
    path.write_text(LESSON, "utf-8")
    lesson, progress = read_lesson(path), []
    with pytest.MonkeyPatch.context() as patch:
        give_pools_a_thread(patch)
        recorded = record_lessons([lesson], lambda *each: progress.append(each))[lesson.id]
    return lesson, {step.id: recorded[step.key] for step in lesson.steps}, progress


def stored_by_the_app(lesson, step, activity):
    session = LessonSession(lesson, Progress())
    session.report(activity.what, activity.measure().metrics, step)
    return Progress().record(lesson, step).runs[-1]


def test_a_run_that_two_steps_share_is_done_once(site):
    lesson, recorded, progress = site
    total = sum(len(each.tries) for each in recorded.values()) - 1 + len(lesson.steps)
    assert progress == [(done, total) for done in range(1, total + 1)]


def test_frames_go_from_the_start_to_the_end(site):
    (watched,) = site[1]["watch"].tries
    steps = [frame.step for frame in watched.frames]
    assert (steps[0], steps[-1]) == (0, 60)
    assert steps == sorted(set(steps))
    assert len({frame.figures[0].description for frame in watched.frames}) == len(steps) > 8


def test_a_figure_that_never_changes_has_no_frame_before_its_button(site):
    assert len(site[1]["shapes"].tries[0].frames) == 1


def test_other_figures_are_kept_only_where_the_text_sends_students_to_them(site):
    assert not site[1]["watch"].tries[0].other_figures
    titles = [each.title for each in site[1]["again"].tries[0].other_figures]
    assert "Seen loss over both weights" in titles


@pytest.mark.parametrize("name", ["rate", "ask"])
def test_each_try_of_a_challenge_is_what_the_app_would_store(site, name):
    lesson, recorded, _ = site
    step = next(each for each in lesson.steps if each.id == name)
    tries = recorded[name].tries
    assert {each.run["met"] for each in tries} == {True, False}
    for each, offer in zip(tries, offers(step, step.activity), strict=True):
        assert each.run == stored_by_the_app(lesson, step, offer.activity)
        assert step.activity.as_last_run(each.run).key == offer.activity.key
        assert each.goal[0][0] == ("✓" if each.run["met"] else "✗")


def test_the_dials_meet_their_goal_only_at_the_bottom(site):
    lesson, recorded, _ = site
    step = next(each for each in lesson.steps if each.id == "dials")
    runs = [run for run, _ in recorded["dials"].turning.data["positions"]]
    assert len(runs) == 25 * 25
    solved = stored_by_the_app(lesson, step, DialsActivity(Dials((1.0, 1.0))))
    assert [each for each in runs if each["met"]] == [solved]


def test_every_shipped_challenge_offers_its_start_and_its_solution_in_like_words():
    steps = [step for each in Library().lessons.values() for step in each.steps if step.goal]
    for step in steps:
        offered = offers(step, step.activity)
        keys = [each.activity.key for each in offered]
        assert keys[0] == step.activity.key
        assert step.activity.solved(step.solution).key in keys
        assert len({each.label for each in offered}) == len(set(keys)) == len(keys) <= MAX_OFFERS
        if not isinstance(step.activity, DialsActivity):
            assert len({each.label.count(" = ") for each in offered}) == 1


def test_the_markup_has_unique_ids_and_shows_no_figure_until_the_script_does(site):
    lesson, recorded, _ = site
    words = tomllib.loads((resources.files("arithnet.course.site") / "words.toml").read_text())
    parts = (
        render("activity.html", step=s, recorded=recorded[s.id], words=words) for s in lesson.steps
    )
    html = "".join(parts)
    page = BeautifulSoup(html, "html.parser")
    ids = [each["id"] for each in page.select("[id]")]
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'(?:href="|url\()#([\w-]+)', html)) <= set(ids)
    outcomes = ":is(.try figure, .sentences p)"
    assert page.select(outcomes) == page.select(f"{outcomes}:is([hidden], [hidden] *)") != []
    assert json.loads(page.select_one(".try")["data-run"]) == recorded["watch"].tries[0].run


def test_text_in_a_picture_stays_text():
    words = "</svg><script>$x$ & 数"
    chart = Chart("", [Series(words, [0, 1], [0, 1])], x_label="a\x07b")
    picture = BeautifulSoup(web_picture(chart, "p").svg, "html.parser")
    assert not picture.select("script")
    assert words in [each.text for each in picture.select("text")]


def test_a_moved_series_lands_where_matplotlib_would_draw_it():
    line = Series("", [-1, 0.5, 3], [2, 7, 1])
    moving = MovingChart(Chart("", [line], x_range=(-4, 4), y_range=(0, 9)), "p")
    drawn = BeautifulSoup(moving.svg, "html.parser").select_one(".moving-0 path")["d"]
    outlines = drawn, moving.outline(line).removesuffix("h0")
    assert np.allclose(*(np.array(re.findall(r"[\d.]+", d), float) for d in outlines), atol=0.11)
