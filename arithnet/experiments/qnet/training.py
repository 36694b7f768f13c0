"""How any Q-Net trains: first the A-module on cards, then the C-modules on its frozen codes."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import partial
from typing import Any, TypeVar

from torch import Tensor, nn
from torch.nn.functional import mse_loss

from arithnet.calculator.operations import OPERATIONS
from arithnet.experiments.qnet.data import ProblemSpec, QNetData
from arithnet.experiments.qnet.evaluator import A_MODULE, Baselines, QNetEvaluator, c_module_name
from arithnet.experiments.qnet.model import build_qnet
from arithnet.experiments.qnet.settings import QNetSettings
from arithnet.experiments.weight_matrices import layer_matrices, parameter_matrices
from arithnet.figures.data import Figure, HeatMap
from arithnet.nn.module import trainable
from arithnet.runs.checkpoint import Checkpoint
from arithnet.runs.results import Score
from arithnet.runs.snapshot import Report
from arithnet.training.batches import Batches
from arithnet.training.epochs import EpochTrainer, joint_stage
from arithnet.training.modes import evaluating
from arithnet.training.stage import SCHEDULES, Stage
from arithnet.training.task import Task

SettingsT = TypeVar("SettingsT", bound=QNetSettings)

MAX_C_EPOCHS = 100  # the paper's limit; like its early stopping, it needs a patience above 0


class QNetTask(Task[SettingsT]):
    """What the Q-Net experiments share. Each supplies its own problems."""

    @abstractmethod
    def problem_specs(self) -> list[ProblemSpec]: ...

    def build_baselines(self) -> Baselines:
        return {}

    def build(self) -> nn.Module:
        self.qnet: Any = trainable(build_qnet(vars(self.settings)), self.generator)
        if self.settings.safe_start:
            self.qnet.a_module.start_safely()
        self.baselines = self.build_baselines()
        self.data = QNetData(self.problem_specs(), self.settings.cards, self.rng, self.device)
        self.evaluator = QNetEvaluator(self.qnet, self.baselines, self.data)
        baselines = nn.ModuleDict(dict(self.baselines.values()))
        return nn.ModuleDict({"qnet": self.qnet, "baselines": baselines})

    def stages(self) -> Iterator[Stage]:
        settings, a_module = self.settings, self.qnet.a_module
        stage = partial(
            joint_stage,
            schedule=SCHEDULES[settings.schedule],
            optimiser=settings.optimiser,
            beta2=settings.beta2,
        )
        counting = EpochTrainer(
            A_MODULE,
            a_module,
            loss=mse_loss,
            batches=Batches(self.data.decks["seen"], settings.a_batch, self.generator),
            validation=self.data.decks["validation"],
            patience=settings.patience,
        )
        yield stage("counting cards", settings.a_steps, [counting])
        if settings.steps > settings.a_steps:
            self.freeze_codes()
            trainers = [*self._c_module_trainers(), *self._baseline_trainers()]
            yield stage("arithmetic", settings.steps - settings.a_steps, trainers)

    def freeze_codes(self) -> None:
        with evaluating(self.qnet):
            self.data.encode(self.qnet.a_module.requires_grad_(False))

    def c_module_loss(self, codes: Tensor, results: Tensor) -> Tensor:
        return mse_loss(self.qnet.a_module.decode(codes), results)

    def _c_module_trainers(self) -> Iterator[EpochTrainer]:
        for operation, c_module in self.qnet.c_modules.items():
            yield EpochTrainer(
                c_module_name(operation),
                c_module,
                self.c_module_loss,
                Batches(self.data.coded[operation, "seen"], self.settings.c_batch, self.generator),
                self.data.coded[operation, "validation"],
                self.settings.patience,
                MAX_C_EPOCHS,
            )

    def _baseline_trainers(self) -> Iterator[EpochTrainer]:
        for name, (operation, network) in self.baselines.items():
            seen, validation = (
                self.data.problems[operation][side] for side in ("seen", "validation")
            )
            yield EpochTrainer(
                name,
                network,
                lambda answers, results: mse_loss(answers.squeeze(-1), results),
                Batches((seen.operands, seen.results), self.settings.c_batch, self.generator),
                (validation.operands, validation.results),
                self.settings.patience,
                MAX_C_EPOCHS,
            )

    def track(self) -> list[Score]:
        return self.evaluator.losses()

    def report(self, tracked: list[Score]) -> Report:
        return self.evaluator.report()

    def inside(self) -> list[Figure]:
        a_module = self.qnet.a_module
        figures: list[Figure] = [
            HeatMap("A-module: decoder", layer_matrices(a_module.decoder), name="heat-map-decoder"),
            HeatMap("A-module: encoder", layer_matrices(a_module.encoder), name="heat-map-encoder"),
        ]
        for operation, c_module in self.qnet.c_modules.items():
            matrices = [(k.removeprefix("mlp.layers."), v) for k, v in parameter_matrices(c_module)]
            figures.append(
                HeatMap(
                    f"C-module for {OPERATIONS[operation].plural}",
                    matrices,
                    name=f"heat-map-{operation}",
                )
            )
        return figures

    def restore(self, checkpoint: Checkpoint) -> None:
        super().restore(checkpoint)
        if any(score.network != A_MODULE for score in checkpoint.scores):
            self.data.encode(self.qnet.a_module.requires_grad_(False))
