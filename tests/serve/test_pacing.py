"""A student's app and the board, joined only by the class's folder."""

import asyncio
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from arithnet.course.grading.collecting import collect
from arithnet.course.grading.marking import MarkingSession
from arithnet.course.grading.scoring import Scorer
from arithnet.course.lessons.library import Library
from arithnet.course.students.classroom import Classroom
from arithnet.course.students.context import CourseContext
from arithnet.course.students.lesson_session import LessonSession
from arithnet.course.students.marks import Marks
from arithnet.course.students.pacing import forget_last_period
from arithnet.course.students.progress import Progress
from arithnet.course.students.registry import StudentRegistry
from arithnet.serve.board import Board
from arithnet.serve.class_controls import ClassControls
from tests.course.classwork import our_library, work_at_it
from tests.tui.driving import ESCAPE, at_the_app, ctrl

pytestmark = pytest.mark.usefixtures("thread_worker")


@pytest.fixture
def registry():
    return StudentRegistry(Path("class"))


@pytest.fixture
def controls(registry):
    registry.sign_in("Sam", "token", "code")
    return ClassControls(registry, our_library())


@asynccontextmanager
async def sams_app(registry, lesson="ours"):
    course = CourseContext([Path("ours.md")], "Sam", lesson, registry.find("Sam").folder, True)
    async with at_the_app(course=course) as student:
        yield student


async def test_a_hold_cannot_be_got_round_and_outlasts_a_restart(registry, controls):
    ours = controls.library.find("ours")
    work_at_it(Progress("Sam", registry.find("Sam").folder))
    controls.switch_hold((ours, 0))
    async with sams_app(registry, lesson="3") as student:
        await student.sees("step 1 of 5")
        assert "Please wait: your teacher is holding the class here." in student.words
        for keys in (["enter"], ["right"], ["j", "end", "enter"], ["l", "end", "enter"]):
            await student.press(*keys)
            assert "Ours · step 1 of 5" in student.words
        assert "at step 1 of lesson 13" in [*student.app._notifications][-1].message
        student.app.clear_notifications()
        ClassControls(registry, controls.library).switch_hold((ours, 0))
        await student.sees("Enter: next step")
        await student.press("enter")
        assert "step 2 of 5" in student.words


async def test_a_pause_and_a_move_lose_nothing_that_was_being_typed(registry, controls):
    ours = controls.library.find("ours")
    async with sams_app(registry) as student:
        await student.press("4", "2")
        controls.switch_pause()
        await student.sees("Your teacher has paused the class")
        await student.press("9", "escape", "q", "f2", "question_mark", "enter")
        assert "Guess" not in student.words
        controls.switch_pause()
        await student.sees("Predict: Guess")
        assert student.app.focused.value == "42"

        await student.press("escape", "1")
        controls.bring((ours, 4))  # past the prediction
        await student.sees("has brought the class to this step")
        await student.press("enter")
        await student.sees("Explain: Write")
        await student.press(*"so")
        controls.switch_hold((ours, 0))
        await student.sees("What you were typing is kept")
        await student.press(*"rry", "enter")  # the rest of the word
        assert student.app.focused.value == "42"
        assert student.app.course.progress.record(ours, ours.steps[4]).tries == ["so"]
        controls.release_hold()
    async with sams_app(registry) as student:  # who has been brought already
        assert "Predict: Guess" in student.words


@pytest.mark.parametrize("lesson", ["", "ours", "3"])
@pytest.mark.parametrize(("step", "keys"), [(0, "25"), (3, "25"), (4, "25 q")])
async def test_whoever_joins_after_the_class_was_brought_can_type(
    registry, controls, lesson, step, keys
):
    controls.bring((controls.library.find("ours"), step))
    async with sams_app(registry, lesson) as student:
        await student.send(keys)
        box = student.app.panes["lessons"].box
        assert (student.app.pane_name, box.text if step == 4 else box.value) == ("lessons", keys)


