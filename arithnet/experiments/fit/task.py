"""Train a line, a power law and an MLP on a table's seen rows."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from arithnet.experiments.fit import findings
from arithnet.experiments.fit.charts import fit_chart, mlp_chart, validation_chart
from arithnet.experiments.fit.early_stopping import EarlyStopping
from arithnet.experiments.fit.laws import Law, line_law, power_law
from arithnet.experiments.fit.settings import FitSettings
from arithnet.experiments.weight_matrices import layer_matrices
from arithnet.figures.data import Figure, HeatMap
from arithnet.inside.problems import Array
from arithnet.nn.module import trainable
from arithnet.runs.results import Score
from arithnet.runs.snapshot import Report
from arithnet.training.stage import SCHEDULES, Stage
from arithnet.training.task import Task, to_numpy

SETTLED = 0.003

Batch = tuple[Tensor, Tensor]  # (rows, inputs) and (rows, 1), on a model's own scales


class FitTask(Task[FitSettings]):
    """The power law is a line too, through the logarithms."""

    def build(self) -> nn.Module:
        settings = self.settings
        self.examples = examples = settings.examples(self.seed)
        networks = settings.networks(len(examples.rows.x_names))
        self.networks = {name: trainable(each, self.generator) for name, each in networks.items()}
        if examples.why_no_power:
            del self.networks["power"]
        self.lines = {name: each for name, each in self.networks.items() if name != "mlp"}
        self.mlp = self.networks["mlp"]
        self.scales = {name: examples.scales(is_log=name == "power") for name in self.networks}

        self.whitening = {name: examples.whitening(is_log=name == "power") for name in self.lines}
        self.seen = {name: self._batch(name, examples.seen) for name in self.networks}
        self.unseen = {name: self._batch(name, examples.unseen) for name in self.networks}
        self.training = dict(self.seen)
        model = nn.ModuleDict(self.networks)
        self.stopping = EarlyStopping(self.mlp, settings.steps) if settings.validation else None
        if self.stopping:
            rest = np.setdiff1d(examples.seen, examples.validation)
            self.training["mlp"] = self._batch("mlp", rest)
            self.validation = self._batch("mlp", examples.validation)
            model["early_stopping"] = self.stopping
        return model

    def _inputs(self, name: str, x: Array) -> Array:
        scaled = self.scales[name].x.apply(x)
        return scaled @ self.whitening[name] if name in self.lines else scaled

    def _batch(self, name: str, chosen: Array) -> Batch:
        rows = self.examples.rows
        x, y = self._inputs(name, rows.x[chosen]), self.scales[name].y.apply(rows.y[chosen])
        return self.tensor(x), self.tensor(y[:, None])

    def _loss(self, name: str, batch: Batch) -> Tensor:
        x, y = batch
        return nn.functional.mse_loss(self.networks[name](x), y)

    def stages(self) -> Iterator[Stage]:
        yield Stage(
            "fitting",
            self.settings.steps,
            list(self.networks),
            forward=self._forward,
            loss=self._losses,
            optimiser=self.optimiser(betas=(0.9, 0.99)),
            schedule=SCHEDULES[self.settings.schedule],
            after_step=self._after_step,
        )

    def _forward(self) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        answers = {name: self.networks[name](x) for name, (x, _) in self.training.items()}
        return answers, {name: y for name, (_, y) in self.training.items()}

    def _losses(self, answers: dict[str, Tensor], truths: dict[str, Tensor]) -> Tensor:
        losses = {name: nn.functional.mse_loss(answers[name], truths[name]) for name in answers}
        if decay := self.settings.decay:
            weights = (each for each in self.mlp.parameters() if each.dim() > 1)
            losses["mlp"] = losses["mlp"] + decay * sum(each.square().sum() for each in weights)
        return torch.stack(list(losses.values()))

    @torch.no_grad()
    def _after_step(self, steps_done: int) -> None:
        if self.stopping and self.stopping.is_due(steps_done):
            losses = self._loss("mlp", self.training["mlp"]), self._loss("mlp", self.validation)
            self.stopping.record(self.mlp, steps_done, *losses)
            if steps_done == self.settings.steps:
                self.stopping.restore_best(self.mlp)

    def track(self) -> list[Score]:
        def both(name: str) -> Tensor:
            return torch.stack([self._loss(name, each[name]) for each in (self.seen, self.unseen)])

        return [Score(name, "loss", *to_numpy(both(name)).tolist()) for name in self.networks]

    @torch.no_grad()
    def predict(self, x: Array) -> dict[str, Array]:
        """Each model's answers for (rows, inputs), in the table's own units."""
        answers = {}
        for name, network in self.networks.items():
            scaled = to_numpy(network(self.tensor(self._inputs(name, x))))[:, 0]
            answers[name] = self.scales[name].y.undo(scaled)
        return answers

    def _has_settled(self) -> bool:
        """Whether the seen loss of both lines is nearly flat along every weight."""
        slopes = []
        for name, line in self.lines.items():
            x, y = self.seen[name]
            misses = line(x) - y
            slopes += [(misses * x).mean(0), misses.mean(0)]
        return bool(np.abs(to_numpy(torch.cat(slopes))).max() < SETTLED)

    def laws(self) -> dict[str, Law]:
        """What each model's weights say, in the table's own names and units."""
        laws = {}
        for name, line in self.lines.items():
            weights, bias = self.whitening[name] @ to_numpy(line.weight)[0], to_numpy(line.bias)[0]
            read = power_law if name == "power" else line_law
            laws[name] = read(self.examples.rows, self.scales[name], weights, bias)
        count = sum(each.numel() for each in self.mlp.parameters())
        return laws | {"mlp": Law(f"no short formula: it has {count:,} weights")}

    def report(self, tracked: list[Score]) -> Report:
        examples, laws = self.examples, self.laws()
        answers = self.predict(examples.rows.x)
        errors = {name: findings.errors_of(examples, each) for name, each in answers.items()}
        closest = min(self.lines, key=lambda name: errors[name].absolute.unseen)
        has_settled = self._has_settled()
        caption = f"{closest}: {laws[closest].formula}." if has_settled else ""
        figures: list[Figure] = [fit_chart(examples, self.predict, caption)]
        metrics = findings.metrics(errors, laws)
        if self.stopping:
            metrics["best_step"] = best_step = float(to_numpy(self.stopping.best_step))
            figures.append(validation_chart(to_numpy(self.stopping.history), best_step))
        if self.settings.holdout == "random" and len(examples.rows.x_names) == 1:
            figures.append(mlp_chart(examples, self.predict))
        return Report(
            self.verdict(*findings.verdict(errors, has_settled)),
            [Score(name, "error", *each.absolute) for name, each in errors.items()],
            [*figures, findings.laws_table(examples, laws, errors)],
            metrics,
            main_score=Score("mlp", "error", *errors["mlp"].absolute),  # settings change only it
            tested_on=examples.unseen_fingerprint,
        )

    def inside(self) -> list[Figure]:
        return [
            findings.laws_table(self.examples, self.laws()),
            HeatMap("mlp: weights", layer_matrices(self.mlp), name="heat-map"),
        ]
