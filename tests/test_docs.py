"""The manual's examples run, and its links lead somewhere."""

import doctest
import re
import shlex
import shutil
import sys
import types
from contextlib import suppress
from pathlib import Path

import click
import pytest

from arithnet import train
from arithnet.cli import COMMANDS, arithnet
from arithnet.course.lessons.library import Library
from arithnet.course.students.lesson_session import LessonSession
from arithnet.course.students.progress import Progress
from arithnet.course.students.registry import StudentRegistry
from arithnet.experiments.arithmetic import units
from tests.helpers import commands, small_options

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.usefixtures("thread_worker")
@pytest.mark.slow
def test_the_library_examples_run():
    text = (ROOT / "docs/library.md").read_text("utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, "library.md", None, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert outcome.failed == 0
    assert outcome.attempted > 10


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def anchors(page):
    """As GitHub makes them from the headings."""
    prose = re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))
    headings = re.findall(r"(?m)^#+ (.*)", prose)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_to_headings(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)\)", page.read_text("utf-8"))
    assert [
        f"{file}#{anchor}"
        for file, anchor in links
        if anchor not in anchors(page.parent / (file or page.name))
    ] == []


def test_every_command_is_documented():
    text = (ROOT / "docs/commands.md").read_text("utf-8")
    first_cells = "".join(re.findall(r"(?m)^\| ([^|]*)", text.partition("\n## ")[0]))
    assert [name for name in COMMANDS if f"`{name}`" not in first_cells] == []


def options():
    """Each option of every command and subcommand, with its command's name."""
    return [
        (command.name, each)
        for command in (arithnet, *commands())
        for each in command.params
        if isinstance(each, click.Option)
    ]


def test_every_flag_is_documented():
    manual = "".join(page.read_text("utf-8") for page in ROOT.glob("docs/*.md"))
    documented = set(re.findall(r"(?<![\w-])--?\w[\w-]*", manual))
    flags = [(name, flag) for name, each in options() for flag in each.opts + each.secondary_opts]
    assert ("feedback", "--withdraw") in flags
    assert [(name, flag) for name, flag in flags if flag not in documented] == []


def test_every_flag_has_help():
    assert [(name, each.opts) for name, each in options() if not each.help] == []


def typed_commands(text):
    """The arguments of each line that runs arithnet."""
    lines = re.findall(r"(?m)^ *(?:\S*arithnet|python run\.py) +(?!test|#| )(.*)", text)
    return [shlex.split(line.partition(" < ")[0], comments=True) for line in lines]


def own_unit_on(page):
    return re.search(r"(?s)```python\n(.*?)```", page.read_text("utf-8"))[1]


def blocks(page):
    return "".join(re.findall(r"(?s)```\w*\n(.*?)```", page.read_text("utf-8")))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if typed_commands(blocks(page))], ids=lambda page: page.name
)
@pytest.mark.usefixtures("thread_worker")
@pytest.mark.sweep
def test_the_commands_on_a_page_run_in_order(cli, monkeypatch, page):
    """Training is cut short. The app and the server stop once their options are accepted."""
    monkeypatch.setattr("asyncio.run", lambda serving: serving.close())
    shutil.copytree(ROOT / "tests/fixtures/v1/hand-ins", "FOLDER")
    Path("class.csv").write_text("Name\nSam Lee\n")
    Path("my-lessons").mkdir()
    Path("my_unit.py").write_text(own_unit_on(ROOT / "docs/own-unit.md"))
    sam = StudentRegistry(Path("year-12")).sign_in("Sam Lee", "token", "code")
    lesson = Library().find("1")
    LessonSession(lesson, Progress(sam.name, sam.folder)).explain("So.", lesson.steps[-1])
    for words in typed_commands(blocks(page)):
        code, _, err = cli(
            *words,
            *(small_options(words[1]) if words[0] == "train" and "--resume" not in words else []),
            *(["--steps=5"] if words[0] in ("fit", "arena") else []),
        )
        if words[0] == "tui" or words[1:2] == ["mark"]:
            assert "needs a terminal" in err
        else:
            is_wrong_on_purpose = "--check" in words and bool({"nalu", "gpt"} & set(words))
            assert code == (130 if words[0] == "serve" else is_wrong_on_purpose), (words, err)


def test_the_examples_in_help_and_in_the_prose_are_understood():
    examples = [each for c in commands() for each in typed_commands(c.epilog)]
    for page in PAGES:
        quoted = re.findall(r"`(arithnet [^`]*)`", page.read_text("utf-8"))
        quoted += re.findall(r"(?m)^\$ (.*)", page.read_text("utf-8"))  # too slow to run
        examples += typed_commands("\n".join(" ".join(each.split()) for each in quoted))
    assert len(examples) > 50
    Path("my_unit.py").touch()
    for words in examples:
        command = arithnet
        while isinstance(command, click.Group) and words:
            command, words = command.get_command(click.Context(command), words[0]), words[1:]
        with suppress(click.MissingParameter):  # prose may name a command alone
            command.make_context("example", words)


def test_the_unit_on_the_architecture_page_trains_and_is_drawn(monkeypatch):
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    source, line = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    module = types.ModuleType("arithnet.networks.quadratic")
    exec(source, vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.setitem(units.BUILT_IN, "nau", eval(f"{{{line}}}", vars(units))["quadratic"])
    run = train("arithmetic", unit="nau", op="add", steps=300)
    first, *_, last = run.snapshot().curves[0].seen
    assert last < first / 100
    assert [node.label for node in run.diagrams()[0].columns[1].nodes] == ["line", "square"]
