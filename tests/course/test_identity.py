"""A mark belongs to one student and one step."""

import asyncio
import json
import shutil
from pathlib import Path

import pytest

from arithnet.course.grading.collecting import collect
from arithnet.course.grading.hand_in import hand_in_file
from arithnet.course.grading.marking import MarkingSession
from arithnet.course.lessons.library import Library
from arithnet.course.students.classroom import Classroom
from arithnet.course.students.lesson_session import LessonSession
from arithnet.course.students.marks import MARKS_FILE
from arithnet.course.students.progress import Progress, folder_name
from arithnet.course.students.registry import StudentRegistry
from arithnet.tui.marking import MarkingApp
from tests.course.classwork import LESSON, OURS, hand_in, our_library, work_at_it
from tests.course.test_feedback import marking, rows

WORK = Path("work")
TWO = "# Ours\n" + "".join(
    f"## Explain: {title}\nSay why the {title} falls so fast.\n\nMarks: 3\n"
    for title in ("loss", "error")
)


def lesson(text):
    Path("ours.md").write_text(text, "utf-8")
    return Library([Path("ours.md")]).find("ours")


def totals(cli):
    return [(row["total"], row["to_mark"]) for row in rows(cli)]


def drop_id(path):
    """Make a file as releases without ids wrote it."""
    document = json.loads(Path(path).read_text("utf-8"))
    for field in ("id", "began_without_id", "changes"):
        del document[field]
    Path(path).write_text(json.dumps(document))


def store_old_mark(name, file, step_key, answer, points):
    mark = {"student": folder_name(name), "lesson": "ours", "step": step_key, "answer": answer}
    marks = [mark | {"points": points, "comment": "Private.", "file": file}]
    document = {"format": "arithnet-marks", "format_version": 1, "marks": marks, "released": []}
    (WORK / MARKS_FILE).write_text(json.dumps(document))


@pytest.mark.parametrize("comes_back", [False, True])
def test_a_mark_follows_its_step_through_rewordings(cli, comes_back):
    progress = Progress("Sam", StudentRegistry(WORK).sign_in("Sam", "token", "code").folder)
    for index in (0, 1):
        LessonSession(lesson(TWO), progress, index=index).explain("no idea")
    session = MarkingSession(WORK, collect(WORK)[0], [lesson(TWO.replace("so fast", "fast"))])
    session.give_points(3)
    session.give_points(0)
    for words in ("so quickly", "that fast"):
        now = lesson(TWO.replace("so fast", words))
        for index in (0, 1) if comes_back else ():
            LessonSession(now, progress, index=index)
        assert totals(cli) == [(3, 0)]


def test_an_old_mark_under_a_lost_key_goes_by_the_words(cli):
    hand_in("Al")
    drop_id("work/Al.json")
    store_old_mark("Al", "Al.json", "0" * 12, "Because.", 3)
    assert totals(cli) == [(5, 0)]


@pytest.mark.parametrize("writing", ["Because.", "Other words."])
def test_a_served_namesake_gets_nothing_of_a_removed_student(cli, writing):
    registry = StudentRegistry(WORK)
    work_at_it(Progress("", registry.sign_in("Sam Lee", "token", "code").folder))
    session = marking()
    session.give_comment("Private.")
    session.give_points(3)
    session.switch_release()
    shutil.rmtree(registry.find("Sam Lee").folder)
    folder = registry.sign_in("Sam Lee", "other token", "code").folder
    progress, library = work_at_it(Progress("", folder), writing=writing), our_library()
    second = LessonSession(library.find("ours"), progress, Classroom(folder, library))
    assert (second.feedback(second.step), totals(cli)) == ("", [(2, 1)])


@pytest.mark.parametrize("has_id", [True, False])
@pytest.mark.parametrize("writing", ["Because.", "Other words."])
@pytest.mark.parametrize("file", ["first", "second"])
def test_a_namesakes_hand_in_gets_nothing_of_the_first(cli, has_id, writing, file):
    hand_in("Sam Lee", "first")
    if not has_id:
        drop_id("work/first.json")
    marking().give_points(3)
    hand_in("Sam Lee", "other", writing=writing, guess="5" if has_id else "6")
    if not has_id:
        drop_id("work/other.json")
    Path("work/other.json").replace(f"work/{file}.json")
    assert totals(cli) == ([(2, 1)] if file == "first" else [(5, 0), (2, 1)])


def test_old_marks_stay_with_a_student_who_upgrades_and_pass_to_no_newcomer(cli):
    hand_in("Al")
    drop_id("work/Al.json")
    drop_id(Progress("Al").path)
    store_old_mark("Al", "Al.json", our_library().find("ours").steps[4].key, "Because.", 3)
    for file in ("week 2", "week 3"):
        Path(f"work/{file}.json").write_bytes(hand_in_file(Progress("Al"), "Al"))
    hand_in("Al", "z")
    assert totals(cli) == [(5, 0), (5, 0), (2, 1)]


