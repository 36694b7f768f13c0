import errno
import os
import pickle
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from safetensors import safe_open

import arithnet
from arithnet.errors import ArithnetError, CheckpointError
from arithnet.runs import checkpoint
from arithnet.runs.shipped import shipped_path
from tests.helpers import shipped

PATH = shipped_path("qnet-product")
GOOD = PATH.read_bytes()
FILE = Path("model.safetensors")


def with_metadata(**changes):
    with safe_open(PATH, "numpy") as file:
        return safetensors.numpy.save(safetensors.numpy.load(GOOD), file.metadata() | changes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "truncated"),
        (GOOD[:5], "truncated"),
        (GOOD[:200], "truncated"),
        (GOOD[:-10], "truncated"),
        (b"name,score\nAda,3\n", "not a safetensors file"),
        (pickle.dumps({"weight": [1.0] * 9}), "not a safetensors file"),
        (safetensors.numpy.save({"w": np.zeros(2)}), "from another program"),
        (with_metadata(format_version="2"), "newer format"),
        (with_metadata(steps="9" * 400), "damaged"),
        (with_metadata(scores="[1]"), "damaged"),
        (with_metadata(settings='{"steps": -1}'), "damaged"),
        (with_metadata(experiment="qnet-produce"), "damaged"),
        (GOOD[:9] + b"!" + GOOD[10:], "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_a_message_that_says_which_kind(content, message):
    FILE.write_bytes(content)
    with pytest.raises(CheckpointError, match=message):
        arithnet.load(FILE)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 8 + int.from_bytes(GOOD[:8], "little")), st.sampled_from(b'09"a-[}\0'))
def test_a_changed_header_byte_never_crashes_a_reader(position, byte):
    FILE.write_bytes(GOOD[:position] + bytes([byte]) + GOOD[position + 1 :])
    try:
        answer = arithnet.calc("7*8", model=FILE)
    except ArithnetError as error:
        assert len(str(error).splitlines()) <= 2  # noqa: PT017
    else:
        assert answer.isdigit()


def test_a_missing_or_misshapen_tensor_is_named(altered):
    path = altered("qnet-product", lambda name, w: w[:3] if name.endswith("mul.centre") else w)
    with pytest.raises(CheckpointError, match=r"mul\.centre' has the wrong shape"):
        arithnet.calc("1+1", model=path)


def test_a_transposed_array_survives_with_ordinary_permissions():
    array = np.arange(6, dtype=np.float32).reshape(2, 3).T
    shipped("qnet")._replace(weights={"w": array}).save(FILE)
    np.testing.assert_array_equal(checkpoint.load(FILE).weights["w"], array)
    Path("ordinary").touch()
    assert FILE.stat().st_mode == Path("ordinary").stat().st_mode


def test_a_full_disk_leaves_the_old_file_whole(monkeypatch, tmp_path):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    FILE.write_bytes(GOOD)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ArithnetError, match="No space left"):
        shipped("qnet").save(FILE)
    assert FILE.read_bytes() == GOOD
    assert [path.name for path in tmp_path.iterdir()] == [FILE.name]
