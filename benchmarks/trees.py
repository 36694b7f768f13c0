"""Running the command from this clone or from an earlier commit, to compare the two."""

import compileall
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parent.parent
FROM_TREE = (sys.executable, "-P", "-m", "arithnet")  # -P: not from the working folder


def importing_from(tree: Path) -> dict[str, str]:
    return {**os.environ, "PYTHONPATH": str(tree)}


@contextmanager
def checkout(commit: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "tree.tar")
        subprocess.run(["git", "archive", "--output", archive, commit], cwd=ROOT, check=True)
        with tarfile.open(archive) as tree:
            tree.extractall(folder, filter="data")
        compileall.compile_dir(Path(folder, "arithnet"), quiet=1)
        yield Path(folder)


def start(tree: Path, *words: str) -> "subprocess.Popen[bytes]":
    nowhere = subprocess.DEVNULL
    return subprocess.Popen(
        [*FROM_TREE, *words], env=importing_from(tree), stdout=nowhere, stderr=nowhere
    )


def processor_seconds(process: "subprocess.Popen[bytes]") -> float:
    """Wait for a command, and return the time that it and its workers took."""
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{process.args!r} failed")
    return usage.ru_utime + usage.ru_stime


@contextmanager
def on_one_core() -> Iterator[None]:
    """Commands started here share a core, so a machine whose speed drifts is fair to them all."""
    process = psutil.Process()
    cores = process.cpu_affinity()
    process.cpu_affinity(cores[:1])  # children inherit it
    try:
        yield
    finally:
        process.cpu_affinity(cores)
