import csv
import io
import json
import shutil
import zipfile
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from arithnet.course.grading.gradebook import Gradebook
from arithnet.course.grading.hand_in import hand_in_file
from arithnet.course.lessons.library import Library
from arithnet.course.students.lesson_session import LessonSession
from arithnet.course.students.progress import Progress
from arithnet.course.students.registry import StudentRegistry

LESSON = Library().find("1")
FOLDER = Path("class")


def hand_in(name, file, tries, *, reveal=False, written=""):
    session = LessonSession(LESSON, Progress(file))
    session.go_to(1)
    if reveal:
        session.reveal()
    for answer in tries:
        session.answer(answer)
    session.index = len(LESSON.steps) - 1
    session.explain(written)
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / file).write_bytes(hand_in_file(session.progress, name))
    return FOLDER / file


def marks(cli, *words):
    return {
        row["file"] or row["name"]: row
        for row in json.loads(cli("lessons", "grade", FOLDER, "--format=json", *words).out)
    }


def test_first_tries_final_answers_and_shown_solutions_are_kept_apart(cli):
    hand_in("A", "a", ["8"]), hand_in("B", "b", ["7", "8"]), hand_in("C", "c", ["8"], reveal=True)
    columns = ("right_first_try", "right_finally", "solutions_shown")
    rows = marks(cli, "--lesson=1").values()
    assert [[row[column] for column in columns] for row in rows] == [
        [1, 1, 0],
        [0, 1, 0],
        [0, 0, 1],
    ]
    assert {row["questions"] for row in rows} == {2}
    assert "Be the machine 1 3 7" in " ".join(cli("lessons", "grade", FOLDER).out.split())


def test_a_reset_does_not_hide_a_shown_solution(cli):
    hand_in("A", "a", ["7"], reveal=True)
    Progress("a").reset(LESSON.id)
    hand_in("A", "a", ["8"])
    row = marks(cli)["a"]
    assert (row["right_first_try"], row["solutions_shown"]) == (0, 1)


def test_questions_are_marked_afresh(cli):
    path = hand_in("A", "a", ["7"])
    path.write_text(path.read_text().replace('"done": false', '"done": true'))
    assert marks(cli)["a"]["right_finally"] == 0


def test_duplicates_strays_and_missing_students(cli):
    hand_in("José Núñez", "a", ["8"]), hand_in("jose  nunez", "b", ["8"]), hand_in("Guest", "c", [])
    (FOLDER / "photo.jpg").write_bytes(b"\xff\xd8\0\0")
    (FOLDER / "cut.json").write_bytes((FOLDER / "a").read_bytes()[:90])
    Path("roster.csv").write_bytes(
        "Class 11b\r\nID;Last name;First name\r\n1;Núñez;José\r\n2;Li;Wei\r\n".encode("cp1252")
    )
    flags = {key: row["flag"] for key, row in marks(cli, "--roster=roster.csv").items()}
    assert flags == {
        "a": "duplicate name",
        "b": "duplicate name",
        "c": "not on the roster",
        "Li Wei": "missing",
    }
    err = cli("lessons", "grade", FOLDER).err
    assert all(f"Skipped '{name}'" in err for name in ("photo.jpg", "cut.json"))


def test_the_csv_suits_a_spreadsheet(cli):
    hand_in("=1+1", "a", ["8"], written="@SUM(A1)\nsecond line"), hand_in("李明", "b", ["8"])
    out = cli("lessons", "grade", FOLDER, "--format=csv", "--out=marks.csv").out
    assert out == Path("marks.csv").read_text("utf-8")
    assert [row["name"] for row in csv.DictReader(io.StringIO(out[1:]))] == ["'=1+1", "李明"]
    assert out[0] == "\ufeff"
    assert "'@SUM(A1)" in cli("lessons", "grade", FOLDER, "--written", "--format=csv").out


def test_written_answers_are_read_together(cli):
    hand_in("A", "a", [], written="It overshoots."), hand_in("B", "b", [], written="[b]\x1b[2J")
    out = cli("lessons", "grade", FOLDER, "--written").out
    assert out.count("Rubric:") == 1
    assert "  A: It overshoots.\n\n  B: [b]\\x1b[2J\n" in out
    assert "[b]\\x1b[2J" in cli("lessons", "grade", FOLDER, "--written", "--format=csv").out


def test_having_no_written_answers_is_said(cli):
    hand_in("A", "a", ["8"])
    assert "There are no written answers." in cli("lessons", "grade", FOLDER, "--written").err


def test_a_students_file_from_a_newer_version_is_named(cli):
    (folder := Path("class/students/sam")).mkdir(parents=True)
    (folder / "student.json").write_text('{"format": "arithnet-student", "format_version": 99}')
    assert "student.json': It is from a newer" in cli("students", "--class=class").err


