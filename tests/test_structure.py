"""Imports point one way, and torch loads only where it is needed."""

import ast
import subprocess
import sys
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
    {"arena", "reproduction", "playground"},
    {"workers"},
    {"experiments"},
    {"inference", "training"},
    {"nn", "figures", "checkpoint"},
    {"cards", "storage"},
    {"parsing", "results"},
    {"errors"},
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}


def imports():
    """(the importing part, the imported module's dotted name as a list)."""
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield from ((part, [*node.module.split("."), each.name]) for each in node.names)
            elif isinstance(node, ast.Import):
                yield from ((part, each.name.split(".")) for each in node.names)


def test_imports_point_one_way():
    ours = {(part, name[1]) for part, name in imports() if name[0] == "arithnet"}
    upward = [(a, b) for a, b in ours if b not in (a, "__version__") and DEPTH[b] <= DEPTH[a]]
    assert upward == []


@pytest.mark.parametrize(
    ("library", "users"),
    [
        ("plotext", {"figures"}),
        ("textual", {"tui", "serve"}),
        ("aiohttp", {"serve"}),
        ("textual_serve", {"serve"}),
        ("click", {"cli"}),
        ("torch", {"nn", "training", "experiments", "arena"}),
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
