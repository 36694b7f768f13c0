"""Many runs of a user's own unit, as one model."""

import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from arithnet.errors import UnitError
from arithnet.experiments.arithmetic.own_unit import OwnUnit
from arithnet.training.modes import evaluating, keeping_global_rng, seed_global_rng
from arithnet.training.stacking import stack_with_vmap

CPU = torch.device("cpu")
TRIAL_BATCH = 8


class OwnStack(nn.Module):
    """(runs, batch, 2) -> (runs, batch, 1), by `vmap` or else by calling each unit in turn."""

    def __init__(self, units: Sequence[nn.Module], vectorised: bool) -> None:
        super().__init__()
        self.vectorised = vectorised
        self.units = nn.ModuleList([stack_with_vmap(units)] if vectorised else units)

    def forward(self, x: Tensor) -> Tensor:
        x = x.clone(memory_format=torch.contiguous_format)  # the unit may view it, or change it
        if self.vectorised:
            y: Tensor = self.units[0](x)
        else:
            *earlier, (last, its_x) = zip(self.units, map(torch.clone, x), strict=True)
            y = torch.stack([*(_with_same_noise(*each) for each in earlier), last(its_x)])
        return y.reshape(*x.shape[:-1], 1)

    @torch.no_grad()
    def clamp_weights(self) -> None:
        for unit in self.units:
            if clamp_weights := getattr(unit, "clamp_weights", None):
                clamp_weights()


def stack_own_unit(own: OwnUnit, seeds: Sequence[int]) -> tuple[OwnStack, str]:
    """A run for each seed, and the reason if they have to take turns. A single run is plain."""
    unit_class = own.load()
    with own.reporting_errors(), keeping_global_rng(CPU):

        def build(seed: int) -> nn.Module:
            return _checked(own.name, _seeded(seed, lambda: unit_class(2, 1)))

        obstacle = _obstacle_to_vmap(build) if len(seeds) > 1 else ""
        return OwnStack([*map(build, seeds)], len(seeds) > 1 and not obstacle), obstacle


def _with_same_noise(unit: nn.Module, x: Tensor) -> Tensor:
    """Call a unit, leaving the same random numbers for the next, as `vmap` does."""
    with keeping_global_rng(x.device):
        y: Tensor = unit(x)
    return y


def _seeded(seed: int, make: Callable[[], Any]) -> Any:
    """Call `make` with torch's, numpy's and Python's global generators all seeded."""
    numpys, pythons = np.random.get_state(), random.getstate()
    seed_global_rng(seed, CPU)
    np.random.seed(seed)
    random.seed(seed)
    try:
        return make()
    finally:
        np.random.set_state(numpys)
        random.setstate(pythons)


def _checked(name: str, unit: object) -> nn.Module:
    """The unit, after one call that also gives any lazy layers their sizes."""
    if not isinstance(unit, nn.Module):
        raise UnitError(f"{name}(2, 1) must be a torch.nn.Module, not a {type(unit).__name__}.")
    if not any(each.requires_grad for each in unit.parameters()):
        raise UnitError(f"{name} has nothing to train. Wrap its weights in torch.nn.Parameter.")
    if any(each.dtype is not torch.float32 for each in unit.parameters()):
        raise UnitError(f"{name}'s parameters must be float32.")
    with evaluating(unit):
        y = unit(torch.linspace(1, 2, 2 * TRIAL_BATCH).view(TRIAL_BATCH, 2))
    found = tuple(y.shape) if isinstance(y, Tensor) else f"a {type(y).__name__}"
    if found not in ((TRIAL_BATCH, 1), (TRIAL_BATCH,)):
        raise UnitError(
            f"{name} must turn (batch, 2) into (batch, 1), but for ({TRIAL_BATCH}, 2) it gave {found}."
        )
    return unit


def _obstacle_to_vmap(build: Callable[[int], nn.Module]) -> str:
    """Why `vmap` cannot stand in for calling each unit, or nothing if a short trial agrees."""
    expected = _trial(OwnStack([build(0), build(1)], vectorised=False))
    try:
        found = _trial(OwnStack([build(0), build(1)], vectorised=True))
    except Exception as error:  # the unit itself has just worked, so the fault is vmap's
        return str(error).partition(". ")[0].partition("\n")[0] or type(error).__name__
    if not torch.allclose(found, expected, rtol=1e-3, atol=1e-4, equal_nan=True):
        return "it answers differently there, perhaps from state outside its parameters"
    return ""


def _trial(runs: OwnStack) -> Tensor:
    """The answers of two runs in two training passes, and then in eval mode."""
    x = torch.randn(2, TRIAL_BATCH, 2, generator=torch.Generator().manual_seed(0))
    x[:, ::2].abs_()  # a unit may be meant for positive numbers only
    answers = []
    for step in range(2):
        seed_global_rng(step, CPU)
        answers.append(runs(x))
        answers[-1].sum().backward()
        for parameter in runs.parameters():
            parameter.detach().mul_(1.5)
        runs.clamp_weights()
    with evaluating(runs):
        return torch.stack([*answers, runs(x)])
