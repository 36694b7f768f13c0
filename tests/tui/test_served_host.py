"""A served app touches no path of the student's choosing, and runs none of their code."""

import re
from pathlib import Path

import pytest

from arithnet.course.students.context import CourseContext
from arithnet.runs import checkpoint
from arithnet.serve.host import ServedHost
from arithnet.tui.app import ArithnetApp
from tests.helpers import small_recipe
from tests.thread_worker import ThreadWorker
from tests.tui.driving import ESCAPE, at_the_app


@pytest.fixture
def downloads(monkeypatch):
    files = {}

    def deliver(app, content, *, save_directory, save_filename, name):
        files[save_filename] = content.read()

    monkeypatch.setattr(ArithnetApp, "deliver_binary", deliver)
    return files


async def test_every_file_is_a_download_and_no_path_is_asked_for(downloads, home, monkeypatch):
    monkeypatch.setattr("arithnet.serve.host.MAX_KEPT_FILES", 2)
    async with at_the_app(host=ServedHost(ThreadWorker)) as student:
        await student.train()
        await student.press("x", "i", "ctrl+s", "ctrl+s", "ctrl+s")
        assert len(student.app.screen_stack) == 1
        for keys in (["ctrl+o"], ["3", "m"], ["4", "m"], ["5", "ctrl+o"]):
            await student.press(*keys)
            assert "shipped" in student.words
            assert "another file" not in student.words
            await student.press("escape")
        await student.press("escape", "6", "p")
        assert student.app.pane.runner.plan.steps == 3000
    stem = "arithmetic-seed-0"
    assert set(downloads) == {f"{stem}.csv", f"{stem}.safetensors", "arithnet-train.svg"}
    assert downloads[f"{stem}.csv"].decode("utf-8-sig").startswith("step,network")
    kept = [path for path in Path.cwd().rglob("*") if path.is_file()]
    assert [(path.parent, checkpoint.load(path).steps) for path in kept] == [
        (home / "runs", 12)
    ] * 2


async def test_a_browser_is_given_no_advice_about_terminals_or_commands(monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    recipe = small_recipe("identity", device="cuda")
    async with at_the_app(recipe, host=ServedHost(ThreadWorker)) as student:
        seen = [student.words]
        assert "'cuda' is not available" in student.words
        for keys in ("y", f"{ESCAPE}\x03", "51..99999\r", "\x129999=Big\r"):
            await student.send(keys)
            seen.append(student.words)
        assert "outside 2 to" in student.words
    assert not re.search("(?i)terminal|doctor|arithnet fizz|divisors=|Ctrl.Q", " ".join(seen))


async def test_an_exercise_is_shown_and_never_run():
    Path("mine.md").write_text("# Mine\n## Code\nExercise: card", "utf-8")
    course = CourseContext([Path("mine.md")], lesson="mine")
    course.progress.folder.mkdir(parents=True)
    (course.progress.folder / "card.py").write_text("open('ran', 'w')")
    async with at_the_app(course=course, host=ServedHost(ThreadWorker)) as student:
        await student.press("space")
        await student.sees("def card(n)")
        assert "Code is not run here" in student.words
        assert not student.app.pane.panel.driver.needs_ticks
    assert not Path("ran").exists()


async def test_a_student_cannot_move_the_shared_trainers_to_a_gpu():
    async with at_the_app(host=ServedHost(ThreadWorker)) as student:
        await student.app.pane.run_action("settings")
        await student.sees("Settings for")
        student.app.screen.query_one("#device").value = "cuda"
        await student.press("ctrl+s")
        await student.sees("one device")
        assert student.session.recipe.device == "cpu"
