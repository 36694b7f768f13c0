import json
from functools import partial
from pathlib import Path

import pytest

from arithnet.compare.arena.plan import plan_arena
from arithnet.course.lessons.activities import ACTIVITIES, DialsActivity, PlaygroundActivity
from arithnet.course.lessons.exercises import EXERCISES
from arithnet.course.lessons.lesson import StepKind
from arithnet.course.lessons.library import Library
from arithnet.course.students.context import CourseContext
from arithnet.course.students.progress import Progress
from arithnet.errors import ArithnetError
from arithnet.experiments import catalogue
from arithnet.tui.panes.lessons.drivers import DRIVERS
from arithnet.tui.panes.lessons.panel import ActivityPanel
from arithnet.tui.session import Session
from tests.tui.driving import at_the_app

pytestmark = pytest.mark.usefixtures("thread_worker")


@pytest.fixture(autouse=True)
def _no_slowing(monkeypatch):
    monkeypatch.setattr("arithnet.tui.panes.lessons.drivers.MIN_RUN_SECONDS", 1e-3)


def test_every_activity_has_a_driver():
    assert set(DRIVERS) == set(ACTIVITIES.values())


def own_lesson(steps):
    Path("mine.md").write_text(f"# Mine\n{steps}", "utf-8")
    return CourseContext([Path("mine.md")], lesson="mine")


def resize_arenas(monkeypatch, **size):
    """Give the lessons' arenas these `seeds` or `steps`."""
    resized = partial(plan_arena, **size)
    monkeypatch.setattr("arithnet.course.lessons.activities.plan_arena", resized)


def left_of_the_chart(student):
    lines = (line[:33].strip(" │") for line in student.screen.splitlines())
    return " ".join(lines)


async def test_lesson_one_by_keys_alone_then_resumed_handed_in_and_graded(cli):
    async with at_the_app() as student:

        async def run(*keys):
            await student.press(*keys)
            await student.sees("Enter: next step")
            await student.press("enter")

        theme = student.app.theme
        assert "Enter: start lesson 1" in student.words
        await student.press("enter", "enter", "7", "enter", "tab")
        assert "Not 7" in student.words
        assert "Hint: Work out" in student.words
        await student.press("8", "enter", "enter", "enter", "right")
        assert student.app.pane.lesson_session.step.kind == "predict"
        await student.press(*"It is 1", "enter", "enter")
        assert (student.app.pane_name, student.app.theme) == ("lessons", theme)
        assert "Both dials" not in student.words
        await student.press("space")
        await student.sees("You predicted: It is 1")
        await student.press("enter", "c", "enter")
        await run("space")
        await student.press("space")
        goal = "✗ Goal: the unseen error is under 0.5. In your try, it is"
        await student.until(lambda: goal in left_of_the_chart(student))
        await student.press("m")
        assert "steps" not in [field.id for field in student.app.screen.query("TextField")]
        await run(*"0.1", "enter")
        await run("m", "9", "enter")
        await student.press("a")
        assert "Not that. Its program is" in student.words
        await student.press("b", "enter", *"[/b]", "enter")
        assert "What you found" in student.words
        assert "Every step is done" in student.words
        await student.press("x", *"Sam", "enter", "enter")
    (row,) = json.loads(cli("lessons", "grade", ".", "--lesson=1", "--format=json").out)
    counts = (
        "right_first_try",
        "right_finally",
        "hints",
        "predictions",
        "written",
        "challenges_self_reported",
    )
    assert [row[key] for key in counts] == [0, 2, 1, 2, 1, 1]
    async with at_the_app() as student:
        assert "Enter: start lesson 2" in student.words
        await student.press("enter", "enter")
    async with at_the_app() as student:
        assert "Enter: resume lesson 2" in student.words
        await student.press("enter")
        assert "step 2 of" in student.words
        await student.press("left", "j", "down", "down", "enter")
        assert "step 3 of" in student.words
        await student.press("r", "down", "enter")
        assert "step 1 of" in student.words


async def test_the_app_closes_cleanly_while_a_gpt_is_writing_its_answer():
    async with at_the_app(course=own_lesson("## Run\nOpen: playground gpt")) as student:
        await student.press("space")
        await student.answer("123+456")
        await student.until(lambda: student.app.pane.lesson_session.record.done)
    assert not student.app.return_code


async def test_a_playground_challenge_is_checked_on_the_networks_answer():
    course = own_lesson(
        "## Challenge\nOpen: playground nalu\nGoal: nalu_accuracy = 0\nSolution: 102"
    )
    async with at_the_app(course=course) as student:
        await student.press("space")
        await student.answer("15")
        await student.sees("✗ Goal: the accuracy is")
        await student.press("s", "down", "enter")
        assert "Solution: 102" in student.words
        await student.press("space")
        await student.answer("102")
        await student.sees("Solved")
    (record,) = Progress().records["mine"].values()
    assert record.revealed
    assert [run["met"] for run in record.runs] == [False, True]


