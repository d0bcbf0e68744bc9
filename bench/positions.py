#!/usr/bin/python3 -B
"""Counts the instructions that have a source position, in the kernels that homes.py captures.

It also runs each launch, and fails unless its lines and the launch's fixed cost add up to its time.
If a folder is given, the captures are kept there for the next time.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from homes import CLSCOPE, capture

CARDS = ["HD 5870", "HD 6970", "HD 7970", "RX Vega 64", "RX 5700 XT", "RX 7900 XT"]


def records(command: str, launch_file: Path, card: str, path: Path, key: str) -> list[Any]:
    """One list of the command's results. It is empty if the card cannot run the file."""
    path.unlink(missing_ok=True)
    words = [CLSCOPE, command, "-d", card, "-q", f"--json={path}", str(launch_file)]
    subprocess.run(words, capture_output=True, check=False)
    return list(json.loads(path.read_text())[key]) if path.exists() else []


def count(launch_file: Path, card: str, path: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for kernel in records("inspect", launch_file, card, path, "kernels"):
        counts["kernels"] += 1
        for instruction in kernel["code"]:
            for each in instruction.get("slots", [instruction]):
                counts["instructions"] += 1
                counts["placed"] += "stack" in each
                counts["at the declaration"] += each.get("stack") == kernel["stack"]
    for launch in records("run", launch_file, card, path, "launches"):
        counts["launches"] += 1
        placed = sum(line["cycles"] for line in launch["lines"] if "stack" in line)
        counts["wrong sums"] += placed + launch["causes"]["launch"] != launch["cycles"]
    return counts


def main() -> None:
    wrong_sums = 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        launches = capture(Path(sys.argv[1]) if sys.argv[1:] else folder)
        for card in CARDS:
            total: Counter[str] = Counter()
            for launch in launches:
                total.update(count(launch, card, folder / "results.json"))
            shares = (
                f"{total[kind] / total['instructions']:.1%} {kind},"
                for kind in ("placed", "at the declaration")
            )
            sizes = f"{total['kernels']} kernels, {total['instructions']} instructions,"
            sums = f"{total['wrong sums']} wrong sums in {total['launches']} launches"
            print(f"{card}:", sizes, *shares, sums, flush=True)
            wrong_sums += total["wrong sums"]
    if wrong_sums:
        sys.exit("some launches' lines do not add up to their time")


if __name__ == "__main__":
    main()
