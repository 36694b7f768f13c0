"""Slips that must cost nothing, and get a message that names them."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import arithnet
from arithnet.cards import cards_for
from arithnet.course.lessons.parser import read_lesson
from tests.helpers import ARITHNET

FIXTURES = Path(__file__).parent.parent / "fixtures" / "v1"


@pytest.fixture
def stored():
    shutil.copytree(FIXTURES, ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("markdown"))


@pytest.mark.usefixtures("stored")
@pytest.mark.parametrize("pattern", ["*.csv", "hand-ins/*", "*.md", "class/*/*/progress.json"])
def test_marks_are_never_written_over_what_they_were_made_from(cli, pattern):
    Path("class.csv").write_text("Names\nZoë\n", "utf-8")
    (path,) = Path().glob(pattern)
    before = path.read_bytes()
    grade = ["lessons", "grade", ".", "--roster=class.csv", "--lessons=subtraction.md"]
    code, _, err = cli(*grade, "--out", path.absolute())
    assert code == 2
    assert "one of the files being read" in err
    assert path.read_bytes() == before
    for _ in range(2):
        code, out, _ = cli(*grade, "--out=marks.txt", "--force", "--format=json")
        assert (code, {row["name"] for row in json.loads(out)}) == (0, {"Zoë"})


@pytest.mark.usefixtures("stored")
@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ("lessons grade hand-ins --roster quote.csv", 2, "is not closed"),
        ("lessons grade hand-ins --roster gone/a.csv", 2, "gone"),
        ("lessons check fence.md", 1, "fence.md:3: This ``` is never closed"),
        ("lessons check within.md", 1, "within.md:4: 'Within:' is a distance"),
        ("lessons new hand-ins/", 2, "has no name"),
        ("lessons new .md", 2, "has no name"),
        ("lessons reset --student Typo --yes", 0, "no such answers"),
        ("inspect prodcut", 2, "Did you mean 'product'"),
        ("train arithmetic --steps 2 --rate-at 9=0.1", 0, "--rate-at 9 has no effect"),
        ("fizzbuzz 15 15 --rule 3=A,5=B", 0, "AB\n"),
        ("fizzbuzz 3 3 --rule 3=\udcd0", 2, "encoding"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_slip_is_named(cli, words, code, message):
    Path("quote.csv").write_text('Name\n"Sam\nAnn\nBob\n')
    Path("fence.md").write_text("# A\n## Read\n```\n## Question\nAnswer: 42\n")
    Path("within.md").write_text("# A\n## Question\nAnswer: 42\nWithin: -1\n")
    result = cli(*words.split())
    assert result.code == code
    assert message in result.out + result.err


def test_code_on_one_line_opens_no_fence():
    Path("a.md").write_text("# A\n## Read\n```x```\n## Question\nAnswer: 42\n")
    assert [step.kind for step in read_lesson(Path("a.md")).steps] == ["read", "question"]


@pytest.mark.usefixtures("stored")
def test_an_endless_answer_is_cut_short_on_the_screen(cli):
    path = Path("hand-ins/zoe.json")
    document = json.loads(path.read_bytes())
    for record in document["lessons"]["subtraction"].values():
        record["tries"] = ["x" * 900_000]
    path.write_text(json.dumps(document))
    for more in ([], ["--written"]):
        code, out, _ = cli("lessons", "grade", "hand-ins", "--lessons=subtraction.md", *more)
        assert code == 0
        assert "xxx" in out
        assert len(out) < 20_000


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.skipif(sys.platform != "linux", reason="needs sh and /dev/full")
@pytest.mark.parametrize(
    ("line", "code", "out", "err"),
    [
        ("fizzbuzz 1 3 >&-", 0, "", ""),
        ("calc - <&-", 0, "", ""),
        ("calc 2+2 --check 2>&-", 0, "4\n", ""),
        ("calc 1/0 2>/dev/full", 2, "", ""),
        ("--help >/dev/full", 2, "", "Error: Input or output failed: No space left on device.\n"),
    ],
)
def test_closed_and_full_streams(line, code, out, err):
    done = subprocess.run(
        ["sh", "-c", f'"$@" {line}', "sh", *ARITHNET], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (code, out, err)


def test_the_library_takes_numbers_of_any_type(capsys):
    assert arithnet.fizzbuzz(np.int8(126), np.int8(127)) == ["Fizz", "127"]
    assert arithnet.fizzbuzz("999", 1e3) == ["Fizz", "Buzz"]
    assert arithnet.calc(5) == "5"
    arithnet.show(arithnet.start("arithmetic").inside())
    assert "Formula read off the weights" in capsys.readouterr().out


@pytest.mark.parametrize(
    "call",
    [
        lambda: arithnet.fizzbuzz(10**5000, 10**5000),
        lambda: arithnet.fizzbuzz(1, 2.5),
        lambda: arithnet.fizzbuzz(1, 5, rules=["3=A"]),
        lambda: arithnet.calc("2", seed=-1),
        lambda: arithnet.calc("1/3", places=2.5),
        lambda: arithnet.start("arithmetic", device=None),
        lambda: arithnet.start("arithmetic").step(2.5),
        lambda: arithnet.start("arithmetic").set_learning_rate(-1),
        lambda: cards_for(3, 2, -1),
    ],
)
def test_the_library_refuses_with_its_own_error(call):
    with pytest.raises(arithnet.ArithnetError):
        call()
