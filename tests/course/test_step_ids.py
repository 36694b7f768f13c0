"""A step with an Id keeps its work, however it is reworded."""

import re
import shutil
from itertools import permutations
from pathlib import Path

import pytest

from arithnet.course.grading.collecting import collect
from arithnet.course.grading.gradebook import Gradebook
from arithnet.course.grading.hand_in import hand_in_file
from arithnet.course.grading.scoring import Scorer
from arithnet.course.lessons import former_keys, parser
from arithnet.course.lessons.library import Library
from arithnet.course.lessons.parser import lesson_id, read_lesson
from arithnet.course.lessons.sections import LessonError
from arithnet.course.students.classroom import Classroom
from arithnet.course.students.drafts import Drafts
from arithnet.course.students.kept_tables import with_kept_table
from arithnet.course.students.lesson_session import LessonSession
from arithnet.course.students.marks import marks_path, read_marks
from arithnet.course.students.progress import Progress

FIXTURES = Path(__file__).parents[1] / "fixtures" / "v1"
ENGLISH = ["[ ] It rises", "[x] It falls", "[ ] It stays"]
GREEK = ["[ ] Ανεβαίνει", "[x] Πέφτει", "[ ] Μένει"]


def lesson(text):
    Path("mine.md").write_text(f"# Mine\n{text}", "utf-8")
    return read_lesson(Path("mine.md"))


def question(choices, text="And the loss?", id="Id: loss", more=""):
    return f"## Question: {text}\n{id}\n\n{text}\n\n{more}\n" + "".join(f"- {c}\n" for c in choices)


def answer(text, *tries):
    session = LessonSession(lesson(text), Progress())
    for each in tries:
        session.answer(each)


def now(text):
    """The tries and their marks, which must be the same once the student has come back."""
    after = lesson(text)
    step = after.steps[0]
    tries = Progress().record(after, step).all_tries
    assert LessonSession(after, Progress(), index=0).record.all_tries == tries
    return [(each, step.is_right(each)) for each in tries]


def test_translated_choices_follow_by_their_places():
    answer(question(ENGLISH), "It stays", "It rises", "It falls")
    assert now(question(GREEK, "Και;")) == [
        ("Μένει", False),
        ("Ανεβαίνει", False),
        ("Πέφτει", True),
    ]


@pytest.mark.parametrize("is_reset", [False, True])
@pytest.mark.parametrize("tries", [["It falls"], ["It rises", "It falls"], ["It stays"]])
@pytest.mark.parametrize("choices", [*permutations(GREEK), ENGLISH[::-1], GREEK[:2]])
def test_no_translation_or_order_changes_a_mark(choices, tries, is_reset):
    answer(question(ENGLISH), *tries)
    if is_reset:
        Progress().reset("mine")
    marks = [each == "It falls" for each in (tries[:1] if is_reset else tries)]
    assert [mark for _, mark in now(question(choices, "Και;"))] == marks


def test_a_miss_from_before_a_reset_in_a_released_file_never_becomes_right():
    answer(question(ENGLISH), "It rises")
    Progress().reset("mine")
    path = Progress().path
    path.write_text(path.read_text().replace("right_before_reset", "unknown"))
    assert now(question([GREEK[1], GREEK[0], GREEK[2]])) == [("It rises", False)]


def test_numbers_tell_reordered_predictions_apart():
    answer("## Predict\nId: p\n- About 10\n- About 2,000", "About 10")
    assert now("## Predict\nId: p\n- Περίπου 2.000\n- Περίπου 10") == [("Περίπου 10", False)]


def test_all_that_apply_is_translated():
    def ticking(choices):
        return question([f"[x]{choices[0][3:]}", *choices[1:]], more="Choose: all\n")

    answer(ticking(ENGLISH), "It rises ¦ It stays", "It rises ¦ It falls")
    assert now(ticking(GREEK)) == [("Ανεβαίνει ¦ Μένει", False), ("Ανεβαίνει ¦ Πέφτει", True)]


@pytest.mark.parametrize("table", ["wordings", "which the oldest files lack"])
def test_a_typed_word_is_translated(table):
    answer(question([], more="Answer: falls"), "rises", "falls")
    path = Progress().path
    path.write_text(path.read_text().replace("wordings", table))
    assert now(question([], "Και;", more="Answer: πέφτει")) == [("rises", False), ("πέφτει", True)]


