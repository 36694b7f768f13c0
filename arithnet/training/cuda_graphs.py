"""On a GPU a tiny step is all launch overhead, so it is recorded once and replayed."""

import warnings
from collections import Counter
from collections.abc import Callable, Hashable
from functools import cache, partial
from typing import NamedTuple

import torch
from torch import Tensor, nn

from arithnet.importing import collector_paused
from arithnet.training.stage import Stage

WARM_UP_STEPS = 3  # real steps, in which CUDA's libraries allocate their memory


class Recording(NamedTuple):
    """A step as a graph, and the tensors that each replay overwrites."""

    graph: torch.cuda.CUDAGraph
    losses: Tensor
    slopes: list[Tensor | None]


class CudaGraphStage(Stage):
    """A stage that keeps a CUDA graph for each kind of step that `before_step` names.

    A replay runs no Python. So it takes plain steps while the model has a hook or a frozen weight,
    and from then on if a recording fails.
    """

    def __init__(self, stage: Stage, model: nn.Module) -> None:
        super().__init__(**vars(stage))
        self._modules = list(model.modules())
        self._rate = torch.zeros((), device=self.optimiser.tensors[0].device)
        self._recordings: dict[Hashable, Recording] = {}
        self._warm_ups: Counter[Hashable] = Counter()

    def _update(self, rate: float | Tensor, variant: Hashable) -> Tensor:
        # A number would be fixed in the graph, but a tensor is read again at each replay.
        plain_step = partial(super()._update, self._rate.fill_(rate), variant)
        if not self.can_replay or self._is_altered():
            return plain_step()
        if self._warm_ups[variant] < WARM_UP_STEPS:
            self._warm_ups[variant] += 1
            return _warm_up(plain_step)
        if variant not in self._recordings:
            try:
                graph, losses = _record(plain_step)
            except RuntimeError as error:
                warnings.warn(f"No CUDA graph, so steps will be slower: {error}", stacklevel=1)
                self.can_replay = False
                return plain_step()
            slopes = [each.grad for each in self.optimiser.tensors]
            self._recordings[variant] = Recording(graph, losses, slopes)
        return self._replay(self._recordings[variant])

    def _replay(self, recording: Recording) -> Tensor:
        recording.graph.replay()
        for weights, slope in zip(self.optimiser.tensors, recording.slopes, strict=True):
            weights.grad = slope
        return recording.losses.clone()

    def _is_altered(self) -> bool:
        # torch has no public way to ask for hooks.
        return any(
            each._forward_hooks or each._forward_pre_hooks or each._backward_hooks
            for each in self._modules
        ) or any(each._backward_hooks or not each.requires_grad for each in self.optimiser.tensors)


def replayed_on_cuda(stage: Stage, model: nn.Module) -> Stage:
    """The stage as CUDA graphs where that is possible, and else as it is."""
    is_possible = stage.can_replay and stage.optimiser.tensors[0].is_cuda
    return CudaGraphStage(stage, model) if is_possible else stage


@cache
def _side_stream() -> torch.cuda.Stream:
    """One for the process, since cuBLAS keeps a workspace for each stream that it meets."""
    return torch.cuda.Stream()  # type: ignore[no-untyped-call]


def _warm_up(step: Callable[[], Tensor]) -> Tensor:
    """Take a plain step on a side stream, as torch's notes on CUDA graphs require."""
    main, side = torch.cuda.current_stream(), _side_stream()
    side.wait_stream(main)
    with torch.cuda.stream(side):
        losses = step()
    main.wait_stream(side)
    return losses


def _record(step: Callable[[], Tensor]) -> tuple[torch.cuda.CUDAGraph, Tensor]:
    """A step's graph and losses. Nothing runs until the graph is replayed."""
    graph, side = torch.cuda.CUDAGraph(), _side_stream()
    with (
        collector_paused(),  # freeing an earlier run's graph would spoil this one
        torch.cuda.stream(side),  # `graph` does not switch back if it fails
        torch.cuda.graph(graph, stream=side, capture_error_mode="thread_local"),
    ):
        return graph, step()
