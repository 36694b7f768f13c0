"""The choices that run.py makes, and the advice given, on computers that the tests are not on."""

import builtins
import os
import sys
import tomllib
import venv
import zipfile
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

import pytest
import torch

import run
from arithnet.errors import ArithnetError
from arithnet.training.device import require_torch

LINUX, MAC, WINDOWS, ARM = "linux-x86_64", "macosx-10.9-universal2", "win-amd64", "win-arm64"
NO_CARD = (0, 0)
PROJECT = tomllib.loads((run.ROOT / "pyproject.toml").read_text("utf-8"))["project"]


@pytest.fixture
def asked(monkeypatch):
    """What pip is asked to install. It finds no torch."""
    calls = []

    def pip_install(python, *words):
        calls.append([*map(str, words)])
        return not str(words[0]).startswith("torch")

    monkeypatch.setattr(run, "pip_install", pip_install)
    monkeypatch.setattr(run, "succeeds", lambda *command, quiet: False)
    monkeypatch.setattr(run, "LAST_PYTHON", sys.version_info[:2])
    return calls


def pretend(monkeypatch, built_for, card=NO_CARD):
    monkeypatch.setattr("sysconfig.get_platform", lambda: built_for)
    monkeypatch.setattr(run, "nvidia_card", lambda: card)


@pytest.mark.parametrize(
    ("built_for", "card", "versions"),
    [
        (LINUX, NO_CARD, "2.13.0+cpu 2.11.0+cpu"),
        (LINUX, (8.6, 580), "2.13.0 2.11.0 2.13.0+cpu 2.11.0+cpu"),
        (LINUX, (8.6, 535), "2.13.0+cu126 2.11.0+cu126 2.13.0+cpu 2.11.0+cpu"),
        (LINUX, (6.1, 580), "2.13.0+cu126 2.11.0+cu126 2.13.0+cpu 2.11.0+cpu"),
        (LINUX, (12.0, 570), "2.11.0+cu128 2.13.0+cpu 2.11.0+cpu"),
        (LINUX, (7.5, 515), "2.13.0+cpu 2.11.0+cpu"),
        (MAC, NO_CARD, "2.13.0 2.11.0"),
        (WINDOWS, NO_CARD, "2.11.0"),
        (WINDOWS, (12.0, 581), "2.11.0+cu130 2.11.0"),
        (WINDOWS, (8.9, 566), "2.11.0+cu126 2.11.0"),
        (ARM, NO_CARD, "2.11.0+cpu"),
    ],
)
def test_only_tested_builds_that_run_are_asked_for(asked, monkeypatch, built_for, card, versions):
    pretend(monkeypatch, built_for, card)
    assert not run.install_torch(run.PYTHON)
    assert [call[0].removeprefix("torch==") for call in asked] == versions.split()
    for call in asked:
        flavour = call[0].partition("+")[2]
        assert (f"{run.TORCH_INDEX}{flavour}/torch/" in call) == bool(flavour)


def test_gigabytes_of_cuda_come_without_a_card_only_if_the_user_agrees(asked, monkeypatch, capsys):
    pretend(monkeypatch, LINUX)
    run.install_torch(run.PYTHON)
    assert ["torch==2.13.0"] not in asked
    assert "pip install torch==2.13.0" in capsys.readouterr().err
    monkeypatch.setattr(run, "agrees", lambda question: True)
    run.install_torch(run.PYTHON)
    assert asked[-1] == ["torch==2.13.0"]


def test_a_python_with_no_tested_torch_gets_a_newer_one_of_the_right_build():
    assert run.torch_requests(MAC, "cpu", (3, 15)) == [[run.ANY_TORCH]]
    ((wanted, *options),) = run.torch_requests(LINUX, "cpu", (3, 15))
    assert wanted in PROJECT["dependencies"]
    assert "--no-index" in options


@pytest.mark.parametrize(
    ("printed", "card"),
    [
        (b"8.6, 535.104.05\n7.5, 535.104.05\n", (8.6, 535)),
        (b"[N/A], 470.1", NO_CARD),
        (b"", NO_CARD),
    ],
)
def test_the_card_and_its_driver_are_read(monkeypatch, printed, card):
    monkeypatch.setattr("subprocess.check_output", lambda *words, **options: printed)
    assert run.nvidia_card() == card


def publish(index, name, version, needs=""):
    """Put an empty package on an index in a folder."""
    page, stem = index / name, f"{name}-{version}"
    page.mkdir(parents=True)
    about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}"
    with zipfile.ZipFile(page / f"{stem}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{stem}.dist-info/METADATA", about)
        wheel.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{stem}.dist-info/RECORD", "")
    (page / "index.html").write_text(f'<!DOCTYPE html><a href="{stem}-py3-none-any.whl">it</a>')


