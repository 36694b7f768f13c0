"""How any Q-Net trains: first the A-module on cards, then the C-modules on its frozen codes."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import partial
from typing import Any, TypeVar

import torch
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
from arithnet.training.epochs import EpochTrainer
from arithnet.training.modes import evaluating
from arithnet.training.optimisers import make_optimiser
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
        self.data = QNetData(self.problem_specs(), self.settings.cards, self.rng, self.tensor)
        self.evaluator = QNetEvaluator(self.qnet, self.baselines, self.data)
        baselines = nn.ModuleDict(dict(self.baselines.values()))
        return nn.ModuleDict({"qnet": self.qnet, "baselines": baselines})

    def stages(self) -> Iterator[Stage]:
        settings, a_module = self.settings, self.qnet.a_module
        counting = EpochTrainer(
            A_MODULE,
            a_module,
            loss=mse_loss,
            batches=Batches(self.data.decks["seen"], settings.a_batch, self.generator),
            validation=self.data.decks["validation"],
            patience=settings.patience,
        )
        yield self._stage("counting cards", settings.a_steps, [counting])
        if settings.steps > settings.a_steps:
            self.freeze_codes()
            yield self._stage("arithmetic", settings.steps - settings.a_steps, [*self._trainers()])

    def _stage(self, name: str, steps: int, trainers: list[EpochTrainer]) -> Stage:
        """It gives each trainer a batch per step, and ends when all have stopped."""

        def forward() -> tuple[Any, Any]:
            answers, truths = zip(*(trainer.answer_next() for trainer in trainers), strict=True)
            return answers, truths

        def all_stopped(steps_done: int) -> bool:
            for trainer in trainers:
                trainer.after_step(steps_done)
            return all(trainer.stopped for trainer in trainers)

        weights = [each for trainer in trainers for each in trainer.network.parameters()]
        return Stage(
            name,
            steps,
            networks=[trainer.name for trainer in trainers],
            forward=forward,
            loss=lambda *both: torch.stack([*map(EpochTrainer.loss_of, trainers, *both)]),
            optimiser=make_optimiser(self.settings.optimiser, weights, (0.9, self.settings.beta2)),
            schedule=SCHEDULES[self.settings.schedule],
            after_step=all_stopped,
            stateful={trainer.name: trainer for trainer in trainers},
        )

    def freeze_codes(self) -> None:
        with evaluating(self.qnet):
            self.data.encode(self.qnet.a_module.requires_grad_(False))

    def c_module_loss(self, codes: Tensor, results: Tensor) -> Tensor:
        return mse_loss(self.qnet.a_module.decode(codes), results)

    def _trainers(self) -> Iterator[EpochTrainer]:
        """For the C-modules, which take codes, and the baselines, which take plain numbers."""
        batches = partial(Batches, size=self.settings.c_batch, generator=self.generator)
        trainer = partial(EpochTrainer, patience=self.settings.patience, max_epochs=MAX_C_EPOCHS)
        splits = "seen", "validation"
        for op, c_module in self.qnet.c_modules.items():
            seen, validation = (self.data.coded[op, split] for split in splits)
            name = c_module_name(op)
            yield trainer(name, c_module, self.c_module_loss, batches(seen), validation)
        for name, (op, network) in self.baselines.items():
            examples, checks = (self.data.problems[op][split].as_numbers for split in splits)
            yield trainer(name, network, mse_loss, batches(examples), checks)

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
            title = f"C-module for {OPERATIONS[operation].plural}"
            figures.append(HeatMap(title, matrices, name=f"heat-map-{operation}"))
        return figures

    def restore(self, checkpoint: Checkpoint) -> None:
        super().restore(checkpoint)
        if any(score.network != A_MODULE for score in checkpoint.scores):
            self.data.encode(self.qnet.a_module.requires_grad_(False))
