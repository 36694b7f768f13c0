"""One run of the benchmark, with figures."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import nn

from arithnet.errors import CheckpointError, printable, quote
from arithnet.experiments.arithmetic.own.plain_state import PlainState
from arithnet.experiments.arithmetic.own.stack import carried_state
from arithnet.experiments.arithmetic.own.unit import OwnUnit
from arithnet.experiments.arithmetic.protocol import OPERATIONS
from arithnet.experiments.arithmetic.settings import ArithmeticSettings
from arithnet.experiments.arithmetic.stacked_runs import StackedRuns
from arithnet.experiments.weight_matrices import layer_matrices, parameter_matrices, unit_matrices
from arithnet.figures.data import Chart, Figure, HeatMap, Series, Table
from arithnet.networks.unit import Unit
from arithnet.nn import MLP, NALU, GoldenNALU, NACMul
from arithnet.runs.checkpoint import Checkpoint, damaged
from arithnet.runs.results import Score
from arithnet.runs.snapshot import Report
from arithnet.text.formatting import number
from arithnet.training.stage import Stage
from arithnet.training.task import Task, to_numpy

POINTS_SHOWN = 150
BY_LOGARITHM = (NALU, GoldenNALU, NACMul)  # not their subclasses, which may have mended it
CLOSE = 0.05  # a mean error under this share of the results' mean size counts as learned


class ArithmeticTask(Task[ArithmeticSettings]):
    """One unit learning one operation, as a stack of a single run."""

    def build(self) -> nn.Module:
        self.runs = StackedRuns(self.settings, [self.settings.ranges], [self.seed], self.device)
        self.name = self.runs.own.name if self.runs.own else str(self.settings.unit)
        self._plain_state = PlainState(self.runs.first_unit()) if self.runs.own else None
        return self.runs.first_unit() if self.runs.own else self.runs.unit

    def reporting_errors(self) -> AbstractContextManager[None]:
        return self.runs.reporting_errors()

    def stages(self) -> Iterator[Stage]:
        yield self.runs.stage([self.name])

    def forget_progress(self) -> None:
        self.runs.forget_progress()

    def track(self) -> list[Score]:
        seen, unseen = self.runs.evaluator.errors()
        return [Score(self.name, "loss", float(seen[0]), float(unseen[0]))]

    def _answers(self, columns: NDArray[np.float32]) -> tuple[NDArray[Any], NDArray[Any]]:
        """For a and b as (2, count): the true results, and the unit's."""
        given = to_numpy(self.runs.unit(self.tensor(columns.T[None])))[0, :, 0]
        return OPERATIONS[self.settings.op].result(*columns), given

    def report(self, tracked: list[Score]) -> Report:
        settings = self.settings
        sides = dict(zip(("seen", "unseen"), settings.ranges.points(settings.points), strict=True))
        answers = {side: self._answers(points) for side, points in sides.items()}
        errors = {
            side: float(np.abs(given - true).mean()) for side, (true, given) in answers.items()
        }
        close = {side: errors[side] < CLOSE * np.abs(answers[side][0]).mean() for side in sides}
        outcome = self.runs.evaluator.outcomes()[0]
        if self.is_changed_by_hand:  # the benchmark's verdict is for training alone
            outcome = outcome._replace(solved=False, test_error=np.nan, sparsity_error=np.nan)

        if outcome.solved:
            meaning = "it learned the rule"
        elif close["unseen"]:
            meaning = "it is close to the rule, but not exact"
        elif self._loses_sign(*answers["unseen"]):
            meaning = "its logarithm takes |x|, which drops the sign, so −3 × 4 cannot be −12"
        elif close["seen"]:
            meaning = "it learned the examples, not the rule"
        else:
            meaning = "it has not learned even the examples"
        summary = self.verdict(
            f"The {self.name} model misses seen results by {number(errors['seen'])} and "
            f"unseen ones by {number(errors['unseen'])}",
            meaning,
        )
        metrics = {
            "error_unseen": errors["unseen"],  # whatever the unit's name
            "solved": int(outcome.solved),
            "test_mse_at_best": outcome.test_error,
            "threshold": outcome.threshold,
            "sparsity_error": outcome.sparsity_error,
        }
        figures = [self._against_truth(answers), self._error_along_a(), *self._formula()]
        error = Score(self.name, "error", *errors.values())
        test = settings.op, settings.ranges.unseen_parts
        return Report(summary, [error], figures, metrics, main_score=error, tested_on=test)

    def _loses_sign(self, true: NDArray[Any], given: NDArray[Any]) -> bool:
        by_logarithm = type(self.model) in BY_LOGARITHM and self.settings.op in ("mul", "div")
        return by_logarithm and bool((true < 0).any() and (given[true < 0] > 0).mean() > 0.25)

    def _against_truth(self, answers: dict[str, tuple[NDArray[Any], NDArray[Any]]]) -> Chart:
        shown = {side: [each[:POINTS_SHOWN] for each in both] for side, both in answers.items()}
        truths = np.concatenate([true for true, _ in shown.values()])
        ends = [truths.min(), truths.max()]
        series = [Series("perfect", ends, ends, "guide")]
        series += [Series(side, x, y, side, joined=False) for side, (x, y) in shown.items()]
        return Chart(
            "Answer against truth", series, "true result", against_truth=True, name="answer"
        )

    def _error_along_a(self) -> Chart:
        train, test = self.settings.ranges
        a = np.linspace(min(train[0], test[0]), max(train[1], test[1]), 81, dtype=np.float32)
        b = 0.25 * train[0] + 0.75 * train[1]
        true, given = self._answers(np.stack([a, np.full_like(a, b)]))
        return Chart(
            f"Error against a, with b = {number(b)}",
            [Series("", a, np.abs(given - true), "unseen", name="error")],
            "a; it trained between the lines",
            x_marks=train,
            name="error",
        )

    def _formula(self) -> list[Figure]:
        unit = self.runs.first_unit()
        formula = getattr(unit, "formula", None)
        # One that a user's unit inherits from ours may no longer be true.
        if not callable(formula) or (_is_ours(formula) and not _is_ours(type(unit))):
            return []
        return [Table("Formula read off the weights", [""], [[str(formula("ab"))]], name="formula")]

    def inside(self) -> list[Figure]:
        unit = self.runs.first_unit()
        if type(unit) is MLP:
            return [HeatMap("MLP: weights", layer_matrices(unit), name="heat-map")]
        if isinstance(unit, Unit) and _is_ours(type(unit)) and unit.effective_weights():
            matrices = unit_matrices(unit)
        else:
            matrices = parameter_matrices(unit)
        return [*self._formula(), HeatMap(f"{self.name}: weights", matrices, name="heat-map")]

    def attributes(self) -> dict[str, NDArray[Any]]:
        return self._plain_state.to_arrays() if self._plain_state else {}

    def restore(self, checkpoint: Checkpoint) -> None:
        saved = {(name, each.shape) for name, each in checkpoint.weights.items()}
        ours = {(name, each.shape) for name, each in self.weights().items()}
        if self.runs.own and saved != ours:
            misfit, _ = min(saved ^ ours)
            raise CheckpointError(
                f"The saved weights do not fit {self.name} as it is now: {quote(misfit)} differs."
            )
        super().restore(checkpoint)
        if self.runs.own and self._plain_state:
            self._restore_own(self.runs.own, self._plain_state, checkpoint)
        # The verdict belongs to the best step, which need not be the one whose weights were saved.
        evaluator = self.runs.evaluator
        evaluator.unseen_at_best[0] = checkpoint.metrics.get("test_mse_at_best", np.nan)
        evaluator.sparsity_at_best[0] = checkpoint.metrics.get("sparsity_error", np.nan)

    def _restore_own(self, own: OwnUnit, state: PlainState, checkpoint: Checkpoint) -> None:
        try:
            state.restore(checkpoint.attributes, self.device)
        except (ValueError, TypeError, RecursionError) as error:
            raise damaged("its unit's attributes cannot be read") from error
        if checkpoint.steps and not checkpoint.attributes:  # an earlier arithnet saved none
            state.lost += carried_state(own)
        cause = "Was it edited?"
        if state.lost:
            cause = f"It changes {printable(state.lost[0])} as it trains, which was not saved."
            self.cannot_continue = (
                f"{self.name} cannot go on exactly from where it stopped. {cause}\n"
                "Keep what changes in an attribute that is a number or a tensor, and train again."
            )
        if self._answers_have_changed(checkpoint):
            self.warning = f"{self.name} answers differently than when it was saved. {cause}"

    def _answers_have_changed(self, checkpoint: Checkpoint) -> bool:
        unsaved = dict(self.model.named_buffers()).keys() - checkpoint.weights.keys()
        if unsaved and not checkpoint.attributes:
            return False  # some of its state is not in the file, so there is no telling
        with self.looking():
            loss = self.track()[0].seen
        return not np.isclose(
            loss, checkpoint.metrics.get("loss", loss), 0.05, 1e-6, equal_nan=True
        )


def _is_ours(definition: object) -> bool:
    return str(getattr(definition, "__module__", "")).startswith("arithnet.")
