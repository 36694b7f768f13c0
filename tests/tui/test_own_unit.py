import shutil
from pathlib import Path

import pytest

from arithnet.experiments import catalogue
from arithnet.experiments.arithmetic.own.unit import read_unit
from arithnet.runs.shipped import SHIPPED_MODELS
from arithnet.serve.host import ServedHost
from tests.experiments.test_own_unit import BROKEN, TRAP, UNITS_FILE
from tests.helpers import small_recipe
from tests.thread_worker import ThreadWorker
from tests.tui.driving import at_the_app

pytestmark = pytest.mark.usefixtures("thread_worker")


def own_recipe(name="Plain"):
    shutil.copy(UNITS_FILE, "[b]mine.py")
    return small_recipe("arithmetic", unit=read_unit(f"[b]mine.py:{name}"))


async def test_it_trains_stays_in_the_form_and_reopens():
    recipe = own_recipe()
    async with at_the_app(recipe) as student:
        await student.press("s", "s")
        await student.sees("step 2 of")
        await student.press("ctrl+s", "enter", "c")
        assert "[b]mine.py:Plain" in student.words
        await student.answer("5")
        await student.train()
        assert "The Plain model misses" in student.words
        await student.press("ctrl+o", "end", "up", "enter")
        await student.sees("Paused · step 2 of 12")
        await student.train()
        assert student.snapshot.metrics["loss"] == catalogue.start(recipe).finish().metrics["loss"]
        await student.press("2")
        await student.sees("Only its code knows")
        await student.press("v", "v")
        await student.sees("Plain: weights")
        await student.press("6")
        assert "Plain + -2,-1" in student.words


@pytest.mark.parametrize("host", [None, ServedHost(ThreadWorker)], ids=["own", "served"])
async def test_an_app_that_was_not_given_the_unit_does_not_open_its_run(home, host):
    (home / "runs").mkdir(parents=True)
    catalogue.start(own_recipe()).checkpoint().save(home / "runs/theirs.safetensors")
    for file in ("[b]mine.py", "YOUR_FILE.py"):
        Path(file).write_text(TRAP)
    async with at_the_app(host=host) as student:
        await student.press("ctrl+o", *["down"] * len(SHIPPED_MODELS), "enter")
        await student.sees("arithnet tui --set")
        assert student.session.recipe.settings["unit"] == "nalu"
    assert not Path("imported").exists()


async def test_an_error_shows_its_traceback_and_space_tries_the_mended_file():
    Path("broken.py").write_text(BROKEN.format(build="", forward="1 / 0", top=""))
    async with at_the_app(small_recipe("arithmetic", unit=read_unit("broken.py:Unit"))) as student:
        await student.sees("1 / 0")
        assert "Unit failed with ZeroDivisionError. Press Space" in student.words
        await student.press("6", "space")
        await student.sees("ZeroDivisionError: division by zero")
        Path("broken.py").write_text(BROKEN.format(build="", forward="", top=""))
        await student.press("1", "space")
        await student.sees("Finished")


def test_naming_a_unit_opens_the_arithmetic_experiment(cli):
    shutil.copy(UNITS_FILE, "mine.py")
    assert "needs a terminal" in cli("tui", "--set", "unit=mine.py:Plain").err
    assert "no identity setting 'unit'" in cli("tui", "identity", "--set", "unit=nau").err
