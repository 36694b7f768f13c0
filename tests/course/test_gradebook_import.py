"""The file for a school's system, from the class list that each one exports."""

from pathlib import Path

import pytest

from tests.course.classwork import OURS, hand_in
from tests.course.test_feedback import marking


def imported(cli, roster):
    Path("class.csv").write_text(roster, "utf-8-sig")
    words = "lessons", "grade", "work", OURS, "--roster=class.csv", "--gradebook=out.csv"
    code, _, err = cli(*words, "--force")
    assert code == 0, err
    return Path("out.csv").read_text("utf-8").splitlines(), err


@pytest.mark.parametrize(
    ("roster", "lines"),
    [
        pytest.param(
            "Student,ID,SIS User ID,SIS Login ID,Integration ID,Section,Email (7),Final Score\n"
            "    Points Possible,,,,,,10,(read only)\n"
            '"Núñez, Al",11,007,al,,Y12,9,90\n"Wu, Bo",12,,bo,,Y12,,\n'
            '"Student, Test",13,,x,,Y12,,',
            [
                "Student,ID,SIS User ID,SIS Login ID,Integration ID,Section,arithnet ours",
                '"Núñez, Al",11,007,al,,Y12,4.5',
                '"Wu, Bo",12,,bo,,Y12,',
            ],
            id="Canvas",
        ),
        pytest.param(
            "LastName,FirstName,ID,Section,arithnet ours (88)\nNúñez,Al,11,Y12,1\nWu,Bo,12,Y12,EX",
            [
                "LastName,FirstName,ID,Section,arithnet ours (88)",
                "Núñez,Al,11,Y12,4.5",
                "Wu,Bo,12,Y12,EX",
            ],
            id="Canvas, a second time",
        ),
        pytest.param(
            '"First name","Last name","ID number",Institution,"Email address",'
            '"Quiz: User ID (Real)","Last downloaded"\nAl,Núñez,,,al@x.test,-,1\nBo,Wu,,,,-,1\n',
            [
                "First name,Last name,ID number,Email address,arithnet ours",
                "Al,Núñez,,al@x.test,4.5",
            ],
            id="Moodle",
        ),
        pytest.param(
            "Last Name\tFirst Name\tUsername\tStudent ID\tLast Access\tAvailability\t"
            "arithnet ours [Total Pts: 5 Score] |31\nNúñez\tAl\tan1\t\t2026-09-01\tYes\t\n",
            [
                "Last Name,First Name,Username,Student ID,arithnet ours [Total Pts: 5 Score] |31",
                "Núñez,Al,an1,,4.5",
            ],
            id="Blackboard",
        ),
    ],
)
def test_it_has_the_rosters_own_columns_and_students_and_the_lessons(cli, roster, lines):
    hand_in("al nunez", typed=["7", "8"])
    marking().give_points(3)
    hand_in("Guest")
    written, err = imported(cli, roster)
    assert written == lines
    assert "not on the roster: 'Guest'." in err
    assert "out of: ours 5." in err


NAMESAKES = "Name,ID,Email\nSam Lee,101,s1@x.test\nSam Lee,102,s2@x.test\n"


@pytest.mark.parametrize(
    ("name", "file", "points"),
    [
        ("Sam Lee", "a", ["", ""]),
        ("Sam Lee", "leesam_102_5555_hand-in", ["", "2"]),
        ("Sam Lee", "1021", ["", ""]),
        ("Sam Lee (101)", "a", ["2", ""]),
        ("S2@x.test", "a", ["", "2"]),
        ("Sammy Lee 102", "a", ["", "2"]),
        ("Sammy Lee", "leesam_101_7", ["2", ""]),
        ("Sam Le", "a", ["", ""]),
    ],
)
def test_an_id_settles_namesakes_and_a_doubt_is_left_blank(cli, name, file, points):
    hand_in(name, file)
    lines, err = imported(cli, NAMESAKES)
    assert [line.split(",")[-1] for line in lines[1:]] == points
    assert ("no score" in err, "yet to mark" in err) == ("2" not in points, "2" in points)


@pytest.mark.parametrize(("typed", "points"), [("8", "2"), ("7", "")])
def test_two_hand_ins_for_one_row_give_a_score_only_if_they_agree(cli, typed, points):
    hand_in("Al", "home")
    hand_in("Al", "school", typed=[typed])
    assert imported(cli, "Al\n")[0] == ["Name,arithnet ours", f"Al,{points}"]


def test_it_needs_a_roster_and_never_replaces_it(cli):
    hand_in("Al")
    Path("class.csv").write_text("Al\n")
    words = "lessons", "grade", "work", "--gradebook=class.csv", "--force"
    assert "needs --roster" in cli(*words).err
    assert "being read" in cli(*words, "--roster=class.csv").err
