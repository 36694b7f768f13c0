"""Test a student's exercise file in a process of its own, which a time limit can end."""

import runpy
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

from arithnet.course.lessons.exercises import EXERCISES

TIME_LIMIT = 10  # seconds


def first_failure(name: str, path: Path, seconds: float = TIME_LIMIT) -> str:
    """What is wrong with the student's file, or nothing if every check passes."""
    with tempfile.TemporaryDirectory() as folder:
        verdict = Path(folder) / "verdict"  # not standard output, where the student may print
        command = [sys.executable, "-P", "-m", __spec__.name, name, str(path), str(verdict)]
        nowhere = subprocess.DEVNULL
        try:
            subprocess.run(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, timeout=seconds)
        except subprocess.TimeoutExpired:
            return f"It was still running after {seconds:g} s. Is there a loop that never ends?"
        return verdict.read_text("utf-8") if verdict.exists() else "It ended before it was tested."


def _run_checks(name: str, path: str) -> str:
    import numpy as np

    def close(value: object, expected: object) -> bool:
        return value is not None and np.allclose(value, expected, atol=1e-5)  # type: ignore[arg-type]

    trying = "The file should run"
    try:
        names = runpy.run_path(path) | {"np": np, "close": close}
        for trying, check in EXERCISES[name].checks.items():
            if not eval(check, names):  # our own text, from `exercises`
                return f"{trying}."
    except Exception as error:
        lines = [
            each.lineno
            for each in traceback.extract_tb(error.__traceback__)
            if each.filename == path
        ]
        where = f" on line {lines[-1]}" if lines else ""
        return f"{trying}, but there was an error{where}: {type(error).__name__}: {error}"[:400]
    return ""


if __name__ == "__main__":
    Path(sys.argv[3]).write_text(_run_checks(*sys.argv[1:3]), "utf-8", "replace")
