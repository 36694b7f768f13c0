"""Training by epochs, with early stopping."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

from arithnet.training.batches import Batches
from arithnet.training.modes import evaluating
from arithnet.training.state import State


@dataclass
class EpochTrainer:
    """A network that trains until `patience` epochs in a row bring no new best, then goes back
    to its best weights. A patience of 0 never stops it.

    `validation` must come from the training range: unseen numbers never steer training.
    """

    name: str
    network: nn.Module
    loss: Callable[[Tensor, Tensor], Tensor]
    batches: Batches  # the network's inputs, and then the truth
    validation: Sequence[Tensor]
    patience: int
    max_epochs: float = math.inf
    stopped: bool = False
    _best_loss: float = math.inf
    _best_epoch: int = 0
    _best_weights: dict[str, Tensor] = field(default_factory=dict)

    def answer_next(self) -> tuple[Tensor, Tensor] | tuple[None, None]:
        """Its answers for the next batch, and the true ones, unless it has stopped."""
        return (None, None) if self.stopped else self._answer(next(self.batches))

    def loss_of(self, answers: Tensor | None, truths: Tensor) -> Tensor:
        if answers is None:  # a constant has no gradient, so the optimiser passes the network by
            return torch.zeros((), device=self.validation[0].device)
        return self.loss(answers, truths)

    def _answer(self, batch: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        return self.network(*batch[:-1]), batch[-1]

    def after_step(self, steps_done: int) -> None:
        epoch, into_epoch = divmod(steps_done, self.batches.per_epoch)
        if self.stopped or into_epoch or not self.patience:
            return
        with evaluating(self.network):
            loss = self.loss(*self._answer(self.validation)).item()
        if loss < self._best_loss:
            self._best_loss, self._best_epoch = loss, epoch
            self._best_weights = {k: v.clone() for k, v in self.network.state_dict().items()}
        self.stopped = epoch - self._best_epoch >= self.patience or epoch >= self.max_epochs
        if self.stopped and self._best_weights:
            self.network.load_state_dict(self._best_weights)

    def state_dict(self) -> State:
        best = self._best_weights or self.network.state_dict()  # a stand-in until there is a best
        return {
            "batches": self.batches.state_dict(),
            "stopped": self.stopped,
            "best_loss": self._best_loss,
            "best_epoch": self._best_epoch,
            "best_weights": best if self.patience else {},
        }

    def load_state_dict(self, state: State) -> None:
        self.batches.load_state_dict(state["batches"])
        self.stopped, self._best_loss = state["stopped"], state["best_loss"]
        self._best_epoch = state["best_epoch"]
        self._best_weights = state["best_weights"] if self._best_epoch else {}
