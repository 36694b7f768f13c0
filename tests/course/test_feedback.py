"""From marking to the gradebook and each student's page."""

import csv
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from arithnet.course.grading.collecting import collect
from arithnet.course.grading.hand_in import hand_in_file
from arithnet.course.grading.marking import MarkingSession
from arithnet.course.lessons.library import Library
from arithnet.course.printing.worksheet import for_paper, worksheet_html
from arithnet.course.students.lesson_session import LessonSession
from arithnet.course.students.marks import MARKS_FILE, read_marks
from arithnet.course.students.progress import Progress, folder_name
from arithnet.errors import ArithnetError
from arithnet.tui.marking import MarkingApp
from tests.course.classwork import LESSON, OURS, hand_in, our_library, work_at_it

NASTY = "=1+1 <script>[/b]\x1b[31m"


def marking():
    return MarkingSession(Path("work"), collect(Path("work"))[0], [our_library().find("ours")])


def rows(cli, *options):
    _, out, _ = cli("lessons", "grade", "work", OURS, "--format=json", *options)
    return json.loads(out)


def text_of(page):
    soup = BeautifulSoup(page, "html.parser")
    assert not soup.select("script, b")
    return " ".join(soup.get_text(" ").split())


def test_trying_every_choice_earns_nothing_and_nor_does_a_reset(cli):
    hand_in("Al")
    hand_in("Bo", choices=["Wrong", "Right"], typed=["7", "8"])
    hand_in("Cy", choices=["Wrong"], typed=["6", "7", "8"])
    progress = work_at_it(Progress("Di"), choices=["Wrong", "Right"])
    progress.reset("ours")
    Path("work/di.json").write_bytes(hand_in_file(work_at_it(Progress("Di")), "Di"))
    scores = [(r["score_ours"], r["possible"], r["percent"], r["to_mark"]) for r in rows(cli)]
    assert scores == [(2, 5, 40, 1), (0.5, 5, 10, 1), (0, 5, 0, 1), (1, 5, 20, 1)]
    assert "scores may rise" in " ".join(cli("lessons", "grade", "work", OURS).out.split())


def test_the_gradebook_keeps_who_each_student_is_and_never_guesses(cli):
    Path("class.csv").write_text(
        "Name,=Email,SIS User ID,Lab 1\nAl Lee,al@x.test,007,9\nBo Wu,bo@x.test,8,7\n"
        "Sam Li,s1@x.test,9,1\nSam Li,s2@x.test,10,2\n"
    )
    hand_in("lee, al")
    hand_in("Sam Li")
    marking().give_points(3)
    cli("lessons", "grade", "work", OURS, "--roster=class.csv", "--out=marks.csv")
    table = list(csv.DictReader(Path("marks.csv").read_text("utf-8-sig").splitlines()))
    assert list(table[0])[11:16] == ["flag", "roster Name", "'=Email", "SIS User ID", "score_ours"]
    assert [(r["name"], r["SIS User ID"], r["total"], r["percent"]) for r in table] == [
        ("lee, al", "007", "5", "100"),
        ("Sam Li", "", "2", "40"),
        ("Bo Wu", "8", "0", "0"),
        ("Sam Li", "", "0", "0"),
    ]


def test_an_answer_that_changes_after_marking_is_flagged(cli):
    hand_in("Al")
    session = marking()
    session.give_comment("Say more.")
    session.give_points(1)
    assert (marking().waiting, rows(cli)[0]["total"]) == (set(), 3)
    hand_in("Al", writing="Because of this.")
    marking().give_comment("Say more still.")
    assert marking().scored.feedback[:3] == (1, "Say more still.", True)
    assert rows(cli)[0]["to_mark"] == 1
    with pytest.raises(ArithnetError, match="from 0 to 3"):
        marking().give_points(4)


