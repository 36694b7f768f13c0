"""How any Q-Net is scored and shown."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from arithnet.calculator.operations import OPERATIONS
from arithnet.cards import MAX_NUMBER
from arithnet.experiments.pca import Projection, project
from arithnet.experiments.qnet.data import QNetData
from arithnet.experiments.qnet.latent import CARDS_PER_NUMBER, scatter
from arithnet.figures.data import Chart, Figure, Series, figure_name
from arithnet.nn import QNet
from arithnet.runs.results import Score
from arithnet.runs.snapshot import Report
from arithnet.text.formatting import number, percent
from arithnet.training.task import to_numpy

A_MODULE, COMPOSED = "A-module", "a·b + c"
POINTS_SHOWN = 120

# Name -> (operation, a network that takes the two operands as plain numbers).
Baselines = Mapping[str, tuple[str, nn.Module]]


def c_module_name(operation: str) -> str:
    return f"Q-Net {OPERATIONS[operation].plural}"


class Predictions(NamedTuple):
    """A network's answers, beside the true ones."""

    true: NDArray[np.float32]
    given: NDArray[np.float32]

    def score(self, measure: str) -> float:
        errors = np.abs(self.given - self.true)
        values = {"loss": np.square(errors), "error": errors, "accuracy": errors < 0.5}
        return float(values[measure].mean())

    def series(self, side: str) -> Series:
        shown = np.linspace(0, len(self.true) - 1, POINTS_SHOWN).astype(int)
        rows = np.argsort(self.true, kind="stable")[shown]
        return Series(side, self.true[rows], self.given[rows], colour=side, joined=False)


class SplitPredictions(NamedTuple):
    """A network's predictions on the seen split and on the unseen one."""

    seen: Predictions
    unseen: Predictions

    @classmethod
    def of(cls, predict: Callable[[str], tuple[Tensor, Tensor]]) -> "SplitPredictions":
        """`predict` gives a split's true answers, and the network's."""
        return cls(*(Predictions(*map(to_numpy, predict(split))) for split in cls._fields))

    def score(self, network: str, measure: str) -> Score:
        return Score(network, measure, self.seen.score(measure), self.unseen.score(measure))

    def chart(self, network: str) -> Chart:
        ends = [0, max(float(self.seen.true.max()), float(self.unseen.true.max()))]
        series = [
            Series("perfect", ends, ends, colour="guide"),
            self.seen.series("seen"),
            self.unseen.series("unseen"),
        ]
        return Chart(
            f"{network}: answer against truth",
            series,
            "true result",
            against_truth=True,
            name=figure_name("answer", network),
        )


