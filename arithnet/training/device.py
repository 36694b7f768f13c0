"""Which device a run trains on, and whether it fits there."""

import platform
import sys
import sysconfig
import warnings
from functools import cache
from typing import TYPE_CHECKING

from arithnet.errors import ArithnetError, quote
from arithnet.text.parsing import choose

if TYPE_CHECKING:
    import torch

DEVICES = ("auto", "cpu", "cuda", "mps")
SET_UP_AGAIN = "delete the clone's .venv and use run.py, or see docs/install.md"


def require_torch() -> None:
    try:
        import torch  # noqa: F401
    except (ImportError, OSError) as error:
        raise ArithnetError(
            f"This needs torch, which does not load here: {quote(error)}.\n{torch_advice(error)}"
        ) from error


def torch_advice(error: Exception) -> str:
    """What to do about an error in importing torch."""
    built_for = sysconfig.get_platform()
    if built_for.startswith("win") and not isinstance(error, ModuleNotFoundError):
        # pip does not bring the C++ libraries that torch's DLLs need.
        processor = "arm64" if built_for == "win-arm64" else "x64"
        return (
            "Install or update Microsoft's Visual C++ Redistributable: "
            f"https://aka.ms/vs/17/release/vc_redist.{processor}.exe"
        )
    if built_for.startswith("macosx") and platform.machine() == "x86_64":
        return "There is none for an Intel Mac's Python. Join a class that another computer serves."
    if built_for == "win32" or (built_for == "win-arm64" and sys.version_info >= (3, 14)):
        return "There is none for this Python. Set arithnet up again with a 64-bit Python 3.13."
    return f"To get the build for this computer, {SET_UP_AGAIN}."


def cuda_advice() -> str:
    """What to do about an NVIDIA card that torch does not use."""
    import torch

    if torch.version.cuda is None:
        return f"This torch is built for the CPU alone. To use the NVIDIA card, {SET_UP_AGAIN}."
    return (
        f"This torch is built for CUDA {torch.version.cuda}, which does not run with this NVIDIA "
        f"card or driver. To get a build that does, {SET_UP_AGAIN}."
    )


def available_devices() -> list[str]:
    """The devices that torch can use here, the best first."""
    require_torch()
    import torch

    found = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    return [*(name for name, present in found.items() if present), "cpu"]


@cache
def fault_of(device: str) -> str:
    """Why one small sum fails on a device, if it does. A build of torch may not fit the card."""
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):
            torch.ones(2, device=device).sum().item()
    except (RuntimeError, AssertionError) as error:  # the latter is torch's "not compiled with"
        return f"torch {torch.__version__} cannot use the device '{device}': {quote(error)}."
    return ""


def pick_device(name: str) -> "torch.device":
    require_torch()
    import torch

    name = choose(name, DEVICES, "device")
    available = available_devices()
    if name == "auto":
        return torch.device(next(each for each in available if not fault_of(each)))
    if name not in available:
        raise ArithnetError(
            f"The device '{name}' is not available: torch {torch.__version__} finds only "
            f"{' and '.join(available)} here.\nUse --device auto, or run 'arithnet doctor'."
        )
    if fault := fault_of(name):
        raise ArithnetError(f"{fault}\nUse --device cpu, or run 'arithnet doctor'.")
    return torch.device(name)


def passed_over(asked: str) -> list[str]:
    """A note for each GPU that `auto` leaves unused because it does not work."""
    faults = filter(None, map(fault_of, available_devices())) if asked == "auto" else ()
    return [f"{fault} The CPU is used instead." for fault in faults]


def prepare_process() -> None:
    import torch

    # Sums round differently when split among threads, and networks this small gain nothing by it.
    torch.set_num_threads(1)
    # Once it has freed a block this large, glibc keeps freed memory instead of handing it back
    # to the system, to be faulted in again at every step. Elsewhere this does nothing.
    torch.empty(30_000_000, dtype=torch.uint8)


def free_memory() -> int:
    """The bytes that this process can still take."""
    import psutil

    free = psutil.virtual_memory().available
    if sys.platform == "linux":
        process = psutil.Process()
        ceiling, _ = process.rlimit(psutil.RLIMIT_AS)  # set by ulimit -v
        if ceiling != psutil.RLIM_INFINITY:
            free = min(free, ceiling - process.memory_info().vms)
    return int(free)


def check_fits(needed: int, device: "torch.device") -> None:
    import torch

    free = torch.cuda.mem_get_info(device)[0] if device.type == "cuda" else free_memory()
    if needed > free:
        raise ArithnetError(
            f"This run needs about {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is "
            "free. Choose a smaller network or less data."
        )
