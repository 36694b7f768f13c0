"""On a GPU a tiny step is all launch overhead, so it is recorded once and replayed."""

import warnings
from collections.abc import Hashable

import torch
from torch import Tensor

from arithnet.training.stage import Stage, Step

WARM_UP_STEPS = 3  # real steps, in which CUDA's libraries allocate their memory


class CudaGraphStage(Stage):
    """A stage whose step is a CUDA graph. Its `forward` must read the same tensors at every step.

    It records again whenever the rate or the result of `before_step` changes. If recording fails,
    it takes plain steps from then on.
    """

    _graph: torch.cuda.CUDAGraph | None = None
    _recorded_for: Hashable = None
    _steps_before_recording = WARM_UP_STEPS
    _failed = False

    def run(self, step: Step, rate: float, variant: Hashable) -> Tensor:
        if self._failed:
            return step(self, rate)
        if self._recorded_for != (rate, variant):
            self._graph, self._recorded_for = None, (rate, variant)
            self._steps_before_recording = WARM_UP_STEPS
        if self._steps_before_recording:
            self._steps_before_recording -= 1
            return self._warm_up(step, rate)
        if self._graph is None:
            try:
                self._graph = self._record(step, rate)
            except (RuntimeError, AttributeError) as error:  # `_record` uses a private name
                warnings.warn(f"No CUDA graph, so steps will be slower: {error}", stacklevel=1)
                self._failed = True
                return step(self, rate)
        self._graph.replay()
        return self._recorded_losses.clone()  # the next replay overwrites them

    def _warm_up(self, step: Step, rate: float) -> Tensor:
        """Take a plain step on a side stream, as torch's notes on CUDA graphs require."""
        main, side = torch.cuda.current_stream(), torch.cuda.Stream()  # type: ignore[no-untyped-call]
        side.wait_stream(main)
        with torch.cuda.stream(side):
            losses = step(self, rate)
        main.wait_stream(side)
        return losses

    def _record(self, step: Step, rate: float) -> torch.cuda.CUDAGraph:
        graph = torch.cuda.CUDAGraph()
        self.optimiser.zero_grad()
        # Each graph needs a cuBLAS workspace of its own, as in torch's compiler. A shared one is
        # freed along with the first graph to go, while the others still use it.
        torch._C._cuda_clearCublasWorkspaces()
        with torch.cuda.graph(graph):  # nothing runs until the replay
            self._recorded_losses = step(self, rate)
        torch._C._cuda_clearCublasWorkspaces()
        return graph
