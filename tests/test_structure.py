"""Imports point one way, and torch loads only where it is needed."""

import ast
import subprocess
import sys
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
    {"runs"},
    {"figures"},
    {"tables"},
    {"cards", "storage"},
    {"text"},
    {"errors", "importing"},
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}


def imported_names(path):
    """Each as its dotted parts."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), each.name] for each in node.names)
        elif isinstance(node, ast.Import):
            yield from (each.name.split(".") for each in node.names)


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


@pytest.mark.parametrize(
    ("library", "users"),
    [
        ("plotext", {"figures"}),
        ("matplotlib", {"figures"}),
        ("textual", {"tui", "serve"}),
        ("aiohttp", {"serve"}),
        ("textual_serve", {"serve"}),
        ("click", {"cli"}),
        ("torch", {"networks", "nn", "training", "experiments", "compare"}),
    ],
)
def test_a_library_is_used_only_where_it_belongs(library, users):
    assert {part for part, name in imports() if name[0] == library} == users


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
from arithnet.tui.app import PANES
assert all(map(pkgutil.resolve_name, PANES.values()))
assert "torch" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()


def test_on_windows_plotext_has_loaded_before_the_app_takes_the_console():
    script = (
        "import sys, types; from arithnet.experiments.catalogue import plan; "
        "from arithnet.tui import app; "
        "app.sys = types.SimpleNamespace(platform='win32', setswitchinterval=float); "
        "it = app.ArithnetApp(plan('identity')); "
        "it.run = lambda: print('plotext' in sys.modules); it.run(); it.run_standalone()"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"False", b"True"]