@pytest.mark.skipif(not find_spec("pip"), reason="needs pip")
@pytest.mark.slow
def test_pip_takes_the_cpu_build_from_pytorch_and_the_rest_from_pypi(tmp_path, monkeypatch):
    publish(tmp_path / "pypi", "torch", "2.13.0")
    publish(tmp_path / "pypi", "sympy", "1")
    publish(tmp_path / "pytorch/cpu", "torch", "2.13.0+cpu", "Requires-Dist: sympy")
    venv.create("env")
    (python,) = Path("env").glob("*/python.exe" if sys.platform == "win32" else "bin/python")
    pip = [sys.executable, "-m", "pip", "--isolated", "--python", python]
    index = ["--index-url", (tmp_path / "pypi").as_uri()]
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setattr(run, "TORCH_INDEX", f"{tmp_path.as_uri()}/pytorch/")
    assert run.succeeds(*pip, "install", *index, *run.torch_requests(LINUX, "cpu", (3, 11))[0])
    assert run.succeeds(*pip, "install", *index, run.ANY_TORCH)  # as arithnet asks for it
    installed = {each.stem for each in Path("env").rglob("*.dist-info")}
    assert installed == {"torch-2.13.0+cpu", "sympy-1"}


@pytest.mark.parametrize(
    ("built_for", "machine", "version", "exists"),
    [
        (MAC, "x86_64", (3, 12), False),
        (MAC, "arm64", (3, 12), True),
        (ARM, "ARM64", (3, 13), True),
        (ARM, "ARM64", (3, 14), False),
        (WINDOWS, "ARM64", (3, 14), True),
        ("win32", "AMD64", (3, 12), False),
    ],
)
def test_where_there_is_a_torch(built_for, machine, version, exists):
    assert run.torch_exists(built_for, machine, version) == exists


def test_where_there_is_no_torch_the_rest_is_installed(asked, capsys):
    assert run.install_without_torch(run.PYTHON, ["serve"])
    assert {"numpy", "aiohttp", "torch"} & {each.split(">")[0] for each in asked[0]} == {
        "numpy",
        "aiohttp",
    }
    assert "nothing can be trained" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("built_for", "error", "advice"),
    [
        (WINDOWS, OSError("[WinError 126] Error loading c10.dll"), "vc_redist.x64.exe"),
        (WINDOWS, ImportError("DLL load failed while importing _C"), "vc_redist.x64.exe"),
        (ARM, OSError("[WinError 1114] Error loading c10.dll"), "vc_redist.arm64.exe"),
        (WINDOWS, ModuleNotFoundError("No module named 'torch'"), "use run.py"),
        ("win32", ModuleNotFoundError("No module named 'torch'"), "64-bit"),
        (LINUX, OSError("libcudnn.so.9: cannot open shared object file"), "use run.py"),
    ],
)
def test_the_advice_fits_the_reason_that_torch_does_not_load(monkeypatch, built_for, error, advice):
    def failing(name, *others, usual=builtins.__import__):
        if name == "torch":
            raise error
        return usual(name, *others)

    pretend(monkeypatch, built_for)
    monkeypatch.delitem(sys.modules, "torch")
    monkeypatch.setattr(builtins, "__import__", failing)
    with pytest.raises(ArithnetError, match=advice):
        require_torch()


@pytest.mark.parametrize(("cuda", "advice"), [(None, "the CPU alone"), ("13.0", "for CUDA 13.0")])
def test_doctor_says_why_an_nvidia_card_is_unused(monkeypatch, cli, cuda, advice):
    monkeypatch.setattr("shutil.which", lambda name: name)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", cuda)
    assert advice in " ".join(cli("doctor").out.split())


@pytest.mark.parametrize("name", ["textual", "textual-serve"])
def test_a_library_whose_private_names_we_use_is_pinned_to_the_one_tested(name):
    needs = PROJECT["dependencies"] + PROJECT["optional-dependencies"]["serve"]
    assert f"{name}=={metadata.version(name)}" in needs


def test_this_torch_has_the_private_names_that_we_use():
    declared = (Path(torch.__file__).parent / "_C" / "__init__.pyi").read_text("utf-8")
    assert "def _cuda_clearCublasWorkspaces()" in declared  # a CPU build only declares it
    assert hasattr(torch.zeros(1), "_backward_hooks")


def test_if_torch_does_not_install_the_rest_does(monkeypatch, tmp_path):
    installed = []
    monkeypatch.setattr(run, "VENV", tmp_path)
    monkeypatch.setattr(run, "succeeds", lambda *words, quiet=False: True)
    monkeypatch.setattr(run, "install_torch", lambda python: False)
    monkeypatch.setattr(run, "pip_install", lambda _, *words: not installed.append(words))
    run.set_up(for_tests=False)
    assert installed[-1][:2] == ("--no-deps", "-e")
    with pytest.raises(SystemExit, match="failed"):
        run.set_up(for_tests=True)
