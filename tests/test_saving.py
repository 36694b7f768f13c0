"""The one rule for writing files."""

import json
import locale
import os
import subprocess
import sys
from pathlib import Path

import pytest

from arithnet.course.students.progress import Progress
from arithnet.experiments import catalogue
from arithnet.experiments.own_files import read_own_files
from arithnet.runs import checkpoint
from arithnet.storage.atomic import atomic_write
from arithnet.tables.writing import cell
from tests.course.classwork import OURS, hand_in, our_library
from tests.helpers import commands
from tests.tui.driving import at_the_app

LAB = "Student ID,Height,Weight,Span\n" + "".join(
    f"{9100 + n},{150 + 3 * n},{50 + n * n},{148 + 3 * n + n % 2}\n" for n in range(12)
)
TRAIN = "train arithmetic --steps=2"
UNIT = "import torch\nU = lambda inputs, outputs: torch.nn.Linear(inputs, outputs)\n"


@pytest.fixture
def files():
    hand_in("Al")
    Path("lab.csv").write_text(LAB)
    Path("my.py").write_text(UNIT)


def all_files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    ("line", "name"),
    [
        (f"lessons grade work {OURS} --out", "class.csv"),
        ("lessons hand-in --student=Al --name=Al --out", "notes.json"),
        ("lessons show 1 --out", "notes.txt"),
        ("lessons new", "notes.md"),
        ("inspect nalu --plot", "notes.csv"),
        ("cards 3 --plot", "report.pdf"),
        ("latent --plot", "notes.csv"),
        (f"{TRAIN} --out", "notes"),
        (f"{TRAIN} --plot", "notes.csv"),
        ("fit lab.csv --steps=2 --out", "notes"),
    ],
)
def test_another_file_is_replaced_only_by_force(cli, line, name):
    Path(name).write_text("mine")
    code, out, err = cli(*line.split(), name, stdin=b"y\n")
    assert (code, out, Path(name).read_text()) == (2, "", "mine")
    assert "--force" in err
    assert cli(*line.split(), name, "--force").code == 0
    assert Path(name).read_bytes() != b"mine"


@pytest.mark.parametrize(
    "line", ["arena --plot a.csv", "reproduce --plot a.csv", "rebuild qnet --folder ."]
)
def test_long_work_is_refused_before_it_starts(cli, line):
    for name in ("a.csv", "qnet.safetensors"):
        Path(name).write_text("mine")
    assert cli(*line.split()).err.count("\n") == 1


def test_every_command_that_writes_has_force():
    for command in commands():
        flags = {flag for each in command.params for flag in each.opts}
        assert "--force" in flags or not flags & {"--out", "--plot", "--folder"}, command.name


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    "line",
    [
        f"{TRAIN} --set unit=my.py:U --out my.py",
        "fit lab.csv --plot work/../lab.csv",
        "train --set table=lab.csv --out lab.csv",
        "lessons grade work --roster lab.csv --name-column Height --out lab.csv",
        f"lessons grade work {OURS} --out work/Al.json",
        f"lessons show 1 {OURS} --out ours.md",
        "lessons hand-in --student=Al --name=Al --out PROGRESS",
        f"{TRAIN} --out PROGRESS",
    ],
)
def test_an_input_or_a_record_is_never_replaced(cli, line):
    if "roster" in line:
        Path("lab.csv").write_text("Height\nAl\n")
    before, progress = all_files(), Progress("Al").path
    saved = progress.read_bytes()
    code, _, err = cli(*(progress if w == "PROGRESS" else w for w in line.split()), "--force")
    assert (code, all_files(), progress.read_bytes()) == (2, before, saved)
    assert err.endswith("Choose another.\n")


@pytest.mark.usefixtures("files")
def test_standard_input_is_an_input():
    with Path("lab.csv").open() as table:
        words = [sys.executable, "-m", "arithnet", "fit", "-", "--plot=lab.csv", "--force"]
        result = subprocess.run(words, stdin=table, capture_output=True, text=True)
    assert ("being read" in result.stderr, Path("lab.csv").read_text()) == (True, LAB)


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    ("line", "another"),
    [
        (f"{TRAIN} --out=a", "--seed=1"),
        (f"{TRAIN} --out=a", "--rate-at=1=0.5"),
        ("fit lab.csv --x=Height --steps=2 --out=a", "--y=Weight"),
        ("lessons hand-in --student=Al --name=Al --out=a", "--name=Bo"),
        ("lessons hand-in --student=Al --name=Al --out=a", "--student=namesake"),
    ],
)
def test_only_the_same_run_or_students_file_is_replaced_freely(cli, line, another):
    hand_in("Al", "namesake")
    assert [cli(*line.split(), *more).code for more in ([], [], [another])] == [0, 0, 2]


