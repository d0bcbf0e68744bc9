#!/usr/bin/python3 -B
"""Runs the kernels of speed.cl, and a random gather, with and without sampling.

Shows how many wave instructions are timed in a second of the host's CPU, and how far the cycles of
the default mode and of estimate mode lie from those without sampling.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from harness import HERE, option_parser

MODES = {
    "whole": {"CLSCOPE_NO_SAMPLING": "1"},
    "sampled": {"CLSCOPE_MODE": "timed"},
    "estimate": {"CLSCOPE_MODE": "estimate"},
}
GATHER = """
kernel void gather(global uint* out, global const uint* table, global const uint* indices) {
  out[get_global_id(0)] = table[indices[get_global_id(0)]];
}"""


def measure(options: argparse.Namespace) -> None:
    """Runs in a process of its own for each mode, and prints each launch's seconds."""
    import numpy as np
    import pyopencl as cl
    from speed_cases import Case, cases, words

    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    program = cl.Program(context, (HERE / "speed.cl").read_text() + GATHER).build()
    table, indices = words(1 << 24), words(options.scale << 19) >> 8
    gather = Case("gather", indices.shape, (256,), [table, indices], table[indices])
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    seconds = []
    for case in [*cases(options.scale), gather]:
        if options.kernels and case.kernel not in options.kernels:
            continue
        values = [np.zeros(case.expected.shape, case.expected.dtype), *case.arguments]
        arguments = [
            cl.Buffer(context, flags, hostbuf=a) if isinstance(a, np.ndarray) else a for a in values
        ]
        kernel = cl.Kernel(program, case.kernel)
        kernel.set_args(*arguments)
        start = time.process_time()
        cl.enqueue_nd_range_kernel(queue, kernel, case.items, case.group).wait()
        seconds.append(time.process_time() - start)
    json.dump(seconds, sys.stdout)


def launches(mode: str, options: argparse.Namespace) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder) / "result.json"
        settings = {
            "OCL_ICD_VENDORS": str(options.build / "icd/clscope.icd"),
            "CLSCOPE_DEVICE": options.device,
            "CLSCOPE_MODE": "timed",
            "CLSCOPE_JSON": str(result),
            "CLSCOPE_NO_TRIALS": "1",
            "CLSCOPE_QUIET": "1",
            "PYOPENCL_NO_CACHE": "1",
        }
        command = [sys.executable, "-B", __file__, "--measure", *sys.argv[1:]]
        output = subprocess.run(
            command, env=os.environ | settings | MODES[mode], stdout=subprocess.PIPE, check=True
        )
        records = json.loads(result.read_text())["launches"]
    return [
        record | {"seconds": s}
        for record, s in zip(records, json.loads(output.stdout), strict=False)
    ]


def main() -> None:
    options = option_parser(__doc__, scale=8).parse_args()
    if options.measure:
        measure(options)
        return
    print(f"{'bound by':>27}  M instr/s   timed   error  estimate   error")
    for whole, *sampled in zip(*(launches(mode, options) for mode in MODES), strict=False):
        rate = whole["wave_instructions"] / whole["seconds"] / 1e6
        shares = (
            f"{each['simulated_fraction']:{width}.0%}{each['cycles'] / whole['cycles'] - 1:+8.1%}"
            for each, width in zip(sampled, (8, 10), strict=False)
        )
        print(f"{whole['kernel']:11}{whole['bound_by']:>16}{rate:11.1f}", *shares, sep="")


if __name__ == "__main__":
    main()