def test_one_students_files_are_one_row_and_the_latest_counts(cli):
    hand_in("Al", "b", typed=[])
    progress = work_at_it(Progress("b"))
    Path("work/a.json").write_bytes(hand_in_file(progress, "al"))
    assert [(row["file"], row["total"], row["flag"]) for row in rows(cli)] == [("a.json", 2, "")]
    progress.reset()
    Path("work/c.json").write_bytes(hand_in_file(work_at_it(progress), "Al"))
    assert [row["flag"] for row in rows(cli)] == ["duplicate name"] * 2


@pytest.mark.parametrize("points_first", [False, True])
def test_two_markers_keep_each_others_fields(points_first):
    hand_in("Al")
    one, other = marking(), marking()
    actions = [lambda: one.give_comment("Good."), lambda: other.give_points(2)]
    for action in reversed(actions) if points_first else actions:
        action()
    assert marking().scored.feedback[:2] == (2, "Good.")


async def test_a_reload_that_ends_as_the_marker_closes_draws_nothing(monkeypatch):
    monkeypatch.setattr("arithnet.tui.marking.RELOAD_SECONDS", 0.01)
    hand_in("Bo")
    app = MarkingApp(marking(), our_library())
    remove_widgets = app._close_all

    async def close_slowly():
        await remove_widgets()
        await asyncio.sleep(0.3)

    monkeypatch.setattr(app, "_close_all", close_slowly)
    async with app.run_test():
        pass
    assert app._exception is None


async def test_new_answers_appear_and_the_one_in_view_is_marked_as_it_was_read(monkeypatch):
    monkeypatch.setattr("arithnet.tui.marking.RELOAD_SECONDS", 0.01)
    hand_in("Bo")
    app = MarkingApp(marking(), our_library())
    async with app.run_test() as pilot:
        hand_in("Bo", writing="Changed.")
        hand_in("Al")
        for _ in range(1000):
            await pilot.pause(0.01)
            place, given = (app.query_one(each).text for each in ("#place", "#given"))
            if "answer 2 of 2" in place and "changed" in given:  # a reload may catch only one
                break
        assert app.query_one("#answer").text == "Because."
        assert "has just changed" in app.query_one("#given").text
        await pilot.press("3", "right")
        assert (app.session.waiting, app.query_one("#answer").text) == ({0, 1}, "Changed.")


@pytest.mark.parametrize(
    "deleted", ["## Question: Type\nAnswer: 8\n", LESSON[LESSON.index("## Explain") :]]
)
def test_points_on_a_deleted_step_still_count_up_to_the_maximum(cli, deleted):
    hand_in("Al", choices=["Wrong"])
    hand_in("Bo", choices=["Wrong"], typed=["7"], writing="")
    marking().give_points(1)
    lesson(LESSON.replace(deleted, ""))
    assert [row["total"] for row in rows(cli)] == [2, 0]
    assert "belong to no step" in cli("lessons", "grade", WORK, OURS).err


def test_a_step_that_was_changed_and_done_again_counts_once(cli):
    hand_in("Al", choices=["Wrong"])
    changed = lesson(LESSON.replace("Type\nAnswer: 8", "Type\nWhat is 4 + 5?\n\nAnswer: 9"))
    LessonSession(changed, Progress("Al"), index=3).answer("9")
    Path("work/Al.json").write_bytes(hand_in_file(Progress("Al"), "Al"))
    assert totals(cli) == [(1, 1)]


def test_a_comment_stays_with_an_answer_whose_file_has_gone():
    hand_in("Al")
    hand_in("Bo")
    session = marking()
    Path("work/Al.json").unlink()
    session.refresh(session.read_new_work())
    session.give_comment("For Al.")
    assert marking().scored.feedback is None


@pytest.mark.parametrize("name", ["Sam Lee 1001", "Lee, Sam", "Sam Lee <s1@x.test>"])
def test_marks_stay_when_a_student_adds_to_their_name(cli, name):
    hand_in("Sam Lee", "a")
    marking().give_points(3)
    hand_in(name, "a")
    assert totals(cli) == [(5, 0)]


def test_a_reset_hides_no_work_that_was_handed_in(cli):
    hand_in("Al")
    marking().give_points(3)
    Progress("Al").reset("ours")
    again = "lessons", "hand-in", "--student=Al", "--name=Al", "--out"
    assert [cli(*again, WORK / file).code for file in ("Al.json", "later.json")] == [2, 0]
    assert totals(cli) == [(5, 0)]


def test_namesakes_with_no_ids_share_no_file_page_or_comment(cli):
    hand_in("Sam", "a")
    hand_in("Sam", "b", guess="6", writing="Mine.")
    for path in ("work/a.json", "work/b.json", Progress("b").path):
        drop_id(path)
    assert cli("lessons", "hand-in", "--student=b", "--name=Sam", "--out=work/a.json").code == 2
    store_old_mark("Sam", "a.json", our_library().find("ours").steps[4].key, "Because.", 3)
    Path("work/b.json").replace("work/a.json")
    assert cli("lessons", "feedback", WORK, OURS, "--out=pages").code == 0
    (page,) = Path("pages").iterdir()
    assert "Private." not in page.read_text()
    shutil.copy(page, "pages/keep.html")
    shutil.copytree(WORK, "others")
    codes = [
        cli("lessons", "feedback", each, OURS, "--out=pages").code for each in ("others", WORK)
    ]
    assert (codes, Path("pages/keep.html").exists()) == ([2, 0], True)