@pytest.mark.parametrize("name", ["a.png", "a.svg", "a.pdf"])
def test_a_picture_is_replaced_freely(cli, name):
    assert [cli("cards", n, "--plot", name).code for n in (3, 4)] == [0, 0]


@pytest.mark.skipif(os.name == "nt", reason="no pseudo-terminals")
@pytest.mark.parametrize(("reply", "is_kept"), [("", True), ("y", False)])
def test_at_a_terminal_it_asks(reply, is_kept):
    import pexpect

    Path("a.csv").write_text("mine")
    with pexpect.spawn(sys.executable, ["-m", "arithnet", "cards", "3", "--plot=a.csv"]) as child:
        child.expect_exact("'a.csv' exists. Replace it? [y/N]")
        child.sendline(reply)
        child.expect(pexpect.EOF)
    assert (Path("a.csv").read_bytes() == b"mine") == is_kept


@pytest.mark.usefixtures("files", "thread_worker")
async def test_the_app_follows_the_same_rule():
    recipe = catalogue.plan("fit", read_own_files({"table": "lab.csv"}))
    before = Progress("Al").path.read_bytes()
    async with at_the_app(recipe) as user:
        for path, cause in (
            (Path("lab.csv"), "being read"),
            (Progress("Al").path, "another."),
        ):
            user.app.host.save(user.app, "Save", path.name, b"new", path.absolute().parent)
            await user.sees("A name in")
            user.app.focused.value = path.name
            await user.press("enter", "enter")
            await user.sees(cause)
            await user.press("escape")
    assert (Path("lab.csv").read_text(), Progress("Al").path.read_bytes()) == (LAB, before)


@pytest.mark.skipif(os.name == "nt", reason="no modes")
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o750])
def test_a_file_keeps_its_mode(mode):
    path = Path("a")
    path.touch()
    path.chmod(mode)
    atomic_write(path, b"new")
    assert (path.stat().st_mode & 0o777, path.read_bytes()) == (mode, b"new")


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    "line",
    [
        "fit lab.csv --x Height --y Span",
        "fit lab.csv --x 2",
        "train --set table=lab.csv --set x=hei --set y=4",
    ],
)
def test_a_saved_fit_has_only_the_columns_that_it_used(cli, line):
    assert cli(*line.split(), "--steps=3", "--out=a").code == 0
    saved = checkpoint.load("a")
    assert [each.heading for each in saved.recipe.settings["table"].columns] == ["Height", "Span"]
    assert b"Weight" not in Path("a").read_bytes()
    again = cli("train", "--resume=a", "--format=json").out
    assert json.loads(again)["metrics"] == pytest.approx(saved.metrics)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("a;=1+1", "a;'=1+1"),
        ('a; "@b', "a;' \"@b"),
        ("a\t+b\n-c", "a\t'+b\n'-c"),
        (["a", "=b"], "a; '=b"),
        ("a\u202eb\u2067", "a\\u202eb\\u2067"),
        ("x = 1; y = 2", "x = 1; y = 2"),
    ],
)
def test_no_part_of_a_cell_runs_or_turns_the_text_round(value, text):
    assert cell(value) == text


@pytest.mark.parametrize(("code_page", "name"), [("cp1253", "Ζωή Λάμπρου"), ("cp1251", "Иван Ли")])
def test_this_computers_code_page_is_read_and_any_guess_is_told(cli, monkeypatch, code_page, name):
    hand_in(name, "a")
    Path("class.csv").write_bytes(f"Name\n{name}\n".encode(code_page))
    our_library()
    Path("ours.md").write_bytes(f"# {name}\n## Read\nText.".encode(code_page))
    assert "save it as UTF-8" in cli("lessons", "show", "ours", OURS).err
    monkeypatch.setattr(locale, "getencoding", lambda: code_page)
    assert name.upper() in cli("lessons", "show", "ours", OURS).out
    rows = json.loads(cli("lessons", "grade", "work", "--roster=class.csv", "--format=json").out)
    assert [row["flag"] for row in rows] == [""]
