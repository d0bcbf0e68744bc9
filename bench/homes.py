#!/usr/bin/python3 -B
"""Proves variables' homes: runs --verify-homes over random kernels and over kernels that others
wrote, which are captured from CLBlast's tests and OpenCV's filters on an HD 5870.

  bench/homes.py                                  100 random kernels and the captured, on 6 cards
  bench/homes.py -n 2000                          the figures of docs/variables.md
  bench/homes.py -d hd7970 -n 50 --no-captured    a quick look at one card
  bench/homes.py -d hd7970 -n 0 --unchecked       which computed variables have no checked range
  bench/homes.py --save 17                        write random kernel 17 as a launch file

Even seeds are the kernels of tests/frontend/random_kernels.py, and odd ones those of random_c.py.
Each failure is listed with a command that repeats it, and makes the exit status 1. So does a build
in which timing would miss an access or count it twice. A computed variable is one that is not an
argument, a constant, at program scope, unused or optimized-out.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests/frontend"))
import random_launches  # noqa: E402

BUILD = Path(os.environ.get("CLSCOPE_BUILD_DIR", ROOT / "build"))
CLSCOPE = str(BUILD / "bin/clscope")
CARDS = ["hd5870", "hd6970", "hd7970", "rxvega64", "rx5700xt", "rx7900xt"]
BATCH = 25
UNUSED = ("never reads", "nothing uses", "ever reads it back")
FILTERS = """
import cv2, numpy as np
image = cv2.UMat(np.random.default_rng(0).random((64, 64), np.float32))
cv2.blur(image, (5, 5)), cv2.GaussianBlur(image, (7, 7), 1), cv2.resize(image, (40, 30))
cv2.medianBlur(image, 3), cv2.pyrDown(image), cv2.cornerHarris(image, 2, 3, 0.04)
cv2.warpAffine(image, np.float32([[1, 0.1, 0], [0.1, 1, 0]]), (50, 50)), cv2.transpose(image)
cv2.dilate(image, np.ones((5, 5), np.uint8)), cv2.sumElems(image), cv2.medianBlur(image, 5)
cv2.cornerHarris(image, 2, 5, 0.04), cv2.cornerHarris(image, 2, 7, 0.04)
bytes = cv2.UMat(np.random.default_rng(0).integers(0, 256, (64, 64), np.uint8))
cv2.sepFilter2D(bytes, cv2.CV_32F, np.float32([1, 2, 4]), np.float32([4, 2, 1])), cv2.ocl.finish()
"""
ROUTINES = ["axpy", "axpybatched", "dot", "nrm2", "amax", "gemv", "ger", "trsv"]
CLIENTS = [[sys.executable, "-c", FILTERS], *([f"clblast_test_x{name}"] for name in ROUTINES)]

Record = dict[str, Any]
Job = Path | range | list[str]  # A launch file, seeds that share a process, or a client.


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)


def capture(folder: Path) -> list[Path]:
    """Returns one launch file for each kernel that ran. A folder that is complete is used again."""
    if not (folder / "complete").exists():
        for number, client in enumerate(CLIENTS):
            options = ["-d", "hd5870", "--mode=fast", "--quiet", f"--capture={folder}/{number}"]
            command = [CLSCOPE, "run", *options, "--", *client]
            subprocess.run(command, capture_output=True, check=False)
        (folder / "complete").touch()
    return sorted(folder.rglob("*.toml"))


def is_computed(variable: Record) -> bool:
    is_unused = variable["homes"] == ["optimized-out"] and any(w in variable["why"] for w in UNUSED)
    is_constant = variable["homes"] == ["immediate"] or not variable["function"]
    return not (variable.get("is_argument") or is_constant or is_unused)


def faults_of(launch: Record) -> list[str]:
    verified = launch["verified_homes"]
    faults = [verified[key] for key in ("stopped", "difference") if key in verified]
    faults += [
        "{variable} is not in {place} at {position}: lane {lane} of wave {wave} has {found:#x}, "
        "not {expected:#x}".format(**wrong)
        for wrong in verified["wrong_ranges"]
    ]
    return [*faults, *launch.get("inconsistencies", [])]


def add_launch(tally: Tally, launch: Record, repeat: str) -> None:
    verified = launch["verified_homes"]
    tally.counts.update(
        stepped="stopped" not in verified,
        same=verified.get("same_results", False),
        checked=verified["checked"],
        wrong=verified["wrong"],
    )
    for variable, ranges in zip(launch["variables"], verified["variables"], strict=True):
        if is_computed(variable):
            is_absent = variable["homes"] == ["optimized-out"]
            tally.counts.update(
                computed=not is_absent, absent=is_absent, proven=ranges["checked"] > 0
            )
            if ranges["checked"] == 0:
                tally.unchecked.append(
                    "{kernel}: {name}, line {line}, {homes}, {ranges} ranges: {why}".format(
                        kernel=launch["kernel"], **variable | ranges
                    )
                )
    if faults := faults_of(launch):
        more = [f"and {len(faults) - 3} more"] if len(faults) > 3 else []
        tally.failures.append(
            "\n    ".join([f"{repeat}  # {launch['kernel']}", *faults[:3], *more])
        )


def verify(card: str, mode: str, job: Job) -> Tally:
    run = [CLSCOPE, "run", "-d", card, f"--mode={mode}", "--verify-homes"]
    script = [sys.executable, "-B", random_launches.__file__]
    if isinstance(job, Path):
        target = [str(job)]
    else:
        target = ["--", *(script if isinstance(job, range) else []), *map(str, job)]
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder) / "results.json"
        command = [*run, "-q", "--threads=1", "--no-trials", f"--json={results}", *target]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        launches = json.loads(results.read_text())["launches"] if results.exists() else []
    launches = [launch for launch in launches if "verified_homes" in launch]
    tally = Tally(Counter(kernels=len(job) if isinstance(job, range) else max(len(launches), 1)))
    for launch in launches:
        alone = ["--", *script, launch["kernel"][1:]] if isinstance(job, range) else target
        add_launch(tally, launch, shlex.join(run + alone))
    if len(launches) != tally.counts["kernels"]:
        tally.failures.append(f"{shlex.join(run + target)}\n    {done.stderr[-500:]}")
    return tally


def summary(counts: Counter[str]) -> str:
    return (
        "{stepped:,} of {kernels:,} kernels stepped, {same:,} with the same results; "
        "{checked:,} ranges checked, {wrong:,} wrong; "
        "{proven:,} of {computed:,} computed variables have a checked range".format_map(counts)
        + f" ({counts['proven'] / max(counts['computed'], 1):.1%}, or "
        + f"{counts['proven'] / max(counts['computed'] + counts['absent'], 1):.1%} with the "
        + f"{counts['absent']:,} that are used but optimized-out)"
    )


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("-d", "--device", action="append", help=f"repeatable (default: {' '.join(CARDS)})")
    add("-n", "--random", type=int, default=100, metavar="N", help="random kernels (default: 100)")
    add("--first", type=int, default=0, metavar="SEED", help="the first of their seeds")
    add("--no-captured", action="store_true", help="leave out the captured kernels")
    add(
        "--captures", type=Path, default=BUILD / "captured", help="where they are kept between runs"
    )
    add(
        "--clients",
        action="store_true",
        help="also run CLBlast and OpenCV themselves: all precisions",
    )
    add("--time", action="store_true", help="also time each launch, and fail on an inconsistency")
    add("--unchecked", action="store_true", help="list computed variables with no checked range")
    add("-j", "--jobs", type=int, default=os.cpu_count(), help="processes at a time")
    add("--save", type=int, metavar="SEED", help="capture one random kernel in the folder kSEED")
    return parser.parse_args()


def main() -> None:
    options = arguments()
    if options.save is not None:
        command = [CLSCOPE, "run", "-q", "--mode=fast", f"--capture=k{options.save}", "--"]
        subprocess.run(
            [*command, sys.executable, "-B", random_launches.__file__, str(options.save)],
            check=True,
        )
        return
    seeds = range(options.first, options.first + options.random)
    suites: dict[str, list[Job]] = {
        "random": [seeds[start : start + BATCH] for start in range(0, len(seeds), BATCH)],
        "captured": [] if options.no_captured else [*capture(options.captures)],
        "clients": [*CLIENTS] if options.clients else [],
    }
    failed = False
    with tempfile.TemporaryDirectory() as cache, ThreadPoolExecutor(options.jobs) as pool:
        # The accesses of a program that comes from an older cache would not be verified.
        os.environ.setdefault("CLSCOPE_CACHE", cache)
        os.environ |= {"CLSCOPE_VERIFY_ACCESSES": "1", "OPENBLAS_NUM_THREADS": "1"}
        for card in options.device or CARDS:
            for name, jobs in suites.items():
                counts: Counter[str] = Counter()
                mode = "timed" if options.time else "fast"
                for tally in pool.map(partial(verify, card, mode), jobs):
                    counts.update(tally.counts)
                    failed = failed or bool(tally.failures)
                    for line in tally.failures + (tally.unchecked if options.unchecked else []):
                        print(" ", line, flush=True)
                if jobs:
                    print(f"{card}, {name}: {summary(counts)}", flush=True)
    sys.exit(failed)


if __name__ == "__main__":
    main()
