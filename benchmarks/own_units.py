"""Units for `benchmarks.arena` to name as a user would."""

from torch import nn


class TwoLayers(nn.Sequential):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(nn.Linear(inputs, 8), nn.ReLU(), nn.Linear(8, outputs))
