from dataclasses import dataclass

from arithnet.experiments.experiment import Experiment
from arithnet.experiments.qnet.settings import QNetSettings
from arithnet.experiments.settings import Bool, Choice, Float, setting


@dataclass(frozen=True)
class QNetProductSettings(QNetSettings):
    """The settings of `qnet-product`: a Q-Net's, and a switch for each repair."""

    steps: int = 3000
    learning_rate: float = 0.01
    a_share: float = 0.33
    product_term: bool = setting(
        True, Bool(), "Let the C-modules multiply; off gives them the paper's ReLU layer"
    )
    activation: str = setting(
        "none", Choice(("none", "relu")), "In the A-module; the paper's ReLU bends the number line"
    )
    code_loss: float = setting(
        1.0,
        Float(0, 1000),
        "The pull of a result's code to the true result's, so that modules chain",
    )


EXPERIMENT = Experiment(
    name="qnet-product",
    question="What does a Q-Net need in order to multiply?",
    about="The same ranges, with a product term, a straight number line, and subtraction too.",
    position=50,
    defaults=QNetProductSettings(),
    task="ProductQNetTask",
)
