"""The networks, as ordinary torch modules. Start with `mlp`, `nac` and `nalu`.

Each `forward` here is the plain formula. The experiments train with equal but faster ones, from
`training/fast_layers.py`. To try a change there, subclass a unit and name it as a unit of your own.
"""

from arithnet.nn.clock import ClockNet
from arithnet.nn.digit_reader import DigitReader
from arithnet.nn.golden_nalu import GoldenNALU
from arithnet.nn.gpt import GPT, ColumnGPT
from arithnet.nn.inalu import INALU
from arithnet.nn.linear import Linear
from arithnet.nn.mlp import MLP
from arithnet.nn.nac import NAC, NACMul
from arithnet.nn.nalu import NALU
from arithnet.nn.nau import NAU, NMU
from arithnet.nn.npu import NPU, RealNPU
from arithnet.nn.qnet import AModule, CModule, ProductCModule, QNet

__all__ = [
    "GPT",
    "INALU",
    "MLP",
    "NAC",
    "NALU",
    "NAU",
    "NMU",
    "NPU",
    "AModule",
    "CModule",
    "ClockNet",
    "ColumnGPT",
    "DigitReader",
    "GoldenNALU",
    "Linear",
    "NACMul",
    "ProductCModule",
    "QNet",
    "RealNPU",
]
