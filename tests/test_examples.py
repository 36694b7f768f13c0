"""The scripts in examples/ run, and show what they say that they do."""

import re
import runpy
from pathlib import Path

import nbformat
import pytest
import torch
from nbclient import NotebookClient

import arithnet

EXAMPLES = Path(__file__).parent.parent / "examples"


def errors_from(script, capsys):
    torch.set_num_threads(1)
    runpy.run_path(str(EXAMPLES / script), run_name="__main__")
    found = re.findall(r"(\S+) error on (\w+) numbers: (\S+)", capsys.readouterr().out)
    return {(model, side): float(error) for model, side, error in found}


@pytest.mark.slow
def test_the_nalu_multiplies_beyond_its_examples_and_the_mlp_does_not(capsys):
    errors = errors_from("nalu.py", capsys)
    assert errors["NALU", "unseen"] < 0.1
    assert errors["MLP", "seen"] < 0.5
    assert errors["MLP", "unseen"] > 20


@pytest.mark.slow
def test_the_qnet_adds_unseen_numbers(capsys):
    assert errors_from("qnet.py", capsys)["Q-Net", "unseen"] < 0.5


def test_my_unit_multiplies_alone_and_in_arithnet(capsys):
    assert errors_from("my_unit.py", capsys)["MyUnit", "unseen"] < 0.1
    unit = f"{EXAMPLES / 'my_unit.py'}:MyUnit"
    run = arithnet.train("arithmetic", unit=unit, steps=1000, train_range="-2,2", test_range="2,20")
    assert run.snapshot().metrics["error_unseen"] < 0.1
    assert capsys.readouterr().out == ""


@pytest.mark.slow
def test_the_notebook_shows_progress_and_pictures_with_short_text():
    notebook = nbformat.read(EXAMPLES / "tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=120).execute()
    run, network, sweep, _ = (cell.outputs for cell in notebook.cells if cell.cell_type == "code")
    assert "Training identity: 100%" in "".join(each.get("text", "") for each in run)
    for outputs in (run, network, sweep):
        (picture,) = (each.data for each in outputs if "image/png" in each.get("data", {}))
        assert len(picture.get("text/plain", "")) < 100
    assert Path("widths.png").exists()


def test_the_package_lists_its_functions():
    assert {"train", "sweep", "show"} <= set(dir(arithnet))
