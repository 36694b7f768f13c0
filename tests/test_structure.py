"""Imports point one way, and torch loads only where it is needed."""

import ast
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import arithnet

PACKAGE = Path(arithnet.__file__).parent

# A part may import from the lines below its own.
LAYERS = [
    {"__main__", "__init__"},
    {"cli"},
    {"serve"},
    {"tui", "api"},
    {"course"},
    {"compare"},
    {"workers"},
    {"experiments"},
    {"training", "calculator"},
    {"nn", "inside"},
    {"networks"},
    {"runs"},
    {"figures"},
    {"laws"},
    {"tables"},
    {"cards", "storage"},
    {"text"},
    {"errors"},
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}


@cache
def imported_names(path):
    """Each as its dotted parts."""
    names = []
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            names += ([*node.module.split("."), each.name] for each in node.names)
        elif isinstance(node, ast.Import):
            names += (each.name.split(".") for each in node.names)
    return names


def imports():
    """(the importing part, the imported name)."""
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        yield from ((part, name) for name in imported_names(path))


def test_imports_point_one_way():
    ours = {(part, name[1]) for part, name in imports() if name[0] == "arithnet"}
    upward = [(a, b) for a, b in ours if b not in (a, "__version__") and DEPTH[b] <= DEPTH[a]]
    assert upward == []


def module_graph():
    """Each module, and ours that it imports: at the top, in a function, or only for typing."""
    paths = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
            ".__init__"
        ): path
        for path in PACKAGE.rglob("*.py")
    }
    return {
        module: {
            ".".join(name if ".".join(name) in paths else name[:-1])
            for name in imported_names(path)
            if name[0] == "arithnet"
        }
        for module, path in paths.items()
    }


def test_no_imports_form_a_circle():
    graph = module_graph()
    assert "arithnet.tui.pane" in graph["arithnet.tui.app"]
    TopologicalSorter(graph).prepare()  # raises, and names the circle


def test_the_tests_do_not_import_the_benchmarks():
    tests = Path(__file__).parent.rglob("*.py")
    assert "benchmarks" not in {name[0] for path in tests for name in imported_names(path)}


def test_the_fronts_hold_no_mathematics():
    assert not [
        name for part, name in imports() if part in ("cli", "tui") and name[0] in ("numpy", "math")
    ]


def test_these_commands_and_the_apps_own_process_never_load_torch():
    script = """
import pkgutil, sys
from arithnet.cli import main

def run(line):
    try:
        main(line.split())
    except SystemExit as exit:
        assert exit.code == 0, line

run("fizzbuzz 1 100"), run("calc 7*8+5")
assert not {"rich", "plotext", "textual", "torch"} & set(sys.modules)
for line in ["--help", "prove", "cards 3", "latent", "experiments", "inspect nalu", "lessons list"]:
    run(line)
assert not {"textual", "matplotlib"} & set(sys.modules)
from arithnet.tui.app import PANES
assert all(map(pkgutil.resolve_name, PANES.values()))
from arithnet.experiments import catalogue
assert all(catalogue.models_of(catalogue.plan(name)) for name in catalogue.experiment_names())
assert not {"torch", "scipy"} & set(sys.modules)
assert not {"aiohttp", "textual_serve"} & set(sys.modules)  # which are an extra
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()


def test_the_first_screen_waits_for_nothing_that_it_does_not_show():
    script = """
import os, sys
from arithnet.cli import main
from arithnet.cli.commands import tui
from arithnet.tui.app import ArithnetApp
from arithnet.tui.host import Host

def launch_worker(host, on_reply):
    assert host.app.pane.size.width  # the pane is on the screen already
    print(*sys.modules, file=sys.__stdout__, flush=True)
    os._exit(0)

def run(app):
    app.host.app = app
    super(ArithnetApp, app).run(headless=True)

tui.has_terminal, Host.connect, ArithnetApp.run = lambda: True, launch_worker, run
main(["tui"])
"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True, timeout=60)
    loaded = {name.removeprefix("arithnet.") for name in output.split()}
    settings = {name for name in loaded if name.endswith(".settings")}
    assert settings == {"experiments.settings", "experiments.identity.settings"}
    heavy = {"torch", "matplotlib", "msgspec", "statistics", "markdown_it", "numpy"}
    ours = {"laws", "tables.reading", "figures.draw", "figures.describing", "inside.layered"}
    assert not loaded & {*heavy, *ours, "tui.widgets.rows_form", "course.lessons.library"}


def test_on_windows_no_chart_starts_a_shell_once_the_app_has_the_console():
    script = """
import subprocess, sys
from arithnet.experiments.catalogue import plan
from arithnet.figures.data import Chart, Series
from arithnet.figures.draw import draw
from arithnet.tui.app import ArithnetApp

app = ArithnetApp(plan("identity"))
app.run = lambda: (print("console"), draw(Chart("", [Series("", [0, 1], [0, 1])]), 40))
sys.platform, subprocess.call = "win32", lambda *words, shell: print("shell")
app.run_standalone()
"""
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"shell", b"console"]


@pytest.mark.slow
def test_a_shared_trainer_loads_what_a_fit_needs_before_anyone_asks():
    script = """
import sys
from arithnet.workers.calls import warm_up

list(warm_up())
assert "scipy.optimize" in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
