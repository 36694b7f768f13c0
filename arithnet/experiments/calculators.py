"""The calculator that suits a model."""

from collections.abc import Callable

from arithnet.calculator.calculation import Calculation
from arithnet.errors import ArithnetError
from arithnet.experiments.qnet.calculator import METHODS, Calculator
from arithnet.experiments.qnet.model import SavedQNet
from arithnet.runs.shipped import ADDER, CALCULATOR_MODELS, open_model
from arithnet.text.parsing import choose

Calculate = Callable[[str, bool], Calculation]  # an expression, and whether to show the working


def open_calculator(model: str, method: str, seed: int, places: int) -> Calculate:
    checkpoint = open_model(model, CALCULATOR_MODELS)
    if checkpoint.recipe.experiment != ADDER:
        return Calculator(SavedQNet(checkpoint), method, seed, places).calculate
    if choose(method, METHODS, "method") != METHODS[0]:
        raise ArithnetError(f"The method {method} is for a Q-Net. A GPT just writes its answer.")

    # Only now, as the default model starts sooner without it.
    from arithnet.experiments.adder.calculator import AdderCalculator

    return AdderCalculator(checkpoint).calculate
