"""The identity experiment's networks, as they are drawn."""

from collections.abc import Iterator

from arithnet.experiments.identity.model import all_networks, seen_and_unseen
from arithnet.experiments.identity.settings import MLPS, IdentitySettings
from arithnet.inside.drawable import Drawable, real_input
from arithnet.inside.layered import LayeredModel
from arithnet.inside.network import DrawnNetwork
from arithnet.inside.problems import Regression


def models(settings: IdentitySettings, seed: int) -> Iterator[Drawable]:
    far = settings.test_limit
    x = real_input("x", 0.6 * settings.train_limit, -far, far)
    problem = Regression([x], lambda points: points[:, 0], *seen_and_unseen(settings))
    chosen = [each for each in all_networks(settings).items() if each[0] in settings.networks]
    for run, (name, network) in enumerate(chosen):
        kept_at = ("mlps.", run) if name in MLPS else (f"{name}.", None)
        drawn = DrawnNetwork(network, "x", *kept_at)
        yield LayeredModel(settings.title_of(name), name, drawn, problem)
