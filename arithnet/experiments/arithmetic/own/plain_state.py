"""What a user's unit remembers outside its parameters, such as a counter of its steps."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from arithnet.experiments.arithmetic.own.describing import describe

Arrays = dict[str, NDArray[Any]]  # by "kind/attribute"

OUTSIDE = "a global or class variable"
_EVERY_MODULES = frozenset(vars(nn.Module()))
_NOTHING = np.zeros(0, np.uint8)


class PlainState:
    """The changes in a unit from now on. Those that a checkpoint cannot hold are `lost`."""

    def __init__(self, unit: nn.Module) -> None:
        self._unit = unit
        self._at_start = self._descriptions()
        self.lost: list[str] = []  # in the checkpoint that it was restored from

    def changed(self) -> list[str]:
        before, now = self._at_start, self._descriptions()
        return [name for name in before | now if before.get(name, ()) != now.get(name, ())]

    def to_arrays(self) -> Arrays:
        now = _attributes(self._unit)
        arrays = {"checked/": _NOTHING} | {f"lost/{name}": _NOTHING for name in self.lost}
        for name in self.changed():
            kind, array = _encode(now[name]) if name in now else ("lost", _NOTHING)
            arrays[f"{kind}/{name}"] = array
        return arrays

    def restore(self, arrays: Mapping[str, NDArray[Any]], device: torch.device) -> None:
        """Undo `to_arrays`, once the weights are in place."""
        now = _attributes(self._unit)
        for key, array in arrays.items():
            kind, _, name = key.partition("/")
            if kind == "lost":
                self.lost.append(name)
            elif kind != "checked":
                value = _decode(kind, array, device)
                # One that is right already may be a view of the weights, and must stay one.
                if name not in now or describe(value) != describe(now[name]):
                    self._restore(name, value, is_new=name not in now)

    def _restore(self, name: str, value: object, is_new: bool) -> None:
        path, _, attribute = name.rpartition(".")
        try:
            module = self._unit.get_submodule(path)
            if is_new and getattr(module, attribute, None) is not None:
                raise AttributeError(attribute)  # it is a method or a layer now
            setattr(module, attribute, value)
        except (AttributeError, TypeError):
            self.lost.append(name)

    def _descriptions(self) -> dict[str, object]:
        modules = list(self._unit.modules())
        hooks = [v for each in modules for k, v in vars(each).items() if k.endswith("hooks")]
        outside = [*map(type, modules), *hooks, *self._unit.parameters()]
        values = _attributes(self._unit) | {OUTSIDE: outside}
        return {name: describe(value, apart_from=modules) for name, value in values.items()}


@contextmanager
def keeping_attributes(unit: nn.Module) -> Iterator[None]:
    """Within this the unit has copies of its attributes, so that being scored cannot change it."""
    before = [(module, _own_attributes(module)) for module in unit.modules()]
    try:
        for module, attributes in before:
            for name, value in attributes.items():
                setattr(module, name, _copied(value))
        yield
    finally:
        for module, attributes in before:
            for name in _own_attributes(module).keys() - attributes.keys():
                setattr(module, name, None)  # as a buffer was, if this is one
                vars(module).pop(name, None)
            for name, value in attributes.items():
                setattr(module, name, value)


def _own_attributes(module: nn.Module) -> dict[str, object]:
    plain = {name: value for name, value in vars(module).items() if name not in _EVERY_MODULES}
    return plain | dict(module.named_buffers(recurse=False))


def _attributes(unit: nn.Module) -> dict[str, object]:
    return {
        f"{path}.{name}".removeprefix("."): value
        for path, module in unit.named_modules()
        for name, value in _own_attributes(module).items()
    }


def _copied(value: Any) -> Any:
    if type(value) is list:
        return [*map(_copied, value)]
    if type(value) is dict:
        return {key: _copied(each) for key, each in value.items()}
    if type(value) is Tensor:
        return value.clone()
    return value.copy() if isinstance(value, np.ndarray) else value


def _encode(value: Any) -> tuple[str, NDArray[Any]]:
    """A value's kind and its array. The kind is "lost" unless it would come back exactly."""
    with suppress(TypeError, ValueError, RuntimeError):
        if type(value) is Tensor:
            kind, array = "tensor", value.numpy(force=True).copy()
        elif isinstance(value, np.ndarray | np.generic):
            kind, array = "array" if isinstance(value, np.ndarray) else "scalar", np.array(value)
        else:
            kind, array = "json", np.frombuffer(json.dumps(value).encode(), np.uint8)
        if kind == "json" and repr(json.loads(array.tobytes())) != repr(value):
            raise ValueError("JSON would change it, as it turns a tuple into a list")
        if array.dtype.kind in "biuf":
            return kind, array
    return "lost", _NOTHING


def _decode(kind: str, array: NDArray[Any], device: torch.device) -> object:
    if kind == "json":
        return json.loads(array.tobytes())
    if kind == "tensor":
        return torch.tensor(array, device=device)
    return array[()] if kind == "scalar" else array.copy()
