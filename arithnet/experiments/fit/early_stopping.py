"""Early stopping: remember the weights that did best on the validation rows, and end with those."""

import math

import torch
from torch import Tensor, nn
from torch.nn.utils import parameters_to_vector

CHECKS = 150


class EarlyStopping(nn.Module):
    """Keeps a network's best weights so far, in buffers, so that they are saved with the run."""

    best_weights: Tensor
    best_loss: Tensor
    best_step: Tensor
    history: Tensor  # (checks, 3): the step, the training loss and the validation loss

    def __init__(self, network: nn.Module, steps: int) -> None:
        super().__init__()
        self._steps, self._checks = steps, min(steps, CHECKS)
        self.register_buffer("best_weights", parameters_to_vector(network.parameters()).detach())
        self.register_buffer("best_loss", torch.tensor(math.inf))
        self.register_buffer("best_step", torch.tensor(0.0))
        self.register_buffer("history", torch.zeros(self._checks, 3))

    def is_due(self, step: int) -> bool:
        return self._checks_by(step) > self._checks_by(step - 1)

    def record(self, network: nn.Module, step: int, training: Tensor, validation: Tensor) -> None:
        now = torch.full_like(validation, step)
        self.history[self._checks_by(step) - 1] = torch.stack([now, training, validation])
        is_better = validation < self.best_loss  # stays on the device, so that a GPU need not wait
        for best, latest in (
            (self.best_weights, parameters_to_vector(network.parameters())),
            (self.best_loss, validation),
            (self.best_step, now),
        ):
            best.copy_(torch.where(is_better, latest, best))

    def restore_best(self, network: nn.Module) -> None:
        tensors = list(network.parameters())
        parts = torch.split(self.best_weights, [each.numel() for each in tensors])
        for tensor, part in zip(tensors, parts, strict=True):
            tensor.copy_(part.view_as(tensor))

    def _checks_by(self, step: int) -> int:
        return step * self._checks // self._steps