@pytest.mark.parametrize(("step", "is_closed"), [(0, True), (1, False), (2, True), (4, False)])
async def test_a_hold_at_a_question_closes_the_other_panes(registry, controls, step, is_closed):
    async with sams_app(registry, lesson="") as student:
        await student.press("5", "7")
        controls.switch_hold((controls.library.find("ours"), step))
        await student.app._follow_the_teacher()
        if is_closed:
            await student.sees("The other panes are closed")
            await student.send("5\r")  # the rest of what was being typed
            assert student.app.pane.box.value == ""
        for keys in (f"{ESCAPE}1", ctrl("n"), f"{ctrl('p')}go to latent\r"):
            await student.send(keys)
            assert (student.app.pane_name == "lessons") == is_closed
        await student.click("Playground")
        assert (student.app.pane_name == "lessons") == is_closed
        controls.release_hold()
        await student.app._follow_the_teacher()
        await student.click("Playground")
        assert student.app.pane.box.value == "7"


@pytest.mark.parametrize(
    ("activity", "key"),
    [
        ("playground digits\nTry: 3", "space"),
        ("train arithmetic steps=5\nControls: seed", "m"),
        ("cards 7", "m"),
    ],
)
@pytest.mark.parametrize(("kind", "may_vary"), [("Predict", False), ("Question", True)])
@pytest.mark.sweep
async def test_an_earlier_step_cannot_settle_a_held_prediction(
    registry, activity, key, kind, may_vary
):
    registry.sign_in("Sam", "token", "code")
    held = f"## {kind}: Next\nWhat of 9?\n" + "\nAnswer: 1" * may_vary
    Path("ours.md").write_text(f"# Ours\n## Run: Try\nOpen: {activity}\n{held}")
    controls = ClassControls(registry, Library([Path("ours.md")]))
    controls.switch_hold((controls.library.find("ours"), 1))
    async with sams_app(registry) as student:
        await student.press(key)
        assert "Cancel (Esc)" in student.words  # for one who has not got there yet
        await student.press("escape", "right", "left", key)
        assert ("Cancel (Esc)" in student.words) == may_vary
        assert may_vary or "earlier steps stay" in [*student.app._notifications][-1].message


async def test_a_refused_route_is_not_saved(registry, controls):
    controls.switch_hold((controls.library.find("ours"), 1))
    async with sams_app(registry) as student:
        for choice in (["home"], ["home", "down"], ["end"]):
            await student.press("escape", "l", "home", "enter", *choice, "enter")
            assert "Ours · step 1" in student.words
    assert Progress("Sam", registry.find("Sam").folder).route == ""


async def test_a_student_sees_only_their_own_marks_and_only_once_released(registry, controls):
    ours = controls.library.find("ours")
    for name in ("Al", "Sam"):
        work_at_it(Progress(name, registry.sign_in(name, "token", "code").folder))
    marking = MarkingSession(registry.folder, collect(registry.folder)[0], [ours])
    for points, comment in ((1, "For Al."), (3, "For [/b] Sam.")):
        marking.give_comment(comment)
        marking.give_points(points)
    assert collect(registry.folder)[1] == []
    async with sams_app(registry) as student:
        assert "Your teacher" not in student.words
        controls.switch_feedback(ours)
        await student.sees("Your teacher: 3 out of 3. For [/b] Sam.")
        assert "For Al" not in student.words
        await student.press("!")
        await student.sees("for an earlier version")
        controls.switch_feedback(ours)
        await student.until(lambda: "For [/b] Sam" not in student.words)


async def test_the_projector_shows_no_spread_or_name_until_it_is_asked(registry, controls):
    here = {registry.find("Sam").key}
    for name, choice in (("Al [/", "Wrong"), ("Bo", "Right")):
        work_at_it(Progress(name, registry.sign_in(name, "t", "c").folder), choices=[choice])
    board = Board(registry, controls.library, here=here, is_asked_for=bool, joining="", advice=[""])

    async def after(*keys):
        await pilot.press(*keys)
        while board.screen.query_one("FigureView").busy:
            await pilot.pause(0.02)
        await pilot.pause()
        return " ".join(" ".join(s.text for s in board.screen._compositor.render_strips()).split())

    def colours():
        line = board.screen.query_one("FigureView").render_line(0)
        return {each.style.color for each in line if each.text.strip()}

    async with board.run_test() as pilot:
        words = await after("s", "left", "left")
        assert "a) Wrong b) Right 2 of 3 have answered." in words
        assert not {"✓", "█", "Al", "Sam"} & set(words.split())
        assert "Waiting for Sam. A reveal ends" in await after("n")
        words = await after("r")
        assert "✓ b) Right 1 █" in words
        assert "Al" not in words
        on_dark = colours()
        await after("t")
        assert colours().isdisjoint(on_dark)
        words = await after("n", "h")
        assert "Al [/" in words
        assert "Waiting for Sam. Later answers earn no point. Held at step 3 of lesson 13." in words
        assert "Because" not in await after("right", "right")
        assert "• Because." in await after("r")
        await pilot.press("escape", "h")
        board.exit()
    assert ClassControls(registry, controls.library).state == ""


