"""Many runs of a user's own unit, as one model."""

import random
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from enum import Enum, auto
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from arithnet.errors import UnitError
from arithnet.experiments.arithmetic.own.noise import keeping_other_rngs, seed_other_rngs
from arithnet.experiments.arithmetic.own.plain_state import PlainState, keeping_attributes
from arithnet.experiments.arithmetic.own.unit import OwnUnit
from arithnet.networks.nau import ClampedUnit
from arithnet.training.modes import evaluating, keeping_global_rng, seed_global_rng
from arithnet.training.stacking import call_per_run, stack_with_vmap

CPU = torch.device("cpu")
TRIAL_BATCH = 8


class Method(Enum):
    """Ways to run many copies of a unit, the fastest first."""

    BATCH_INNERMOST = auto()  # `vmap`, with the memory layout that our own layers use
    VMAP = auto()
    IN_TURN = auto()


class OwnStack(nn.Module):
    """Many copies of a unit: (runs, batch, 2) -> (runs, batch, 1)."""

    def __init__(self, units: Sequence[nn.Module], method: Method) -> None:
        super().__init__()
        self.method = method
        self.units = nn.ModuleList(units if method is Method.IN_TURN else [stack_with_vmap(units)])
        if method is Method.BATCH_INNERMOST:
            linears: list[Any] = [each for each in self.modules() if type(each) is nn.Linear]
            for layer in linears:
                layer.forward = partial(_batch_innermost_linear, layer)

    def forward(self, x: Tensor) -> Tensor:
        with nullcontext() if self.units[0].training else keeping_attributes(self.units):
            return self._answers(x)

    def _answers(self, x: Tensor) -> Tensor:
        seed = random.getrandbits(32)  # reseeding is far quicker than putting a state back
        seed_other_rngs(seed)
        # A copy, since a unit may change its input. If it calls `view`, that must be contiguous.
        if self.method is Method.BATCH_INNERMOST:
            y: Tensor = self.units[0](_contiguous_copy(x.mT).mT)
        elif self.method is Method.VMAP:
            y = self.units[0](_contiguous_copy(x))
        else:
            *earlier, (last, its_x) = zip(self.units, map(_contiguous_copy, x), strict=True)
            y = torch.stack([*(_with_same_noise(*each, seed) for each in earlier), last(its_x)])
        return y.reshape(*x.shape[:-1], 1)

    @torch.no_grad()
    def clamp_weights(self) -> None:
        for unit in self.units:
            clamp_weights = getattr(unit, "clamp_weights", None)
            # Ours clamps each weight alone. Another may use a norm, which must not span the runs.
            is_elementwise = getattr(clamp_weights, "__func__", None) is ClampedUnit.clamp_weights
            if clamp_weights and (is_elementwise or self.method is Method.IN_TURN):
                clamp_weights()
            elif clamp_weights:
                call_per_run(unit, "clamp_weights")


def stack_own_unit(own: OwnUnit, seeds: Sequence[int]) -> tuple[OwnStack, str]:
    """A run for each seed, and the reason if they have to take turns. A single run is plain."""
    build = partial(_build, own.name, own.load())
    with own.reporting_errors(), keeping_global_rng(CPU), keeping_other_rngs():
        method, obstacle = _fastest_method(build) if len(seeds) > 1 else (Method.IN_TURN, "")
        return OwnStack([*map(build, seeds)], method), obstacle


def carried_state(own: OwnUnit) -> list[str]:
    """What a short trial shows the unit to carry from step to step, outside its buffers."""
    unit_class = own.load()
    with own.reporting_errors(), keeping_global_rng(CPU), keeping_other_rngs():
        return _carried_by(_build(own.name, unit_class, seed=0))


def _carried_by(unit: nn.Module) -> list[str]:
    """What still changes when a step is repeated. A result that is only put aside does not."""
    runs = OwnStack([unit], Method.IN_TURN)

    def step() -> None:
        _seed(0)
        runs(torch.linspace(1, 2, 2 * TRIAL_BATCH).view(1, TRIAL_BATCH, 2)).sum().backward()
        runs.clamp_weights()

    step()
    step()  # now on the clamped weights
    state = PlainState(unit)
    step()
    return [name for name in state.changed() if name not in dict(unit.named_buffers())]


