"""The repaired Q-Net, drawn as the paper's is. It also subtracts, and has no baselines."""

from collections.abc import Iterator

from arithnet.experiments.qnet.diagrams import QNetModel
from arithnet.experiments.qnet_product.settings import QNetProductSettings
from arithnet.inside.drawable import Drawable


def models(settings: QNetProductSettings, seed: int) -> Iterator[Drawable]:
    for operation in ("mul", "add", "sub"):
        yield QNetModel(operation, settings.a_steps)
