"""Whatever a file holds, a command gives a result or a short message. FUZZ=20 tries 20× as many."""

import copy
import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from safetensors import safe_open

from arithnet.runs.shipped import shipped_path
from arithnet.storage.paths import shipped_folder

FIXTURES = Path(__file__).parent / "fixtures" / "v1"
LESSON = FIXTURES / "subtraction.md"


def tries(count):
    examples = count * int(os.environ.get("FUZZ", 1))
    return settings(max_examples=examples, suppress_health_check=list(HealthCheck))


def copes(result, codes=(0, 1, 2)):
    assert result.code in codes
    if result.code == 2:
        assert 1 <= len(result.err[result.err.rindex("Error: ") :].splitlines()) <= 2
    assert "\x1b" not in result.out + result.err


ODD = st.sampled_from(
    [
        *(None, True, 0, -1, 1.5, 10**30, 10**400, 1e308, -1e308, float("nan"), float("inf")),
        *("", "x", "7", "1e999", "\x1b[2J", "\ud800", "[/", "\0", [], {}, [[]], [None], {"a": 1}),
    ]
)


def places(value):
    keys = value if isinstance(value, dict) else range(len(value))[:3]
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@st.composite
def garbled(draw, document):
    """With one or two parts, at any depth, replaced or missing."""
    document = copy.deepcopy(document)
    for _ in range(draw(st.integers(1, 2))):
        holder, key = draw(st.sampled_from(list(places(document))))
        if draw(st.integers(0, 5)):
            holder[key] = copy.deepcopy(draw(ODD))
        else:
            del holder[key]
    return document


def stored(pattern):
    path = next(FIXTURES.glob(pattern))
    return path.relative_to(FIXTURES), json.loads(path.read_bytes())


@tries(60)
@pytest.mark.parametrize(
    ("pattern", "commands"),
    [
        ("hand-ins/*", ["lessons grade hand-ins", "lessons grade hand-ins --written --out a.csv"]),
        ("home/students/*/progress.json", ["lessons list --student Zoë"]),
        ("class/students/*/student.json", ["students --class class", "lessons grade class"]),
        ("class/students/*/progress.json", ["students --class class", "lessons grade class"]),
    ],
    ids=["hand-in", "progress", "student", "served progress"],
)
@given(data=st.data())
def test_garbled_records(cli, monkeypatch, pattern, commands, data):
    monkeypatch.setattr("arithnet.course.lessons.library.shipped_folder", lambda name: LESSON)
    path, document = stored(pattern)
    shutil.copytree(FIXTURES / path.parent, path.parent, dirs_exist_ok=True)
    path.write_text(json.dumps(data.draw(garbled(document))))
    for command in commands:
        copes(cli(*command.split()), (0, 2))


def contents(path):
    def unpacked(text):
        return json.loads(text) if text[0] in "[{" else text

    with safe_open(path, "numpy") as file:
        metadata = {key: unpacked(text) for key, text in sorted(file.metadata().items())}
    return safetensors.numpy.load_file(path), metadata


MODELS = {
    "calc 7*8 --explain --model": contents(shipped_path("qnet-product")),
    "latent --model": contents(shipped_path("qnet")),
    "fizzbuzz 14 15 --check --model": contents(shipped_path("fizzbuzz-digits")),
    "inspect --inside": contents(FIXTURES / "nau.safetensors"),
}


def write_model(weights, metadata):
    def packed(value):
        return value if isinstance(value, str) and value != "\ud800" else json.dumps(value)

    content = safetensors.numpy.save(weights, {k: packed(v) for k, v in metadata.items()})
    Path("model").write_bytes(content)


@tries(40)
@pytest.mark.parametrize("command", MODELS)
@given(data=st.data())
def test_garbled_metadata(cli, command, data):
    weights, metadata = MODELS[command]
    write_model(weights, data.draw(garbled(metadata)))
    copes(cli(*command.split(), "model"))


SPOILERS = [
    lambda w: w * 0,
    lambda w: np.full_like(w, np.nan),
    lambda w: np.full_like(w, 3e38),
    lambda w: np.full_like(w, -np.inf),
    lambda w: w[:0],
    lambda w: w[None],
    lambda w: np.array(w.flat[0]),
    lambda w: w.astype(np.int8),
    lambda w: w.astype(np.float64) * 1e300,
]


@tries(25)
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("command", MODELS)
@given(data=st.data())
def test_spoilt_weights(cli, command, data):
    weights, metadata = MODELS[command]
    name = data.draw(st.sampled_from(sorted(k for k in weights if k[0] in "35qw")))
    write_model(weights | {name: data.draw(st.sampled_from(SPOILERS))(weights[name])}, metadata)
    copes(cli(*command.split(), "model"))


LESSON_LINES = sorted(
    {
        line
        for path in shipped_folder("lessons").rglob("*.md")
        for line in path.read_text("utf-8").splitlines()
    }
)
STRUCTURE = [line for line in LESSON_LINES if line[:1] in "#-" or ":" in line[:10]]
VALUES = ["", "0", "-1", "1e999", "1/0", "nan", "%", "=", "a=", "x < ", "seed", "1..", "\x1b[2J"]


@tries(120)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 45),
            st.sampled_from(STRUCTURE),
            st.integers(0, 80),
            st.sampled_from(VALUES),
        ),
        max_size=3,
    )
)
def test_spliced_lessons(cli, monkeypatch, edits):
    # Reading the shipped lessons for every example would take most of the time.
    Path("shipped/more").mkdir(parents=True, exist_ok=True)
    monkeypatch.setattr("arithnet.course.lessons.library.shipped_folder", lambda _: Path("shipped"))
    lines = LESSON.read_text("utf-8").splitlines()
    for at, line, keep, ending in edits:
        lines.insert(at, line[:keep] + ending)
    Path("mine.md").write_text("\n".join(lines), "utf-8")
    checked = cli("lessons", "check", "mine.md")
    copes(checked, (0, 1))
    copes(cli("lessons", "show", "mine", "--answers", "--lessons", "mine.md"), [2 * checked.code])


PIECES = [*"0179+-*/()[].,= x×÷−²٣\n\t\0\x1b\ufeff", "9" * 999, "0." + "0" * 998 + "1", "(" * 99]


@tries(100)
@given(
    st.lists(st.sampled_from(PIECES), max_size=8).map("".join),
    st.sampled_from(["utf-8", "utf-16", "utf-16-be", "utf-32"]),
    st.sampled_from(["columns", "latent"]),
)
def test_odd_expressions(cli, text, encoding, method):
    result = cli("calc", "-", "--method", method, "--check", stdin=text.encode(encoding))
    copes(result._replace(err=re.sub(r"(?m)^Line \d+: .*\n", "", result.err)))  # the good lines'


@tries(100)
@given(st.lists(st.sampled_from([*',;"\t\r\n\0 ', "Name", "First name", "Zoë", "\x1b", "1"])))
def test_odd_rosters(cli, monkeypatch, pieces):
    monkeypatch.setattr("arithnet.course.lessons.library.shipped_folder", lambda name: LESSON)
    Path("class.csv").write_text("".join(pieces), "utf-8")
    copes(cli("lessons", "grade", FIXTURES / "hand-ins", "--roster", "class.csv"), (0, 2))
