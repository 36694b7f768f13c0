"""The paper's Q-Net, beside its two baselines."""

from arithnet.calculator.operations import OPERATIONS
from arithnet.experiments.qnet.data import ProblemSpec
from arithnet.experiments.qnet.evaluator import Baselines
from arithnet.experiments.qnet.settings import UNSEEN_OPERANDS, QNetSettings, baselines
from arithnet.experiments.qnet.training import QNetTask
from arithnet.experiments.weight_matrices import layer_matrices
from arithnet.figures.data import Figure, HeatMap, Table
from arithnet.nn.module import trainable


class PaperQNetTask(QNetTask[QNetSettings]):
    """Sums and products, by the Q-Net and by two networks that take plain numbers."""

    def problem_specs(self) -> list[ProblemSpec]:
        sums, products = (OPERATIONS[op].pairs(each) for op, each in UNSEEN_OPERANDS.items())
        return [
            ProblemSpec("add", sums, repeats=10, unseen_repeats=10),
            ProblemSpec("mul", products, repeats=200, unseen_repeats=200),
        ]

    def build_baselines(self) -> Baselines:
        self.linear, self.mlp = (trainable(each, self.generator) for each in baselines())
        return {"linear sums": ("add", self.linear), "MLP products": ("mul", self.mlp)}

    def inside(self) -> list[Figure]:
        rows = [["linear sums", self.linear.formula("ab")]]
        return [
            Table("Formula read off the weights", ["network", "formula"], rows, name="formula"),
            *super().inside(),
            HeatMap("MLP for products", layer_matrices(self.mlp), name="heat-map-mlp"),
        ]
