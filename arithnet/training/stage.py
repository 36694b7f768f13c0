"""One stretch of training: which weights move, against which loss, for how long."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from torch import Tensor

from arithnet.training.optimisers import Optimiser
from arithnet.training.state import State, Stateful

# The share of the learning rate to use, by the share of the stage that is done.
SCHEDULES: dict[str, Callable[[float], float]] = {
    "constant": lambda done: 1.0,
    "cosine": lambda done: (1 + math.cos(math.pi * done)) / 2,
}


@dataclass
class Stage:
    """Some networks, their loss and their optimiser, and how far `loop.train` has taken them."""

    name: str
    steps: int
    networks: Sequence[str]
    forward: Callable[[], tuple[Any, Any]]  # the answers for the next batch, and the true ones
    loss: Callable[[Any, Any], Tensor]  # of those two: (networks,)
    optimiser: Optimiser
    schedule: Callable[[float], float]
    # Both take the number of steps done. The first may return a name for the kind of step that
    # follows (see `cuda_graphs`), and the second returns True to end the stage early.
    before_step: Callable[[int], Hashable] = lambda steps_done: None
    after_step: Callable[[int], bool | None] = lambda steps_done: None
    # Either side of the optimiser's move, to clip the gradients or to clamp the weights.
    before_move: Callable[[], object] = lambda: None
    after_move: Callable[[], object] = lambda: None
    # Whatever else changes as it trains, and so must be saved for it to be continued.
    stateful: Mapping[str, Stateful] = field(default_factory=dict)
    steps_done: int = 0
    is_over: bool = False

    def run(self, step: "Step", rate: float, variant: Hashable) -> Tensor:
        """Take a step. On a GPU, a subclass replays a recording of it."""
        return step(self, rate)

    def state_dict(self) -> State:
        others = {name: each.state_dict() for name, each in self.stateful.items()}
        return {"adam": self.optimiser.state_dict()} | others

    def load_state_dict(self, state: State) -> None:
        self.optimiser.load_state_dict(state["adam"])
        for name, each in self.stateful.items():
            each.load_state_dict(state[name])


Step = Callable[[Stage, float], Tensor]  # with a learning rate, to the losses
