"""The shipped lessons as a whole: their routes, their labels, and answers to their old wordings."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from arithnet.course.lessons.conditions import parse_condition
from arithnet.course.lessons.goals import goal_sentences
from arithnet.course.lessons.guessing import guessing_warnings
from arithnet.course.lessons.library import Library
from arithnet.course.lessons.routes import ROUTES
from arithnet.course.students.context import CourseContext
from arithnet.course.students.lesson_session import LessonSession
from arithnet.course.students.progress import Progress
from arithnet.course.students.record_lookup import find_record
from arithnet.course.students.records import Record

# Version 1's steps by key, each with its possible answers and whether they were right.
EVERY_STEP = json.loads((Path(__file__).parent.parent / "fixtures/v1/every-step.json").read_bytes())
LIBRARY = Library()


@pytest.mark.parametrize("id", EVERY_STEP)
def test_every_answer_from_version_1_keeps_its_step_and_its_mark(id):
    lesson = LIBRARY.lessons[id]
    for key, old in EVERY_STEP[id].items():
        (step,) = [s for s in (*lesson.steps, *lesson.retired) if key in (s.key, *s.former_keys)]
        assert step.kind == old["kind"]
        for answer, was_right in old["tries"].items():
            _, record = find_record(lesson, step, {key: Record(was_right, [answer])})
            assert step.is_right(record.tries[0]) == was_right
            assert not step.options or step.picked(record.tries[0])


def test_a_whole_version_1_hand_in_is_marked_as_before(cli):
    def record(old):
        right = [answer for answer, is_right in old["tries"].items() if is_right]
        tries = {"question": right, "predict": [*old["tries"], "1"][:1], "explain": ["Because."]}
        return {"done": True, "tries": tries.get(old["kind"], [])}

    lessons = {id: {k: record(old) for k, old in steps.items()} for id, steps in EVERY_STEP.items()}
    work = {"format": "arithnet-hand-in", "format_version": 1, "name": "Al", "lessons": lessons}
    Path("al.json").write_text(json.dumps(work))
    _, out, err = cli("lessons", "grade", ".", "--format=json")
    (row,) = json.loads(out)
    kinds = [old["kind"] for steps in EVERY_STEP.values() for old in steps.values()]
    columns = ["right_first_try", "predictions", "written", "challenges_self_reported"]
    assert [row[each] for each in columns] == [
        kinds.count(kind) for kind in ("question", "predict", "explain", "challenge")
    ]
    assert (row["flag"], err) == ("", "")
    assert cli("lessons", "grade", ".", "--written").out.count("Al: Because.") == row["written"]


def test_a_teachers_lessons_keep_their_numbers_and_names():
    Path("mine").mkdir()
    for name in ("1-overfitting", "2-b"):
        Path(f"mine/{name}.md").write_text("# Mine\n## Read\nHello.")
    library = Library([Path("mine")])
    found = {name: library.find(name).id for name in ("6", "13", "overfitting", "b", "C", "kepler")}
    assert list(found.values()) == [
        "fizzbuzz",
        "overfitting",
        "overfitting",
        "b",
        "more/kepler",
        "more/kepler",
    ]
    assert (library.problems, library.label(library.find("more/overfitting"))) == ([], "B")


def words_of(step):
    options = (f"{each.text} {each.why}" for each in step.options)
    return " ".join(" ".join([step.text, *options, *step.hints, step.result]).lower().split())


def terms_in(step):
    """Those that it explains, in the singular."""
    return {
        re.sub(r"(?<=ss)es$|(?<![sa])s$", "", t)
        for t in re.findall(r"\*\*(.+?)\*\*", words_of(step))
    }


@pytest.mark.parametrize("route", ROUTES)
def test_no_route_uses_a_term_before_it_is_explained(route):
    steps = (step for lesson in LIBRARY.lessons.values() for step in lesson.steps)
    unknown = {term for step in steps for term in terms_in(step)}
    unknown.remove("drift")  # an everyday verb too
    assert len(LIBRARY.along(route)) == len(ROUTES[route].lessons)
    for step in (step for lesson in LIBRARY.along(route) for step in lesson.steps):
        unknown -= terms_in(step)
        assert [t for t in unknown if re.search(rf"\b{re.escape(t)}(e?s)?\b", words_of(step))] == []


def test_the_routes_cover_every_lesson_and_a_chosen_one_is_kept():
    assert {id for route in ROUTES.values() for id in route.lessons} == set(LIBRARY.lessons)
    CourseContext().follow("learning")
    assert LIBRARY.after(LIBRARY.find("2"), Progress().route).id == "more/downhill"
    assert LIBRARY.after(LIBRARY.find("3"), "learning").id == "favourites"
    assert LIBRARY.after(LIBRARY.find("6"), "hour") is None


def test_the_checker_warns_of_answers_that_can_be_guessed(cli):
    questions = (f"## Question: {n}\n- [ ] no\n- [x] the long one\n- [ ] nay" for n in range(3))
    Path("easy.md").write_text("\n".join(["# Easy", *questions]))
    code, out, _ = cli("lessons", "check", "easy.md")
    assert code == 0
    assert "easy.md:2: Warning: The right choice is in position b in 3 of 3" in out
    assert "is the longest in 3 of 3" in out
    assert list(guessing_warnings([*LIBRARY.lessons.values()])) == []


@pytest.mark.parametrize(
    ("goal", "results", "sentence"),
    [
        ("nac_error_unseen < 0.1", None, "Goal: the unseen error is under 0.1."),
        ("loss ≤ 1", {"loss": 2.5}, "✗ Goal: the loss is at most 1. In your try, it is 2.5."),
        ("proved_3 = 1", {"proved_3": 1}, "✓ Goal: the reader for 3 is proved."),
        ("proved_3 >= 1", None, "Goal: the reader for 3 is proved."),
        (
            "q_net_loss_seen < loss_seen",
            None,
            "Goal: the seen loss of q net is under the seen loss overall.",
        ),
        ("gpt_right = 0", {"gpt_right": 1}, "✗ Goal: gpt is wrong. In your try, gpt is right."),
        (
            "nalu_accuracy > 50%",
            {"nalu_accuracy": 0.75},
            "✓ Goal: the accuracy is over 50%. In your try, it is 75%.",
        ),
        (
            "mlp_loss_seen < line_loss_seen",
            {"mlp_loss_seen": 1, "line_loss_seen": None},
            "✗ Goal: the seen loss of mlp is under the seen loss of line. "
            "Your try gave no such result.",
        ),
    ],
)
def test_a_goal_reads_as_a_sentence(goal, results, sentence):
    assert goal_sentences(parse_condition(goal), results) == [sentence]


@pytest.mark.parametrize("lesson", LIBRARY.lessons.values(), ids=LIBRARY.lessons)
def test_each_run_and_each_solution_can_be_saved(lesson):
    session = LessonSession(lesson, Progress())
    for step in (each for each in lesson.steps if each.activity):
        metrics = dict.fromkeys(["loss", *step.result_names], np.float64(0.5))
        tried = [step.activity, *([step.activity.solved(step.solution)] if step.goal else [])]
        for activity in tried:
            session.report(activity.what, metrics, step)
        assert len(Progress().record(lesson, step).runs) == len(tried)


def test_a_solved_challenge_says_when_its_figures_are_of_an_earlier_try():
    Path("mine.md").write_text(
        "# Mine\n## Challenge\nOpen: dials\nGoal: loss < 1\nSolution: w1=1 w2=1", "utf-8"
    )
    session = LessonSession(Library([Path("mine.md")]).find("mine"), Progress())
    session.report({}, {"loss": 0.5})
    assert session.goal_sentences[0].endswith("In your try, it is 0.5.")
    session.report({}, {"loss": 2})
    assert session.goal_sentences[0].endswith("In your earlier try, it is 0.5.")
