"""Train the post's network, and score it on numbers that it has not seen as well."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import cross_entropy

from arithnet.experiments.fizzbuzz_nalu.network import (
    THE_NUMBER,
    FizzBuzzNALU,
    chosen_classes,
    inputs,
    true_classes,
)
from arithnet.experiments.fizzbuzz_nalu.settings import ROWS_AT_ONCE, FizzBuzzNaluSettings
from arithnet.experiments.weight_matrices import unit_matrices
from arithnet.figures.data import Chart, Figure, HeatMap, MarkGrid, MarkSection, Series
from arithnet.nn.module import trainable
from arithnet.runs.results import Score
from arithnet.runs.snapshot import Report
from arithnet.text.formatting import percent
from arithnet.training.stage import SCHEDULES, Stage
from arithnet.training.task import Task, to_numpy

UNITS_SHOWN = 64


class FizzBuzzNaluTask(Task[FizzBuzzNaluSettings]):
    """A NALU network learning FizzBuzz."""

    def build(self) -> Any:
        self.ranges = {"seen": range(self.settings.examples), "unseen": self.settings.unseen}
        self.inputs = {side: self.tensor(inputs(each)) for side, each in self.ranges.items()}
        self.classes = {side: true_classes(inputs(each)) for side, each in self.ranges.items()}
        self.right: dict[str, NDArray[np.bool_]] = {}  # as of the last `track`
        self.network = trainable(FizzBuzzNALU(self.settings), self.generator)
        return self.network

    def stages(self) -> Iterator[Stage]:
        x, classes = self.inputs["seen"], self.tensor(self.classes["seen"], torch.int64)
        yield Stage(
            "FizzBuzz",
            self.settings.steps,
            ["NALU"],
            forward=lambda: (self.network(x), classes),
            loss=lambda scores, truths: cross_entropy(scores, truths, reduction="sum")[None],
            optimiser=self.optimiser(),
            schedule=SCHEDULES[self.settings.schedule],
        )

    def track(self) -> list[Score]:
        losses = []
        for side, classes in self.classes.items():
            scores = torch.cat([*map(self.network, torch.split(self.inputs[side], ROWS_AT_ONCE))])
            log_chances = to_numpy(scores.log_softmax(-1))
            losses.append(-float(log_chances[np.arange(len(classes)), classes].mean()))
            self.right[side] = chosen_classes(log_chances) == classes
        return [
            Score("NALU", "loss", *losses),
            Score("NALU", "accuracy", *(float(right.mean()) for right in self.right.values())),
        ]

    def report(self, tracked: list[Score]) -> Report:
        accuracy = tracked[1]
        shares = (float((classes == THE_NUMBER).mean()) for classes in self.classes.values())
        baseline = Score("always the number", "accuracy", *shares)
        if accuracy.unseen > 0.95:
            meaning = "what it learned carries over"
        elif accuracy.seen > 0.9:
            meaning = "it learned the examples, not the rule"
        else:
            meaning = "it has not learned even the examples yet"
        summary = self.verdict(
            f"{percent(accuracy.seen)} right on seen numbers and {percent(accuracy.unseen)} on "
            f"unseen ones, where always saying the number gets {percent(baseline.unseen)}",
            meaning,
        )
        sections = [
            MarkSection(side, self.ranges[side].start, self.right[side]) for side in self.ranges
        ]
        figures: list[Figure] = [MarkGrid("Right and wrong", sections, name="right-wrong")]
        return Report(
            summary, [baseline], figures, main_score=accuracy, tested_on=self.settings.unseen
        )

    def inside(self) -> list[Figure]:
        numbers = range(0, self.settings.unseen.stop, max(self.settings.unseen.stop // 50, 1))
        x = self.tensor(inputs(numbers))
        hidden, output = self.network.hidden, self.network.output
        gates = {"hidden layer": hidden.gate(x), "output layer": output.gate(hidden(x))}
        shown = min(UNITS_SHOWN, self.settings.units)
        note = f"A column for each of the first {shown} of {self.settings.units:,} hidden units."
        into = [(label, matrix.T[:, :shown]) for label, matrix in unit_matrices(hidden)]
        out_of = [(label, matrix[:, :shown]) for label, matrix in unit_matrices(output)]
        signed = 2 * to_numpy(gates["hidden layer"][:, None, :shown]) - 1
        some_gates = [(f"n = {numbers[row]}", signed[row]) for row in (0, 1, 5, -1)]
        return [
            HeatMap("Hidden layer: rows n, 3, 5", into, note, name="heat-map-hidden"),
            HeatMap(
                "Output layer: rows FizzBuzz, Fizz, Buzz, the number",
                out_of,
                note,
                name="heat-map-output",
            ),
            HeatMap(
                "Gates of the hidden layer: + adds, − multiplies",
                some_gates,
                f"Each is 2g − 1. {note}",
                name="gates",
            ),
            Chart(
                "Mean gate: 1 adds, 0 multiplies",
                [Series(name, numbers, to_numpy(gate.mean(1))) for name, gate in gates.items()],
                "n; it trained left of the line",
                x_marks=[self.settings.examples - 1],
                y_range=(0, 1),
                name="mean-gate",
            ),
        ]
