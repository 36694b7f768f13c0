"""The paths that a run's two-weight models take over the loss."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from arithnet.inside.drawable import Drawable
from arithnet.inside.layered import LayeredModel
from arithnet.runs.hand_changes import parse_weight
from arithnet.runs.results import Trail
from arithnet.training.loop import gradient_step
from arithnet.training.stage import Stage

EVERY_STEP_UNTIL = 64  # so that the first zigzags show
LATER_POINTS = 128


class TrailRecorder:
    """Keeps a thinned list of each two-weight model's positions."""

    def __init__(self, network: nn.Module, models: Sequence[Drawable], steps: int) -> None:
        self._tensors: Mapping[str, Tensor] = dict(network.named_parameters())
        self._weights = {
            model.name: [parse_weight(model.network.name_of(each)) for each in model.two_weights]
            for model in models
            if isinstance(model, LayeredModel) and model.two_weights
        }
        self._every = max(steps // LATER_POINTS, 1)
        self._points: dict[str, list[tuple[float, ...]]] = {name: [] for name in self._weights}

    def __bool__(self) -> bool:
        return bool(self._weights)

    def restore(self, trails: Mapping[str, Trail]) -> None:
        self._points = {name: [*trails.get(name, Trail(())).points] for name in self._weights}

    def after_step(self, steps_done: int) -> None:
        if steps_done < EVERY_STEP_UNTIL or steps_done % self._every == 0:
            self.record()

    def record(self) -> None:
        for name, trail in self.trails({}).items():
            self._points[name] = [*trail.points]

    def positions(self) -> dict[str, tuple[float, ...]]:
        return {
            name: tuple(self._tensors[tensor][place].item() for tensor, place in weights)
            for name, weights in self._weights.items()
        }

    def trails(self, next_positions: Mapping[str, tuple[float, ...]]) -> dict[str, Trail]:
        """Each model's trail, drawn on to where it is now."""
        trails = {}
        for name, now in self.positions().items():
            points = self._points[name]
            points = points if points[-1:] == [now] else [*points, now]
            trails[name] = Trail(tuple(points), next_positions.get(name))
        return trails


@contextmanager
def trial_step(stage: Stage, learning_rate: float) -> Iterator[None]:
    """Within this, the weights have taken the next step. Afterwards it leaves no trace.

    It asks for the next batch, so it suits only a stage whose batches depend on the step alone.
    """
    optimiser, weights = stage.optimiser, [each.detach() for each in stage.optimiser.tensors]
    weights_before, state_before = copy.deepcopy((weights, optimiser.state_dict()))
    try:
        stage.before_step(stage.steps_done)
        with torch.enable_grad():
            gradient_step(stage, learning_rate * stage.schedule(stage.steps_done / stage.steps))
        yield
    finally:
        optimiser.load_state_dict(state_before)
        for each, before in zip(weights, weights_before, strict=True):
            each.copy_(before)
