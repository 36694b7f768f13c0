"""How any Q-Net is scored and shown."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from arithnet.cards import CELLS, MAX_NUMBER
from arithnet.experiments.qnet.problems import deck_rows
from arithnet.experiments.qnet.training import A_MODULE, QNetTraining, SettingsT, c_module_name
from arithnet.experiments.views import layer_matrices
from arithnet.figures.data import Chart, Figure, HeatMap, Series
from arithnet.figures.formatting import number, percent
from arithnet.inference.latent import CARDS_PER_NUMBER, Projection, project, scatter
from arithnet.inference.operations import OPERATIONS
from arithnet.results import Score
from arithnet.training.snapshot import Report
from arithnet.training.task import to_numpy

COMPOSED = "a·b + c"
# (a, b, c). The paper's ten each need an unseen operand; ours stay inside the training ranges.
COMPOSED_CASES = {
    "seen": [(a, b, c) for a in (1, 2, 3, 4) for b in (2, 5) for c in (3, 24)],
    "unseen": list(
        zip(range(1, 11), [5, 6, 7, 8, 9] * 2, [45, 43, 39, 33, 25, 45, 38, 29, 18, 5], strict=True)
    ),
}
COMPOSED_REPEATS = 20
POINTS_SHOWN = 120


class Predictions(NamedTuple):
    true: NDArray[np.float32]
    given: NDArray[np.float32]

    @classmethod
    def of(cls, true: Tensor, given: Tensor) -> "Predictions":
        return cls(to_numpy(true), to_numpy(given))

    def score(self, measure: str) -> float:
        errors = np.abs(self.given - self.true)
        values = {"loss": np.square(errors), "error": errors, "accuracy": errors < 0.5}
        return float(values[measure].mean())

    def series(self, side: str) -> Series:
        shown = np.linspace(0, len(self.true) - 1, POINTS_SHOWN).astype(int)
        rows = np.argsort(self.true, kind="stable")[shown]
        return Series(side, self.true[rows], self.given[rows], colour=side, joined=False)


class SplitPredictions(NamedTuple):
    seen: Predictions
    unseen: Predictions

    def score(self, network: str, measure: str) -> Score:
        return Score(network, measure, self.seen.score(measure), self.unseen.score(measure))

    def chart(self, network: str) -> Chart:
        ends = [0, max(float(self.seen.true.max()), float(self.unseen.true.max()))]
        series = [
            Series("perfect", ends, ends, colour="guide"),
            self.seen.series("seen"),
            self.unseen.series("unseen"),
        ]
        return Chart(f"{network}: answer against truth", series, "true result")


class QNetTask(QNetTraining[SettingsT]):
    def build(self) -> nn.Module:
        model = super().build()
        self.results: dict[str, SplitPredictions] = {}  # each network's, as of the last `track`
        self.projection: Projection | None = None
        self.composed = {}
        for side, cases in COMPOSED_CASES.items():
            a, b, c = operands = np.repeat(cases, COMPOSED_REPEATS, axis=0).T
            rows = deck_rows(operands, self.per_number[side], self.rng).to(self.device)
            self.composed[side] = rows, self.tensor(a * b + c)
        return model

    def freeze_codes(self) -> None:
        super().freeze_codes()
        self.results = {}

    def track(self) -> list[Score]:
        if not self.codes:
            self.results = {A_MODULE: SplitPredictions(*map(self._count, SplitPredictions._fields))}
            return [self.results[A_MODULE].score(A_MODULE, "loss")]
        if len(self.results) < 2:  # the A-module is frozen now, so once is enough
            self.results = {A_MODULE: SplitPredictions(*map(self._count, SplitPredictions._fields))}
        for operation in self.qnet.c_modules:
            answers = (self._calculate(operation, side) for side in SplitPredictions._fields)
            self.results[c_module_name(operation)] = SplitPredictions(*answers)
        for name, (operation, network) in self.baselines.items():
            problems = (self.problems[operation][side] for side in SplitPredictions._fields)
            self.results[name] = SplitPredictions(
                *(Predictions.of(p.results, network(p.operands).squeeze(-1)) for p in problems)
            )
        return [each.score(name, "loss") for name, each in self.results.items() if name != A_MODULE]

    def _count(self, side: str) -> Predictions:
        """On as many of a deck's cards as there are test cards."""
        count = self.per_number["unseen"]
        cards, numbers = self.decks[side]
        cards = cards.view(MAX_NUMBER + 1, -1, CELLS)[:, :count].reshape(-1, CELLS)
        return Predictions.of(
            numbers.view(MAX_NUMBER + 1, -1)[:, :count].flatten(), self.qnet.a_module(cards)
        )

    def _calculate(self, operation: str, side: str) -> Predictions:
        a, b, results = self.coded(operation, side)
        return Predictions.of(
            results, self.qnet.a_module.decode(self.qnet.c_modules[operation](a, b))
        )

    def _compose(self, side: str) -> Predictions:
        rows, results = self.composed[side]
        a, b, c = self.codes[side][rows]
        code = self.qnet.c_modules["add"](self.qnet.c_modules["mul"](a, b), c)
        return Predictions.of(results, self.qnet.a_module.decode(code))

    def report(self, tracked: list[Score]) -> Report:
        results = dict(self.results)
        scores = []
        if self.codes:
            results[COMPOSED] = SplitPredictions(*map(self._compose, SplitPredictions._fields))
            scores.append(results[A_MODULE].score(A_MODULE, "loss"))
        for measure in ("error", "accuracy"):
            scores += [each.score(name, measure) for name, each in results.items()]

        count = min(CARDS_PER_NUMBER, self.per_number["unseen"])
        cards = (
            self.decks["unseen"][0].view(MAX_NUMBER + 1, -1, CELLS)[:, :count].reshape(-1, CELLS)
        )
        codes = to_numpy(self.qnet.a_module.encode(cards))
        self.projection = project(codes, np.arange(MAX_NUMBER + 1).repeat(count), self.projection)

        # Products tell the story, so they come first, and the A-module's work last.
        order = sorted(results, key=lambda name: ("products" not in name, name == A_MODULE))
        figures: list[Figure] = [results[name].chart(name) for name in order]
        figures.append(scatter(self.projection))
        metrics = {"pc1_share": float(self.projection.shares[0])}
        if self.codes:  # the paper's ten go from 50 to 95, and it tells small results from large
            halves = map(Predictions, *(np.split(column, 2) for column in results[COMPOSED].unseen))
            for size, half in zip(("small", "large"), halves, strict=True):
                metrics[f"a_b_c_error_{size}"] = half.score("error")
            for name, (operation, _) in self.baselines.items():
                largest = float(results[name].unseen.given.max())
                metrics[f"baseline_{operation}_largest_answer"] = largest
        return Report(self._verdict(), scores, figures, metrics)

    def _verdict(self) -> str:
        counting = self.results[A_MODULE].unseen
        if np.ptp(counting.given) < 1e-6:
            return (
                "The A-module is dead: a whole layer of ReLUs is silent, so every card gets the "
                "same answer and no gradient passes. Try another seed or a lower learning rate."
            )
        if not self.codes:
            return (
                "First the A-module learns to count: on cards that it has never seen, it is off "
                f"by {number(counting.score('error'))}."
            )
        results = {OPERATIONS[op].plural: self.results[c_module_name(op)] for op in self.problems}
        unseen = {plural: each.unseen.score("accuracy") for plural, each in results.items()}
        failed = [plural for plural, accuracy in unseen.items() if accuracy < 0.95]
        if not all(each.seen.score("error") < 1 for each in results.values()):
            meaning = "it has not learned even the examples yet"
        elif failed:
            meaning = (
                f"it is close on its examples, but did not learn the rule for {' or '.join(failed)}"
            )
        else:
            meaning = "what it learned carries over"
        shares = ", ".join(f"{percent(share)} of {plural}" for plural, share in unseen.items())
        return f"On unseen numbers the Q-Net is exact for {shares}: {meaning}."

    def inside(self) -> list[Figure]:
        a_module = self.qnet.a_module
        figures: list[Figure] = [
            HeatMap("A-module: decoder", layer_matrices(a_module.decoder)),
            HeatMap("A-module: encoder", layer_matrices(a_module.encoder)),
        ]
        for operation, c_module in self.qnet.c_modules.items():
            matrices = [
                (name.removeprefix("mlp.layers."), np.atleast_2d(to_numpy(weights)))
                for name, weights in c_module.named_parameters()
            ]
            figures.append(HeatMap(f"C-module for {OPERATIONS[operation].plural}", matrices))
        return figures
