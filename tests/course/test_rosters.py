from pathlib import Path

import openpyxl
import pytest

from arithnet.course.grading.roster import read_roster
from arithnet.course.students.names import exact_key
from arithnet.errors import ArithnetError

BOTH = [("ada", "king"), ("li", "wei")]
ROSTER = Path("roster")


def keys(*more):
    return [*map(exact_key, read_roster(ROSTER, *more).names)]


def save_workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(ROSTER)


@pytest.mark.parametrize(
    "text",
    [
        "Ada King\nLi Wei\n",
        "King, Ada\n\nWei, Li\n",
        'Name\n"King, Ada"\nLi Wei\n',
        "Name\nKing, Ada\nLi Wei\n",
        "Student,Full Name,Email\n1,Ada King,a@b.example\n,,\n2,Li Wei,c@d.example\n",
        "sep=;\nSurname;First_Name\nKing;Ada\nLi;Wei\n",
        "No.\tNAME\n1\tAda  King\n2\tLi Wei\n",
        "Student;Name\n1;Ada King\n2;Li Wei\n",
        "Name;Vorname;Klasse\nKing;Ada;12a\nLi;Wei;12a\n",
        "Nombre,Apellido\nAda,King\nLi,Wei\n",
        "Students\n\nName,Role\nAda King,Student\n\nLi Wei,Student\n",
        'Student,ID\n,\n  Points Possible,\n"King, Ada",1\n"Li, Wei",2\n"Student, Test",3\n',
        "1. Here\nName\tJoined\nAda King\t9\nLi Wei\t9\n\n2. Later\nName\tLeft\nLi Wei\t9\n",
        "Class A,\nName,ID\nAda King,1\n,\nClass B,\n,\nName,ID\nLi Wei,2\n",
        "Name,Lab 1\nAda King,1\n\nName,Lab 2\nLi Wei,2\n",
        "Name,ID\nAda King,1\n\nLi Wei\n",
        "Year 12 | Students\nName,ID\nAda King,1\nLi Wei,2\n",
        "Last name;First name;Note\nKing;Ada;a\tb\nLi;Wei;c, d\n",
        "Name\nAda King\n\nAbsent\nName;Reason\nLi Wei;ill\n",
        "Last Name,First Name,Email Address,Lab\nDate,,,1 Sep\nPoints,,,10\n"
        "King,Ada,a@b,9\nLi,Wei,c@d,",
        "Nachname,Vorname,E-Mail,A\nDatum,,,1.9.\nKing,Ada,a@b,9\nLi,Wei,c@d,8\nSchnitt,,,8.5",
        "Name,Lab\nDue date,1 Sep\nMax points,10\nAda King,9\nLi Wei,8\n",
        "Name,Email,Assignment ID\nAda King,a@b,1\nLi Wei,c@d,1\nAda King,A@b,2\nLi Wei,c@d,2\n",
        "ID,Name,Email\n1,Ada King,a@b\n2,Li Wei,c@d\n3,Ada King,a@b\n",
        "Name,Email\nAda King,a@b\nLi Wei,c@d\nAda M. King,a@b\n",
        "Name,Tutor email\nAda King,t@b\nLi Wei,t@b\n",
        "Name,Email\nAda King,home@b\nLi Wei,home@b\n",
        "Name (parent),Name (student)\nJo King,Ada King\nLi Na,Li Wei\n",
        "Apellidos,Nombre,Correo\nMedia de la clase,,\nKing,Ada,a@b\nLi,Wei,c@d\n",
        "Name,Email\nAda King,n/a\nLi Wei,n/a\n",
        "Legal Surname,Legal Forename,Preferred Forename\nKing,Ada,\nLi,Wei,Will\n",
        "Preferred Name,Given name (required),Family name*\n,Ada,King\nWill,Wei,Li\n",
        "Name (First),Name (Last),Parent first name\nAda,King,Jo\nWei,Li,Na\n",
        "Student's Legal Name\nAda King\nLi Wei\n",
        '"Student Name (Last, First)",Grade\n"King, Ada",11\n"Li, Wei",11\n',
        "Surname Forename,Reg\nKing Ada,1\nLi Wei,1\n",
        "Full name,Surname\nAda King,King\nWei Li,Li\n",
        "Name,Mark\nAda King,1\nLi Wei,2\n\nTotal,3\nClass average:,1.5\nTotal students: 2\n",
    ],
)
def test_rosters_as_they_are_saved(text):
    ROSTER.write_text(text, "utf-16")
    assert keys() == BOTH


