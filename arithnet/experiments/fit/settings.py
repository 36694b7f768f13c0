from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from arithnet.errors import ArithnetError
from arithnet.experiments.experiment import MAIN_FIGURE, Experiment
from arithnet.experiments.fit.examples import Examples, split
from arithnet.experiments.fit.rows import Rows, formula_rows, table_rows
from arithnet.experiments.fit.value_types import (
    FormulaText,
    Heading,
    Headings,
    Ranges,
    TableChoice,
    VariableRanges,
)
from arithnet.experiments.settings import (
    Choice,
    Float,
    Int,
    Settings,
    Share,
    schedule_setting,
    setting,
)
from arithnet.networks.linear import Linear
from arithnet.networks.mlp import MLP
from arithnet.networks.network import Layer
from arithnet.networks.operations import ACTIVATIONS
from arithnet.tables.dataset import MAX_ROWS, Dataset
from arithnet.tables.shipped import shipped_table

DEFAULT_TABLE, DEFAULT_POINTS = "planets", 30
FOR_TABLES, FOR_FORMULAS = ("table", "x", "y"), ("formula", "ranges", "points", "noise")
DATA_SETTINGS = (*FOR_TABLES, *FOR_FORMULAS)


@dataclass(frozen=True)
class FitSettings(Settings):
    """The settings of `fit`."""

    steps: int = 1500
    learning_rate: float = 0.02
    table: str | Dataset = setting(DEFAULT_TABLE, TableChoice(), "The rows to learn from")
    x: tuple[str, ...] = setting((), Headings(), "The columns to predict from")
    y: str = setting("", Heading(), "The column to predict")
    formula: str = setting("", FormulaText(), "Makes the rows, in place of a table")
    ranges: Ranges = setting((), VariableRanges(), "Of the formula's variables; 1..10 if not given")
    points: int = setting(DEFAULT_POINTS, Int(4, MAX_ROWS), "Rows that the formula makes")
    noise: float = setting(0.0, Float(0, 1e15), "The usual size of a random error in each of those")
    holdout: str = setting(
        "largest",
        Choice(("largest", "random")),
        "Which rows are unseen: largest asks about going beyond the data, random about its gaps",
    )
    unseen_share: float = setting(1 / 3, Share(0.01, 0.9), "How much of the table is unseen")
    layers: int = setting(2, Int(1, 16), "Hidden layers in the MLP")
    width: int = setting(16, Int(1, 1024), "Neurons in each hidden layer")
    activation: str = setting("ReLU", Choice([*ACTIVATIONS]), "The bend after each hidden neuron")
    decay: float = setting(0.0, Float(0, 100), "Weight decay: a cost on the MLP's large weights")
    validation: float = setting(
        0.0,
        Share(0, 0.5),
        "Early stopping: the MLP keeps this share of seen rows aside, and ends at its best on them",
    )
    schedule: str = schedule_setting()

    def check(self) -> None:
        for name in FOR_TABLES if self.formula else FOR_FORMULAS:
            if getattr(self, name) != getattr(FitSettings, name):
                other = "a table, not a formula" if self.formula else "a formula, not a table"
                raise ArithnetError(f"'{name}' is for {other}. Leave out one or the other.")
        self.examples(seed=0)

    def networks(self, inputs: int) -> dict[str, Layer]:
        mlp = MLP([inputs, *[self.width] * self.layers, 1], ACTIVATIONS[self.activation])
        return {"line": Linear(inputs, 1), "power": Linear(inputs, 1), "mlp": mlp}

    def examples(self, seed: int) -> Examples:
        return _examples(self, seed)

    def rows(self, rng: "np.random.Generator") -> Rows:
        if self.formula:
            return formula_rows(self.formula, dict(self.ranges), self.points, self.noise, rng)
        table = shipped_table(self.table) if isinstance(self.table, str) else self.table
        return table_rows(table, self.x, self.y)

    def memory_needed(self) -> int:
        rows = self.examples(seed=0).rows
        per_row = 16 * self.layers * self.width + 100 * (len(rows.x_names) + 1)
        table = self.table.size if isinstance(self.table, Dataset) else 0
        return table + len(rows.y) * per_row + 24 * self.layers * self.width**2


@lru_cache(maxsize=4)
def _examples(settings: FitSettings, seed: int) -> Examples:
    rng = np.random.default_rng(seed)
    is_random = settings.holdout == "random"
    return split(settings.rows(rng), is_random, settings.unseen_share, settings.validation, rng)


EXPERIMENT = Experiment(
    name="fit",
    question="Can a network find the law in a table?",
    about="A line, a power law and an MLP learn from some rows, and are asked about the rest.",
    position=70,
    defaults=FitSettings(),
    task="FitTask",
    first_page=(MAIN_FIGURE,),
)


def with_data(**chosen: object) -> dict[str, object]:
    """Changes that put a table or a formula in place of the last one and its settings."""
    return {name: getattr(FitSettings, name) for name in DATA_SETTINGS} | chosen
