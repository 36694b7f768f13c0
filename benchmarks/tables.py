"""`fit`: its wait on a small table, and how time and memory grow with the rows."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measuring import ARITHNET, command, peak_megabytes, prepare, report, seconds

ROUNDS = 3


def write_table(folder: Path, rows: int) -> str:
    rng, path = np.random.default_rng(0), folder / f"{rows}.csv"
    x = rng.uniform(1, 100, rows)
    table = np.column_stack([x, x**1.5 * rng.normal(1, 0.01, rows)])
    np.savetxt(path, table, "%.6g", ",", header="x,y", comments="")
    return str(path)


def main() -> None:
    prepare()
    planets = command(ARITHNET, "fit", "planets", "--device", "cpu")
    torch_alone = command(sys.executable, "-c", "import torch")
    waits = [seconds(planets) - seconds(torch_alone) for _ in range(ROUNDS + 1)][1:]
    report("fit planets, less loading torch", waits, " s")

    with tempfile.TemporaryDirectory() as folder:
        times, peaks = [], list[float]()

        def fit(path: str) -> None:
            peaks.append(peak_megabytes([ARITHNET, "fit", path, "--device", "cpu"]))

        for rows in (10_000, 100_000):
            times.append(seconds(partial(fit, write_table(Path(folder), rows))))
    report("Time for 100,000 rows", times[1:], " s")
    report("  over 10,000", [times[1] / times[0]])
    report("Memory for 100,000 rows", peaks[1:], " MB")
    report("  over 10,000", [peaks[1] / peaks[0]])


if __name__ == "__main__":
    main()