async def test_buttons_that_move_just_after_a_scroll_leave_no_letters_behind(monkeypatch):
    course = own_lesson("## Run: Ask\nOpen: playground digits\nTry: 1..99\n")
    async with at_the_app(course=course, paints=True) as student:
        await student.press("space", "enter")
        await student.sees("Scores")
        screen, painted = student.app.screen, set()
        hint = screen.query_one("LessonsPane #hint")
        last = hint.siblings[-1]
        (scroller,) = (each for each in screen.query("ActivityPanel Scroller") if each.region)
        scroller.scroll_to(y=10, immediate=True)
        screen._refresh_layout(scroll=True)
        before = last.region

        def paint(_, update):
            for y, start, end in update.spans if update else ():
                painted.update((x, y) for x in range(start, end))

        monkeypatch.setattr(student.app, "_display", paint)
        hint.display = True
        _ = hint.region  # as any code may ask before the next layout
        await student.settle()
        assert last.region != before
        assert painted >= {(x, before.y) for x in before.column_range}


async def test_a_run_changed_in_the_train_pane_does_not_count():
    course = own_lesson("## Run\nOpen: train arithmetic steps=100000\nResult: Counted.")
    async with at_the_app(course=course) as student:
        await student.press("space", "1", "c")
        await student.answer("5")
        await student.train()
        await student.press("7")
        assert "Counted." not in student.words


async def test_a_run_shows_only_what_its_step_asks_about():
    course = own_lesson(
        "## Run\nOpen: train qnet steps=4 cards=10\nFigure: sums\nResult: A **term**."
    )
    async with at_the_app(course=course) as student:
        await student.press("space")
        await student.sees("A term.")
        await student.settle()
        assert "Q-Net sums" in student.words
        assert "products" not in student.words


async def test_cards_latent_and_glossary():
    course = own_lesson("## Run: A\nOpen: cards 7\n## Run: B\nOpen: latent cards")
    async with at_the_app(course=course) as student:
        await student.press("space")
        assert student.screen.count("●") == 7
        await student.press("enter", "space", "v")
        assert "Cards, magnified" in student.words
        await student.press("g")
        assert "accuracy: The share" in student.words


async def test_an_exercise_is_tested_at_every_save():
    async with at_the_app(course=own_lesson("## Code\nExercise: card")) as student:
        await student.press("space")
        await student.sees("A card should have 100 cells")
        assert student.app.clipboard == str((Progress().folder / "card.py").resolve())
        (Progress().folder / "card.py").write_text(EXERCISES["card"].solved)
        await student.sees("Every check passes")
        await student.until(lambda: student.app.pane.lesson_session.record.done)


async def test_a_home_that_cannot_be_written_is_said_so(home):
    home.write_text("")
    async with at_the_app(course=CourseContext(lesson="3")) as student:
        await student.sees("Nothing is saved")
        assert "step 1 of" in student.words


async def test_signs_stay_on_screen_and_marks_do_not():
    course = own_lesson("## Question: Q\nIf a<b and c>d, 2*3*4 is?\n\n- [x] **24**\n- [ ] `9`")
    async with at_the_app(course=course) as student:
        assert "If a<b and c>d, 2*3*4 is?" in student.words
        assert "a) 24" in student.words
        assert "b) 9" in student.words


async def test_dials_are_turned_by_hand_and_stay_where_they_were_left():
    steps = "## Challenge\nOpen: dials w1=0.5 w2=1.25\nGoal: loss < 0.01\nSolution: w1=1 w2=1"
    async with at_the_app(course=own_lesson(steps)) as student:
        await student.press("plus", "plus")
        await student.sees("This is the bottom")
        assert "✗ Goal" in student.words
    async with at_the_app(course=own_lesson(steps)) as student:
        await student.press("space", "minus")
        await student.sees("w₁ = 1, w₂ = 1: loss 0")
        assert "Solved" in student.words


async def test_dials_are_turned_by_mouse():
    steps = "## Challenge\nOpen: dials w1=0.5 w2=1.25\nGoal: loss < 0.01\nSolution: w1=1 w2=1"
    async with at_the_app(course=own_lesson(steps)) as student:
        await student.send(student.click_on("w₁ +") * 3 + student.click_on("w₂ −"))
        await student.sees("w₁ = 1.25, w₂ = 1: loss")
        await student.send(student.click_on("w₁ −"))
        assert "Solved" in student.words


