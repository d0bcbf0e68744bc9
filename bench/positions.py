#!/usr/bin/python3 -B
"""Counts the instructions that have a source position, in the kernels that homes.py captures.

It also runs each kernel, and fails unless its lines and the launch's fixed cost add up to its time.
A folder of captures may be given, which saves making them.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from homes import CLSCOPE, capture

CARDS = ["HD 5870", "HD 6970", "HD 7970", "RX Vega 64", "RX 5700 XT", "RX 7900 XT"]


def count(launch_file: Path, card: str, path: Path) -> Counter[str]:
    path.unlink(missing_ok=True)
    command = [CLSCOPE, "run", "-d", card, "-q", f"--json={path}", str(launch_file)]
    subprocess.run(command, capture_output=True, check=False)
    counts: Counter[str] = Counter()
    if not path.exists():
        return counts
    results = json.loads(path.read_text())
    for kernel in results["kernels"]:
        counts["kernels"] += 1
        for instruction in kernel["code"]:
            for each in instruction.get("slots", [instruction]):
                counts["instructions"] += 1
                counts["placed"] += "stack" in each
                counts["at the declaration"] += each.get("stack") == kernel["stack"]
    for launch in results["launches"]:
        placed = sum(line["cycles"] for line in launch["lines"] if "stack" in line)
        counts["wrong sums"] += placed + launch["causes"]["launch"] != launch["cycles"]
    return counts


def main() -> None:
    wrong_sums = 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        launches = sorted(Path(sys.argv[1]).rglob("*.toml")) if sys.argv[1:] else capture(folder)
        for card in CARDS:
            total: Counter[str] = Counter()
            for launch in launches:
                total.update(count(launch, card, folder / "results.json"))
            shares = (
                f"{total[kind] / total['instructions']:.1%} {kind},"
                for kind in ("placed", "at the declaration")
            )
            sizes = f"{total['kernels']} kernels, {total['instructions']} instructions,"
            print(f"{card}:", sizes, *shares, total["wrong sums"], "wrong sums", flush=True)
            wrong_sums += total["wrong sums"]
    if wrong_sums:
        sys.exit("some launches' lines do not add up to their time")


if __name__ == "__main__":
    main()
