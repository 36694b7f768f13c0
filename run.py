"""Set arithnet up in .venv, if that is not done yet, and run it. Needs only Python 3.11 or later.

python run.py                  the app
python run.py test             the tests; further words go to pytest, such as -m slow
python run.py fizzbuzz 1 100   any other arithnet command
"""

import hashlib
import os
import platform
import shlex
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TESTED_TORCH = ("2.13.0", "2.11.0")  # a Mac needs macOS 14 for the first
LAST_PYTHON = (3, 14)  # the last that those are built for
ANY_TORCH = "torch>=2.11,<2.17"  # as in pyproject.toml
TORCH_INDEX = "https://download.pytorch.org/whl/"


def succeeds(*command: object, quiet: bool = False) -> bool:
    """Output goes to standard error: standard output is for arithnet's results."""
    output = subprocess.DEVNULL if quiet else sys.stderr
    return subprocess.call([str(word) for word in command], stdout=output, stderr=output) == 0


def pip_install(python: Path, *arguments: object) -> bool:
    return succeeds(python, "-m", "pip", "install", "--disable-pip-version-check", *arguments)


def nvidia_card() -> "tuple[float, int]":
    """The first card's compute capability and its driver's major version, or else zeros."""
    words = ["nvidia-smi", "--query-gpu=compute_cap,driver_version", "--format=csv,noheader"]
    try:
        found = subprocess.check_output(words, stderr=subprocess.DEVNULL, timeout=60)
        generation, driver = found.splitlines()[0].split(b",")
        return float(generation), int(driver.split(b".")[0])
    except (OSError, subprocess.SubprocessError, ValueError, IndexError):
        return 0, 0


def torch_flavours(built_for: str, generation: float, driver: int) -> "list[str]":
    """The builds of torch that run with this card and driver, the best first.

    CUDA 13 needs driver 580 and a card from 7.5 on. CUDA 12 needs driver 525, and its 12.6 covers
    the cards from 5 to 9.
    """
    if generation < 5 or driver < 525 or built_for == "win-arm64":
        return ["cpu"]
    if generation >= 7.5 and driver >= 580:
        return ["cu130", "cpu"]
    return ["cu128" if generation >= 10 else "cu126", "cpu"]


def torch_requests(built_for: str, flavour: str, version: "tuple[int, int]") -> "list[list[str]]":
    """The ways to ask pip for one build of torch, the best first."""
    is_linux, is_windows = built_for.startswith("linux"), built_for.startswith("win")
    is_on_pypi = flavour == ("cu130" if is_linux else "cpu") and built_for != "win-arm64"
    # Not --index-url: pip 23 rejects that index's copies of the packages that torch needs. Those
    # come from PyPI, along with arithnet.
    page = ["--no-deps", "--find-links", f"{TORCH_INDEX}{flavour}/torch/", "--retries", "2"]
    if version > LAST_PYTHON:
        return [[ANY_TORCH] if is_on_pypi else [ANY_TORCH, "--no-index", *page]]
    # 2.13.0 has no CUDA 12.8 build, and on Windows its file names are too long for most folders.
    versions = TESTED_TORCH[1:] if is_windows or flavour == "cu128" else TESTED_TORCH
    # With a label such as +cpu, PyPI's build can never stand in for the one that is wanted.
    return [
        [f"torch=={each}"] if is_on_pypi else [f"torch=={each}+{flavour}", *page]
        for each in versions
    ]


def torch_exists(built_for: str, machine: str, version: "tuple[int, int]") -> bool:
    """Whether there is a torch for this Python. There is none for an Intel Mac, or for 32 bits."""
    if built_for == "win-arm64":
        return version < (3, 14)
    is_intel_mac = built_for.startswith("macosx") and machine == "x86_64"
    return not (is_intel_mac or built_for.endswith(("win32", "i686", "armv7l")))


def agrees(question: str) -> bool:
    """Ask at a terminal. With none, the answer is no."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def install_torch(python: Path) -> bool:
    if succeeds(python, "-m", "pip", "show", "torch", quiet=True):
        return True
    built_for, version = sysconfig.get_platform(), sys.version_info[:2]
    if version > LAST_PYTHON:
        print("No tested torch fits this Python, so a newer one is taken.", file=sys.stderr)
    for flavour in torch_flavours(built_for, *nvidia_card()):
        if any(pip_install(python, *each) for each in torch_requests(built_for, flavour, version)):
            return True
    if not built_for.startswith("linux"):
        return False
    (from_pypi,) = torch_requests(built_for, "cu130", version)[0]
    print(
        f"The CPU build of torch did not install from {TORCH_INDEX}. If that site is blocked, "
        "PyPI's build also works, but it brings 5 GB of CUDA. To take it:\n"
        f"{shlex.join([str(python), '-m', 'pip', 'install', from_pypi])}",
        file=sys.stderr,
    )
    return agrees("Take it now?") and pip_install(python, from_pypi)


def install_without_torch(python: Path, extras: "list[str]") -> bool:
    import tomllib

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    needs = project["dependencies"] + [
        each for extra in extras for each in project["optional-dependencies"][extra]
    ]
    needs = [each for each in needs if not each.startswith(("torch", "arithnet"))]
    print(
        "Without torch, nothing can be trained here. Cards, Latent, the Playground, fizzbuzz, calc "
        "and grading work, and so does joining a served class.",
        file=sys.stderr,
    )
    return pip_install(python, *needs) and pip_install(python, "--no-deps", "-e", ROOT)


def set_up(for_tests: bool) -> None:
    # The folder is part of the mark because an editable install breaks when it is moved.
    state = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    marks = [VENV / f"ready-{state[:12]}-{kind}" for kind in ("tests", "app")]
    if PYTHON.exists() and any(mark.exists() for mark in marks[: 1 if for_tests else 2]):
        return
    print(f"Setting up in {VENV}. This takes a few minutes, once.", file=sys.stderr, flush=True)
    has_pip = PYTHON.exists() and succeeds(PYTHON, "-m", "pip", "--version", quiet=True)
    if not has_pip and not succeeds(sys.executable, "-m", "venv", VENV):
        sys.exit("Python could not make a virtual environment. On Debian, install python3-venv.")
    extras = ["serve", "dev"] if for_tests else ["serve"]
    if not torch_exists(sysconfig.get_platform(), platform.machine(), sys.version_info[:2]):
        hint = f" To train, delete {VENV} and use a 64-bit Python 3.13." if os.name == "nt" else ""
        print(f"There is no torch for this Python.{hint}", file=sys.stderr)
        is_done = install_without_torch(PYTHON, extras)
    elif install_torch(PYTHON):
        is_done = pip_install(PYTHON, "-e", f"{ROOT}[{','.join(extras)}]")
    else:
        print(f"To try torch again, delete {VENV}.", file=sys.stderr)
        is_done = not for_tests and install_without_torch(PYTHON, extras)
    if not is_done:
        sys.exit("The set-up failed; pip's reason is above. Run this again to retry.")
    marks[0 if for_tests else 1].touch()


def main(words: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"arithnet needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    testing = words[:1] == ["test"]
    set_up(testing)
    if testing:
        os.chdir(ROOT)
        # The tests start arithnet a hundred times, and each start would compile it again.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        # Four processes keep two cores busy, since tests of the app often wait.
        options = ["-n=4", "--dist=worksteal", "-m", "not slow"]
        command = [str(PYTHON), "-m", "pytest", *options, *words[1:]]
    else:
        command = [str(PYTHON), "-P", "-m", "arithnet", *(words or ["tui"])]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda number, frame: None)  # Ctrl-C is for the child
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
