#!/usr/bin/python3 -B
"""Gives the planted bugs and the correct kernels of tests/sim/checks to clscope and to Oclgrind.

A bug counts as reported when its kernel draws any report, and as placed when one names its line.
A correct kernel counts as a false alarm when it draws any report.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

ROOT = Path(__file__).resolve().parent.parent
CHECKERS = {
    "clscope": [str(ROOT / "build/bin/clscope"), "run", "--check", "--mode=fast", "--quiet", "--"],
    "Oclgrind": ["oclgrind", "--data-races", "--uninitialized"],
    "Oclgrind, unoptimised": [
        *("oclgrind", "--data-races", "--uninitialized"),
        *("--build-options", "-cl-opt-disable"),
    ],
}


def launch(source: str, name: str) -> None:
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    flags = cl.mem_flags.COPY_HOST_PTR
    out = cl.Buffer(context, flags, hostbuf=np.zeros(256, np.int32))
    given = cl.Buffer(context, flags | cl.mem_flags.READ_ONLY, hostbuf=np.arange(256, dtype="i4"))
    program = cl.Program(context, source).build("-w")
    cl.Kernel(program, name)(queue, (256,), (128,), out, given, np.int32(8)).wait()


def reports(checker: list[str], path: Path, kernel: str) -> str:
    command = [*checker, sys.executable, "-B", __file__, str(path), kernel]
    environment = os.environ | {"PYOPENCL_NO_CACHE": "1"}
    try:
        done = subprocess.run(
            command, env=environment, capture_output=True, timeout=20, check=False
        )
    except subprocess.TimeoutExpired:
        return "no answer, as if at line 0"
    return done.stderr.decode(errors="replace")


def lines_in(report: str) -> set[int]:
    return {int(number) for number in re.findall(r"line (\d+)", report)}


def marked_lines(path: Path) -> dict[str, int]:
    """For each kernel, the line of its bug, or 0."""
    kernels: dict[str, int] = {}
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if start := re.match(r"KERNEL\((\w+)\)", line):
            kernels[start[1]] = 0
        elif kernels and "  // " in line:
            kernels[next(reversed(kernels))] = number
    return kernels


def main() -> None:
    bugs, correct = (ROOT / "tests/sim/checks" / name for name in ("bugs.cl", "correct.cl"))
    planted, sound = marked_lines(bugs), marked_lines(correct)
    for name, checker in CHECKERS.items():
        lines = {kernel: lines_in(reports(checker, bugs, kernel)) for kernel in planted}
        silent = [kernel for kernel in planted if not lines[kernel]]
        astray = [kernel for kernel, line in planted.items() if line not in lines[kernel]]
        alarms = [kernel for kernel in sound if lines_in(reports(checker, correct, kernel))]
        print(f"{name}: reported {len(planted) - len(silent)} of {len(planted)}; not {silent}")
        print(f"{name}: placed {len(planted) - len(astray)} of {len(planted)}; not {astray}")
        print(f"{name}: false alarms on {len(alarms)} of {len(sound)}: {alarms}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) == 3:
        launch(Path(sys.argv[1]).read_text(), sys.argv[2])
    else:
        main()
