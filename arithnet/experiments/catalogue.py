"""Find an experiment, plan a run of it, and start or reopen that run."""

import dataclasses
import importlib
import pkgutil
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arithnet.checkpoint import Checkpoint, damaged
from arithnet.errors import ArithnetError
from arithnet.experiments.experiment import DEFAULT_PRESET, Experiment
from arithnet.experiments.settings import LEARNING_RATE, SEED, STEPS, Int, Setting, Settings
from arithnet.inference.shipped import SHIPPED_MODELS
from arithnet.parsing import choose
from arithnet.results import Recipe
from arithnet.training.device import (
    DEVICES,
    check_fits,
    pick_device,
    prepare_process,
    require_torch,
)

if TYPE_CHECKING:
    from arithnet.training.run import Run
    from arithnet.training.task import Task

_CHANGE_STEP = Setting("the step of a rate change", Int(0, STEPS.high), "")
_CHANGE_RATE = Setting("a changed learning rate", LEARNING_RATE, "")


@cache
def all_experiments() -> dict[str, Experiment]:
    folders = pkgutil.iter_modules([str(Path(__file__).parent)])
    found: list[Experiment] = [
        importlib.import_module(f"arithnet.experiments.{folder.name}.settings").EXPERIMENT
        for folder in folders
        if folder.ispkg
    ]
    return {each.name: each for each in sorted(found, key=lambda each: each.position)}


def find(name: str) -> Experiment:
    return all_experiments()[choose(name, all_experiments(), "experiment")]


def plan(
    experiment: str,
    changes: Mapping[str, object] | None = None,
    *,
    preset: str = DEFAULT_PRESET,
    seed: int | str = 0,
    device: str = "auto",
    rate_changes: Iterable[tuple[int | str, float | str]] = (),
) -> Recipe:
    """A recipe, checked as far as it can be without torch. Values may be text, as typed."""
    found = find(experiment)
    rates = {_CHANGE_STEP.check(step): _CHANGE_RATE.check(rate) for step, rate in rate_changes}
    return Recipe(
        found.name,
        choose(preset, found.preset_names, "preset"),
        dataclasses.asdict(found.settings(preset, changes)),
        SEED.check(seed),
        choose(device, DEVICES, "device"),
        tuple(sorted(rates.items())),
    )


def shipped_recipes() -> dict[str, Recipe]:
    """The recipe of each shipped checkpoint, by experiment."""
    return {
        model.experiment: plan(model.experiment, model.changes, preset=model.preset, device="cpu")
        for model in SHIPPED_MODELS.values()
    }


def stored_recipe(checkpoint: Checkpoint) -> Recipe:
    """A checkpoint's recipe, checked as strictly as a typed one."""
    stored = checkpoint.recipe
    try:
        return plan(
            stored.experiment,
            stored.settings,
            preset=stored.preset,
            seed=stored.seed,
            device=stored.device,
            rate_changes=stored.rate_changes,
        )
    except ArithnetError as error:
        cause = str(error).splitlines()[0].rstrip(".")
        raise damaged(f"its settings are not valid ({cause})") from error


def settings_of(recipe: Recipe) -> Settings:
    return find(recipe.experiment).settings(recipe.preset, recipe.settings)


def changed_settings(recipe: Recipe) -> dict[str, str]:
    """What differs from the recipe's preset, as text that `--set` reads."""
    preset = find(recipe.experiment).settings(recipe.preset).as_text()
    ours = settings_of(recipe).as_text()
    return {name: text for name, text in ours.items() if text != preset[name]}


def command_line(recipe: Recipe) -> str:
    """The command that repeats a run. It needs no quoting: every word is checked and plain."""
    words = ["arithnet train", recipe.experiment, f"--seed {recipe.seed}"]
    if recipe.preset != DEFAULT_PRESET:
        words.append(f"--preset {recipe.preset}")
    if recipe.device != "auto":
        words.append(f"--device {recipe.device}")
    words += [f"--set {name}={value}" for name, value in changed_settings(recipe).items()]
    words += [f"--rate-at {step}={rate}" for step, rate in recipe.rate_changes]
    return " ".join(words)


def start(recipe: Recipe) -> "Run":
    """A run at step 0."""
    require_torch()
    from arithnet.training.run import Run

    return Run(_build_task(recipe), recipe)


def reopen(checkpoint: Checkpoint, device: str = "cpu") -> "Run":
    """A saved run, to look at or to continue."""
    require_torch()
    from arithnet.training.run import Run

    recipe = stored_recipe(checkpoint)
    task = _build_task(recipe._replace(device=device))
    return Run.reopened(task, checkpoint._replace(recipe=recipe))


def _build_task(recipe: Recipe) -> "Task[Any]":
    experiment, settings = find(recipe.experiment), settings_of(recipe)
    device = pick_device(recipe.device)
    check_fits(settings.memory_needed(), device)
    prepare_process()
    task: Task[Any] = pkgutil.resolve_name(experiment.task)(settings, recipe.seed, device)
    return task