class QNetEvaluator:
    """Scores a Q-Net and its baselines as they stand, and says what the scores mean."""

    def __init__(self, qnet: QNet, baselines: Baselines, data: QNetData) -> None:
        self.qnet, self.baselines, self.data = qnet, baselines, data
        self.results: dict[str, SplitPredictions] = {}  # each network's, as of the last `losses`
        self.projection: Projection | None = None
        count = data.per_number["unseen"]
        self._scored_cards = {side: data.first_cards(side, count) for side in ("seen", "unseen")}

    def losses(self) -> list[Score]:
        """The losses of the networks that are training now."""
        if len(self.results) < 2:  # after that the A-module is frozen, so once is enough
            self.results = {A_MODULE: SplitPredictions.of(self._count)}
        if not self.data.codes:
            return [self.results[A_MODULE].score(A_MODULE, "loss")]
        for op in self.qnet.c_modules:
            self.results[c_module_name(op)] = SplitPredictions.of(partial(self._calculate, op))
        for name, baseline in self.baselines.items():
            self.results[name] = SplitPredictions.of(partial(self._baseline, *baseline))
        return [each.score(name, "loss") for name, each in self.results.items() if name != A_MODULE]

    def _count(self, split: str) -> tuple[Tensor, Tensor]:
        cards, numbers = self._scored_cards[split]
        return numbers, self.qnet.a_module(cards)

    def _calculate(self, operation: str, split: str) -> tuple[Tensor, Tensor]:
        a, b, results = self.data.coded[operation, split]
        return results, self.qnet.a_module.decode(self.qnet.c_modules[operation](a, b))

    def _baseline(self, operation: str, network: nn.Module, split: str) -> tuple[Tensor, Tensor]:
        _, operands, results = self.data.problems[operation][split]
        return results, network(operands).squeeze(-1)

    def _compose(self, split: str) -> tuple[Tensor, Tensor]:
        rows, _, results = self.data.composed[split]
        a, b, c = self.data.codes[split][rows]
        code = self.qnet.c_modules["add"](self.qnet.c_modules["mul"](a, b), c)
        return results, self.qnet.a_module.decode(code)

    def report(self) -> Report:
        results = dict(self.results)
        scores = []
        if self.data.codes:
            results[COMPOSED] = SplitPredictions.of(self._compose)
            scores.append(results[A_MODULE].score(A_MODULE, "loss"))
        for measure in ("error", "accuracy"):
            scores += [each.score(name, measure) for name, each in results.items()]

        count = min(CARDS_PER_NUMBER, self.data.per_number["unseen"])
        cards, _ = self.data.first_cards("unseen", count)
        codes = to_numpy(self.qnet.a_module.encode(cards))
        self.projection = project(codes, np.arange(MAX_NUMBER + 1).repeat(count), self.projection)

        # Products tell the story, so they come first, and the A-module's work last.
        order = sorted(results, key=lambda name: ("products" not in name, name == A_MODULE))
        figures: list[Figure] = [results[name].chart(name) for name in order]
        figures.append(scatter(self.projection))
        metrics = {"pc1_share": float(self.projection.shares[0])}
        if self.data.codes:
            # The paper's ten go from 50 to 95, and it tells small results from large.
            halves = map(Predictions, *(np.split(column, 2) for column in results[COMPOSED].unseen))
            for size, half in zip(("small", "large"), halves, strict=True):
                metrics[f"a_b_c_error_{size}"] = half.score("error")
            for name, (operation, _) in self.baselines.items():
                largest = float(results[name].unseen.given.max())
                metrics[f"baseline_{operation}_largest_answer"] = largest
        fault = "its A-module is dead" if self._is_dead() else ""
        products = c_module_name("mul")
        main = results[products].score(products, "error") if products in results else None
        return Report(self._verdict(), scores, figures, metrics, fault, main_score=main)

    def _is_dead(self) -> bool:
        """Whether the A-module gives every card the same answer."""
        return bool(np.ptp(self.results[A_MODULE].unseen.given) < 1e-6)

    def _verdict(self) -> str:
        counting = self.results[A_MODULE].unseen
        if self._is_dead():
            return (
                "The A-module is dead: a whole layer of ReLUs is silent, so every card gets the "
                "same answer and no gradient passes. Try another seed or a lower learning rate."
            )
        if not self.data.codes:
            return (
                "First the A-module learns to count: on cards that it has never seen, it is off "
                f"by {number(counting.score('error'))}."
            )
        results = {
            OPERATIONS[op].plural: self.results[c_module_name(op)] for op in self.data.problems
        }
        unseen = {plural: each.unseen.score("accuracy") for plural, each in results.items()}
        failed = [plural for plural, accuracy in unseen.items() if accuracy < 0.95]
        if not all(each.seen.score("error") < 1 for each in results.values()):
            meaning = "it has not learned even the examples yet"
        elif failed:
            rules = " or ".join(failed)
            meaning = f"it is close on its examples, but has not learned the rule for {rules}"
        else:
            meaning = "what it learned carries over"
        shares = ", ".join(f"{percent(share)} of {plural}" for plural, share in unseen.items())
        return f"On unseen numbers the Q-Net is exact for {shares}: {meaning}."
