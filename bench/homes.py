#!/usr/bin/python3 -B
"""Counts the homes of the variables of kernels that others wrote, on six cards.

The programs are captured from CLBlast's tests and from OpenCV's filters on an HD 5870, and then
compiled for each card. It fails if timing would miss an access of any of them, or count it twice.
With --time it also runs each on one card of each family, and fails on any inconsistency.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CLSCOPE = str(ROOT / "build/bin/clscope")
CARDS = ["HD 4870", "HD 5870", "HD 6970", "HD 7970", "RX Vega 64", "RX 5700 XT"]
FAMILIES = ["HD 5870", "HD 7970", "RX 5700 XT"]
FILTERS = """
import cv2, numpy as np
image = cv2.UMat(np.random.default_rng(0).random((64, 64), np.float32))
cv2.blur(image, (5, 5)), cv2.GaussianBlur(image, (7, 7), 1), cv2.resize(image, (40, 30))
cv2.medianBlur(image, 3), cv2.pyrDown(image), cv2.cornerHarris(image, 2, 3, 0.04)
cv2.warpAffine(image, np.float32([[1, 0.1, 0], [0.1, 1, 0]]), (50, 50)), cv2.transpose(image)
cv2.dilate(image, np.ones((5, 5), np.uint8)), cv2.sumElems(image), cv2.ocl.finish()
"""
CLIENTS = [
    [sys.executable, "-c", FILTERS],
    *([f"clblast_test_x{name}"] for name in ("axpy", "dot", "nrm2", "amax", "gemv", "ger", "trsv")),
]


def capture(folder: Path) -> list[Path]:
    """Returns one launch file for each kernel that ran."""
    for number, client in enumerate(CLIENTS):
        options = ["-d", "HD 5870", "--mode=fast", "--quiet", f"--capture={folder}/{number}"]
        subprocess.run([CLSCOPE, "run", *options, "--", *client], capture_output=True, check=False)
    return sorted(folder.rglob("*.toml"))


def inconsistencies(launch: Path, card: str, results: Path) -> list[str]:
    results.unlink(missing_ok=True)
    command = [CLSCOPE, "run", "-d", card, "-q", f"--json={results}", str(launch)]
    subprocess.run(command, capture_output=True, check=False)
    launches = json.loads(results.read_text())["launches"] if results.exists() else []
    return [f"{each['kernel']}: {fault}" for each in launches for fault in each["inconsistencies"]]


def main() -> None:
    faults = []
    with tempfile.TemporaryDirectory() as name:
        launches, results = capture(Path(name)), Path(name) / "results.json"
        # A program that comes from the cache would not be verified.
        os.environ |= {"CLSCOPE_VERIFY_ACCESSES": "1", "CLSCOPE_CACHE": f"{name}/cache"}
        for card in CARDS:
            homes: Counter[str] = Counter()
            refusals: Counter[str] = Counter()
            kernels = 0
            for launch in launches:
                command = [CLSCOPE, "inspect", "-d", card, "-q", f"--json={results}", str(launch)]
                done = subprocess.run(command, capture_output=True, text=True, check=False)
                lines = done.stderr.splitlines()
                faults += [f"{card}: {line}" for line in lines if "timing would be wrong" in line]
                if done.returncode != 0:
                    refusals[done.stderr.partition("error: ")[2][:60]] += 1
                    continue
                for kernel in json.loads(results.read_text())["kernels"]:
                    kernels += 1
                    homes.update(variable["homes"][0] for variable in kernel["variables"])
                if "--time" in sys.argv and card in FAMILIES:
                    faults += [f"{card}: {each}" for each in inconsistencies(launch, card, results)]
            shares = (f"{h} {homes[h] / homes.total():.1%}" for h in ("unknown", "optimized-out"))
            print(f"{card}: {kernels} kernels, {homes.total()} variables,", *shares, dict(refusals))
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
