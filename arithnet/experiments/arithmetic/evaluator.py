"""Scoring stacked runs on fixed points."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from arithnet.experiments.arithmetic.protocol import OPERATIONS, Outcome, Ranges
from arithnet.experiments.arithmetic.settings import ArithmeticSettings
from arithnet.networks.unit import Unit
from arithnet.training.state import State
from arithnet.training.task import to_numpy

VALUES_AT_ONCE = 100_000  # runs × points; this much stays in the processor's cache


class Evaluator:
    """Scores every run of a stack, and keeps each one's results at its best step."""

    def __init__(
        self,
        unit: nn.Module,
        settings: ArithmeticSettings,
        ranges: Sequence[Ranges],
        seeds: Sequence[int],
        device: torch.device,
    ) -> None:
        self.unit, self.operation = unit, OPERATIONS[settings.op]
        self.seeds = list(seeds) * len(ranges)  # each run's
        self._per_range = len(seeds)
        points = np.stack([each.points(settings.points) for each in ranges], axis=1)
        self.points = torch.from_numpy(points).to(device)  # (seen and unseen, ranges, 2, count)
        thresholds = [each.threshold(settings.op, settings.points) for each in ranges]
        self.thresholds = np.repeat(thresholds, len(seeds))
        self.forget_progress()

    def forget_progress(self) -> None:
        runs = len(self.seeds)
        self.best_seen = np.full(runs, np.inf)
        self.unseen_at_best = np.full(runs, np.nan)
        self.sparsity_at_best = np.full(runs, np.nan)
        self.solved_at = np.zeros(runs, dtype=int)  # 0 for not yet
        self.diverged = np.zeros(runs, dtype=bool)

    def answer(self, columns: Tensor) -> tuple[Tensor, Tensor]:
        """(runs, 2, points) of a and b -> the answers and the true ones, each (runs, points)."""
        return self.unit(columns.mT).squeeze(-1), self.operation.result(*columns.unbind(1))

    @torch.no_grad()
    def errors(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Each run's MSE now, on the seen points and on the unseen ones."""
        totals = torch.zeros(2, len(self.seeds), device=self.points.device)
        chunk = max(VALUES_AT_ONCE // len(self.seeds), 1)
        for total, points in zip(totals, self.points, strict=True):
            for some in torch.split(points, chunk, dim=-1):
                errors = torch.sub(*self.answer(some.repeat_interleave(self._per_range, dim=0)))
                total += torch.linalg.vecdot(errors, errors)
        seen, unseen = to_numpy(totals) / self.points.shape[-1]
        return seen, unseen

    def score(self, step: int) -> NDArray[np.float32]:
        """Update each run's best step, and return the seen errors: only they may steer training."""
        seen, unseen = self.errors()
        better = seen <= self.best_seen
        self.best_seen[better], self.unseen_at_best[better] = seen[better], unseen[better]
        if isinstance(self.unit, Unit) and (weights := self.unit.effective_weights().values()):
            sizes = np.abs(to_numpy(torch.cat([each.flatten(1) for each in weights], dim=1)))
            self.sparsity_at_best[better] = np.minimum(sizes, np.abs(1 - sizes)).max(axis=1)[better]
        self.solved_at[(self.solved_at == 0) & (unseen < self.thresholds)] = step
        self.diverged = ~np.isfinite(seen)
        return seen

    def state_dict(self) -> State:
        names = ("best_seen", "unseen_at_best", "sparsity_at_best", "solved_at", "diverged")
        return {name: getattr(self, name) for name in names}

    def load_state_dict(self, state: State) -> None:
        vars(self).update(state)

    def outcomes(self) -> list[Outcome]:
        solved = (self.unseen_at_best < self.thresholds).tolist()
        return [
            Outcome(
                seed,
                solved[run],
                float(self.unseen_at_best[run]),
                float(self.thresholds[run]),
                int(self.solved_at[run]) if solved[run] else None,
                float(self.sparsity_at_best[run]),
                bool(self.diverged[run]),
            )
            for run, seed in enumerate(self.seeds)
        ]
