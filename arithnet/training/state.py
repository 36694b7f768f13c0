"""Training state: what a stopped run needs, besides its weights, to go on exactly as it would."""

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

State = dict[str, Any]  # nested; the leaves are tensors, arrays and numbers


class Stateful(Protocol):
    """Anything with state to save, as a torch module has. Its keys and shapes never change."""

    def state_dict(self) -> State: ...

    def load_state_dict(self, state: State, /) -> object: ...


def flatten(state: State, prefix: str = "") -> dict[str, NDArray[Any]]:
    """A copy of each leaf as an array, under a dotted name."""
    arrays: dict[str, NDArray[Any]] = {}
    for key, value in state.items():
        if isinstance(value, Mapping):
            arrays |= flatten(dict(value), f"{prefix}{key}.")
        else:
            leaf = value.detach().cpu().numpy() if isinstance(value, Tensor) else value
            arrays[f"{prefix}{key}"] = np.array(leaf)
    return arrays


def unflatten(arrays: Mapping[str, NDArray[Any]], like: State, prefix: str = "") -> State:
    """Undo `flatten`, given a state of the same form. A ValueError names what does not fit."""
    state: State = {}
    for key, value in like.items():
        name = f"{prefix}{key}"
        if isinstance(value, Mapping):
            state[key] = unflatten(arrays, dict(value), f"{name}.")
        elif name not in arrays or arrays[name].shape != tuple(np.shape(value)):
            raise ValueError(f"{name} is missing or has the wrong shape")
        elif isinstance(value, Tensor):
            state[key] = torch.tensor(arrays[name]).to(value)
        elif isinstance(value, np.ndarray):
            state[key] = arrays[name].astype(value.dtype)
        else:
            state[key] = type(value)(arrays[name].item())
    return state
