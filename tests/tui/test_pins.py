import csv
from pathlib import Path

import pytest

from arithnet.experiments import catalogue
from arithnet.figures.export import figures_file
from arithnet.tui.widgets.figure_view import FigureView
from tests.helpers import small_recipe
from tests.tui.driving import at_the_app

pytestmark = pytest.mark.usefixtures("thread_worker")


def in_view(student):
    return student.app.pane.query_one(FigureView).figures()


async def pin_and_train(student, **changes):
    await student.train()
    await student.press("p")
    student.app.clear_notifications()
    student.session.start(catalogue.replan(student.session.recipe, changes))
    await student.train()


@pytest.mark.parametrize(
    "recipe",
    [
        catalogue.plan("identity", {"steps": 12}, preset="first", device="cpu"),
        small_recipe("fit"),
        small_recipe("clock"),
    ],
)
async def test_the_whole_sentence_compares_and_the_first_page_stays(recipe):
    async with at_the_app(recipe) as student:
        titles = [each.title for each in in_view(student)]
        await pin_and_train(student, width=20)
        assert [each.title for each in in_view(student)] == titles
        assert "for this run (width=20)," in student.words
        assert student.app.pane.query_one("#sentence").text in student.words


async def test_exports_tell_the_runs_apart():
    async with at_the_app(small_recipe("identity")) as student:
        await pin_and_train(student, width=20)
        loss = in_view(student)[:1]
        await student.press("x", "enter")
    runs = "this run (width=20)", "A (width=8)"
    for form in ("csv", "svg"):
        text = figures_file(loss, form).decode()
        assert all(f"{run}, {side}" in text for run in runs for side in ("seen", "unseen"))
    with Path("identity-seed-0.csv").open(encoding="utf-8-sig") as file:
        assert {row["run"] for row in csv.DictReader(file)} == set(runs)


async def test_no_pin_is_lost_to_another_and_each_keeps_its_letter():
    def seeds():
        return {letter: run.recipe.seed for letter, run in student.session.pinned.items()}

    async with at_the_app() as student:
        for seed in range(7):
            student.session.start(student.session.recipe._replace(seed=seed))
            await student.until(lambda: student.session.frame)
            await student.press("p", "p")
        assert seeds() == dict(zip("ABCDEF", range(6), strict=True))
        await student.sees("6 runs are pinned")
        await student.press("u", "down", "enter", "p")
        assert seeds() == {"A": 0, "B": 6, "C": 2, "D": 3, "E": 4, "F": 5}