@pytest.mark.parametrize(
    ("before", "after", "tries"),
    [
        (question(["[ ] up", "[x] down"]), question(["[x] up", "[ ] down"], "So?"), ["up", "down"]),
        (question(["[ ] 9", "[x] 8"]), question(["[x] 9", "[ ] 7"]), ["9", "8"]),
        (question([], more="Answer: up"), question([], more="Answer: down"), ["down", "up"]),
        (question([], more="Answer: 8"), question([], "So?", more="Answer: 9"), ["9", "8"]),
    ],
)
def test_a_corrected_answer_is_marked_afresh(before, after, tries):
    answer(before, *tries)
    assert now(after) == [(tries[0], True), (tries[1], False)]


def test_a_choice_that_cannot_be_followed_is_named_and_can_be_claimed_later():
    answer(question(["[ ] 6", "[x] 8"]), "8")
    after = question(["[ ] 6", "[x] 2 × 4"])
    assert now(after) == [("8", False)]
    Path("in").mkdir()
    Path("in/a").write_bytes(hand_in_file(Progress(), "A"))
    (line,) = Gradebook(Path("in"), [lesson(after)]).unclaimed()
    assert "'8' is no longer a choice" in line
    assert now(f"{after}  Formerly: 8") == [("2 × 4", True)]


def test_a_challenge_from_before_its_id_is_named_until_a_step_has_its_key():
    def solved(heading):
        after = lesson(f"## Challenge: {heading}\nOpen: dials\nGoal: loss < 1\nSolution: w1=1 w2=1")
        LessonSession(after, Progress()).report({}, {"loss": 0})
        Path("in").mkdir(exist_ok=True)
        Path("in/a").write_bytes(hand_in_file(Progress(), "A"))
        return after

    key = solved("Add\nMake it add.").steps[0].key
    after = solved("Πρόσθεση\nId: add\nΕμπρός.")
    (line,) = Gradebook(Path("in"), [after]).unclaimed()
    assert "runs at 'Add' belong to no step" in line
    assert f"Formerly: {key}" in line
    after.path.write_text(after.path.read_text("utf-8") + f"\nFormerly: {key}", "utf-8")
    assert Gradebook(Path("in"), [read_lesson(after.path)]).unclaimed() == []


def test_a_step_of_another_kind_starts_afresh():
    LessonSession(lesson("## Read\nId: loss\nIt falls."), Progress())
    after = lesson(question(ENGLISH))
    assert not Progress().record(after, after.steps[0]).done


def test_a_changed_id_can_name_the_old_one():
    answer(question(ENGLISH), "It falls")
    assert now(question(GREEK, "Και;", "Id: new\nFormerly: question-loss")) == [("Πέφτει", True)]


def test_the_prose_under_the_title_stays_read():
    LessonSession(lesson(f"Welcome.\n{question(ENGLISH)}"), Progress())
    assert Progress().steps_done(lesson(f"Καλώς.\n{question(GREEK)}")) == 1


@pytest.mark.parametrize(
    ("line", "id"),
    [
        ("ID :  Loss ", "loss"),
        ("\n<!-- keep -->\n**Id:** `loss_2`", "loss_2"),
        ("Id: 1.2", "1.2"),
        ("Id: हानि", "हानि"),
        ("Id：Cafe\u0301", "café"),
    ],
)
def test_an_id_as_teachers_type_it(line, id):
    read = lesson(f"## Read\n{line}\nWords.")
    assert (read.steps[0].id, read.steps[0].text, read.warnings) == (id, "Words.", ())


@pytest.mark.parametrize(
    "text",
    ["Id: the oldest part of the mind", "ID: ______", "Id: ../up", "Id: " + "a" * 41, "Or\nID: 7"],
)
def test_what_is_no_id_stays_prose_with_a_warning(text):
    read = lesson(f"## Read\n{text}")
    assert (read.steps[0].id, read.steps[0].text) == ("", text)
    assert "An Id stands first under a step's heading" in read.warnings[0]


