"""Where a screen has a box, what is typed or pasted goes into it."""

from itertools import product

import pytest

from arithnet.tui.app import PANES
from arithnet.tui.widgets.controls import TextField, ToolbarButton
from tests.tui.driving import ESCAPE, SHIFT_ENTER, at_the_app, click_at, ctrl, pasted
from tests.tui.test_lessons import own_lesson

pytestmark = pytest.mark.usefixtures("thread_worker")

QUESTION = "## Question: Sum\nWhat is it?\n\nAnswer: 8\nHint: Add.\nHint: Count.\n"
WRITING = "## Explain: Why\nSay why.\n"
READING = "".join(f"## Read: Part {n}\nText.\n" for n in range(4))


def text_in(box):
    return box.value if isinstance(box, TextField) else box.text


@pytest.mark.parametrize(
    ("panes", "lesson"), [(PANES, QUESTION), (["lessons"], WRITING)], ids=["all", "writing"]
)
async def test_after_a_click_anywhere_typing_and_pasting_go_into_the_box(panes, lesson):
    async with at_the_app(course=own_lesson(lesson)) as student:
        app = student.app
        for pane in panes:
            await app.action_show_pane(pane)
            await student.settle()
            boxes = [each for each in app.pane.query("Input, TextArea") if each.region]
            assert boxes == ([app.pane.box] if pane in ("playground", "lessons") else [])
            places = {each.region.offset for each in app.screen.query("*") if each.region}
            for box, (x, y) in product(boxes, sorted({*places, (40, 12), (79, 22)})):
                if y == 23 or isinstance(app.get_widget_at(x, y)[0], ToolbarButton):
                    continue
                for before in ("", ESCAPE):
                    await student.send(f"{before}{click_at(x, y)}75 q{pasted('é1')}")
                    assert (app.pane_name, text_in(box)) == (pane, "75 qé1"), (x, y)
                    box.clear()


@pytest.mark.parametrize("before", ["\t", "\x1b[Z", ESCAPE + pasted("")], ids=repr)
async def test_only_escape_leaves_the_box_and_a_paste_comes_back(before):
    async with at_the_app() as student:
        await student.send(f"54{before}2")
        assert student.app.pane.box.value == "42"
        await student.send(f"{ESCAPE}3")
        assert student.app.pane_name == "cards"


@pytest.mark.parametrize(
    ("keys", "expected"),
    [("512\x7f3", "13"), ("5123\x1b[D\x1b[D0", "1023"), (f"5{ctrl('r')}7=Q\r14", "14")],
    ids=["backspace", "arrows", "dialog"],
)
async def test_keys_that_come_in_a_burst_keep_their_order(keys, expected):
    async with at_the_app() as student:
        await student.send(keys)
        assert student.app.pane.box.value == expected


async def test_a_burst_answers_one_step_and_then_the_next():
    course = own_lesson(f"{QUESTION}## Predict: Guess\nHow many?\n{WRITING}")
    async with at_the_app(course=course) as student:
        await student.send("8\r\r25\r\rquite so" + ESCAPE)
    tries = [each.tries for each in course.progress.records["mine"].values()]
    assert tries == [["8"], ["25"], ["quite so"]]


@pytest.mark.parametrize("lesson", [QUESTION, WRITING], ids=["short", "long"])
@pytest.mark.parametrize(
    ("select_all", "copy", "delete_word"),
    [(ctrl("a"), ctrl("c"), "\b"), ("\x1b[97;9u", "\x1b[99;9u", "\x1b[127;5u")],
    ids=["plain", "kitty"],
)
async def test_the_usual_editing_keys(lesson, select_all, copy, delete_word):
    async with at_the_app(course=own_lesson(lesson)) as student:
        box = student.app.pane.box
        await student.send(f"one two three{delete_word}")
        assert text_in(box) == "one two "
        await student.send(select_all + copy)
        assert student.app.clipboard == "one two "
        await student.send("x")
        assert text_in(box) == "x"
        await student.send(ctrl("z"))
        assert text_in(box).startswith("one two ")  # quick edits may be undone together


@pytest.mark.parametrize("key", [SHIFT_ENTER, ctrl("j")], ids=repr)
async def test_a_written_answer_takes_new_lines(key):
    async with at_the_app(course=own_lesson(WRITING + READING)) as student:
        await student.send(f"First.{key}quite 1 more\r")
        assert "step 2 of" in student.words
    assert student.app.course.progress.steps_done(student.app.course.asked_for) == 2
    (record, _) = student.app.course.progress.records["mine"].values()
    assert record.tries == ["First.\nquite 1 more"]


@pytest.mark.parametrize("button", ["Next ▶", "enter Next"])
async def test_a_double_click_on_next_goes_one_step(button):
    async with at_the_app(course=own_lesson(READING)) as student:
        await student.send(student.click_on(button) * 2)
        assert "step 2 of" in student.words


async def test_a_double_click_takes_one_hint_and_spends_one_try():
    lesson = "## Question: Pick\nWhich?\n\n- [ ] This\n- [x] That\n\nHint: One.\nHint: Two.\n"
    async with at_the_app(course=own_lesson(lesson)) as student:
        await student.send(student.click_on("Hint") * 2 + student.click_on("This") * 2)
        record = student.app.pane.lesson_session.record
        assert (record.hints, record.tries) == (1, ["This"])


async def test_a_double_click_in_a_list_does_not_fall_through_but_one_on_step_counts_twice():
    async with at_the_app() as student:
        await student.send(student.click_on("Step") * 2)
        await student.sees("step 2 of")
        await student.send("e")
        await student.send(student.click_on("clock") * 2)
        assert (student.session.recipe.experiment, len(student.app.screen_stack)) == ("clock", 1)
