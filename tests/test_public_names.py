"""What programs may rely on. Lines are added to the three lists, and never changed or removed."""

import dataclasses
import inspect
import json
import pkgutil
import shutil
from pathlib import Path

import click
import pytest

import arithnet
import arithnet.nn
from arithnet.cli import arithnet as command_line
from arithnet.experiments.catalogue import all_experiments

FIXTURES = Path(__file__).parent / "fixtures"


def pinned(file):
    lines = (FIXTURES / file).read_text("utf-8").splitlines()
    return [(name, rest.split()) for name, _, rest in (line.partition(" | ") for line in lines)]


def parameters(function):
    """`name=` has a default, and `*name` is given by keyword only."""
    return [
        "*" * (each.kind is each.KEYWORD_ONLY)
        + "**" * (each.kind is each.VAR_KEYWORD)
        + each.name
        + "=" * (each.default is not each.empty)
        for each in inspect.signature(function).parameters.values()
    ]


def commands(group=command_line, path=""):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield f"{path}{name}", command
        if isinstance(command, click.Group):
            yield from commands(command, f"{path}{name} ")


@pytest.mark.parametrize(("name", "promised"), pinned("public-names.txt"))
def test_a_python_name_can_still_be_used_in_the_same_way(name, promised):
    found = pkgutil.resolve_name(name)
    if promised:
        now = parameters(found)
        by_position = [each for each in promised if not each.startswith("*")]
        assert now[: len(by_position)] == by_position
        assert set(promised) <= set(now)
        assert [each for each in now if each not in promised and not each.endswith("=")] == []


def test_every_exported_name_is_pinned():
    exported = {f"{m.__name__}:{name}" for m in (arithnet, arithnet.nn) for name in m.__all__}
    assert exported - set(dict(pinned("public-names.txt"))) == set()


def test_a_run_keeps_its_attributes():
    run = arithnet.start("arithmetic", steps=2, device="cpu")
    assert {"task", "recipe", "status", "steps_done", "total_steps", "diverged"} <= set(vars(run))
    assert next(run.task.model.parameters()).requires_grad


def test_commands_flags_and_settings_remain():
    now = {
        name: {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
        for name, command in commands()
    }
    for name, experiment in all_experiments().items():
        now[f"--set {name}"] = {each.name for each in dataclasses.fields(experiment.defaults)}
    lost = [(k, set(flags) - now[k]) for k, flags in pinned("public-flags.txt")]
    assert [(name, flags) for name, flags in lost if flags] == []


@pytest.mark.parametrize(("command", "fields"), pinned("public-fields.txt"))
def test_json_keeps_its_fields(cli, command, fields):
    """`a.b` is the field b within a. A list stands for its first item."""
    shutil.copytree(FIXTURES / "v1", ".", dirs_exist_ok=True)
    document = json.loads(cli(*command.split(), "--format=json").out)
    for field in fields:
        part = document
        for name in field.split("."):
            part = part[0] if isinstance(part, list) else part
            assert name in part, field
            part = part[name]
