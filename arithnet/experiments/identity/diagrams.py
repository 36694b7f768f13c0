"""The identity experiment's networks, as they are drawn."""

from collections.abc import Iterator

from arithnet.experiments.identity.settings import ACTIVATIONS, IdentitySettings
from arithnet.inside.drawable import Drawable, real_input
from arithnet.inside.kinds import Sum
from arithnet.inside.layered import LayeredModel
from arithnet.inside.matrices import NACMatrix
from arithnet.inside.network import Network, answer_layer, mlp_layers, nalu_layers, nalu_paths
from arithnet.inside.problems import Regression


def models(settings: IdentitySettings, seed: int) -> Iterator[Drawable]:
    far = settings.test_limit
    x = real_input("x", 0.6 * settings.train_limit, -far, far)
    problem = Regression([x], lambda points: points[:, 0], *settings.examples())
    for run, name in enumerate(each for each in ACTIVATIONS if each in settings.networks):
        layers = mlp_layers("mlps.", [settings.width] * settings.layers, name)
        yield LayeredModel(settings.title_of(name), name, Network("x", layers, run), problem)
    units = {
        "NAC": answer_layer(Sum(NACMatrix("NAC."))),
        "NALU": nalu_layers(nalu_paths("NALU.", epsilon=1e-10)),
    }
    for name in (each for each in units if each in settings.networks):
        yield LayeredModel(name, name, Network("x", units[name]), problem)
