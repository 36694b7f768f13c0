"""Files of format version 1, which every later version must open. Never regenerate them."""

import shutil
from pathlib import Path

import pytest

import arithnet
from arithnet.compare.arena.plan import plan_arena
from arithnet.compare.arena.store import load_row
from arithnet.course.grading.collecting import collect
from arithnet.course.grading.gradebook import Gradebook
from arithnet.course.grading.scoring import Scorer
from arithnet.course.lessons.library import Library
from arithnet.course.lessons.parser import read_lesson
from arithnet.course.students.classroom import Classroom
from arithnet.course.students.kept_tables import with_kept_table
from arithnet.course.students.marks import marks_path, read_marks
from arithnet.course.students.progress import Progress
from arithnet.course.students.records import Record
from arithnet.course.students.registry import StudentRegistry
from arithnet.nn import NAU
from tests.fixtures.own_units import Plain

FIXTURES = Path(__file__).parent / "fixtures" / "v1"
LESSON = read_lesson(FIXTURES / "subtraction.md")


@pytest.fixture
def stored_home(home):
    shutil.copytree(FIXTURES / "home", home)


def test_checkpoint():
    run = arithnet.load(FIXTURES / "nau.safetensors")
    assert (run.steps_done, run.recipe.rate_changes) == (600, ((100, 0.05),))
    assert run.inside()[0].rows == [["y ≈ 1.00·a − 1.00·b"]]


def test_a_stopped_checkpoint_opens_and_says_why_it_cannot_go_on():
    run = arithnet.load(FIXTURES / "stopped.safetensors")
    assert (run.snapshot().step, run.status) == (40, "stopped")
    with pytest.raises(arithnet.CheckpointError, match="without the optimiser's state"):
        run.finish()


@pytest.mark.usefixtures("stored_home")
def test_progress():
    progress = Progress("Zoë")
    assert (progress.steps_done(LESSON), progress.next_step(LESSON), progress.notes) == (4, 4, [])


def test_hand_in():
    (marks,) = Gradebook(FIXTURES / "hand-ins", [LESSON]).marks
    assert (marks.name, marks.right_first_try, marks.right_finally, marks.written) == (
        "Zoë",
        0,
        1,
        1,
    )


@pytest.mark.usefixtures("stored_home")
def test_arena_results():
    plan = plan_arena(["nmu"], ["mul"], [(1, 2)], quick=True)
    assert [each[0].solved for each in load_row(plan, plan.rows[0]).values()] == [True, True]
    assert load_row(plan, plan.rows[0])[0][0].learning_rate == 1


def test_a_served_class():
    (student,) = StudentRegistry(FIXTURES / "class").students()
    assert student.name == "Zoë"
    assert student.owns("1" * 64)
    assert not (student.owns("2" * 64))
    assert student.joined_with("1" * 64, "maple7")
    (marks,) = Gradebook(FIXTURES / "class", [LESSON]).marks
    assert (marks.name, marks.right_finally, marks.written) == ("Zoë", 1, 1)


def test_a_classs_marks_and_pacing():
    library = Library([FIXTURES / "subtraction.md"])
    classroom = Classroom(FIXTURES / "teacher/students/zo-2752b886", library)
    stored = {LESSON.steps[-1].key: Record(True, ["Doubling both doubles the sum."])}
    feedback = classroom.feedback(LESSON, LESSON.steps[-1], stored)
    assert feedback[:3] == (2, "Yes.", False)
    assert (classroom.pacing.is_paused, classroom.hold) == (True, (LESSON, 1))


@pytest.mark.parametrize("folder", ["namesakes", "namesakes-with-ids"])
def test_the_marks_of_two_hand_ins_under_one_name(folder):
    hand_ins, _ = collect(FIXTURES / folder)
    scorer = Scorer(hand_ins, read_marks(marks_path(FIXTURES / folder)))
    marks = [scorer.writing(each, LESSON, LESSON.steps[-1]).feedback[:3] for each in hand_ins]
    assert marks == [(2, "Yes.", False), (1, "", False)]


def test_a_fit_with_its_table():
    run = arithnet.load(FIXTURES / "fit.safetensors")
    assert run.task.examples.rows.x_names == ("Length (m)",)
    assert run.finish().metrics["power_exponent"] == pytest.approx(0.501, abs=0.002)


def test_an_unfinished_run_goes_on_with_its_hand_changes_and_trail():
    run = arithnet.load(FIXTURES / "unfinished.safetensors")
    assert [*map(str, run.recipe.hand_changes)] == ["20:weight[0,0,1]=-0.5"]
    trail = run.checkpoint().trails["linear"]
    assert trail.points[-1] == pytest.approx((0.1772, -0.1898), abs=1e-4)
    run.finish()
    weights = run.checkpoint().weights["weight"].ravel()
    assert weights == pytest.approx([0.3146, -0.3093], abs=1e-4)


@pytest.mark.parametrize(
    ("name", "unit", "seen_loss"),
    [("clock", None, 1.7502), ("adder", None, 2.1433), ("own-unit", Plain, 0.2297)],
)
def test_weights_mean_what_they_did(name, unit, seen_loss):
    run = arithnet.load(FIXTURES / f"{name}.safetensors", unit=unit)
    assert run.task.track()[0].seen == pytest.approx(seen_loss, abs=1e-3)


def test_progress_with_a_route_wordings_and_a_reset():
    progress = Progress("Zoë", FIXTURES / "after-a-reset/student")
    record = progress.record(LESSON, LESSON.steps[4])
    assert progress.route == "hour"
    assert record.wording == LESSON.wording(LESSON.steps[4])
    assert (record.try_before_reset, record.tries) == ("1 and −1", ["−1 and 1"])


def test_a_hand_in_with_wordings_and_a_reset():
    (hand_in,) = Gradebook(FIXTURES / "after-a-reset/hand-ins", [LESSON]).hand_ins
    record = hand_in.record(LESSON, LESSON.steps[4])
    assert record.wording == LESSON.wording(LESSON.steps[4])
    assert record.try_before_reset == "1 and −1"


def test_a_table_that_a_student_gave_a_lesson():
    stored = {"settings": {"table": "pasted table"}}
    run = with_kept_table(FIXTURES / "after-a-reset/student", LESSON.steps[2], stored)
    assert run["settings"]["table"].find("area").values.tolist() == [1.125, 4, 9]


def test_an_inalu_that_was_stopped_with_no_history_of_errors_goes_on():
    run = arithnet.load(FIXTURES / "stopped-inalu.safetensors")
    before = run.loss
    assert run.finish().step == 40
    assert run.loss < before


def test_a_subclass_that_was_stopped_without_its_penalty_says_that_it_now_has_one():
    unit = type("Penalised", (NAU,), {})
    with pytest.warns(UserWarning, match="From here on they count"):
        run = arithnet.load(FIXTURES / "stopped-subclass.safetensors", unit=unit)
    assert run.finish().step == 40