def test_prose_that_now_reads_as_an_id_keeps_its_work():
    answer(question(ENGLISH, id="ID: 4711").replace("4711\n\n", "4711 "), "It falls")
    assert now(question(ENGLISH, id="ID: 4711")) == [("It falls", True)]


def test_a_copied_id_is_refused():
    with pytest.raises(LessonError, match=":11: This has the Id of the step at line 2"):
        lesson(question(ENGLISH) + question(GREEK, "Other", "Id: LOSS"))


def test_a_copied_step_is_refused_as_it_would_get_the_originals_work():
    with pytest.raises(LessonError, match=":11: This repeats line 2"):
        lesson(question(ENGLISH) + question(ENGLISH, id="Id: again"))


def test_work_from_before_the_id_follows_a_translation_once_its_student_has_been_back():
    answer(question(ENGLISH, id=""), "It rises", "It falls")
    assert now(question(ENGLISH)) == [("It rises", False), ("It falls", True)]
    assert now(question(GREEK, "Και;")) == [("Ανεβαίνει", False), ("Πέφτει", True)]


@pytest.mark.parametrize("is_claimed", [False, True])
def test_a_corrected_word_in_the_oldest_files_is_marked_afresh_after_an_id(is_claimed):
    before = question([], id="", more="Answer: up")
    answer(before, "up")
    path = Progress().path
    path.write_text(path.read_text().replace("wordings", "unknown"))
    id = "Id: loss" + f"\nFormerly: {lesson(before).steps[0].key}" * is_claimed
    assert now(question([], id=id, more="Answer: down")) == [("up", False)]


def test_a_draft_follows_a_translation():
    before = lesson("## Explain: Why\nWhy?")
    Drafts(Path()).keep(before, before.steps[0], "Because")
    named = lesson("## Explain: Why\nId: why\nWhy?")
    assert Drafts(Path()).text(named, named.steps[0]) == "Because"
    Drafts(Path()).keep(named, named.steps[0], "Because so")
    after = lesson("## Explain: Γιατί\nId: why\nΓιατί;")
    assert Drafts(Path()).text(after, after.steps[0]) == "Because so"


def test_reading_a_lesson_writes_nothing():
    before = set(Path().iterdir())
    lesson(question(ENGLISH))
    assert set(Path().iterdir()) - before == {Path("mine.md")}


def with_ids(released):
    path, count = Path(shutil.copy(released, ".")), iter(range(99))
    text = re.sub(r"(?m)^## .*", lambda m: f"{m[0]}\nId: s{next(count)}", path.read_text("utf-8"))
    path.write_text(text, "utf-8")
    return read_lesson(path)


def translated(lesson, keys=()):
    """The lesson with all of its words changed, and a `Formerly:` for each of these keys."""
    greek = str.maketrans("abcdefghijklmnopqrstuvwxyz", "αβψδεφγηιξκλμνοπθρστθωςχυζ")
    words = r"(?m)^(## \w+:|- \[.\]|(?=[A-Z][a-z]* ))(.*)"
    text = re.sub(words, lambda m: m[1] + m[2].translate(greek), lesson.path.read_text("utf-8"))
    for key in keys:
        line = f"Id: {lesson.steps[lesson.index_of(key)].id}\n"
        text = text.replace(line, f"{line}Formerly: {key}\n")
    Path("greek").mkdir(exist_ok=True)
    Path("greek", lesson.path.name).write_text(text, "utf-8")
    return read_lesson(Path("greek", lesson.path.name))


@pytest.mark.parametrize(
    ("file", "work"),
    [
        ("markdown/loose.md", "markdown/hand-ins"),
        *[
            ("subtraction.md", each)
            for each in ("hand-ins", "class", "namesakes", "after-a-reset/hand-ins")
        ],
    ],
)
def test_work_from_before_the_ids_is_graded_the_same_after_a_translation(file, work):
    def graded(lesson):
        hand_ins, _ = collect(FIXTURES / work)
        scorer = Scorer(hand_ins, read_marks(marks_path(FIXTURES / work)))
        points = [[(s.points, s.out_of) for s in scorer.lesson(h, lesson)] for h in hand_ins]
        return points, Gradebook(FIXTURES / work, [lesson]).marks

    before, named = read_lesson(FIXTURES / file), with_ids(FIXTURES / file)
    assert graded(named) == graded(before)
    asked_for = " ".join(Gradebook(FIXTURES / work, [translated(named)]).unclaimed())
    after = translated(named, re.findall(r"Formerly: (\w+)", asked_for))
    assert not {step.text for step in before.steps} & {step.text for step in after.steps}
    assert graded(after) == graded(before)


