"""The modules that a user's unit imports from its own folder, and whether it needs more."""

import ast
import importlib
import re
import sys
from contextlib import suppress
from pathlib import Path

# Libraries that take nothing from outside the code, except through the names below.
_SELF_CONTAINED = re.compile(
    r"(torch|numpy|math|cmath|random|typing|abc|dataclasses|enum|collections|functools|itertools"
    r"|operator|copy|__future__|arithnet\.nn)(\..*)?"
)
_READING = re.compile(r"open|load(?!_state)|file|fromtxt|regex|memmap|hub|source|environ", re.I)
_READING_BUILTINS = ("input", "eval", "exec", "__import__")

_added_folders: list[Path] = []  # to sys.path: none, or the last unit's


def import_from(folder: Path) -> None:
    """Let a unit import from its folder, and forget what was imported from the last unit's."""
    for earlier in _added_folders:
        sys.path[:] = [each for each in sys.path if each != str(earlier)]
        for name, module in sys.modules.copy().items():  # another thread may be importing
            if _is_from(earlier, name, module):
                del sys.modules[name]
    _added_folders.clear()
    if str(folder) not in sys.path:
        _added_folders.append(folder)
        sys.path.append(str(folder))  # last, so that a torch.py there hides nothing
    importlib.invalidate_caches()


def _is_from(folder: Path, name: str, module: object) -> bool:
    """Whether a module was found in `folder`: as name.py, or in a package of that name."""
    spec, package = getattr(module, "__dict__", {}).get("__spec__"), name.partition(".")[0]
    if spec is None or package == "arithnet":
        return False
    if spec.origin is None:  # a folder with no __init__.py
        return (folder / package).is_dir()
    if not spec.origin.startswith(str(folder)):  # first, as thousands of paths are slow to compare
        return False
    top = folder / package
    return Path(spec.origin) == top.with_suffix(".py") or Path(spec.origin).is_relative_to(top)


def sources_of(path: Path) -> dict[Path, bytes]:
    """A file's content, and that of each file beside it or package below it that it imports."""
    sources: dict[Path, bytes] = {}
    waiting = [path]
    while waiting:
        if (file := waiting.pop()) in sources:
            continue
        with suppress(OSError, SyntaxError, ValueError):  # loading it will say what is wrong
            sources[file] = file.read_bytes()
            packages = {name.partition(".")[0] for name in _imported_names(sources[file])}
            for name in sorted(packages - {"arithnet", ""}):
                waiting += [path.parent / f"{name}.py", *sorted((path.parent / name).rglob("*.py"))]
    return sources


def is_self_contained(path: Path) -> bool:
    """Whether `sources_of` is all that a unit depends on: it reads no file, clock or variable."""
    sources = sources_of(path)
    own = {file.relative_to(path.parent).parts[0].removesuffix(".py") for file in sources} | {""}
    try:
        return not any(map(_may_read, sources.values())) and all(
            _SELF_CONTAINED.fullmatch(name) or name.partition(".")[0] in own
            for source in sources.values()
            for name in _imported_names(source)
        )
    except (SyntaxError, ValueError):
        return False


def _may_read(source: bytes) -> bool:
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Call(ast.Name(name)) if name in _READING_BUILTINS:
                return True
            case ast.Name(name) | ast.Attribute(_, name) | ast.alias(name) if _READING.search(name):
                return True
    return False


def _imported_names(source: bytes) -> set[str]:
    """Dotted names, such as "torch.nn". A relative import's start with a dot."""
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [each.name for each in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{'.' * node.level}{node.module or ''}.{each.name}" for each in node.names]
    return set(names)
