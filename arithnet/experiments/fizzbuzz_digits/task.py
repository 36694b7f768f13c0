"""Train a digit reader for each divisor, snap it to a table, and try to prove the table."""

from collections.abc import Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from arithnet.experiments.fizzbuzz_digits.divisor import Accuracies, Candidates, squared_error
from arithnet.experiments.fizzbuzz_digits.proof import smallest_counterexample
from arithnet.experiments.fizzbuzz_digits.reader import StateTable, snap
from arithnet.experiments.fizzbuzz_digits.settings import FizzBuzzDigitsSettings
from arithnet.experiments.fizzbuzz_digits.views import states_figure
from arithnet.figures.data import Chart, Figure, HeatMap, MarkGrid, MarkSection, Series
from arithnet.runs.checkpoint import Checkpoint
from arithnet.runs.results import Score, mean_score
from arithnet.runs.snapshot import Report
from arithnet.text.formatting import percent
from arithnet.training.stage import SCHEDULES, Stage
from arithnet.training.task import Task

MARKS_SHOWN = 300


class FizzBuzzDigitsTask(Task[FizzBuzzDigitsSettings]):
    """Digit readers learning divisibility."""

    def build(self) -> nn.Module:
        self.groups = [
            Candidates(divisor, self.settings, self.seed, self.device)
            for divisor in self.settings.divisors
        ]
        return nn.ModuleDict({str(group.divisor): group.readers for group in self.groups})

    def stages(self) -> Iterator[Stage]:
        tries = range(1, self.settings.candidates + 1)
        labels = [group.labels for group in self.groups]
        yield Stage(
            "reading digits",
            self.settings.steps,
            [f"candidate {n} for {group.divisor}" for group in self.groups for n in tries],
            forward=lambda: ([group.outputs() for group in self.groups], labels),
            loss=lambda outputs, labels: torch.cat([*map(squared_error, outputs, labels)]),
            optimiser=self.optimiser((0.9, 0.99), self.settings.decay),
            schedule=SCHEDULES[self.settings.schedule],
            stateful={"candidates": self.model},  # the saved weights are only the best one's
        )

    def track(self) -> list[Score]:
        scores = []
        for group in self.groups:
            reader, loss = group.best()
            scores.append(Score(f"reader {group.divisor}", "loss", loss, group.unseen_loss(reader)))
        return scores

    def report(self, tracked: list[Score]) -> Report:
        scores, charts, metrics = [], [], {}
        tables: dict[int, StateTable] = {}
        mistakes: dict[int, int] = {}
        for group in self.groups:
            divisor, (reader, _) = group.divisor, group.best()
            table = tables[divisor] = snap(reader)
            if (mistake := smallest_counterexample(table, divisor)) is not None:
                mistakes[divisor] = mistake
            free, snapped = group.run_freely(reader), group.snapped(table)
            for name, (seen, by_length) in (("reader", free), ("snapped", snapped)):
                unseen = float(by_length[group.digits :].mean())
                scores.append(Score(f"{name} {divisor}", "accuracy", seen, unseen))
            metrics[f"digits_{divisor}"] = group.digits
            metrics[f"states_{divisor}"] = len(table.after)
            metrics[f"proved_{divisor}"] = int(divisor not in mistakes)
            charts.append(_length_chart(group, free, snapped))
        figures: list[Figure] = [charts[0], self._marks(tables), *charts[1:]]
        return Report(
            self._verdict(tables, mistakes),
            scores,
            figures,
            metrics,
            main_score=mean_score("snapped", [s for s in scores if "snapped" in s.network]),
            tested_on={group.divisor: group.digits for group in self.groups},
        )

    def _marks(self, tables: dict[int, StateTable]) -> MarkGrid:
        def is_right(n: int) -> bool:
            return all(t.says_yes[t.read(str(n))] == (n % d == 0) for d, t in tables.items())

        def marks(label: str, numbers: range) -> MarkSection:
            return MarkSection(label, numbers.start, np.array([*map(is_right, numbers)]))

        lengths = [group.digits for group in self.groups]
        seen, unseen = range(10 ** min(lengths))[:MARKS_SHOWN], 10 ** max(lengths)
        return MarkGrid(
            "Right and wrong, snapped",
            [marks("seen", seen), marks("unseen", range(unseen, unseen + MARKS_SHOWN))],
            name="right-wrong",
        )

    @staticmethod
    def _verdict(tables: dict[int, StateTable], mistakes: dict[int, int]) -> str:
        if mistakes:
            divisor = min(mistakes, key=mistakes.__getitem__)
            return (
                f"Snapped to a table of states, the reader for {divisor} is wrong at "
                f"{mistakes[divisor]:,}: it has not learned the rule."
            )
        sizes = ", ".join(f"{len(t.after)} for {divisor}" for divisor, t in tables.items())
        return (
            f"Snapped to a table of states ({sizes}), each reader is proved right for every "
            "integer: this is the rule."
        )

    def inside(self) -> list[Figure]:
        readers = {group.divisor: group.best()[0] for group in self.groups}
        figures: list[Figure] = [states_figure(snap(each), n) for n, each in readers.items()]
        for divisor, reader in readers.items():
            matrices = [(f"digit {digit}", each) for digit, each in enumerate(reader.matrices)]
            title = f"Reader for {divisor}: a matrix for each digit"
            figures.append(HeatMap(title, matrices, name=f"heat-map-{divisor}"))
        return figures

    def weights(self) -> dict[str, NDArray[np.float32]]:
        """The weights of the best candidate for each divisor."""
        return {
            f"{group.divisor}.{name}": values
            for group in self.groups
            for name, values in group.best()[0].named_weights().items()
        }

    def restore(self, checkpoint: Checkpoint) -> None:
        for group in self.groups:
            for name, stacked in group.readers.state_dict().items():
                saved = checkpoint.weight(f"{group.divisor}.{name}", *stacked.shape[1:])
                stacked.copy_(torch.tensor(saved))


def _length_chart(group: Candidates, free: Accuracies, snapped: Accuracies) -> Chart:
    lengths, always_no = 1 + np.arange(len(free.by_length)), 1 - 1 / group.divisor
    baseline = np.full(len(lengths), 100 * always_no)
    return Chart(
        f"Reader for {group.divisor}: % right by length",
        [
            Series(f"always no {percent(always_no)}", lengths, baseline, "guide"),
            Series("run freely", lengths, 100 * free.by_length),
            Series("snapped", lengths, 100 * snapped.by_length),
        ],
        "digits; it trained left of the line",
        x_marks=[group.digits],
        y_range=(0, 100),
        name=f"by-length-{group.divisor}",
    )