def test_each_page_has_its_own_students_marks_alone(cli):
    hand_in("Sam", "1", writing=NASTY, choices=["Wrong"])
    hand_in("Sam", "2", writing="The other Sam's.")
    hand_in("../<b>Zoë", "3")
    session = marking()
    session.move(1)
    session.give_comment(f"Only yours {NASTY}")
    session.give_points(2)
    assert cli("lessons", "feedback", "work", OURS, "--out=pages").err.startswith("Saved 3 ")
    texts = [text_of(each.read_text()) for each in Path("pages").iterdir()]
    (marked,) = [each for each in texts if "Only yours" in each]
    assert "Write: 2 out of 3 Why? =1+1 <script>[/b]\\x1b[31m Your teacher: Only yours" in marked
    assert "✗ Wrong. Not so." in marked
    assert sum("not marked yet" in each for each in texts) == 2
    assert cli("lessons", "feedback", "work", OURS, "--out=work/pages").code == 2


def test_a_page_keeps_its_name_and_says_whose_it_is_and_stale_ones_go(cli):
    def pages(work="work"):
        cli("lessons", "feedback", work, OURS, "--out=pages")
        return {each.name: text_of(each.read_text()) for each in Path("pages").iterdir()}

    hand_in("Sam Lee", "another class")
    Path("work").rename("others")
    hand_in("Sam Lee", "b")
    (others,) = pages("others")
    Path("pages/index.html").write_text("Mine")
    Path(f"pages/{folder_name('Sam Lee')}-2.html").write_text("<title>Feedback for Sam Lee</title>")
    (first,) = pages().keys() - {others, "index.html"}
    hand_in("Sam Lee", "a")
    assert "the work in b.json" in pages()[first]
    Path("work/b.json").unlink()
    (second,) = pages().keys() - {others, "index.html"}
    assert (second != first, len(pages())) == (True, 3)


def test_a_mark_never_passes_to_a_namesake_or_to_a_blank(cli):
    hand_in("Sam", "a")
    hand_in("Sam", "b", writing="Mine.")
    marking().give_points(3)
    hand_in("Sam", "a", writing="")
    assert [(row["total"], row["to_mark"]) for row in rows(cli)] == [(2, 0), (2, 1)]


def test_one_who_races_ahead_lowers_nobodys_score(cli):
    hand_in("Al")
    progress = work_at_it(Progress("Bo"))
    LessonSession(Library().find("1"), progress, index=1).answer("8")
    Path("work/bo.json").write_bytes(hand_in_file(progress, "Bo"))
    assert [(row["possible"], row["score_two-weights"]) for row in rows(cli)] == [(5, None), (6, 1)]


def test_a_lesson_that_half_the_class_did_is_scored(cli):
    hand_in("Al")
    progress, lesson = work_at_it(Progress("Bo")), Library().find("1")
    LessonSession(lesson, progress).explain("So.", lesson.steps[-1])
    Path("work/bo.json").write_bytes(hand_in_file(progress, "Bo"))
    MarkingSession(Path("work"), collect(Path("work"))[0], [lesson]).give_points(2)
    assert [(row["total"], row["possible"]) for row in rows(cli)] == [(2, 5), (4, 7)]
    cli("lessons", "feedback", "work", OURS, "--out=pages")
    pages = sorted(Path("pages").iterdir())
    assert [lesson.title in text_of(each.read_text()) for each in pages] == [False, True]


def test_a_prediction_outlasts_a_reset(cli):
    work_at_it(Progress("Al"), guess="3").reset("ours")
    Path("work").mkdir()
    Path("work/al.json").write_bytes(hand_in_file(work_at_it(Progress("Al"), guess="42"), "Al"))
    assert rows(cli, "--spread")[0]["answer"] == "3"
    assert LessonSession(our_library().find("ours"), Progress("Al"), index=1).prediction == "3"


@pytest.mark.parametrize(("first", "points"), [("9", 1), ("8", 0)])
@pytest.mark.parametrize("then", ["reset", "reset and answer", "see the solution"])
def test_a_first_try_is_marked_afresh_whatever_came_after(cli, first, points, then):
    progress = work_at_it(Progress("Al"), choices=[], typed=[first])
    if then == "see the solution":
        LessonSession(our_library().find("ours"), progress, index=3).reveal()
    else:
        progress.reset("ours")
    if then == "reset and answer":
        work_at_it(progress, choices=[], typed=["9"])
    Path("work").mkdir()
    Path("work/al.json").write_bytes(hand_in_file(progress, "Al"))
    Path("ours.md").write_text(LESSON.replace("Answer: 8", "Answer: 9"))
    (row,) = rows(cli)
    assert (row["total"], row["right_first_try"]) == (points, points)


