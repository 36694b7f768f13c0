"""The Q-Net with its repairs, trained on the paper's ranges only."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from arithnet.calculator.operations import OPERATIONS
from arithnet.cards import CELLS, MAX_NUMBER
from arithnet.experiments.qnet.data import ProblemSpec
from arithnet.experiments.qnet.training import QNetTask
from arithnet.experiments.qnet_product.settings import QNetProductSettings
from arithnet.figures.data import Figure, Table
from arithnet.nn import ProductCModule
from arithnet.text.formatting import weighted_terms
from arithnet.training.task import to_numpy


class ProductQNetTask(QNetTask[QNetProductSettings]):
    """Sums, differences and products, by the repaired Q-Net."""

    def problem_specs(self) -> list[ProblemSpec]:
        def unseen(name: str, operands: range) -> list[tuple[int, int]]:
            operation = OPERATIONS[name]
            return [pair for pair in operation.pairs(operands) if not operation.saw(*pair)]

        return [
            ProblemSpec("add", unseen("add", range(MAX_NUMBER + 1)), repeats=10, unseen_repeats=1),
            ProblemSpec("sub", unseen("sub", range(MAX_NUMBER + 1)), repeats=20, unseen_repeats=1),
            ProblemSpec("mul", unseen("mul", range(10)), repeats=200, unseen_repeats=50),
        ]

    def number_line(self) -> Tensor:
        """(100, 16): the code of each number's average card, which has n/100 in every cell."""
        average_cards = np.arange(MAX_NUMBER + 1)[:, None].repeat(CELLS, axis=1) / CELLS
        codes: Tensor = self.qnet.a_module.encode(self.tensor(average_cards))
        return codes

    def freeze_codes(self) -> None:
        super().freeze_codes()
        self.true_codes = self.number_line()
        for operation, c_module in self.qnet.c_modules.items():
            if isinstance(c_module, ProductCModule):
                a, b, _ = self.data.coded[operation, "seen"]
                c_module.calibrate(torch.cat([a, b]))

    def c_module_loss(self, codes: Tensor, results: Tensor) -> Tensor:
        # Many codes decode to the right number, but the next module only knows the A-module's own.
        off_the_line = mse_loss(codes, self.true_codes[results.long()])
        return super().c_module_loss(codes, results) + self.settings.code_loss * off_the_line

    def inside(self) -> list[Figure]:
        if not self.settings.product_term or self.settings.activation != "none":
            return super().inside()
        # With no ReLU, a module is exactly c₀ + c₁·a + c₂·b + c₃·a·b, which four inputs reveal.
        codes = self.number_line()[self.tensor([[0, 5, 0, 5], [0, 0, 5, 5]], torch.int64)]
        rows = []
        for operation, c_module in self.qnet.c_modules.items():
            neither, a, b, both = to_numpy(self.qnet.a_module.decode(c_module(*codes))).tolist()
            terms = [
                ((both - a - b + neither) / 25, "a·b"),
                ((a - neither) / 5, "a"),
                ((b - neither) / 5, "b"),
                (neither, ""),
            ]
            rows.append([OPERATIONS[operation].plural, f"y ≈ {weighted_terms(terms)}"])
        return [
            Table("Formulas that the C-modules compute", ["for", "formula"], rows, name="formula"),
            *super().inside(),
        ]