def test_the_hand_in_command(cli):
    assert cli("lessons", "hand-in", "--name=Sam", "--out=sam.json").code == 2
    hand_in("Sam", "sam", ["8"])
    assert cli("lessons", "hand-in", "--student=sam", "--name=Sam", "--out=sam.json").code == 0
    assert Path("sam.json").read_bytes() == (FOLDER / "sam").read_bytes()


@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(["name", "format_version", "lessons", "tries", "hints", "runs", "done"]),
    st.recursive(st.none() | st.integers() | st.text(max_size=3), st.lists, max_leaves=3),
)
def test_a_garbled_hand_in_is_marked_or_skipped(field, value):
    path = FOLDER / "a" if FOLDER.exists() else hand_in("A", "a", ["8"])
    document = json.loads(path.read_text())
    target = document if field in document else document["lessons"][LESSON.id][LESSON.steps[1].key]
    document["id"], target[field] = "another", value
    (FOLDER / "b").write_text(json.dumps(document))
    gradebook = Gradebook(FOLDER, [LESSON])
    gradebook.most_missed(), gradebook.written()
    assert len(gradebook.marks) + len(gradebook.skipped) == 2


def test_namesakes_each_keep_a_row(cli):
    hand_in("Tom Berg", "a", ["8"]), hand_in("Müller", "b", ["8"]), hand_in("Muller", "c", ["8"])
    Path("roster").write_text("Name,ID\nTom Berg,1\nTom Berg,2\nMuller,3\nMüller,4\n", "utf-8")
    assert {key: row["flag"] for key, row in marks(cli, "--roster=roster").items()} == {
        "a": "namesakes on the roster",
        "Tom Berg": "missing; namesakes on the roster",
        "b": "",
        "c": "",
    }


def test_a_name_that_fits_two_students_clears_neither(cli):
    hand_in("Rene", "a", ["8"])
    Path("roster").write_text("Name\nRené\nRenè\n", "utf-8")
    flags = [row["flag"] for row in marks(cli, "--roster=roster").values()]
    assert flags == ["namesakes on the roster", "missing", "missing"]


def test_near_matches_are_suggested_and_no_match_is_called_out(cli):
    hand_in("Ana Reyes", "a", ["8"]), hand_in("Tom Berk", "b", ["8"])
    Path("roster").write_text('Name,ID\n"Reyes, Ana M.",1\nTom Berg,2\nLi Wei,3\n')
    assert cli("lessons", "grade", FOLDER, "--roster=roster").err.splitlines()[1:] == [
        "'Ana Reyes' is not on the roster. Is it 'Reyes, Ana M.'?",
        "'Tom Berk' is not on the roster. Is it 'Tom Berg'?",
    ]
    assert "--name-column" not in cli("lessons", "grade", FOLDER, "--roster=roster").err
    Path("roster").write_text("Name,Etunimi\nReyes,Ana\nBerk,Tom\n")
    assert "--name-column" in cli("lessons", "grade", FOLDER, "--roster=roster").err


def test_a_zip_file_is_marked_like_its_folder(cli, monkeypatch):
    hand_in("A", "a", ["8"]), hand_in("B", "b", ["7"])
    shutil.make_archive("all", "zip", FOLDER)
    with zipfile.ZipFile("all.zip", "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("__MACOSX/._a", b"\0")
        archive.writestr("../huge", b" " * 5_000_001)
    result = cli("lessons", "grade", "all.zip", "--format=json")
    assert result.out == cli("lessons", "grade", FOLDER, "--format=json").out
    assert result.err == "Skipped '../huge': It is past the limit of 5 MB.\n"
    assert "being read" in cli("lessons", "grade", "all.zip", "--out=all.zip").err
    monkeypatch.setattr("arithnet.storage.archives.MAX_FILES", 2)
    assert "limit of 2 files" in cli("lessons", "grade", "all.zip").err
    Path("all.zip").write_bytes(Path("all.zip").read_bytes()[:300])
    assert "not a whole ZIP file" in cli("lessons", "grade", "all.zip").err


def test_a_zipped_class_folder_is_named_for_what_it_is(cli):
    StudentRegistry(Path("class")).sign_in("Ada", "token", "code")
    shutil.make_archive("all", "zip", ".", "class")
    assert "Unpack it, and grade its folder" in cli("lessons", "grade", "all.zip").err


def test_a_file_handed_in_twice_counts_once_among_the_missed(cli):
    hand_in("A", "a", ["7"])
    shutil.copy(FOLDER / "a", FOLDER / "a (1)")
    (missed,) = Gradebook(FOLDER, [*Library().lessons.values()]).most_missed()
    assert (missed.wrong, missed.answered) == (1, 1)
