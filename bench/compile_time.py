#!/usr/bin/python3
"""Compiles each shape of huge_kernels.py at one size and at ten times that size.

Prints the CPU times and their ratio, and fails if a ratio is over 15.
"""

import argparse
import math
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from huge_kernels import SHAPES, source_of

HERE = Path(__file__).resolve().parent
MOST_RATIO = 15


def cpu_seconds(build: Path, card: str, source: str) -> float:
    """Infinite if the build fails, as it does at the compiler's limits."""
    with tempfile.NamedTemporaryFile("w", suffix=".cl") as file:
        file.write(source)
        file.flush()
        command = [str(build / "bin/clscope"), "inspect", "--cache", "off", "-d", card, file.name]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        status = subprocess.run(command, capture_output=True, check=False).returncode
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    used = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return used if status == 0 else math.inf


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES), help="only these shapes")
    parser.add_argument("--devices", default="rx5700xt,hd7970,hd5870")
    parser.add_argument("--lines", type=int, default=2000, help="the smaller size")
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    options = parser.parse_args()
    cards = options.devices.split(",")
    print("| Shape | " + " | ".join(cards) + " |\n|---|" + "---|" * len(cards))
    in_proportion = True
    for name in options.shapes:
        sources = [source_of(name, options.lines * factor) for factor in (1, 10)]
        cells = []
        for card in cards:
            # A short time varies the most.
            small = statistics.median(
                cpu_seconds(options.build, card, sources[0]) for _ in range(3)
            )
            large = cpu_seconds(options.build, card, sources[1])
            in_proportion &= large / small <= MOST_RATIO
            cells.append(f"{small:.2f} s, {large:.1f} s: {large / small:.1f}")
        print(f"| `{name}` | " + " | ".join(cells) + " |", flush=True)
    return in_proportion


if __name__ == "__main__":
    sys.exit(not main())
