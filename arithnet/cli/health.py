"""What `arithnet doctor` looks at."""

import platform
import shutil
import sys
from collections.abc import Iterator
from importlib import metadata
from typing import NamedTuple

from arithnet import __version__
from arithnet.errors import ArithnetError, cause_of, one_line
from arithnet.runs.checkpoint import load
from arithnet.runs.shipped import SHIPPED_MODELS, shipped_path
from arithnet.storage.atomic import check_writable
from arithnet.storage.paths import data_folder, exists
from arithnet.training.device import available_devices, cuda_advice, passed_over, torch_advice
from arithnet.tui import MIN_SIZE

PACKAGES = ("torch", "numpy", "safetensors", "textual", "rich", "plotext", "click", "psutil")


class Check(NamedTuple):
    """One line of `arithnet doctor`."""

    level: str  # ok, note, or problem
    subject: str
    found: str
    advice: str = ""


def check_everything() -> Iterator[Check]:
    yield Check("ok", "arithnet", __version__)
    yield Check("ok", "Python", f"{platform.python_version()} on {platform.system()}")
    yield from map(_package, PACKAGES)
    yield _device()
    yield from _terminal()
    yield _checkpoints()
    yield _data_folder()


def _package(name: str) -> Check:
    try:
        version = metadata.version(name)
    except metadata.PackageNotFoundError as error:
        advice = torch_advice(error) if name == "torch" else f"Run: python -m pip install {name}"
        return Check("problem", name, "not installed", advice)
    if name == "plotext" and not version.startswith("5."):
        return Check("problem", name, version, 'Run: python -m pip install "plotext<6"')
    return Check("ok", name, version)


def _device() -> Check:
    try:
        devices = available_devices()
    except ArithnetError as error:
        return Check("problem", "device", "none", one_line(error))
    if notes := passed_over("auto"):
        return Check("note", "device", notes[0], cuda_advice() if "cuda" in devices else "")
    found = f"auto means {devices[0]} (available: {', '.join(devices)})"
    if "cuda" not in devices and shutil.which("nvidia-smi"):
        return Check("note", "device", found, cuda_advice())
    return Check("ok", "device", found)


def _terminal() -> Iterator[Check]:
    from rich.console import Console

    console = Console()
    if not (sys.stdout.isatty() and sys.stdin and sys.stdin.isatty()):
        yield Check("note", "terminal", "none", "'arithnet tui' needs one; the rest does not.")
    else:
        colours = "no colour" if console.no_color else console.color_system or "no colour"
        found = f"{console.width} by {console.height}, {colours}"
        fits = all(has >= needs for has, needs in zip(console.size, MIN_SIZE, strict=True))
        advice = "" if fits else "The app needs {} by {}: enlarge the window.".format(*MIN_SIZE)
        yield Check("ok" if fits else "note", "terminal", found, advice)
    if console.encoding.startswith("utf"):
        yield Check("ok", "braille", "⣀⠤⠒⠉", "If that is not a rising line of dots, use --ascii.")
    else:
        advice = "Charts use ASCII. Set PYTHONUTF8=1 for finer ones."
        yield Check("note", "braille", f"not in the encoding {console.encoding}", advice)


def _checkpoints() -> Check:
    names = [model.file for model in SHIPPED_MODELS.values()]
    try:
        for name in names:
            load(shipped_path(name))
    except ArithnetError as error:
        return Check("problem", "checkpoints", cause_of(error), "Run: arithnet rebuild")
    return Check("ok", "checkpoints", ", ".join(names))


def _data_folder() -> Check:
    folder = data_folder().absolute()
    nearest = next(each for each in (folder, *folder.parents) if exists(each))
    try:
        check_writable(nearest / "doctor")
    except ArithnetError:
        advice = (
            "Preferences will not be kept. Set ARITHNET_HOME to a folder that you can write to."
        )
        return Check("note", "data folder", f"{folder} is not writable", advice)
    return Check("ok", "data folder", str(folder))
