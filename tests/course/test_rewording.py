import json
from pathlib import Path

import pytest

from arithnet.course.grading.gradebook import Gradebook
from arithnet.course.grading.hand_in import hand_in_file
from arithnet.course.lessons.parser import read_lesson
from arithnet.course.students.lesson_session import LessonSession
from arithnet.course.students.progress import Progress

BEFORE = (
    "## Question: Loss\nThe los is 3. Why?\n\n- [x] It lerned the examples\n- [ ] It is lucky\n"
)
RELEASED = Path(__file__).parents[1] / "fixtures" / "v1" / "markdown"


def lesson(text):
    Path("mine.md").write_text(f"# Mine\n{text}")
    return read_lesson(Path("mine.md"))


def answer(text, choice=0):
    session = LessonSession(lesson(text), Progress())
    session.answer(session.step.options[choice].text)
    Path("in").mkdir(exist_ok=True)
    Path("in/a").write_bytes(hand_in_file(session.progress, "A"))


def is_right(text):
    after = lesson(text)
    (marks,) = Gradebook(Path("in"), [after]).marks
    assert Progress().record(after, after.steps[0]).done == bool(marks.right_first_try)
    return bool(marks.right_first_try)


@pytest.mark.parametrize(
    ("old", "new", "follows"),
    [
        ("The los is", "The loss has reached", True),
        ("Loss", "A high loss", True),
        ("lerned", "learned only", True),
        ("lerned the examples", "learned the examples\n- [ ] It learned no examples", True),
        ("is 3", "is 4", False),
        ("It lerned the examples", "By heart\n  Formerly: **It** lerned the `examples`", True),
        ("Loss\nThe los", "Other\nThe error", False),
        ("It lerned the examples", "By heart", False),
        ("It lerned the examples", "By heart\n  Formerly: It lerned the examples", True),
    ],
)
def test_an_answer_follows_a_rewording_but_not_a_new_question(old, new, follows):
    answer(BEFORE)
    assert is_right(BEFORE.replace(old, new)) == follows


def test_a_step_does_not_take_the_answer_of_a_deleted_one_with_its_title():
    other = BEFORE.replace("The los", "Another los")
    answer(BEFORE + other)
    assert not is_right(other)


def record(text, step=0):
    after = lesson(text)
    return Progress().record(after, after.steps[step])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("## Predict: Sum\n6 + 3?\n- 9\n- 18", "## Predict: Sum\n6 * 3?\n- 9\n- 18"),
        (
            "## Question: Q\nWhich is larger?\n- [x] a\n- [ ] b",
            "## Question: Q\nWhich is smaller?\n- [ ] a\n- [x] b",
        ),
        (
            "## Question: Q\nSo?\n- [ ] The loss increases\n- [x] It falls",
            "## Question: Q\nSo?\n- [x] The loss decreases\n- [ ] It rises",
        ),
    ],
)
def test_an_answer_never_follows_into_another_meaning(before, after):
    answer(before)
    assert record(after).tries == []


def test_a_written_answer_goes_to_one_step_and_not_to_a_new_prompt():
    why, other = "Why does the loss fall?\n", "## Explain\nWhat is the gate for?\n"
    LessonSession(lesson(f"## Explain\n{why}"), Progress()).explain("Mine")
    assert record(other).tries == []
    after = f"{other}## Explain: Loss\n{why}"
    LessonSession(lesson(after), Progress()).explain("Another")
    assert [record(after, step).tries for step in (0, 1)] == [["Another"], ["Mine"]]


def test_a_solution_stays_shown_though_the_answer_cannot_follow():
    answer(BEFORE, choice=1)
    LessonSession(lesson(BEFORE), Progress()).reveal()
    after = record(BEFORE.replace("It is lucky", "By chance"))
    assert (after.tries, after.revealed) == ([], True)


def test_a_record_is_stored_as_the_manual_says():
    answer(BEFORE)
    work = json.loads(Path("in/a").read_text("utf-8"))
    ((key, stored),) = work["lessons"]["mine"].items()
    later = {"first_key", "right_before_reset", "tries_before_reveal"}
    assert set(stored) == {"done", "tries", "hints", "revealed", "runs", "began", *later}
    assert work["wordings"]["mine"][key]["title"] == "Loss"


def test_left_over_answers_are_named_and_can_be_claimed():
    answer(BEFORE)
    after = BEFORE.replace("is 3", "is 4")
    (line,) = Gradebook(Path("in"), [lesson(after)]).unclaimed()
    LessonSession(lesson(after), Progress())  # the student has seen the new step meanwhile
    assert is_right(after.replace("Loss\n", f"Loss\n{line.split(chr(39))[-2]}\n"))


def test_an_answer_that_is_no_longer_a_choice_is_named():
    answer(BEFORE)
    claim = f"Loss\nFormerly: {lesson(BEFORE).steps[0].key}\n"
    after = BEFORE.replace("It lerned the examples", "By heart").replace("Loss\n", claim)
    (line,) = Gradebook(Path("in"), [lesson(after)]).unclaimed()
    assert "'It lerned the examples' is no longer a choice of 'Loss'" in line


def test_answers_stored_under_the_line_by_line_reading_are_all_found(cli):
    words = [
        "lessons",
        "grade",
        RELEASED / "hand-ins",
        "--lessons",
        RELEASED / "loose.md",
        "--lesson=loose",
    ]
    result = cli(*words, "--format=json")
    (row,) = json.loads(result.out)
    assert (row["questions"], row["right_first_try"], row["written"], row["flag"]) == (4, 4, 1, "")
    assert not result.err
