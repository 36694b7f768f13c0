"""What `arithnet doctor` looks at."""

import platform
import shutil
import sys
from collections.abc import Iterator
from importlib import metadata
from typing import NamedTuple

from arithnet import __version__
from arithnet.checkpoint import load, shipped_path
from arithnet.errors import ArithnetError, one_line
from arithnet.experiments.shipped import shipped_recipes
from arithnet.storage.atomic import check_writable
from arithnet.storage.paths import data_folder, exists
from arithnet.training.device import available_devices
from arithnet.tui import SMALLEST_SIZE

PACKAGES = ("torch", "numpy", "safetensors", "textual", "rich", "plotext", "click", "psutil")


class Finding(NamedTuple):
    level: str  # ok, note, or problem
    subject: str
    found: str
    advice: str = ""


def check_everything() -> Iterator[Finding]:
    yield Finding("ok", "arithnet", __version__)
    yield Finding("ok", "Python", f"{platform.python_version()} on {platform.system()}")
    yield from map(_package, PACKAGES)
    yield _device()
    yield from _terminal()
    yield _checkpoints()
    yield _data_folder()


def _package(name: str) -> Finding:
    try:
        version = metadata.version(name)
    except metadata.PackageNotFoundError:
        return Finding("problem", name, "not installed", f"Run: python -m pip install {name}")
    if name == "plotext" and not version.startswith("5."):
        return Finding("problem", name, version, 'Run: python -m pip install "plotext<6"')
    return Finding("ok", name, version)


def _device() -> Finding:
    try:
        devices = available_devices()
    except ArithnetError as error:
        return Finding("problem", "device", "none", one_line(error))
    found = f"auto means {devices[0]} (available: {', '.join(devices)})"
    if "cuda" not in devices and shutil.which("nvidia-smi"):
        advice = (
            "There is an NVIDIA driver that this torch cannot use. pytorch.org has CUDA builds."
        )
        return Finding("note", "device", found, advice)
    return Finding("ok", "device", found)


def _terminal() -> Iterator[Finding]:
    from rich.console import Console

    console = Console()
    if not (sys.stdout.isatty() and sys.stdin and sys.stdin.isatty()):
        yield Finding("note", "terminal", "none", "'arithnet tui' needs one; the rest does not.")
    else:
        colours = "no colour" if console.no_color else console.color_system or "no colour"
        found = f"{console.width} by {console.height}, {colours}"
        fits = all(has >= needs for has, needs in zip(console.size, SMALLEST_SIZE, strict=True))
        advice = (
            "" if fits else "The app needs {} by {}: enlarge the window.".format(*SMALLEST_SIZE)
        )
        yield Finding("ok" if fits else "note", "terminal", found, advice)
    if console.encoding.startswith("utf"):
        yield Finding("ok", "braille", "⣀⠤⠒⠉", "If that is not a rising line of dots, use --ascii.")
    else:
        advice = "Charts use ASCII. Set PYTHONUTF8=1 for finer ones."
        yield Finding("note", "braille", f"not in the encoding {console.encoding}", advice)


def _checkpoints() -> Finding:
    try:
        names = [load(shipped_path(name)).recipe.experiment for name in shipped_recipes()]
    except ArithnetError as error:
        return Finding(
            "problem", "checkpoints", str(error).splitlines()[0], "Run: arithnet rebuild"
        )
    return Finding("ok", "checkpoints", ", ".join(names))


def _data_folder() -> Finding:
    folder = data_folder().absolute()
    nearest = next(each for each in (folder, *folder.parents) if exists(each))
    try:
        check_writable(nearest / "doctor")
    except ArithnetError:
        advice = (
            "Preferences will not be kept. Set ARITHNET_HOME to a folder that you can write to."
        )
        return Finding("note", "data folder", f"{folder} is not writable", advice)
    return Finding("ok", "data folder", str(folder))
