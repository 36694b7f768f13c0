"""The choices that run.py makes for computers that the tests do not run on."""

import pytest

import run


@pytest.fixture
def asked(monkeypatch):
    """What pip is asked to install. It finds no torch 2.13.0."""
    calls = []

    def pip_install(python, *words):
        calls.append([*map(str, words)])
        return words[0] != run.TESTED_TORCH

    monkeypatch.setattr(run, "pip_install", pip_install)
    monkeypatch.setattr(run, "succeeds", lambda *command, quiet: False)
    monkeypatch.setattr(run, "reachable", lambda url: False)
    return calls


@pytest.mark.parametrize(
    ("system", "generation", "build"),
    [
        ("linux", None, "cpu"),
        ("linux", 6.1, "cu126"),
        ("linux", 12.0, None),
        ("win32", None, None),
        ("win32", 6.1, "cu126"),
        ("win32", 12.0, "cu130"),
    ],
)
def test_the_build_of_torch_fits_the_card(system, generation, build):
    assert run.torch_flavour(system, generation) == build


@pytest.mark.parametrize(
    ("system", "versions"),
    [
        ("linux", ["torch==2.13.0", "torch>=2.11"]),
        ("win32", ["torch>=2.11,!=2.13.0"]),
        ("darwin", ["torch>=2.11"]),
    ],
)
def test_another_torch_is_taken_where_the_tested_one_will_not_do(
    asked, monkeypatch, system, versions
):
    with monkeypatch.context() as patch:
        patch.setattr(run, "gpu_generation", lambda: None)
        patch.setattr("sys.platform", system)
        assert run.install_torch(run.PYTHON)
    assert [call[0] for call in asked] == versions


def test_where_there_is_no_torch_the_rest_is_installed(asked, capsys):
    systems = [
        ("macosx-10.9-universal2", "x86_64"),
        ("win-arm64", "ARM64"),
        ("macosx-10.9-universal2", "arm64"),
        ("win-amd64", "ARM64"),
    ]
    assert [run.torch_exists(*each) for each in systems] == [False, False, True, True]
    assert run.install_without_torch(run.PYTHON, ["serve"])
    assert {"numpy", "aiohttp", "torch"} & {each.split(">")[0] for each in asked[0]} == {
        "numpy",
        "aiohttp",
    }
    assert "nothing can be trained" in capsys.readouterr().err
