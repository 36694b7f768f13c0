"""The calculator that suits a model."""

from arithnet.errors import ArithnetError
from arithnet.inference.adder.calculator import AdderCalculator
from arithnet.inference.calculator.calculator import METHODS, Calculator
from arithnet.inference.qnet import SavedQNet
from arithnet.inference.shipped import ADDER, CALCULATOR_MODELS, open_model
from arithnet.parsing import choose

AnyCalculator = Calculator | AdderCalculator


def open_calculator(model: str, method: str, seed: int, places: int) -> AnyCalculator:
    checkpoint = open_model(model, CALCULATOR_MODELS)
    if checkpoint.recipe.experiment != ADDER:
        return Calculator(SavedQNet(checkpoint), method, seed, places)
    if choose(method, METHODS, "method") != METHODS[0]:
        raise ArithnetError(f"The method {method} is for a Q-Net. A GPT just writes its answer.")
    return AdderCalculator(checkpoint)
