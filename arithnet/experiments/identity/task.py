"""Train on y = x in a narrow range, and look at what happens outside it."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from arithnet.experiments.identity.model import all_networks, seen_and_unseen
from arithnet.experiments.identity.settings import MLPS, IdentitySettings
from arithnet.experiments.weight_matrices import layer_matrices, unit_matrices
from arithnet.figures.data import Chart, Figure, HeatMap, Series, Table, figure_name
from arithnet.inside.layered import EXAMPLES_SHOWN
from arithnet.inside.problems import evenly_spaced
from arithnet.networks.operations import ACTIVATIONS
from arithnet.nn.module import trainable
from arithnet.runs.results import Score, finite_mean, mean_score
from arithnet.runs.snapshot import Report
from arithnet.text.formatting import number, weighted_terms
from arithnet.training.stacking import OnePerRun, stack
from arithnet.training.stage import SCHEDULES, Stage
from arithnet.training.task import Task, to_numpy

CHART_POINTS = 81


class IdentityTask(Task[IdentitySettings]):
    """MLPs, a NAC and a NALU learning y = x, side by side."""

    def build(self) -> nn.Module:
        settings = self.settings
        self.seen, self.unseen = map(self.tensor, seen_and_unseen(settings))

        # All ten are drawn, so that each starts the same whichever others train beside it.
        drawn = {k: trainable(each, self.generator) for k, each in all_networks(settings).items()}
        chosen = {name: each for name, each in drawn.items() if name in settings.networks}
        self.mlp_names = [name for name in chosen if name in MLPS]
        self.units = {name: each for name, each in chosen.items() if name not in MLPS}
        self.names = [*self.mlp_names, *self.units]
        self.titles = {name: settings.title_of(name).removesuffix(" MLP") for name in self.names}

        self.networks = nn.ModuleDict()
        if self.mlp_names:
            self.mlps = stack([chosen[name] for name in self.mlp_names])
            self.mlps.activation = OnePerRun(ACTIVATIONS[name] for name in self.mlp_names)
            self.networks["mlps"] = self.mlps
        self.networks.update(self.units)
        return self.networks

    def predict(self, x: Tensor) -> Tensor:
        """(points, 1) -> (networks, points)."""
        return torch.cat([network(x).reshape(-1, len(x)) for network in self.networks.values()])

    def stages(self) -> Iterator[Stage]:
        yield Stage(
            "copying",
            self.settings.steps,
            self.names,
            forward=lambda: (self.predict(self.seen), self.seen.T),
            loss=lambda answers, truths: (answers - truths).square().mean(1),
            optimiser=self.optimiser(betas=(0.9, self.settings.beta2)),
            schedule=SCHEDULES[self.settings.schedule],
        )

    def track(self) -> list[Score]:
        return self._scores("loss", power=2)

    def _scores(self, measure: str, power: int) -> list[Score]:
        seen, unseen = (
            to_numpy((self.predict(x) - x.T).abs().pow(power).mean(1)).tolist()
            for x in (self.seen, self.unseen)
        )
        return [
            Score(name, measure, *both)
            for name, *both in zip(self.names, seen, unseen, strict=True)
        ]

    def report(self, tracked: list[Score]) -> Report:
        errors = self._scores("error", power=1)
        limit, far = self.settings.train_limit, self.settings.test_limit
        x = np.linspace(-far, far, CHART_POINTS)
        answers = zip(self.names, to_numpy(self.predict(self.tensor(x[:, None]))), strict=True)
        curves = [Series(self.titles[name], x, y) for name, y in answers]
        misses = [each._replace(y=np.abs(np.subtract(each.y, x))) for each in curves]
        chart = partial(Chart, x_label="x; it trained between the lines", x_marks=(-limit, limit))
        shown = evenly_spaced(to_numpy(self.seen)[:, 0], EXAMPLES_SHOWN)
        examples = Series("examples", shown, shown, "text", joined=False, marker="+")
        compared = [Series("truth", x, x, "guide"), *curves, examples]
        figures: list[Figure] = [
            chart("Error against x", misses, name="error"),
            chart("Answer against x", compared, name="answer"),
        ]
        overall = {"error_unseen": finite_mean(score.unseen for score in errors)}
        first = errors[: len(self.mlp_names) or 1]  # the MLPs, or else the first unit
        name = self.settings.title_of(first[0].network)
        return Report(
            self._verdict(first, errors[len(first) :]),
            errors,
            figures,
            overall,
            titles=self.titles,
            main_score=mean_score(f"mean of {len(first)} MLPs" if first[1:] else name, first),
            tested_on=(limit, far),
        )

    def _verdict(self, first: list[Score], rest: list[Score]) -> str:
        seen, unseen = finite_mean(s.seen for s in first), finite_mean(s.unseen for s in first)
        who = "The MLPs miss" if len(first) > 1 else f"The {first[0].network} network misses"
        if self.mlp_names and not self.settings.layers:
            who = "The neurons miss" if len(first) > 1 else "The neuron misses"
        if not seen < 0.02 * self.settings.train_limit:
            meaning = "even the examples are not learned yet"
        elif unseen > 0.01 * self.settings.test_limit:
            meaning = "the examples are learned, but not the rule"
        else:
            meaning = "what was learned carries over"
        facts = f"{who} seen numbers by {number(seen)} and unseen ones by {number(unseen)}"
        others = ", ".join(f"the {s.network} by {number(s.unseen)}" for s in rest)
        return self.verdict(f"{facts} ({others})" if others else facts, meaning)

    def inside(self) -> list[Figure]:
        formulas = [(name, unit.formula("x")) for name, unit in self.units.items()]
        figures: list[Figure] = [
            HeatMap(f"{name}: weights", unit_matrices(unit), name=figure_name("heat-map", name))
            for name, unit in self.units.items()
        ]
        if self.mlp_names and self.settings.layers:
            z = np.linspace(-8, 8, CHART_POINTS)
            bends = [Series(k, z, to_numpy(ACTIVATIONS[k](self.tensor(z)))) for k in self.mlp_names]
            figures.append(Chart("The activations' shapes", bends, "what goes in", name="shapes"))
        for run, name in enumerate(self.mlp_names):
            title, layers = self.settings.title_of(name), layer_matrices(self.mlps, run)
            figures.append(HeatMap(f"{title}: weights", layers, name=figure_name("heat-map", name)))
            if self.settings.layers == 0:
                weight, bias = (float(matrix[0, 0]) for _, matrix in layers)
                terms = weighted_terms([(weight, "x"), (bias, "")])
                formulas.append((self.titles[name], f"y ≈ {terms}"))
        title = "Formulas read off the weights"
        table = Table(title, ["network", "formula"], formulas, name="formula")
        return [table, *figures] if formulas else figures
