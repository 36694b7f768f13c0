"""What the diagrams of layers and of formulas share: each box plots its output for every input."""

from collections.abc import Callable, Sequence

from arithnet.figures.axes import usual_range
from arithnet.figures.data import InputSweep
from arithnet.inside.drawable import Drawable
from arithnet.inside.problems import Regression


class CurveModel(Drawable):
    """A model whose boxes are curves along its problem's first input."""

    problem: Regression

    def _sweep(self, given: Sequence[float]) -> InputSweep:
        problem, points = self.problem, self.problem.sweep(given)[1:]
        truth = problem.truth(points) if problem.has_true_curve else None
        along, trained, measured = self.inputs[0].name, problem.trained_range, problem.measured
        if measured is None:
            limits = usual_range([] if truth is None else truth)
        else:
            limits = float(measured[:, 1].min()), float(measured[:, 1].max())
        return InputSweep(along, points[:, 0], given[0], trained, truth, measured, limits)

    def _about_input(self, label: str, value: str) -> str:
        along = self.inputs[0]
        return (
            f"The input {label} is {value}. Each box plots its own output, for {along.name} "
            f"from {along.low:g} to {along.high:g}, above its value now."
        )

    def _about_truth(self, given: Sequence[float], show: Callable[[float], str]) -> str:
        """A sentence to follow the answer's working. A table knows no truth between its rows."""
        if self.problem.measured is not None:
            return ""
        return f" The truth is {show(self.problem.truth(self.problem.sweep(given)[:1])[0])}."
