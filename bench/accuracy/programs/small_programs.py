"""Two small applications of the NaviSim paper. A time is the sum over the launches.

bitonicsort:KEYS   sorts integers, with a launch for each step
fir:SAMPLES        a filter of 16 taps
"""

import numpy as np
import pyopencl as cl
from host import allocate, load_program, run_cases, time_us, upload

TAPS = 16
random = np.random.default_rng(1)


def random_floats(count: int) -> cl.Buffer:
    return upload(random.random(count, np.float32))


def bitonic_sort_us(count: int) -> float:
    kernel = cl.Kernel(load_program("small_programs", ""), "bitonic_step")
    # Where the count is not a power of two, the last steps reach past it.
    keys = upload(random.integers(0, 1 << 31, 2 * count, np.int32))
    return sum(
        time_us(kernel, (count // 2,), (64,), keys, np.int32(stage), np.int32(log2_gap))
        for stage in range(count.bit_length() - 1)
        for log2_gap in range(stage, -1, -1)
    )


def fir_us(samples: int) -> float:
    kernel = cl.Kernel(load_program("small_programs", ""), "fir")
    buffers = allocate(4 * samples), *map(random_floats, (TAPS, samples, TAPS))
    return time_us(kernel, (samples,), (min(samples, 256),), *buffers, np.int32(TAPS))


if __name__ == "__main__":
    run_cases({"bitonicsort": bitonic_sort_us, "fir": fir_us})
