"""The trained models that come with arithnet. Everything that lists or opens one reads this."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from arithnet.errors import CheckpointError, quote
from arithnet.runs.checkpoint import SUFFIX, Checkpoint, load
from arithnet.storage.paths import exists, shipped_folder
from arithnet.text.parsing import choose


class ShippedModel(NamedTuple):
    """How a shipped checkpoint is trained, from seed 0."""

    experiment: str
    preset: str = "class"
    changes: Mapping[str, object] | None = None
    own_file: str = ""  # where one experiment gives several models

    @property
    def file(self) -> str:
        """Its file's name, less the suffix, which is also its name for `rebuild`."""
        return self.own_file or self.experiment


Models = Mapping[str, ShippedModel]  # by the name that --model takes

NALU, ADDER = "fizzbuzz-nalu", "adder"
FIZZBUZZ_MODELS = {
    "digits": ShippedModel("fizzbuzz-digits", changes={"divisors": range(2, 21)}),
    "nalu": ShippedModel(NALU, "source"),
}
QNET_MODELS = {"product": ShippedModel("qnet-product"), "paper": ShippedModel("qnet", "source")}
ADDER_MODELS = {
    "gpt": ShippedModel(ADDER, own_file="gpt"),
    "gpt-columns": ShippedModel(ADDER, changes={"positions": "columns"}, own_file="gpt-columns"),
}
CALCULATOR_MODELS = QNET_MODELS | ADDER_MODELS
SHIPPED_MODELS = FIZZBUZZ_MODELS | CALCULATOR_MODELS


def experiments_of(models: Models = SHIPPED_MODELS) -> list[str]:
    return list(dict.fromkeys(model.experiment for model in models.values()))


def shipped_path(file: str) -> Path:
    return shipped_folder("checkpoints") / f"{file}{SUFFIX}"


def is_model_name(typed: str, names: Collection[str]) -> bool:
    """Whether this is one of `names`, or is no path and so may be one of them mistyped."""
    return typed.strip().casefold() in names or not (set(typed) & set("./\\") or exists(typed))


def open_model(model: str, models: Models = SHIPPED_MODELS) -> Checkpoint:
    """Load a --model: the name of one of `models`, or the path of a run of the same experiment."""
    if is_model_name(model, models):
        return load(shipped_path(models[choose(model, models, "model")].file))
    checkpoint = load(model)
    if checkpoint.recipe.experiment not in experiments_of(models):
        raise CheckpointError(
            f"{quote(model)} is a model of the experiment {quote(checkpoint.recipe.experiment)}.\n"
            f"This needs one of {' or '.join(experiments_of(models))}."
        )
    return checkpoint
