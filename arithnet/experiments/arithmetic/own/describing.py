"""A description of everything that a value holds, to tell later whether any of it has changed."""

import sys
import weakref
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn


def describe(value: object, apart_from: Iterable[object] = ()) -> object:
    """Equal for two moments only if nothing in `value` differs. Trained weights do not count.

    It follows the user's classes and functions to their variables, and stops at a library's.
    """
    seen = {id(each): each for each in apart_from}  # holding each, so that its id is not reused

    def walk(value: Any) -> object:
        if value is None or isinstance(value, int | float | complex | str | bytes):
            return repr(value)
        if id(value) in seen:
            return None
        seen[id(value)] = value
        return [walk(part) for part in _parts(value)]

    try:
        return walk(value)
    except Exception:  # there is no looking inside it, so it may always have changed
        return object()


def _parts(value: Any) -> Iterable[object]:
    match value:
        case nn.Parameter():
            return [value.requires_grad, value._backward_hooks]
        case Tensor():
            return [value.numpy(force=True)]
        case np.ndarray() if not value.dtype.hasobject:
            return [value.tobytes()]
        case dict():
            return [*value, *value.values()]
        case list() | tuple() | set() | frozenset():
            return value
        case type() | FunctionType() | ModuleType():
            return [str(value), *([] if _is_a_librarys(value) else _variables(value))]
        case property():
            return [value.fget, value.fset]
        case staticmethod() | classmethod():
            return [value.__func__]
        case weakref.ref() | np.ufunc() | torch.jit.ScriptFunction():  # none has any state
            return []
    # What `copy` would take from it, such as the state of a random generator.
    return [list(part) if isinstance(part, Iterator) else part for part in value.__reduce_ex__(4)]


def _variables(owner: type | FunctionType | ModuleType) -> list[object]:
    found = [value for name, value in vars(owner).items() if not _is_pythons_own(name, value)]
    if isinstance(owner, type):
        found += owner.__bases__
    if isinstance(owner, FunctionType):
        found += [owner.__globals__.get(name) for name in _names_in(owner.__code__)]
        found += [cell.cell_contents for cell in owner.__closure__ or ()]
        found += [owner.__defaults__, owner.__kwdefaults__]
    return found


def _is_pythons_own(name: str, value: object) -> bool:
    return name.startswith(("__", "_abc_")) and not isinstance(value, FunctionType)


def _names_in(code: CodeType) -> list[str]:
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return [*code.co_names, *(name for each in inner for name in _names_in(each))]


def _is_a_librarys(owner: type | FunctionType | ModuleType) -> bool:
    name = owner.__name__ if isinstance(owner, ModuleType) else owner.__module__
    package = str(name).partition(".")[0]
    folders = Path(getattr(sys.modules.get(package), "__file__", None) or "").parts
    is_installed = "site-packages" in folders or "dist-packages" in folders
    return is_installed or package in sys.stdlib_module_names or package == "arithnet"
