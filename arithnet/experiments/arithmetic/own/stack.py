"""Many runs of a user's own unit, as one model."""

import random
from collections.abc import Sequence
from contextlib import nullcontext
from enum import Enum, auto
from functools import partial
from itertools import takewhile
from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.func import functional_call

from arithnet.errors import UnitError
from arithnet.experiments.arithmetic.contract import is_ours, layer_stacks
from arithnet.experiments.arithmetic.own.building import CPU, TRIAL_BATCH, OwnBuilder, trial_inputs
from arithnet.experiments.arithmetic.own.noise import keeping_other_rngs, seed_other_rngs
from arithnet.experiments.arithmetic.own.plain_state import PlainState, keeping_attributes
from arithnet.networks.unit import Progress
from arithnet.nn.module import InTorch
from arithnet.training.modes import evaluating, keeping_global_rng, seed_global_rng
from arithnet.training.stacking import stack_as_written, stack_with_vmap

# A subclass of one of our units may replace these, and still have our formula.
_SAFE_TO_OVERRIDE = {"__init__", "reset_parameters", "formula", "extra_repr", "first_layer"}
_SAFE_TO_OVERRIDE |= {"penalty", "penalty_weight", "clamp_weights", "effective_weights"}


class Method(Enum):
    """Ways to run many copies of a unit, the fastest first."""

    OUR_FORMULA = auto()  # as a built-in unit is stacked, and so with the same rounding
    BATCH_INNERMOST = auto()  # `vmap`, with the memory layout that our own layers use
    VMAP = auto()
    IN_TURN = auto()


class OwnStack(nn.Module):
    """Many copies of a unit: (runs, batch, inputs) -> (runs, batch, 1)."""

    def __init__(self, units: Sequence[nn.Module], method: Method) -> None:
        super().__init__()
        self.method = method
        stacked = stack_as_written if method is Method.OUR_FORMULA else stack_with_vmap
        self.units = nn.ModuleList(units if method is Method.IN_TURN else [stacked(units)])
        self._has_our_formula = _has_our_formula(units[0])
        self.layers = layer_stacks(
            [*self.units], method is not Method.IN_TURN, method is Method.OUR_FORMULA
        )
        if method is Method.BATCH_INNERMOST:
            linears: list[Any] = [each for each in self.modules() if type(each) is nn.Linear]
            for layer in linears:
                layer.forward = partial(_batch_innermost_linear, layer)

    def forward(self, x: Tensor) -> Tensor:
        with nullcontext() if self.units[0].training else keeping_attributes(self.units):
            return self._answers(x)

    def _answers(self, x: Tensor) -> Tensor:
        if self.method is Method.OUR_FORMULA:
            return cast(Tensor, self.units[0](x))
        if self._has_our_formula and len(x) == 1:  # as a stack of one, to round as its parent does
            with_runs = {name: each[None] for name, each in self.units[0].named_parameters()}
            return cast(Tensor, functional_call(self.units[0], with_runs, x))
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


def stack_own_unit(
    builder: OwnBuilder, generators: Sequence[torch.Generator]
) -> tuple[OwnStack, str]:
    """A run for each generator, and the reason if they have to take turns. One run is plain."""
    with builder.own.reporting_errors(), keeping_global_rng(CPU), keeping_other_rngs():
        method, obstacle = _fastest_method(builder) if generators[1:] else (Method.IN_TURN, "")
        return OwnStack([*map(builder.build, generators)], method), obstacle


def carried_state(builder: OwnBuilder) -> list[str]:
    """What a short trial shows the unit to carry from step to step, outside its buffers: what
    still changes when a step is repeated. A result that is only put aside does not."""
    with builder.own.reporting_errors(), keeping_global_rng(CPU), keeping_other_rngs():
        (unit,) = _trial_units(builder, 1)
        runs = OwnStack([unit], Method.IN_TURN)

        def step() -> None:
            _seed(0)
            runs(trial_inputs(builder.inputs)[None]).sum().backward()
            for layer in runs.layers:
                layer.penalties()
                layer.clamp_weights()

        step()
        step()  # now on the clamped weights
        state = PlainState(unit)
        step()
        return [name for name in state.changed() if name not in dict(unit.named_buffers())]


def _has_our_formula(network: nn.Module) -> bool:
    """Whether all that `forward` runs is arithnet's own code."""

    def is_code(value: object) -> bool:
        return (callable(value) or isinstance(value, property)) and not is_ours(value)

    def is_unchanged(module: nn.Module) -> bool:
        subclasses = takewhile(lambda each: not is_ours(each), type(module).__mro__)
        added = (item for each in (module, *subclasses) for item in vars(each).items())
        return isinstance(module, InTorch) and not any(
            value if name.endswith("_hooks") else is_code(value)
            for name, value in added
            if name not in _SAFE_TO_OVERRIDE
        )

    return all(type(each) is nn.ModuleList or is_unchanged(each) for each in network.modules())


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


def _trial_units(builder: OwnBuilder, count: int) -> list[nn.Module]:
    return [builder.build(torch.Generator().manual_seed(seed)) for seed in range(count)]


def _fastest_method(builder: OwnBuilder) -> tuple[Method, str]:
    """The first method that agrees with plain calls in a short trial, and what ruled out `vmap`."""
    expected, (unit, other) = _trial(builder, Method.IN_TURN), _trial_units(builder, 2)
    if _penalty_weights(unit) != _penalty_weights(other):
        raise UnitError(
            f"{builder.own.name}.penalty_weight differs from seed to seed, but an arena's runs "
            "share it. Move the part that differs into penalty()."
        )
    if any(each._backward_hooks for each in unit.parameters()):
        return Method.IN_TURN, "a parameter has a hook"
    if carried := carried_state(builder):  # which may come to matter long after any trial
        return Method.IN_TURN, f"it changes {carried[0]} as it trains"
    methods = [Method.OUR_FORMULA] if _has_our_formula(unit) else []
    for method in [*methods, Method.BATCH_INNERMOST, Method.VMAP]:
        try:
            found = _trial(builder, method)
        except Exception as error:  # the unit itself has just worked, so the method is at fault
            obstacle = str(error).partition(". ")[0].partition("\n")[0] or type(error).__name__
            continue
        if torch.allclose(found, expected, rtol=1e-3, atol=1e-4, equal_nan=True):
            return method, ""
        obstacle = "it answers differently there, perhaps from state outside its parameters"
    return Method.IN_TURN, obstacle


def _penalty_weights(unit: nn.Module) -> list[list[float]]:
    layers = layer_stacks([unit], is_stacked=False)
    return [each.penalty_weights(Progress(50_000, 1, "mul")) for each in layers]


def _trial(builder: OwnBuilder, method: Method) -> Tensor:
    """All that two runs give in two training passes, and then in eval mode."""
    runs = OwnStack(_trial_units(builder, 2), method)
    x = torch.randn(2, TRIAL_BATCH, builder.inputs, generator=torch.Generator().manual_seed(0))
    x[:, ::2].abs_()  # a unit may be meant for positive numbers only
    found = []
    for step in range(2):
        _seed(step)
        results = [runs(x), *(each for layer in runs.layers for each in layer.penalties())]
        found += [each.flatten() for each in results]
        torch.autograd.backward([each.sum() for each in results if each.requires_grad])
        for parameter in runs.parameters():
            parameter.detach().mul_(1.5)
        for layer in runs.layers:
            layer.clamp_weights()
    with evaluating(runs):
        sparsity = (each.sparsity_errors() for each in runs.layers)
        return torch.cat([*found, runs(x).flatten(), *sparsity])
