"""Set arithnet up in .venv, if that is not done yet, and run it. Needs only Python 3.11 or later.

python run.py                  the app
python run.py test             the tests; further words go to pytest
python run.py fizzbuzz 1 100   any other arithnet command
"""

import hashlib
import os
import platform
import shutil
import signal
import subprocess
import sys
import sysconfig
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TESTED_TORCH, ANY_TORCH = "torch==2.13.0", "torch>=2.11"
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


def gpu_generation() -> "float | None":
    """The first NVIDIA card's compute capability, if there is a card."""
    if not (shutil.which("nvidia-smi") and succeeds("nvidia-smi", "-L", quiet=True)):
        return None
    words = ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]
    try:
        return float(subprocess.check_output(words).split()[0])
    except (subprocess.SubprocessError, ValueError, IndexError):  # a driver too old to say
        return 0.0


def torch_flavour(system: str, generation: "float | None") -> "str | None":
    """The build to take from PyTorch's own index, or None if PyPI's will do.

    PyPI's has gigabytes of CUDA 13 on Linux, and no CUDA on Windows. CUDA 13 leaves out cards
    before 7.5, and CUDA 12.6 those from 10 on.
    """
    if generation is None:
        return "cpu" if system == "linux" else None
    if system == "win32":
        return "cu130" if generation >= 10 else "cu126"
    return "cu126" if generation < 7.5 else None


def torch_exists(built_for: str, machine: str) -> bool:
    """Whether there is a torch for this Python. Intel Macs and Windows on ARM have none."""
    return built_for != "win-arm64" and not (built_for.startswith("macosx") and machine == "x86_64")


def install_torch(python: Path) -> bool:
    if succeeds(python, "-m", "pip", "show", "torch", quiet=True):
        return True
    flavour = torch_flavour(sys.platform, gpu_generation())
    has_index = flavour and reachable(f"{TORCH_INDEX}{flavour}/torch/")
    sources = [["--index-url", f"{TORCH_INDEX}{flavour}"], []] if has_index else [[]]
    # On Windows, 2.13.0 has file names too long for most folders.
    versions = {"linux": [TESTED_TORCH, ANY_TORCH], "win32": [f"{ANY_TORCH},!=2.13.0"]}
    return any(
        pip_install(python, version, *source)
        for source in sources
        for version in versions.get(sys.platform, [ANY_TORCH])
    )


def install_without_torch(python: Path, extras: "list[str]") -> bool:
    import tomllib

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    needs = project["dependencies"] + [
        each for extra in extras for each in project["optional-dependencies"][extra]
    ]
    needs = [each for each in needs if not each.startswith(("torch", "arithnet"))]
    print(
        "There is no torch for this computer, so nothing can be trained on it. Cards, Latent, the "
        "Playground, fizzbuzz, calc and grading work, and so does joining a served class.",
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
    if torch_exists(sysconfig.get_platform(), platform.machine()):
        is_done = install_torch(PYTHON) and pip_install(PYTHON, "-e", f"{ROOT}[{','.join(extras)}]")
    else:
        is_done = install_without_torch(PYTHON, extras)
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
        # Three processes keep two cores busy, since tests of the app often wait.
        command = [str(PYTHON), "-m", "pytest", "-n=3", "--dist=worksteal", *words[1:]]
    else:
        command = [str(PYTHON), "-P", "-m", "arithnet", *(words or ["tui"])]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda number, frame: None)  # Ctrl-C is for the child
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
