"""Ranges × seeds runs of one unit, trained as one stacked model."""

import math
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from arithnet.experiments.arithmetic.evaluator import Evaluator
from arithnet.experiments.arithmetic.own.noise import keeping_other_rngs, seed_other_rngs
from arithnet.experiments.arithmetic.own.stack import OwnStack, stack_own_unit
from arithnet.experiments.arithmetic.own.unit import OwnUnit
from arithnet.experiments.arithmetic.protocol import BATCH, OPERATIONS, SCORINGS, STEPS, Ranges
from arithnet.experiments.arithmetic.settings import ArithmeticSettings
from arithnet.experiments.arithmetic.units import TRAIN_CONFIGS, TrainConfig
from arithnet.nn.module import trainable
from arithnet.training.cuda_graphs import CudaGraphStage
from arithnet.training.modes import evaluating
from arithnet.training.optimisers import make_optimiser
from arithnet.training.stacking import stack
from arithnet.training.stage import Stage
from arithnet.training.state import State

STEPS_DRAWN_AT_ONCE = 50
STALLED_AFTER = 5  # scorings with no new best: 5,000 steps of 50,000
STALLED_ABOVE = 1.0


class StackedRuns:
    """The stack, its batches and its training stage.

    A run's start and batches come from its seed alone, so it goes the same way in any stack.
    """

    def __init__(
        self,
        settings: ArithmeticSettings,
        ranges: Sequence[Ranges],
        seeds: Sequence[int],
        device: torch.device,
    ) -> None:
        self.settings, self.device = settings, device
        self.generators = [torch.Generator().manual_seed(seed) for _ in ranges for seed in seeds]
        self.own = settings.unit if isinstance(settings.unit, OwnUnit) else None
        self.vmap_obstacle = ""  # why an own unit's runs take turns, if they do
        self.unit: nn.Module
        if self.own:
            self.config = TrainConfig()
            self.unit, self.vmap_obstacle = stack_own_unit(self.own, [*seeds] * len(ranges))
        else:
            self.config = TRAIN_CONFIGS[str(settings.unit)]
            self.unit = stack([self._build(each) for each in self.generators])
        self.unit.to(device)
        self.evaluator = Evaluator(self.unit, settings, ranges, seeds, device)

        self._seeds = seeds
        self._block = -1  # which `STEPS_DRAWN_AT_ONCE` steps' inputs are at hand
        low, high = torch.tensor([each.train for each in ranges], dtype=torch.float32).T
        self._low, self._width = (t.reshape(-1, 1, 1, 1).to(device) for t in (low, high - low))
        # A step reads its inputs from these same tensors every time, so a GPU can replay it.
        self._columns = torch.zeros(len(ranges), len(seeds), 2, BATCH, device=device)
        self._penalty_weights = torch.zeros(len(self.generators), device=device)
        self._penalised = torch.full_like(self._penalty_weights, self.config.penalise_below is None)
        self._has_penalty = False
        self._best_since_restart = np.full(len(self.generators), np.inf)
        self._scorings_stalled = np.zeros(len(self.generators), dtype=int)

    def stage(self, names: Sequence[str]) -> Stage:
        # A graph would replay a user's unit without running its Python.
        stage_type = CudaGraphStage if self.device.type == "cuda" and not self.own else Stage
        return stage_type(
            f"a {OPERATIONS[self.settings.op].symbol} b",
            self.settings.steps,
            names,
            forward=lambda: self.evaluator.answer(self._columns.flatten(0, 1)),
            loss=self._losses,
            optimiser=make_optimiser(self.settings.optimiser, self.unit.parameters()),
            schedule=lambda done: self.config.rate_factor,
            before_step=self._prepare,
            after_step=self._after_step,
            before_move=self._clip_gradients,
            after_move=getattr(self.unit, "clamp_weights", lambda: None),
            stateful={"runs": self, "evaluator": self.evaluator},
        )

    def forget_progress(self) -> None:
        """Judge and restart the runs as if their training began here."""
        self.evaluator.forget_progress()
        self._penalised.fill_(self.config.penalise_below is None)
        self._best_since_restart[:], self._scorings_stalled[:] = np.inf, 0
        for generator, seed in zip(self.generators, self.evaluator.seeds, strict=True):
            generator.manual_seed(seed)

    def first_unit(self) -> nn.Module:
        """The first run's unit as it stands, with no axis of runs."""
        if isinstance(self.unit, OwnStack):
            return self.unit.units[0]
        unit: nn.Module = self._build(torch.Generator())
        unit.load_state_dict({name: each[0] for name, each in self.unit.state_dict().items()})
        return unit

    def reporting_errors(self) -> AbstractContextManager[None]:
        return self._using(self.own) if self.own else nullcontext()

    @contextmanager
    def _using(self, own: OwnUnit) -> Iterator[None]:
        with own.reporting_errors(), keeping_other_rngs():
            seed_other_rngs(0)
            yield

    def state_dict(self) -> State:
        return {
            "generators": {run: each.get_state() for run, each in enumerate(self.generators)},
            "buffers": dict(self.unit.named_buffers()),  # not all are among the saved weights
            "penalised": self._penalised,
            "best_since_restart": self._best_since_restart,
            "scorings_stalled": self._scorings_stalled,
        }

    def load_state_dict(self, state: State) -> None:
        for run, generator in enumerate(self.generators):
            generator.set_state(state["generators"][run])
        for name, buffer in self.unit.named_buffers():
            buffer.detach().copy_(state["buffers"][name])
        self._penalised = state["penalised"]
        self._best_since_restart = state["best_since_restart"]
        self._scorings_stalled = state["scorings_stalled"]

    def _build(self, generator: torch.Generator) -> Any:
        return trainable(self.settings.built_in_unit(), generator)

    def _draw_block(self, block: int) -> None:
        """Draw the inputs of some steps, as shares of the way along a range."""
        shape = (STEPS_DRAWN_AT_ONCE, 2, BATCH)
        earlier = block * math.prod(shape) // 2  # one draw makes two float32s
        rngs = (np.random.Generator(np.random.PCG64(seed).advance(earlier)) for seed in self._seeds)
        drawn = np.stack([rng.random(shape, dtype=np.float32) for rng in rngs], axis=1)
        # Never exactly one half, which would make a divisor zero on a range such as −2…2.
        drawn[drawn == 0.5] = 0.5 + 2**-20
        self._shares = torch.from_numpy(drawn).to(self.device)  # (steps, seeds, 2, batch)
        self._block = block

    def _prepare(self, steps_done: int) -> bool:
        """Set this step's inputs and penalty. True if there is a penalty."""
        if self.own:
            seed_other_rngs(steps_done + 1)  # as the run does torch's
        block, within = divmod(steps_done, STEPS_DRAWN_AT_ONCE)
        if block != self._block:
            self._draw_block(block)
        shares = self._shares[within]
        torch.mul(shares, self._width, out=self._columns).add_(self._low)

        # A shorter or longer run keeps the published schedules in proportion.
        step = steps_done * STEPS / self.settings.steps
        weight = self.config.penalty_weight(step, self.settings.op)
        self._has_penalty = weight > 0
        if self._has_penalty:
            torch.mul(self._penalised, weight, out=self._penalty_weights)
        return self._has_penalty

    def _losses(self, answers: Tensor, truths: Tensor) -> Tensor:
        errors = answers - truths
        losses: Tensor = torch.linalg.vecdot(errors, errors) / BATCH
        if self._has_penalty:
            losses = torch.addcmul(losses, self._penalty_weights, cast(Any, self.unit).penalty())
        return losses

    def _clip_gradients(self) -> None:
        if self.config.gradient_limit:
            torch.nn.utils.clip_grad_value_(self.unit.parameters(), self.config.gradient_limit)

    @torch.no_grad()
    def _after_step(self, steps_done: int) -> None:
        steps = self.settings.steps
        if steps_done * SCORINGS // steps > (steps_done - 1) * SCORINGS // steps:
            with evaluating(self.unit):
                validation = self.evaluator.score(steps_done)
            if self.config.penalise_below is not None:
                self._penalised.copy_(torch.from_numpy(validation < self.config.penalise_below))
            if self.config.restarts and steps_done < steps:
                self._restart_stalled(validation)

    def _restart_stalled(self, validation: NDArray[np.float32]) -> None:
        improved = validation < self._best_since_restart
        self._best_since_restart = np.fmin(self._best_since_restart, validation)
        self._scorings_stalled = np.where(improved, 0, self._scorings_stalled + 1)
        stalled = (self._scorings_stalled >= STALLED_AFTER) & (validation > STALLED_ABOVE)
        for run in np.flatnonzero(stalled).tolist():
            fresh = self._build(self.generators[run])
            for stacked, start in zip(self.unit.parameters(), fresh.parameters(), strict=True):
                stacked[run].copy_(start)
            self._best_since_restart[run], self._scorings_stalled[run] = np.inf, 0