async def test_pacing_that_cannot_be_saved_is_a_message_on_the_board(registry, controls):
    board = Board(registry, controls.library, here=(), is_asked_for=bool, joining="", advice=[""])
    (registry.folder / "arithnet-pacing.json").mkdir()
    async with board.run_test() as pilot:
        await pilot.press("p", "s", "h")
        await pilot.pause()
        assert [each.severity for each in board._notifications] == ["error"] * 2
        assert board._controls.state == ""
        board.exit()


def test_a_restart_keeps_the_hold_and_forgets_the_call_to_a_step(registry, controls):
    place = controls.library.find("ours"), 2
    controls.switch_hold(place)
    controls.bring(place)
    forget_last_period(registry.folder)
    pacing = ClassControls(registry, controls.library).pacing
    assert (pacing.held_at, pacing.brought_to) == (controls.pacing.held_at, None)


async def test_the_teacher_is_followed_safely_while_the_lessons_are_opening(registry, controls):
    async with sams_app(registry, lesson="") as student:
        opening = asyncio.create_task(student.app.action_show_pane("lessons"))
        while not opening.done():
            await student.app._follow_the_teacher()
            await asyncio.sleep(0)
        await opening
        await student.sees("step 1 of")


def points(registry):
    ours = our_library().find("ours")
    scorer = Scorer(work := collect(registry.folder)[0], Marks())
    return {each.name: [s.points for s in scorer.lesson(each, ours)][:2] for each in work}


def served(registry, name, index):
    folder = registry.sign_in(name, "token", "code").folder
    library = our_library()
    session = LessonSession(
        library.find("ours"), Progress(name, folder), Classroom(folder, library), 0
    )
    session.answer("5")
    session.go_to(index)
    return session


async def test_a_reveal_before_any_answer_costs_nobody_their_point(registry, controls):
    first, second = (served(registry, name, 3) for name in ("First", "Second"))
    here = {registry.find(name).key for name in ("First", "Second")}
    board = Board(registry, controls.library, here=here, is_asked_for=bool, joining="", advice=[""])
    async with board.run_test() as pilot:
        await pilot.press("s", "r")
        assert [each.message for each in board._notifications] == [
            "There is nothing to reveal yet."
        ]
        first.answer("8")
        board.screen.reload()
        assert "Answer: 8" not in board.screen.query_one("#asked").text
    second.answer("8")
    assert second.record.points(second.step) == 1


async def test_no_point_is_earned_after_the_projector_shows_the_answer(registry, controls):
    early, wrong, away = (served(registry, name, 3) for name in ("Early", "Wrong", "Away"))
    early.answer("8")
    wrong.answer("7")
    here = {registry.find(name).key for name in ("Early", "Wrong", "Sam")}
    board = Board(registry, controls.library, here=here, is_asked_for=bool, joining="", advice=[""])
    async with board.run_test() as pilot:
        await pilot.press("s", "r")
        assert "Answer: 8" in board.screen.query_one("#asked").text
        await pilot.press("r")
    served(registry, "Latecomer", 3).answer("8")
    forget_last_period(registry.folder)
    wrong.answer("8")
    away.answer("8")
    served(registry, "Sam", 3).answer("8")
    for session in (early, wrong):
        session.progress.reset("ours")
        session.answer("8")
    served(registry, "Sam", 2).answer("Right")
    assert points(registry) == {
        "Early": [0, 1],
        "Wrong": [0, 0],
        "Latecomer": [0, 0],
        "Sam": [1, 0],
        "Away": [0, 1],
    }
    async with sams_app(registry) as student:
        await student.press("right")
        await student.sees("tries since then earn no point")


async def test_a_pane_that_was_opening_as_the_hold_began_is_closed(registry, controls):
    async with sams_app(registry) as student:
        opening = asyncio.create_task(student.app.action_show_pane("playground"))
        await asyncio.sleep(0)
        controls.switch_hold((controls.library.find("ours"), 0))
        await student.app._follow_the_teacher()
        await opening
        await student.until(lambda: student.app.pane_name == "lessons")
