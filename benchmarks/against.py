"""Arena rows against an earlier commit's: python -m benchmarks.against COMMIT [UNIT...]"""

import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from arithnet.experiments.arithmetic.units import UNITS
from benchmarks.measuring import paired, prepare, report

ROOT = Path(__file__).resolve().parent.parent


def arena_row(tree: Path, unit: str) -> Callable[[], object]:
    words = [sys.executable, "-P", "-m", "arithnet", "arena", "--fresh", "--device=cpu"]
    words += [f"--unit={unit}", f"--op={UNITS[unit][0]}", "--steps=4000"]
    environment = os.environ | {"PYTHONPATH": str(tree)}
    return lambda: subprocess.run(words, env=environment, capture_output=True, check=True)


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
        for unit in units or UNITS:
            ratios = paired(arena_row(ROOT, unit), arena_row(earlier, unit), rounds=3)
            report(f"a row of {unit}, time over {commit}'s", ratios)


if __name__ == "__main__":
    main(*sys.argv[1:])
