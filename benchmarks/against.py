"""Arena rows against an earlier commit's: python -m benchmarks.against COMMIT [UNIT...]

Both sides run at once on one core, so that a machine whose speed drifts is fair to both, and their
processor times are compared. It needs Linux.
"""

import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from arithnet.experiments.arithmetic.units import UNITS
from benchmarks.measuring import prepare, report

STEPS = 10_000
ROOT = Path(__file__).resolve().parent.parent


def start_row(tree: Path, unit: str, steps: int) -> "subprocess.Popen[bytes]":
    words = [sys.executable, "-P", "-m", "arithnet", "arena", "--fresh", "--device=cpu"]
    words += [f"--unit={unit}", f"--op={UNITS[unit][0]}", f"--steps={steps}"]
    environment, nowhere = os.environ | {"PYTHONPATH": str(tree)}, subprocess.DEVNULL
    return subprocess.Popen(words, env=environment, stdout=nowhere, stderr=nowhere)


def processor_seconds(process: "subprocess.Popen[bytes]") -> float:
    """Wait for a command, and return the time that it and its workers took."""
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{process.args!r} failed")
    return usage.ru_utime + usage.ru_stime


@contextmanager
def checkout(commit: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "tree.tar")
        subprocess.run(["git", "archive", "--output", archive, commit], cwd=ROOT, check=True)
        with tarfile.open(archive) as tree:
            tree.extractall(folder, filter="data")
        yield Path(folder)


def main(commit: str, *units: str) -> None:
    prepare()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    psutil.Process().cpu_affinity(psutil.Process().cpu_affinity()[:1])  # children inherit it
    with checkout(commit) as earlier:
        processor_seconds(start_row(earlier, "nau", 1))  # which compiles it
        for unit in units or UNITS:
            rows = [start_row(tree, unit, STEPS) for tree in (ROOT, earlier)]
            now, before = map(processor_seconds, rows)
            report(f"a row of {unit}, time over {commit}'s", [now / before])


if __name__ == "__main__":
    main(*sys.argv[1:])
