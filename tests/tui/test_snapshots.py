"""After a wanted change of looks, run: python run.py test -k test_snapshots --snapshot-update"""

import pytest

from arithnet.tui.app import ArithnetApp
from tests.helpers import shipped, small_recipe
from tests.tui.driving import Student
from tests.tui.quick_textual import skip_painting, wait_only_for_busy_widgets

# Shipped weights and stored curves only, since training rounds differently on other processors.
SCENES = {
    "train": ("fizzbuzz-nalu", []),
    "inside": ("fizzbuzz-digits", ["2"]),
    "cards": ("fizzbuzz-nalu", ["3", "t"]),
    "latent": ("fizzbuzz-nalu", ["4", "t"]),
    "playground": ("fizzbuzz-nalu", ["5", *"7*8+5", "enter"]),
    "arena": ("fizzbuzz-nalu", ["6"]),
    "lessons": ("fizzbuzz-nalu", ["7", "enter", "tab"]),
}


@pytest.mark.usefixtures("thread_worker")
@pytest.mark.parametrize("size", [(80, 24), (200, 50)], ids=lambda size: "{}x{}".format(*size))
@pytest.mark.parametrize("scene", SCENES)
def test_pane(snap_compare, monkeypatch, scene, size):
    skip_painting(monkeypatch)
    wait_only_for_busy_widgets(monkeypatch)
    experiment, keys = SCENES[scene]

    async def set_scene(pilot):
        student = Student(pilot)
        saved = shipped(experiment)
        if experiment == "fizzbuzz-digits":
            settings = {**saved.recipe.settings, "divisors": [3, 7]}
            saved = saved._replace(recipe=saved.recipe._replace(settings=settings))
        student.session.open(saved)
        await student.until(lambda: student.session.over)
        await student.press(*keys)

    assert snap_compare(
        ArithnetApp(small_recipe("arithmetic")), terminal_size=size, run_before=set_scene
    )