async def test_a_tick_does_not_mark_the_current_lesson_or_step():
    async with at_the_app(course=CourseContext(lesson="3")) as student:
        for key, line in (("l", "▶ 3. "), ("j", "▶ 1. ")):
            await student.press(key)
            assert line in student.words
            assert "✓" not in student.words
            await student.press("escape")


async def test_changes_and_half_typed_answers_survive_leaving_a_step():
    run = "Open: train arithmetic steps=5\nControls: seed"
    course = own_lesson(f"## Run: A\n{run}\n## Question: B\nAnswer: 4\n## Explain: C\nWhy?")
    async with at_the_app(course=course) as student:
        await student.press("m", "7", "enter")
        await student.sees("Enter: next step")
        await student.press("enter", "4", "2", "escape", "left")
        await student.sees("seed 7")
        await student.press("right")
        assert student.app.focused.value == "42"
        await student.press("escape", "right", "right")
        assert "2. Question: B 3. Explain: C" in student.words
        assert "x: hand in" in student.words


async def test_a_second_look_at_a_run_does_not_train_it_again():
    run = "Open: train arithmetic steps=5\nResult: Counted."
    async with at_the_app(course=own_lesson(f"## Run: A\n{run}\n## Run: B\n{run}")) as student:
        await student.press("space")
        await student.sees("Counted.")
        frame = student.session.frame
        await student.press("enter", "space")
        await student.sees("Trained already")
        assert "Counted." in student.words
        assert student.session.frame.job == frame.job
    async with at_the_app(course=CourseContext([Path("mine.md")], lesson="mine")) as student:
        assert "Counted." in student.words
        assert "You did this earlier." in student.words


async def test_next_follows_the_chosen_route():
    async with at_the_app(course=CourseContext(lesson="3")) as student:
        await student.press("l", "home", "enter", "home", "enter")
        await student.sees("1. Can two weights")
        await student.press("l", "down", "enter")
        pane = student.app.pane
        for step in pane.lesson_session.lesson.steps:
            pane.progress.update(
                pane.lesson_session.lesson, step, lambda r: setattr(r, "done", True)
            )
        await student.press("j", "end", "enter", "right")
        assert "Enter: lesson 6. FizzBuzz" in student.words
        await student.press("enter")
        await student.sees("6. FizzBuzz, 100% correct? · step 1")


async def test_enter_applies_a_choice_from_a_list():
    async with at_the_app(
        course=own_lesson("## Run\nOpen: train arithmetic steps=5 op=add\nControls: op")
    ) as student:
        await student.press("m", "enter", "down", "enter", "enter")
        await student.until(lambda: student.session.recipe.settings["op"] == "sub")


async def test_a_small_arena_trains_on_the_apps_own_worker_and_leaves_it_running(monkeypatch):
    resize_arenas(monkeypatch, seeds=2, steps=300)
    monkeypatch.delattr("arithnet.tui.host.Host.pool")
    course = own_lesson("## Run: Sums\nOpen: arena nau add\n")
    async with at_the_app(course=course) as student:
        worker = student.session.worker
        await student.press("space")
        await student.sees("Finished: 2 seeds on each range")
        await student.sees("In all, 6 of 6")
        await student.press("escape")
        student.session.toggle()
        await student.until(lambda: student.session.over)
        assert (student.session.worker, student.session.problem) == (worker, "")


async def test_space_stops_an_arena_that_is_training_and_then_starts_it_again(monkeypatch):
    resize_arenas(monkeypatch, steps=1_000_000)
    async with at_the_app(course=own_lesson("## Run: Sums\nOpen: arena nau add\n")) as student:
        await student.press("space")
        for text in ("■ Stop", "Space: stop.", "Seeds solved so far"):
            await student.sees(text)
        await student.press("enter")
        await student.sees("Wait for the run to finish")
        await student.press("space")
        for text in ("▶ Run", "Space: go.", "Stopped."):
            await student.sees(text)
        await student.press("space")
        await student.sees("Training…")


async def test_an_arena_goes_on_behind_other_steps_and_its_result_stays(monkeypatch):
    resize_arenas(monkeypatch, seeds=2, steps=300)
    course = own_lesson("## Run: Sums\nOpen: arena nau add\n\n## Read: Next\nOnward.\n")
    async with at_the_app(course=course) as student:
        arena = student.app.pane.panel.driver
        await student.send(" \x1b[C")
        assert "Onward." in student.words
        await student.until(lambda: course.progress.record(course.asked_for, arena.step).done)
        assert "In all" not in student.words
        for keys in (["left"], ["space"], ["right", "left"]):
            await student.press(*keys)
            assert "In all, 6 of 6" in student.words
        assert len(student.app.pane.lesson_session.record.runs) == 1


