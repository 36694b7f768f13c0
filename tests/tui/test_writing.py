import errno
from pathlib import Path

import pytest

from arithnet.course.students.context import CourseContext
from arithnet.course.students.lesson_session import LessonSession
from arithnet.course.students.progress import Progress
from arithnet.tui.app import ArithnetApp
from tests.helpers import small_recipe
from tests.tui.driving import ESCAPE, at_the_app
from tests.tui.test_lessons import own_lesson

pytestmark = pytest.mark.usefixtures("thread_worker")


@pytest.fixture
def course():
    Path("a.md").write_text("# A\n## Explain: B\nWhy?\n")
    return CourseContext([Path("a.md")], "", "a")


def stored(course):
    return Progress().record(course.asked_for, course.asked_for.steps[0]).tries


def fail(*arguments):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("failing", ["os.fsync", "pathlib.Path.read_text"])
async def test_a_failed_save_is_shown_and_tried_again(course, monkeypatch, failing):
    async with at_the_app(course=course) as student:
        with monkeypatch.context() as patch:
            patch.setattr(failing, fail)
            await student.press(*"so")
            await student.sees("Nothing is saved.")
        assert stored(course) == []
        await student.until(lambda: stored(course) == ["so"])
        await student.until(lambda: "not saved" not in student.words)


async def test_the_box_opens_on_what_another_window_wrote(course):
    async with at_the_app(course=course) as student:
        await student.press("escape")
        LessonSession(course.asked_for, Progress()).explain("Elsewhere")
        await student.press("space", "end", "!", "escape")
    assert stored(course) == ["Elsewhere!"]


async def test_what_fits_of_a_long_answer_is_kept(course):
    async with at_the_app(course=course) as student:
        student.app.focused.text = "word " * 2001
        await student.sees("Only the first 10,000 characters")
    assert stored(course) == ["word " * 2000]


@pytest.mark.parametrize("is_freed", [True, False])
def test_quitting_tries_to_save_once_more_and_says_if_it_cannot(course, capsys, is_freed):
    app = ArithnetApp(small_recipe("arithmetic"), course)
    app.panes["lessons"], app.run = None, lambda: None
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sys.setswitchinterval", lambda seconds: None)
        with pytest.MonkeyPatch.context() as disk:
            disk.setattr("os.fsync", fail)
            LessonSession(course.asked_for, course.progress).explain("Mine")
            if is_freed:
                disk.undo()
            app.run_standalone()
    assert stored(course) == ["Mine"] * is_freed
    assert ("Nothing is saved" in capsys.readouterr().err) != is_freed


UNSENT = [
    ("## Predict: Guess\nHow many?", "25", "25"),
    ("## Question: Sum\nHow many?\n\nAnswer: 8", "[b]é", "[b]é"),
    (
        "## Question: All\nHow many?\n\n- [x] One\n- [x] Two\n- [ ] Ten\n\nChoose: all",
        "ac",
        "[x] c) Ten",
    ),
]


@pytest.mark.parametrize(("step", "keys", "shown"), UNSENT, ids=["guess", "answer", "ticks"])
async def test_an_unsent_answer_outlasts_a_restart_and_a_rewording(cli, step, keys, shown):
    async with at_the_app(course=own_lesson(step)) as student:
        await student.send(keys)
        await student.until((Progress().folder / "drafts.json").exists)  # even if it is killed
    assert not any(each.tries for each in Progress().records["mine"].values())
    async with at_the_app(course=own_lesson(step.replace("many", "very many"))) as student:
        assert shown in student.words
    cli("lessons", "reset", "--yes")
    async with at_the_app(course=own_lesson(step)) as student:
        assert shown not in student.words


@pytest.mark.parametrize("stored", ["", "[", '{"format": "arithnet-drafts", "format_version": 9}'])
async def test_a_draft_is_added_to_and_goes_once_it_is_sent(stored):
    path, steps = Progress().folder / "drafts.json", "## Predict: Guess\nHow many?\n## Read\nSo."
    path.parent.mkdir(parents=True)
    path.write_text(stored)
    async with at_the_app(course=own_lesson(steps)) as student:
        await student.send(f"2{ESCAPE}17")
        await student.send("5\r")
        assert "Your prediction: 25" in student.words
    assert path.read_text() == stored if "9" in stored else "Guess" not in path.read_text()


def test_doctor_notices_a_full_disk(cli, monkeypatch):
    monkeypatch.setattr("pathlib.Path.write_bytes", fail)
    assert "not writable" in " ".join(cli("doctor").out.split())
