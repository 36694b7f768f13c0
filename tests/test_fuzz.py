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


def copes(result, refusal, failure=None):
    """It ends well, is refused in words that match `refusal`, or fails a check with `failure`."""
    said = result.out + result.err
    assert not re.search(r"\x1b|Traceback|\wError\b|NoneType|object at 0x", said)
    if result.code == 2:
        message = result.err[result.err.rindex("Error: ") :].removeprefix("Error: ")
        assert refusal, message
        assert re.match(refusal, message)
        assert len(message.splitlines()) <= 2
        assert len(message) < 400
    elif result.code == 1:
        assert failure, said
        assert re.search(failure, said)
    else:
        assert result.code == 0
        assert not re.search("(?m)^Error: ", result.err)


@pytest.fixture
def one_lesson(monkeypatch):
    """Loading the whole course for every example would take most of the time."""
    Path("shipped/more").mkdir(parents=True)
    shutil.copy(LESSON, "shipped")
    monkeypatch.setattr("arithnet.course.lessons.library.shipped_folder", lambda _: Path("shipped"))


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


@tries(40)
@pytest.mark.parametrize(
    ("pattern", "commands"),
    [
        (
            "hand-ins/*",
            ["lessons grade hand-ins", "lessons grade hand-ins --written --out a.csv --force"],
        ),
        ("home/students/*/progress.json", ["lessons list --student Zoë"]),
        ("class/students/*/student.json", ["students --class class", "lessons grade class"]),
        ("class/students/*/progress.json", ["students --class class", "lessons grade class"]),
    ],
    ids=["hand-in", "progress", "student", "served progress"],
)
@given(data=st.data())
def test_garbled_records(cli, one_lesson, pattern, commands, data):
    path, document = stored(pattern)
    shutil.copytree(FIXTURES / path.parent, path.parent, dirs_exist_ok=True)
    path.write_text(json.dumps(data.draw(garbled(document))))
    for command in commands:
        result = cli(*command.split())
        copes(result, "There is no hand-in|.*student.json.: It is from a newer arithnet")
        if result.code:
            assert re.match(r"Skipped '.+': \w|Error: .+: It is from a newer", result.err)


def contents(path):
    def unpacked(text):
        return json.loads(text) if text[0] in "[{" else text

    with safe_open(path, "numpy") as file:
        metadata = {key: unpacked(text) for key, text in sorted(file.metadata().items())}
    return safetensors.numpy.load_file(path), metadata


BAD_MODEL = "('model'|The checkpoint|The model) (is damaged: |is not an arithnet|has the newer)"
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
    copes(cli(*command.split(), "model"), BAD_MODEL, "Wrong: '1[45]' got")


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
    copes(cli(*command.split(), "model"), BAD_MODEL, "Wrong: '1[45]' got")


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
def test_spliced_lessons(cli, one_lesson, edits):
    lines = LESSON.read_text("utf-8").splitlines()
    for at, line, keep, ending in edits:
        lines.insert(at, line[:keep] + ending)
    Path("mine.md").write_text("\n".join(lines), "utf-8")
    checked = cli("lessons", "check", "mine.md")
    shown = cli("lessons", "show", "mine", "--answers", "--lessons", "mine.md")
    copes(checked, refusal=None, failure=r"mine\.md:\d+: \S")
    copes(shown, "There is no lesson 'mine'")
    assert shown.code == 2 * checked.code
    assert ("A lesson did not load. mine.md:" in shown.err) == bool(shown.code)


PIECES = [*"0179+-*/()[].,= x×÷−²٣\n\t\0\x1b\ufeff", "9" * 999, "0." + "0" * 998 + "1", "(" * 99]


@tries(100)
@given(
    st.lists(st.sampled_from(PIECES), max_size=8).map("".join),
    st.sampled_from(["utf-8", "utf-16", "utf-16-be", "utf-32"]),
    st.sampled_from(["columns", "latent"]),
)
def test_odd_expressions(cli, text, encoding, method):
    result = cli("calc", "-", "--method", method, "--check", stdin=text.encode(encoding))
    errors = re.sub(r"(?m)^Line \d+: .*\n", "", result.err)  # less the notes on good lines
    wrong = re.findall(r"(?m)^Line \d+: Wrong.*\n", result.err) * (result.code == 1)
    copes(result._replace(err=errors + "".join(wrong)), r"line \d+: \w", "the true answer is")


@tries(100)
@given(st.lists(st.sampled_from([*',;"\t\r\n\0 ', "Name", "First name", "Zoë", "\x1b", "1"])))
def test_odd_rosters(cli, one_lesson, pieces):
    Path("class.csv").write_text("".join(pieces), "utf-8")
    copes(cli("lessons", "grade", FIXTURES / "hand-ins", "--roster", "class.csv"), ".*'class.csv'")
