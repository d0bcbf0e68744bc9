#!/usr/bin/python3 -B
"""The driver's own costs: building a 50-line program, and memory as launches grow and repeat.

Run it as `clscope run --quiet [--mode fast] -- bench/overheads.py`.
"""

import re
import statistics
import time
from pathlib import Path

import numpy as np
import pyopencl as cl
from harness import peak_mb

KERNELS = ("matmul", "transpose", "stencil", "mandelbrot", "waves")
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)


def build_ms(source: str) -> float:
    start = time.perf_counter()
    cl.Program(context, source).build(cache_dir=False)
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    text = Path(__file__).with_name("speed.cl").read_text()
    kernels = re.findall(rf"^kernel void (?:{'|'.join(KERNELS)}).*?^}}\n", text, re.M | re.S)
    sources = [f"#define TILE 16\n// {time.time()} {n}\n{''.join(kernels)}" for n in range(7)]
    cold, cached = (statistics.median(map(build_ms, sources)) for _ in range(2))
    print(f"{len(sources[0].splitlines())} lines: {cold:.0f} ms cold, {cached:.1f} ms cached")

    source = "kernel void k(global uint* x) { x[get_global_id(0) % 65536] = 1; }"
    kernel = cl.Program(context, source).build(cache_dir=False).k
    kernel.set_args(buffer := cl.Buffer(context, 0, np.zeros(65536, np.uint32).nbytes))
    before = peak_mb(reset=True)
    for launches, items in [(1, 1 << 26), (1, 10 << 26), (10_000, 256), (100_000, 256)]:
        start = time.perf_counter()
        for _ in range(launches):
            cl.enqueue_nd_range_kernel(queue, kernel, (items,), (256,)).wait()
        seconds = time.perf_counter() - start
        print(f"{launches} x {items} work-items: {seconds:.2f} s, {peak_mb() - before:.0f} MB more")
    buffer.release()


if __name__ == "__main__":
    main()
