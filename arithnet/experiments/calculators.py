"""The calculator that suits a model."""

from arithnet.errors import ArithnetError
from arithnet.experiments.adder.calculator import AdderCalculator
from arithnet.experiments.qnet.calculator import METHODS, Calculator
from arithnet.experiments.qnet.model import SavedQNet
from arithnet.runs.shipped import ADDER, CALCULATOR_MODELS, open_model
from arithnet.text.parsing import choose

AnyCalculator = Calculator | AdderCalculator


def open_calculator(model: str, method: str, seed: int, places: int) -> AnyCalculator:
    checkpoint = open_model(model, CALCULATOR_MODELS)
    if checkpoint.recipe.experiment != ADDER:
        return Calculator(SavedQNet(checkpoint), method, seed, places)
    if choose(method, METHODS, "method") != METHODS[0]:
        raise ArithnetError(f"The method {method} is for a Q-Net. A GPT just writes its answer.")
    return AdderCalculator(checkpoint)