@pytest.mark.parametrize("text", ["1;Ada;11b\n2;Li;11b\n", "Name,Class\n,11b\n-,11b\n", ""])
def test_a_roster_with_no_clear_names_gets_a_message(text):
    ROSTER.write_text(text)
    with pytest.raises(ArithnetError, match=r"heading 'Name', or .* --name-column"):
        read_roster(ROSTER)


@pytest.mark.parametrize(
    "text",
    [
        "Etunimi,Sukunimi\nAda,King\n",
        "Teilnehmer\nAda King\nLi Wei\n",
        "Names as on the register\nAda King\nLi Wei\n",
        "Legal Surname,Called\nKing,Ada\n",
        "Name,Rufname\nKing,Ada\n",
    ],
)
def test_a_heading_is_never_a_student_and_half_a_name_is_never_read_alone(text):
    ROSTER.write_text(text)
    with pytest.raises(ArithnetError, match="--name-column"):
        read_roster(ROSTER)


@pytest.mark.parametrize("shared", ["School ID", "Advisor Email", "Email"])
def test_namesakes_with_their_own_ids_are_two_whatever_else_they_share(shared):
    ROSTER.write_text(f"Name,Student ID,{shared}\nLi Wei,1001,a@b\nLi Wei,1002,a@b\n")
    assert len(keys()) == 2


def test_other_ids_make_namesakes_and_a_single_name_with_an_id_is_a_student():
    ROSTER.write_text("Name,ID\nDate,1\nLi Wei,2\nLi Wei,3\n\nName,ID,Room\nLi Wei,4,b\nLi Wei,2,b")
    assert read_roster(ROSTER).names == ["Date", *["Li Wei"] * 3]


def test_headings_in_any_language_can_be_named():
    ROSTER.write_text("Etunimi,Sukunimi\nAda,King\nLi,Wei\n")
    assert keys(["etunimi", "Sukunimi"]) == BOTH
    with pytest.raises(ArithnetError, match="has 'Nimi'"):
        keys(["Nimi"])


def test_a_workbook_is_read_a_sheet_at_a_time():
    rows = [["Year 12"], [], [None, "ID", "Name"], [None, 1, "Ada King"], [None, 2, "Li Wei"]]
    save_workbook(Blue=rows, Red=[["Tom Berg"]])
    assert keys() == BOTH
    assert "Only the sheet 'Blue'" in read_roster(ROSTER).warnings[0]
    assert keys([], "red") == [("berg", "tom")]
    with pytest.raises(ArithnetError, match="sheet"):
        keys([], "Green")


def test_a_damaged_or_huge_workbook_is_refused(monkeypatch):
    save_workbook(Blue=[["Name"], *[["Ada King"]] * 20])
    monkeypatch.setattr("arithnet.tables.workbooks.MAX_CELLS", 10)
    with pytest.raises(ArithnetError, match="limit of 10 cells"):
        keys()
    ROSTER.write_bytes(ROSTER.read_bytes()[:900])
    with pytest.raises(ArithnetError, match=r"not a whole \.xlsx"):
        keys()


@pytest.mark.parametrize(
    ("text", "names", "warns_of"),
    [
        ("Name\nAda\nBob\n\nAbsent\nName,Reason\nCy,ill\n", ["Ada", "Bob", "Cy"], "'Absent'"),
        ("Name\nAda\n\nBob\n\nName\nCy\n", ["Ada", "Cy"], "'Bob' is taken as a title"),
        ("Name,\nAda,absent\nBob,\n", ["Ada", "Bob"], ""),
    ],
)
def test_a_list_of_one_column_loses_no_name_in_silence(text, names, warns_of):
    Path("roster").write_text(text)
    roster = read_roster(Path("roster"))
    assert (roster.names, len(roster.warnings)) == (names, bool(warns_of))
    assert warns_of in "".join(roster.warnings)
