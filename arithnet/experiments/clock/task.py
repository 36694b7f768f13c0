"""Train on part of the table of sums, for long after it is memorised."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from arithnet.experiments.clock.codes import ClockCodes
from arithnet.experiments.clock.settings import ClockSettings
from arithnet.figures.data import Figure, HeatMap, SumTable
from arithnet.nn.module import trainable
from arithnet.runs.results import Score
from arithnet.runs.snapshot import Report
from arithnet.text.formatting import percent
from arithnet.training.stage import SCHEDULES, Stage
from arithnet.training.task import Task, to_numpy

NAME = "clock"
NEARLY_ALL, HARDLY_ANY = 0.99, 0.1


class ClockTask(Task[ClockSettings]):
    """Trains the clock's network, on all of the seen sums at every step."""

    def build(self) -> Any:
        settings = self.settings
        self.is_seen = settings.seen_sums(self.seed)
        self.seen, self.unseen = (
            self.tensor(np.argwhere(np.triu(each)), torch.long)
            for each in (self.is_seen, ~self.is_seen)
        )
        self.network = trainable(settings.network(), self.generator)
        return self.network

    def _answer(self, pairs: Tensor) -> tuple[Tensor, Tensor]:
        """Its scores, and the true sums."""
        return self.network(pairs), pairs.sum(-1) % self.settings.modulus

    def _is_right(self, pairs: Tensor) -> Tensor:
        scores, truths = self._answer(pairs)
        return (scores.argmax(-1) == truths).float()

    def stages(self) -> Iterator[Stage]:
        settings = self.settings
        yield Stage(
            f"adding modulo {settings.modulus}",
            settings.steps,
            [NAME],
            forward=lambda: self._answer(self.seen),
            loss=lambda scores, truths: cross_entropy(scores, truths)[None],
            optimiser=self.optimiser((0.9, 0.98), settings.decay),
            schedule=SCHEDULES["constant"],
        )

    def track(self) -> list[Score]:
        sides = self.seen, self.unseen
        return [
            Score(NAME, "loss", *(cross_entropy(*self._answer(each)).item() for each in sides)),
            Score(NAME, "accuracy", *(self._is_right(each).mean().item() for each in sides)),
        ]

    def report(self, tracked: list[Score]) -> Report:
        _, _, seen, unseen = tracked[-1]
        every_pair = self.tensor(np.indices(self.is_seen.shape).T.copy(), torch.long)
        title = f"Its table of a + b, modulo {self.settings.modulus}"
        table = SumTable(
            title, to_numpy(self._is_right(every_pair)) > 0, self.is_seen, name="right-wrong"
        )
        codes = ClockCodes(to_numpy(self.network.codes))
        if not seen >= NEARLY_ALL:
            meaning = "even the examples are not learned yet"
        elif unseen < HARDLY_ANY:
            meaning = "it has memorised its examples, and has no rule"
        else:
            meaning = f"it has found {'' if unseen >= NEARLY_ALL else 'part of '}the rule"
        facts = f"It gets {percent(seen)} of seen sums right, and {percent(unseen)} of unseen ones"
        return Report(
            self.verdict(facts, meaning),
            [],
            [table, codes.waves(), codes.spectrum(), codes.ring()],
            {"wave_share": codes.wave_share, "ring_spread": codes.ring_spread},
            main_score=tracked[-1],
            tested_on=self.settings.modulus,
            phase=meaning if seen >= NEARLY_ALL > unseen else "",
        )

    def inside(self) -> list[Figure]:
        codes = [("codes", to_numpy(self.network.codes).T)]
        note = "Each column is a number's code, from 0 up."
        return [HeatMap(f"{NAME}: weights", codes, note, name="heat-map")]
