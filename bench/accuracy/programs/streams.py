"""gpu-benches' bandwidth against occupancy and against the working set.

    stream:KIND:GROUP:LDS        one pass over 2^28 doubles; KIND is init, read, scale or triad
    wrap:KIND:GROUP:LDS:LENGTH   the same with 2^30 work-items, whose index wraps at LENGTH
    cache:COUNT:GROUP            each of 40 groups reads the same 2 x COUNT float4, once warm
    l2:BLOCKS                    each of 100,000 groups reads one of BLOCKS blocks of 512 KiB

GROUP is the size of a group. It takes LDS bytes that it does not use, which limits the occupancy.
"""

import numpy as np
import pyopencl as cl
from host import allocate, load_kernel, round_up, run_cases, time_us, warm_round_us

VALUES = {"init": "0.7", "read": "a[i]", "scale": "1.7*a[i]", "triad": "a[i]*b[i]+c[i]"}


def stream_us(kind: str, group: int, lds_bytes: int, wrap: int = 0) -> float:
    items = 1 << (30 if wrap else 28)
    stores = int(kind != "read")
    kernel = load_kernel("stream", GROUP=group, WRAP=wrap, VALUE=VALUES[kind], STORES=stores)
    length = wrap or items
    lengths = [length] * 4 if kind == "triad" else [length, length, 1, 1]
    buffers = [allocate(8 * each) for each in lengths]
    arguments = *buffers, cl.LocalMemory(lds_bytes), np.uint64(items), np.int32(0)
    return time_us(kernel, (round_up(items, group),), (group,), *arguments)


def sweep_us(count: int, group: int) -> float:
    # The loops are unrolled so that a trip of the innermost one that is left makes 32 steps.
    steps = count // group
    sweeps = max(1, 32 // steps)
    kernel = load_kernel(
        "sweep",
        GROUP=group,
        COUNT=count,
        UNROLLED_SWEEPS=sweeps,
        UNROLLED_STEPS=32 if steps >= 64 else steps,
    )
    buffers = allocate(16 * group), allocate(32 * count)

    def run(rounds: int) -> float:
        return time_us(kernel, (40 * group,), (group,), *buffers, np.int32(0), np.int32(rounds))

    return warm_round_us(run, sweeps * max(1, 96 // (sweeps * steps)))


def shared_blocks_us(blocks: int) -> float:
    group = 1024
    kernel = load_kernel("shared_blocks", GROUP=group)
    buffers = allocate(8 * group), allocate(blocks << 19)
    return time_us(kernel, (100_000 * group,), (group,), *buffers, np.int32(blocks))


if __name__ == "__main__":
    run_cases({"stream": stream_us, "wrap": stream_us, "cache": sweep_us, "l2": shared_blocks_us})