def _contiguous_copy(x: Tensor) -> Tensor:
    return x.clone(memory_format=torch.contiguous_format)


def _batch_innermost_linear(layer: Any, x: Tensor) -> Tensor:
    """Wx + b, worked out as (outputs, batch). Under `vmap` that fills a CPU's vector registers.

    Without it, a unit of two layers in `benchmarks.arena own` takes nearly twice as long.
    """
    if x.dim() != 2:
        return nn.functional.linear(x, layer.weight, layer.bias)
    y: Tensor = layer.weight @ x.mT
    return (y if layer.bias is None else y.add_(layer.bias.unsqueeze(-1))).mT


def _with_same_noise(unit: nn.Module, x: Tensor, seed: int) -> Tensor:
    """Call a unit, leaving the same random numbers for the next, as `vmap` does."""
    with keeping_global_rng(x.device):
        y: Tensor = unit(x)
    seed_other_rngs(seed)
    return y


def _seed(seed: int) -> None:
    seed_global_rng(seed, CPU)
    seed_other_rngs(seed)


def _build(name: str, unit_class: Callable[[int, int], Any], seed: int) -> nn.Module:
    """A new unit, checked by one call that also gives any lazy layers their sizes."""
    _seed(seed)
    unit = unit_class(2, 1)
    if not isinstance(unit, nn.Module):
        raise UnitError(f"{name}(2, 1) must be a torch.nn.Module, not a {type(unit).__name__}.")
    if not any(each.requires_grad for each in unit.parameters()):
        raise UnitError(f"{name} has nothing to train. Wrap its weights in torch.nn.Parameter.")
    if any(each.dtype is not torch.float32 for each in unit.parameters()):
        raise UnitError(f"{name}'s parameters must be float32.")
    if not all(isinstance(each, Tensor) for each in unit.state_dict().values()):
        raise UnitError(f"{name}'s state_dict must hold only tensors, so that it can be saved.")
    with evaluating(unit):
        y = unit(torch.linspace(1, 2, 2 * TRIAL_BATCH).view(TRIAL_BATCH, 2))
    found = tuple(y.shape) if isinstance(y, Tensor) else f"a {type(y).__name__}"
    if found not in ((TRIAL_BATCH, 1), (TRIAL_BATCH,)):
        raise UnitError(
            f"{name} must give (batch, 1), but for an input of ({TRIAL_BATCH}, 2) it gave {found}."
        )
    return unit


def _fastest_method(build: Callable[[int], nn.Module]) -> tuple[Method, str]:
    """The first method that agrees with plain calls in a short trial, and what ruled out `vmap`."""
    expected = _trial(OwnStack([build(0), build(1)], Method.IN_TURN))
    if any(each._backward_hooks for each in build(0).parameters()):
        return Method.IN_TURN, "a parameter has a hook"
    if carried := _carried_by(build(0)):  # which may come to matter long after any trial
        return Method.IN_TURN, f"it changes {carried[0]} as it trains"
    for method in (Method.BATCH_INNERMOST, Method.VMAP):
        try:
            found = _trial(OwnStack([build(0), build(1)], method))
        except Exception as error:  # the unit itself has just worked, so the method is at fault
            obstacle = str(error).partition(". ")[0].partition("\n")[0] or type(error).__name__
            continue
        if torch.allclose(found, expected, rtol=1e-3, atol=1e-4, equal_nan=True):
            return method, ""
        obstacle = "it answers differently there, perhaps from state outside its parameters"
    return Method.IN_TURN, obstacle


def _trial(runs: OwnStack) -> Tensor:
    """The answers of two runs in two training passes, and then in eval mode."""
    x = torch.randn(2, TRIAL_BATCH, 2, generator=torch.Generator().manual_seed(0))
    x[:, ::2].abs_()  # a unit may be meant for positive numbers only
    answers = []
    for step in range(2):
        _seed(step)
        answers.append(runs(x))
        answers[-1].sum().backward()
        for parameter in runs.parameters():
            parameter.detach().mul_(1.5)
        runs.clamp_weights()
    with evaluating(runs):
        return torch.stack([*answers, runs(x)])
