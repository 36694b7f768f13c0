"""Train and eval modes, and torch's global random numbers, which dropout draws from."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import nn

GPUS = ("cuda", "mps")


@contextmanager
def evaluating(model: nn.Module) -> Iterator[None]:
    """Eval mode, with no gradients, and no warnings about a diverged network's numbers."""
    was_training = model.training
    model.eval()
    try:
        with torch.no_grad(), np.errstate(all="ignore"):
            yield
    finally:
        model.train(was_training)


@contextmanager
def keeping_global_rng(device: torch.device) -> Iterator[None]:
    """Put torch's global generators back afterwards, as if nothing had drawn from them."""
    owners: list[Any] = [torch]
    if device.type in GPUS:
        owners.append(torch.get_device_module(device))
    states = [each.get_rng_state() for each in owners]
    try:
        yield
    finally:
        for owner, state in zip(owners, states, strict=True):
            owner.set_rng_state(state)


def seed_global_rng(seed: int, device: torch.device) -> None:
    """Seed the CPU's and this device's generators. `torch.manual_seed` is slow."""
    torch.default_generator.manual_seed(seed)
    if device.type in GPUS:
        torch.get_device_module(device).manual_seed(seed)
