"""How any Q-Net trains: first the A-module on cards, then the C-modules on its frozen codes."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import partial
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from arithnet.cards import MAX_NUMBER, deal_cards
from arithnet.checkpoint import Checkpoint
from arithnet.experiments.qnet.problems import Problems, ProblemSpec, make_problems
from arithnet.experiments.qnet.settings import PAPER_CARDS, QNetSettings
from arithnet.inference.operations import OPERATIONS
from arithnet.nn import QNet
from arithnet.training.batches import Batches
from arithnet.training.epochs import EpochTrainer, joint_stage
from arithnet.training.stage import SCHEDULES, Stage
from arithnet.training.task import Task

SettingsT = TypeVar("SettingsT", bound=QNetSettings)

A_MODULE = "A-module"
MAX_C_EPOCHS = 100  # the paper's limit; like its early stopping, it needs a patience above 0
# Shares of `cards`. The paper splits 7:3; stopping early gets cards of its own, not the test's.
DECK_SHARES = {"seen": 0.7, "unseen": 0.3, "validation": 0.1}


def c_module_name(operation: str) -> str:
    return f"Q-Net {OPERATIONS[operation].plural}"


class QNetTraining(Task[SettingsT]):
    @abstractmethod
    def problem_specs(self) -> list[ProblemSpec]: ...

    @abstractmethod
    def build_qnet(self) -> QNet: ...

    def build_baselines(self) -> dict[str, tuple[str, nn.Module]]:
        """Name -> (operation, a network that takes the two operands as plain numbers)."""
        return {}

    def build(self) -> nn.Module:
        self.qnet = self.build_qnet()
        if self.settings.safe_start:
            self.qnet.a_module.start_safely()
        self.baselines = self.build_baselines()
        self.codes: dict[str, Tensor] = {}  # each deck's, once the A-module is frozen

        self.per_number = {
            k: round(share * self.settings.cards) for k, share in DECK_SHARES.items()
        }
        self.decks: dict[str, tuple[Tensor, Tensor]] = {}  # (cards, numbers), sorted by number
        for side, count in self.per_number.items():
            numbers = np.arange(MAX_NUMBER + 1).repeat(count)
            self.decks[side] = self.tensor(deal_cards(numbers, self.rng)), self.tensor(numbers)
        self.problems = {spec.operation: self._make_problems(spec) for spec in self.problem_specs()}

        baselines = nn.ModuleDict(dict(self.baselines.values()))
        return nn.ModuleDict({"qnet": self.qnet, "baselines": baselines})

    def _make_problems(self, spec: ProblemSpec) -> dict[str, Problems]:
        operation = OPERATIONS[spec.operation]
        seen = operation.pairs(operation.seen_operands)
        wanted = {
            "seen": (seen, spec.repeats),
            "unseen": (spec.unseen, spec.unseen_repeats),
            "validation": (seen, spec.repeats // 5),
        }
        return {
            side: make_problems(
                spec.operation,
                pairs,
                max(repeats * self.settings.cards // PAPER_CARDS, 1),
                self.per_number[side],
                self.rng,
                self.device,
            )
            for side, (pairs, repeats) in wanted.items()
        }

    def stages(self) -> Iterator[Stage]:
        settings, a_module = self.settings, self.qnet.a_module
        stage = partial(joint_stage, schedule=SCHEDULES[settings.schedule], beta2=settings.beta2)
        counting = EpochTrainer(
            A_MODULE,
            a_module,
            loss=lambda cards, numbers: mse_loss(a_module(cards), numbers),
            batches=Batches(self.decks["seen"], settings.a_batch, self.generator),
            validation=self.decks["validation"],
            patience=settings.patience,
        )
        yield stage("counting cards", settings.a_steps, [counting])
        if settings.steps > settings.a_steps:
            self.freeze_codes()
            trainers = [*self._c_module_trainers(), *self._baseline_trainers()]
            yield stage("arithmetic", settings.steps - settings.a_steps, trainers)

    def freeze_codes(self) -> None:
        a_module = self.qnet.a_module.requires_grad_(False)
        self.codes = {side: a_module.encode(cards) for side, (cards, _) in self.decks.items()}

    def c_module_loss(self, operation: str, a: Tensor, b: Tensor, results: Tensor) -> Tensor:
        return mse_loss(self.qnet.a_module.decode(self.qnet.c_modules[operation](a, b)), results)

    def coded(self, operation: str, side: str) -> tuple[Tensor, Tensor, Tensor]:
        """Both operands' codes, and the true results."""
        problems, codes = self.problems[operation][side], self.codes[side]
        return codes[problems.rows_a], codes[problems.rows_b], problems.results

    def _c_module_trainers(self) -> Iterator[EpochTrainer]:
        for operation, c_module in self.qnet.c_modules.items():
            yield EpochTrainer(
                c_module_name(operation),
                c_module,
                partial(self.c_module_loss, operation),
                Batches(self.coded(operation, "seen"), self.settings.c_batch, self.generator),
                self.coded(operation, "validation"),
                self.settings.patience,
                MAX_C_EPOCHS,
            )

    def _baseline_trainers(self) -> Iterator[EpochTrainer]:
        def loss(network: nn.Module, operands: Tensor, results: Tensor) -> Tensor:
            return mse_loss(network(operands).squeeze(-1), results)

        for name, (operation, network) in self.baselines.items():
            seen, validation = (self.problems[operation][side] for side in ("seen", "validation"))
            yield EpochTrainer(
                name,
                network,
                partial(loss, network),
                Batches((seen.operands, seen.results), self.settings.c_batch, self.generator),
                (validation.operands, validation.results),
                self.settings.patience,
                MAX_C_EPOCHS,
            )

    def restore(self, checkpoint: Checkpoint) -> None:
        super().restore(checkpoint)
        if any(score.network != A_MODULE for score in checkpoint.scores):
            with torch.no_grad():
                QNetTraining.freeze_codes(self)  # a subclass's would recalibrate the saved weights
