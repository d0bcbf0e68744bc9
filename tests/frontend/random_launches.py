"""random_launches.py SEED...: launches each random kernel once, on the first OpenCL device. An even
seed is a kernel of random_kernels.py, and an odd one a kernel of random_c.py."""

import sys

import random_c
import random_kernels


def launch(seeds: list[int]) -> None:
    import numpy as np
    import pyopencl as cl

    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    words = np.random.default_rng(0).integers(0, 2**32, 1024, np.uint32)
    for writer, prelude, parity in (random_kernels, "", 0), (random_c, random_c.PRELUDE, 1):
        chosen = [seed for seed in seeds if seed % 2 == parity]
        if not chosen:
            continue
        text = prelude + "".join(
            writer.source(seed // 2).replace(f" k{seed // 2}(", f" k{seed}(") for seed in chosen
        )
        program = cl.Program(context, text).build("-w", cache_dir=False)
        for seed in chosen:
            out, inputs = (
                cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=words) for _ in range(2)
            )
            last = None if writer is random_c else np.uint32(3)
            size = (writer.GROUP,)
            cl.Kernel(program, f"k{seed}")(queue, size, size, out, inputs, last)
            queue.finish()


if __name__ == "__main__":
    launch([int(seed) for seed in sys.argv[1:]])