@pytest.mark.parametrize(
    ("activity", "button"),
    [("arena nau add", "■ Stop"), ("train identity networks=relu steps=1000000", "‖ Pause")],
)
async def test_a_run_outlasts_a_look_at_the_question_about_it(monkeypatch, activity, button):
    resize_arenas(monkeypatch, steps=1_000_000)
    course = own_lesson(f"## Run: Long\nOpen: {activity}\n\n## Explain: Why\nSay why.\n")
    async with at_the_app(course=course) as student:
        await student.press("space", "right")
        await student.sees("Say why.")
        await student.press("escape", "left")
        assert "Run: Long" in student.words
        assert button in student.words


async def test_a_run_that_finishes_during_the_question_about_it_counts():
    course = own_lesson("## Run\nOpen: train arithmetic steps=20\n\n## Explain: Why\nSay why.\n")
    async with at_the_app(course=course) as student:
        student.app.pane.action_go()
        student.app.pane.action_move(1)  # before any frame can arrive
        await student.sees("Finished.")
        await student.settle()
        assert student.app.pane.progress.undone(student.app.pane.lesson_session.lesson) == [1]


async def test_the_last_line_says_when_space_would_pause():
    course = own_lesson("## Run: Long\nOpen: train identity networks=relu steps=1000000\n")
    async with at_the_app(course=course) as student:
        await student.press("space")
        await student.sees("Space: pause.")
        await student.press("space")
        await student.sees("Space: go.")
        await student.press("space", "1", "n", "7")  # the session now holds another run
        await student.sees("Space: go.")


async def test_stop_leaves_an_arena_that_has_just_finished(monkeypatch):
    resize_arenas(monkeypatch, seeds=2, steps=10)
    async with at_the_app(course=own_lesson("## Run: Sums\nOpen: arena nau add\n")) as student:
        driver = student.app.screen.query_one(ActivityPanel).driver
        driver.run()  # with no redraw, so no ticks begin
        finished = driver._running
        await student.until(lambda: not finished.busy)
        driver.run()
        assert (driver._running, driver.status) == (finished, "Finished: 2 seeds on each range.")


async def test_a_message_is_not_stacked_on_itself():
    course = own_lesson("## Question: Pick\nWhich?\n\n- [x] This\n- [ ] That\n")
    async with at_the_app(course=course) as student:
        await student.pilot.press("enter", "enter", "enter")
        await student.sees("Press the letter of your choice.")
        assert student.words.count("Press the letter of your choice.") == 1


async def test_a_small_arena_leaves_the_apps_worker_to_a_run_that_is_playing(monkeypatch):
    def pool(host, limit):
        raise ArithnetError("A pool was asked for.")

    monkeypatch.setattr("arithnet.tui.host.Host.pool", pool)
    async with at_the_app(course=own_lesson("## Run: Sums\nOpen: arena nau add\n")) as student:
        student.session.set_pace(0.1)
        student.session.toggle()
        await student.press("space")
        await student.sees("A pool was asked for.")


async def test_next_asks_for_a_dial_to_be_turned():
    async with at_the_app(course=own_lesson("## Run: Turn\nOpen: dials w1=0 w2=0\n")) as student:
        await student.press("enter")
        await student.sees("Turn a dial with")
        assert "turn w₁" in student.words


@pytest.mark.slow
@pytest.mark.parametrize("name", Library().lessons)
async def test_every_shipped_activity_runs_in_the_app_and_is_saved(monkeypatch, name):
    """Training is cut short. A challenge is run as it starts, and then with its solution."""
    start = Session.start

    def start_a_short_run(session, recipe, **options):
        start(session, catalogue.replan(recipe, {"steps": 12}), **options)

    monkeypatch.setattr(Session, "start", start_a_short_run)
    resize_arenas(monkeypatch, seeds=1, steps=12)
    async with at_the_app(course=CourseContext(lesson=name)) as student:
        pane = student.app.pane
        lesson = pane.lesson_session.lesson

        async def run_and_look(step):
            before = len(Progress().record(lesson, step).runs)
            keys = {DialsActivity: "+", PlaygroundActivity: " \r"}
            await student.send(keys.get(type(step.activity), " "))
            await student.until(lambda: len(Progress().record(lesson, step).runs) > before)
            await student.send("v")

        for index, step in enumerate(lesson.steps):
            pane._go_to(index)
            if step.kind is StepKind.PREDICT:
                pane.lesson_session.answer(step.choices[0] if step.options else "1")
            if step.activity:
                await run_and_look(step)
            if step.activity and step.goal:
                pane.panel.forget_changes([step])
                pane.panel._changed[step] = step.activity.solved(step.solution)
                pane.panel.open(pane.lesson_session)
                await run_and_look(step)
