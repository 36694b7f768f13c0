"""The options that describe a run, for `train` and `tui` alike."""

from collections.abc import Callable, Sequence
from typing import Any

import click

from arithnet.cli.options import (
    Parsed,
    choice_option,
    key_and_value,
    repeatable_option,
    seed_option,
)
from arithnet.cli.output import note
from arithnet.errors import ArithnetError, quote
from arithnet.experiments import catalogue
from arithnet.experiments.experiment import DEFAULT_PRESET, with_steps
from arithnet.experiments.own_files import read_own_files
from arithnet.runs.hand_changes import rounds
from arithnet.runs.recipe import Recipe, own_list_in
from arithnet.training.device import DEVICES

_EXAMPLE = "--set learning_rate=0.01"
_IMPLIED = {"unit": "arithmetic", "table": "fit", "formula": "fit", "text": "writer"}
EXPERIMENT = Parsed(
    "experiment", lambda typed: catalogue.find(typed).name, catalogue.experiment_names()
)

device_option = choice_option("--device", DEVICES, "'auto' takes CUDA, then MPS, then the CPU.")
_OPTIONS = [
    click.option(
        "--preset",
        default=DEFAULT_PRESET,
        show_default=True,
        help="'source' has the source's own settings, and may take minutes.",
    ),
    seed_option("Decides the starting weights and the data."),
    click.option("--steps", metavar="INTEGER", help="Short for --set steps=N."),
    repeatable_option(
        "--set",
        "changes",
        "KEY=VALUE",
        "Change a setting; 'arithnet experiments' lists them. Repeatable.",
    ),
    repeatable_option(
        "--rate-at",
        "rate_changes",
        "STEP=RATE",
        "Switch to this learning rate after this many steps. Repeatable.",
    ),
    repeatable_option(
        "--by-hand",
        "hand_changes",
        "STEP:WEIGHT=VALUE",
        "Set a weight after this many steps, as the app's Inside pane does. Repeatable.",
    ),
    device_option,
]


def recipe_options(function: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


def read_changes(changes: Sequence[str]) -> dict[str, object]:
    """The --set options. Being the user's own words, they may name files."""
    return read_own_files(dict(key_and_value(each, _EXAMPLE) for each in changes))


def implied_experiment(changes: Sequence[str]) -> str | None:
    """The experiment that --set options can only be for, if there is one."""
    keys = {key_and_value(each, _EXAMPLE)[0] for each in changes}
    return next((experiment for key, experiment in _IMPLIED.items() if key in keys), None)


def read_stored_unit(changes: Sequence[str]) -> object:
    """The --set options beside a checkpoint, which can only name its own unit again."""
    settings = read_changes(changes)
    if others := settings.keys() - {"unit"}:
        raise ArithnetError(
            f"A saved run keeps its settings. Leave out --set {quote(min(others))}."
        )
    return settings.get("unit")


def read_recipe(
    experiment: str,
    preset: str,
    seed: int,
    steps: str | None,
    changes: Sequence[str],
    rate_changes: Sequence[str],
    hand_changes: Sequence[str],
    device: str,
) -> Recipe:
    settings = with_steps(read_changes(changes), steps)
    rates = [key_and_value(change, "--rate-at 500=0.001") for change in rate_changes]
    recipe = catalogue.plan(
        experiment,
        settings,
        preset=preset,
        seed=seed,
        device=device,
        rate_changes=rates,
        hand_changes=hand_changes,
    )
    if (words := own_list_in(recipe.settings)) and words.notes:
        note(" ".join(words.notes))
    end = recipe.settings["steps"] * rounds(recipe.hand_changes)
    for step in (step for step, _ in recipe.rate_changes if step >= end):
        note(f"--rate-at {step} has no effect, as the run is over by then.")
    if any(change.weight for change in recipe.hand_changes):
        note("Weights are changed by hand, so these scores are not those of training alone.")
    return recipe
