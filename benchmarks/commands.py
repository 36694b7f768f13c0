"""Start-up time, and ten million lines of FizzBuzz."""

import hashlib
import subprocess
import sys

from benchmarks.measuring import ARITHNET, command, paired, peak_megabytes, prepare, report

PLAIN_LOOP = """
import sys

def main():
    write = sys.stdout.write
    for n in range(1, 10_000_001):
        if n % 15 == 0:
            write("FizzBuzz\\n")
        elif n % 3 == 0:
            write("Fizz\\n")
        elif n % 5 == 0:
            write("Buzz\\n")
        else:
            write(f"{n}\\n")

main()
"""


def main() -> None:
    prepare()
    imports = command(sys.executable, "-c", "import numpy, click")
    for words in (["fizzbuzz", "1", "100"], ["calc", "7*8+5"]):
        ratios = paired(command(ARITHNET, *words), imports, rounds=31)
        report(f"{' '.join(words)}, over importing numpy and click", ratios)

    one_step = command(ARITHNET, "train", "identity", "--steps", "1")
    ratios = paired(one_step, command(sys.executable, "-c", "import torch"), rounds=11)
    report("one training step, over importing torch", ratios)

    plain, ours = [sys.executable, "-c", PLAIN_LOOP], [ARITHNET, "fizzbuzz", "1", "10000000"]
    if len({hashlib.sha256(subprocess.check_output(each)).digest() for each in (plain, ours)}) > 1:
        sys.exit("The two sides do not write the same bytes.")
    report("ten million lines, speed-up", paired(command(*plain), command(*ours), rounds=5))
    longer = [*ours[:-1], "1000000000"]
    report(
        "memory, a billion lines over ten million", [peak_megabytes(longer) / peak_megabytes(ours)]
    )


if __name__ == "__main__":
    main()
