"""Set arithnet up in .venv, if that is not done yet, and run it. Needs only Python 3.11 or later.

python run.py                  the app
python run.py test             the tests; further words go to pytest
python run.py fizzbuzz 1 100   any other arithnet command
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TORCH = "torch==2.13.0"
TORCH_INDEX = "https://download.pytorch.org/whl/"


def succeeds(*command: object, quiet: bool = False) -> bool:
    """Output goes to standard error: standard output is for arithnet's results."""
    output = subprocess.DEVNULL if quiet else sys.stderr
    return subprocess.call([str(word) for word in command], stdout=output, stderr=output) == 0


def pip_install(python: Path, *arguments: object) -> bool:
    return succeeds(python, "-m", "pip", "install", "--disable-pip-version-check", *arguments)


def reachable(url: str) -> bool:
    try:
        with urllib.request.urlopen(url, timeout=4):
            return True
    except OSError:
        return False


def torch_flavour() -> "str | None":
    """PyPI's torch brings gigabytes of CUDA on Linux, and none on Windows. None: it will do."""
    has_nvidia = shutil.which("nvidia-smi") is not None and succeeds("nvidia-smi", "-L", quiet=True)
    if os.name == "nt":
        return "cu126" if has_nvidia else None
    return "cpu" if sys.platform == "linux" and not has_nvidia else None


def install_torch(python: Path) -> bool:
    if succeeds(python, "-m", "pip", "show", "torch", quiet=True):
        return True
    flavour = torch_flavour()
    if flavour and reachable(f"{TORCH_INDEX}{flavour}/torch/"):  # noqa: SIM102
        if pip_install(python, TORCH, "--index-url", TORCH_INDEX + flavour):
            return True
    return pip_install(python, TORCH)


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
    package = f"{ROOT}[{'dev' if for_tests else 'serve'}]"
    if not (install_torch(PYTHON) and pip_install(PYTHON, "-e", package)):
        sys.exit("The set-up failed; pip's reason is above. Run this again to retry.")
    marks[0 if for_tests else 1].touch()


def main(words: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"arithnet needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    testing = words[:1] == ["test"]
    set_up(testing)
    if testing:
        os.chdir(ROOT)
        command = [str(PYTHON), "-m", "pytest", "-n=2", "--dist=worksteal", *words[1:]]
    else:
        command = [str(PYTHON), "-P", "-m", "arithnet", *(words or ["tui"])]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda number, frame: None)  # Ctrl-C is for the child
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