def test_a_hold_and_a_kept_table_from_before_the_ids_are_found():
    after = with_ids(FIXTURES / "subtraction.md")
    classroom = Classroom(FIXTURES / "teacher/students/zo-2752b886", Library([after.path]))
    assert classroom.hold == (after, 1)
    stored = {"settings": {"table": "pasted table"}}
    run = with_kept_table(FIXTURES / "after-a-reset/student", after.recall(after.steps[2]), stored)
    assert run["settings"]["table"].find("area").values.tolist() == [1.125, 4, 9]


def test_every_shipped_step_has_an_id_and_no_old_key_is_left_without_a_step():
    for each in Library().lessons.values():
        assert all(step.id for step in each.all_steps)
        assert former_keys.shipped_histories().get(lesson_id(each.path), {}).keys() <= each.keys


def test_a_lesson_is_read_once_unless_work_matches_no_step(monkeypatch):
    monkeypatch.delattr(parser, "version_1_sections")
    monkeypatch.delattr(former_keys, "version_1_sections")
    assert Library().problems == []
    answer(question(ENGLISH, id=""), "It rises")
    assert now(question(ENGLISH, id="")) == [("It rises", False)]


@pytest.mark.parametrize(("picked", "now_is"), [("The cat", "A cat"), ("The horse", "A horse")])
def test_a_corrected_key_holds_when_the_choices_are_then_reworded(picked, now_is):
    answer(question(["[x] The cat", "[ ] The horse"]), picked)
    assert now(question(["[ ] A cat", "[x] A horse"])) == [(now_is, now_is == "A horse")]


def test_grade_names_a_choice_that_was_followed_by_its_mark_alone():
    answer(question(ENGLISH), "It falls")
    Path("work").mkdir()
    Path("work/sam.json").write_bytes(hand_in_file(Progress(), "Sam"))

    def notes(choices):
        return Gradebook(Path("work"), [lesson(question(choices, "Και;"))]).unclaimed()

    assert notes(GREEK) == []
    (note,) = notes([GREEK[1], GREEK[0], GREEK[2]])
    assert "'It falls' is taken to have become 'Πέφτει'" in note


@pytest.mark.parametrize(
    ("old", "new"), [("1", "-1"), ("2.5", "25"), ("12", "21"), ("tanh", "relu")]
)
def test_a_corrected_typed_key_never_rewrites_an_answer(old, new):
    answer(question([], "What does it give?", more=f"Answer: {old}"), old)
    assert now(question([], "What does it give now?", more=f"Answer: {new}")) == [(old, False)]


def test_a_choice_that_gains_a_minus_is_another_choice():
    answer(question(["[x] 1", "[ ] 2"]), "1")
    assert now(question(["[x] -1", "[ ] 2"])) == [("1", False)]


@pytest.mark.parametrize(
    "step",
    [
        "## Run: A\nOpen: playground product\nTry: 7 x -3",
        "## Challenge: A\nOpen: train fit formula=2x3\nControls: formula\nGoal: loss < 1\n"
        "Hint: Try.\nSolution: formula=x^3^2",
    ],
)
def test_an_odd_expression_in_a_released_lesson_still_loads(step):
    assert lesson(step).steps[0].activity


def test_a_late_formerly_line_brings_back_the_first_try_and_ends_the_advice():
    answer(question(ENGLISH, id=""), "It stays", "It falls")
    key = lesson(question(ENGLISH, id="")).steps[0].key
    answer(question(GREEK, "Και;"), "Πέφτει")
    linked = question(GREEK, "Και;", id=f"Id: loss\nFormerly: {key}")
    assert now(linked) == [("Μένει", False), ("Πέφτει", True)]
    Path("work").mkdir()
    Path("work/sam.json").write_bytes(hand_in_file(Progress(), "Sam"))
    assert Gradebook(Path("work"), [lesson(linked)]).unclaimed() == []
