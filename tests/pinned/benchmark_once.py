"""Launches each kernel of the speed benchmark once, and checks its result."""

import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

BENCH = Path(__file__).resolve().parents[2] / "bench"
sys.path.insert(0, str(BENCH))
from speed_cases import cases  # noqa: E402

context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
source = (BENCH / "speed.cl").read_text()
# The HD 4000 series has no atomics, so there the histogram must not even be compiled.
has_atomics = "cl_khr_global_int32_base_atomics" in queue.device.extensions
options = "" if has_atomics else "-Datomic_inc(p)=0 -Datomic_add(p,n)=0"
program = cl.Program(context, source).build(options)
flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
for case in cases(scale=1):
    if case.kernel == "histogram" and not has_atomics:
        continue
    result = np.zeros(case.expected.shape, case.expected.dtype)
    arguments = [
        cl.Buffer(context, flags, hostbuf=value) if isinstance(value, np.ndarray) else value
        for value in [result, *case.arguments]
    ]
    cl.Kernel(program, case.kernel)(queue, case.items, case.group, *arguments)
    cl.enqueue_copy(queue, result, arguments[0])
    assert case.accepts(result), case.kernel
