"""SHOC's patterns of access, with 1,280 work-items for each compute unit.

    memory:ACTION:dense   16,384 accesses each over 64 MiB, with neighbours side by side
    memory:ACTION:apart   8,192 accesses each, with neighbours 4 KiB apart
    lds:ACTION            48,000 accesses each, free of bank conflicts

ACTION is `read` or `write`. A round of each kernel makes 16 accesses.
"""

import numpy as np
from host import allocate, extrapolate, load_kernel, queue, run_cases, time_us

ITEMS = int(queue.device.max_compute_units) * 1280
GROUP = 256
FLOATS = 1 << 24
LDS_FLOATS = 4096


def memory_us(action: str, pattern: str) -> float:
    dense = pattern == "dense"
    buffers = allocate(4 * FLOATS), allocate(4 * FLOATS)
    spread, step = (1, ITEMS) if dense else (1024, 1)
    kernel = load_kernel("walk_memory", WRITES=int(action == "write"), SPREAD=spread, STEP=step)

    def run(rounds: int) -> float:
        return time_us(kernel, (ITEMS,), (GROUP,), *buffers, np.int32(FLOATS), np.int32(rounds))

    if not dense:
        return extrapolate(run, 1, 5, 512)
    rounds_per_lap = FLOATS // (16 * ITEMS) + 1
    return extrapolate(run, rounds_per_lap, 2 * rounds_per_lap, 1024)


def lds_us(action: str) -> float:
    kernel = load_kernel("walk_lds", WRITES=int(action == "write"), SIZE=LDS_FLOATS)
    buffers = allocate(4 * LDS_FLOATS), allocate(4 * ITEMS)

    def run(rounds: int) -> float:
        return time_us(kernel, (ITEMS,), (GROUP,), *buffers, np.int32(rounds))

    return extrapolate(run, 16, 48, 3000)


if __name__ == "__main__":
    run_cases({"memory": memory_us, "lds": lds_us})
