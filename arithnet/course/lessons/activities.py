"""What a lesson's `Open:` line can put beside the text, and the results that each one has."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from arithnet.arena.plan import ArenaPlan, plan_arena
from arithnet.arena.results import Cell
from arithnet.cards import MAX_NUMBER
from arithnet.checkpoint import Checkpoint
from arithnet.errors import ArithnetError, quote
from arithnet.experiments import catalogue
from arithnet.experiments.arithmetic.protocol import OPERATIONS, UNITS
from arithnet.inference.latent import CODE_KINDS
from arithnet.inference.shipped import SHIPPED_MODELS
from arithnet.parsing import ascii_forms, choose, parse_int
from arithnet.playground import read_question
from arithnet.results import Recipe, Status


class Train(NamedTuple):
    recipe: Recipe
    controls: tuple[str, ...] = ()  # the settings that the student may change, and perhaps "seed"

    def changed(self, changes: Mapping[str, str]) -> "Train":
        names = {choose(key, self.controls, "control"): value for key, value in changes.items()}
        seed = names.pop("seed", self.recipe.seed)
        settings = {**self.recipe.settings, **names}
        return self._replace(recipe=catalogue.plan(self.recipe.experiment, settings, seed=seed))


class Play(NamedTuple):
    models: tuple[str, ...]
    question: str = ""


class Cards(NamedTuple):
    number: int


class Latent(NamedTuple):
    codes: str


Activity = Train | Play | Cards | Latent | ArenaPlan


def assignments(text: str) -> dict[str, str]:
    """steps=60 unit=linear, with any spaces, and with or without commas between."""
    first, *parts = re.split(r"(?:^|[\s,;]+)([A-Za-z_][\w-]*)\s*=\s*", ascii_forms(text).strip())
    if first:
        raise ArithnetError(f"{quote(first)} is not a setting such as steps=100.")
    return {
        key: value.strip("\"'“”‘’ ") for key, value in zip(parts[::2], parts[1::2], strict=True)
    }


def parse_activity(text: str, controls: str = "", question: str = "") -> Activity:
    kind, *words = text.split() or [""]
    kind = choose(kind, ["train", "playground", "cards", "latent", "arena"], "thing to open called")
    names = _names(" ".join(words))
    if kind == "train":
        experiment = catalogue.find(words[0] if words else "")
        changes = assignments(" ".join(words[1:]))
        recipe = catalogue.plan(experiment.name, changes, seed=changes.pop("seed", 0))
        known = ["seed", *recipe.settings]
        return Train(recipe, tuple(choose(name, known, "setting") for name in _names(controls)))
    if kind == "playground":
        if question:
            read_question(question)
        models = tuple(choose(name, SHIPPED_MODELS, "model") for name in names)
        return Play(models or tuple(SHIPPED_MODELS), question)
    if kind == "cards":
        return Cards(parse_int(" ".join(words) or "3", within=(0, MAX_NUMBER)))
    if kind == "latent":
        return Latent(choose(" ".join(words) or "trained", CODE_KINDS, "kind of codes called"))
    names = [choose(name, [*UNITS, *OPERATIONS], "unit or operation") for name in names]
    units, ops = ([name for name in names if name in each] for each in (UNITS, OPERATIONS))
    return plan_arena(units, ops, quick=True)


def _names(text: str) -> list[str]:
    return text.replace(",", " ").split()


def train_metrics(checkpoint: Checkpoint) -> dict[str, float]:
    return {**checkpoint.metrics, "diverged": int(checkpoint.status is Status.DIVERGED)}


def arena_metrics(cells: Sequence[Cell]) -> dict[str, float]:
    """Each row's success rate over all of its ranges, as in `nac_add_rate`."""
    metrics = {}
    for row in {cell.row for cell in cells}:
        rates = [cell.successes / cell.seeds for cell in cells if cell.row == row]
        metrics[f"{row.unit}_{row.op}_rate".replace("-", "_")] = math.fsum(rates) / len(rates)
    return metrics