def test_only_sentences_about_keys_are_left_off_paper():
    assert (
        for_paper("A press is heavy. Space is in metres.")
        == "A press is heavy. Space is in metres."
    )
    assert for_paper("- Look.\n- Press v.\n- Think.") == "- Look.\n- Think."


def test_damaged_or_newer_marks_are_never_overwritten():
    hand_in("Al")
    session = marking()
    for content in ("{", '{"format": "arithnet-marks", "format_version": 2}'):
        Path("work", MARKS_FILE).write_text(content)
        with pytest.raises(ArithnetError, match="cannot be used"):
            session.give_points(1)
        assert Path("work", MARKS_FILE).read_text() == content


def test_a_marker_that_is_killed_has_saved_every_mark_that_it_gave():
    hand_in("Al")
    script = (
        "import itertools, sys; sys.path.insert(0, sys.argv[1]); "
        "from tests.course.test_feedback import marking; session = marking()\n"
        "for n in itertools.count(): session.give_comment(str(n)); print(n, flush=True)"
    )
    words = [sys.executable, "-c", script, str(Path(__file__).parents[2])]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as process:
        said = [process.stdout.readline() for _ in range(30)]
        process.send_signal(getattr(signal, "SIGKILL", signal.SIGTERM))
        said += process.stdout.read().split()
    (mark,) = read_marks(Path("work", MARKS_FILE)).marks
    assert int(mark.comment) - int(said[-1]) in (0, 1)


async def test_marking_by_keys_with_an_earlier_comment():
    hand_in("Al", writing=NASTY)
    hand_in("Bo")
    app = MarkingApp(marking(), our_library())
    async with app.run_test() as pilot:
        screen = "\n".join(strip.text for strip in app.screen._compositor.render_strips())
        assert "Rubric: Says because." in screen
        assert "<script>[/b]" in screen
        assert "Al" not in screen
        await pilot.press("c", *"[/x]", "enter", "1", "e", "enter", "3", "q")
    marks = read_marks(Path("work", MARKS_FILE)).marks
    assert [(each.points, each.comment) for each in marks] == [(1, "[/x]"), (3, "[/x]")]


def test_grade_gives_the_spread_without_names_unless_asked(cli):
    hand_in("Al", guess="4", loss=1e-6)
    hand_in("Bo", guess="lots", choices=["Wrong", "Right"])
    hand_in("Cy", guess="1e9")
    hand_in("Di", guess="4")
    out = " ".join(cli("lessons", "grade", "work", OURS, "--spread").out.split())
    assert "1 1e9 1 lots" in out
    assert "✓ b) Right 3 █" in out
    assert "Everyone's run: the loss" in out
    assert "Bo" not in out
    counts = {(r["step"], r["answer"]): r for r in rows(cli, "--spread", "--names")}
    assert counts["Guess", "4"]["names"] == ["Al", "Di"]
    assert (counts["Settle it", 1.0]["count"], counts["Choose", "Wrong"]["right"]) == (3, False)


@pytest.mark.usefixtures("thread_worker")
def test_a_handout_has_a_real_chart_after_the_predictions_page_and_no_answers(cli):
    our_library()
    page = cli("lessons", "show", "ours", OURS, "--format=html").out
    before, _, after = page.partition('class="turn"')
    assert "<img" not in before
    assert 'src="data:image/svg+xml' in after
    assert "Watch the <b>loss</b>. What do you see?" in text_of(page)
    assert "Name Date" in text_of(page)
    teachers = cli("lessons", "show", "ours", OURS, "--format=html", "--answers", "--no-charts").out
    for secret in ("The secret is out.", "Not so.", "Says because.", "☑"):
        assert secret in text_of(teachers)
        assert secret not in text_of(page)


@pytest.mark.parametrize("answers", [False, True])
def test_no_shipped_handout_speaks_of_keys(answers):
    for lesson in Library().lessons.values():
        text = text_of(worksheet_html(lesson, answers, {}))
        assert [
            w for w in (" press m", " press v", "Press", " Space", "Page Down", "(key") if w in text
        ] == []
