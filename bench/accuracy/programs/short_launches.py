"""gpu-benches' small kernels: the period of launches that are queued back to back.

small:COUNT:GROUP     each launch scales COUNT doubles from one buffer into the other
"""

import numpy as np
from host import allocate, enqueue, load_kernel, queue, round_up, run_cases


def period_us(count: int, group: int) -> float:
    kernel = load_kernel("scale", GROUP=group)
    pair = [allocate(8 * count) for _ in range(2)]
    items = round_up(count + 1, group)
    events = [
        enqueue(kernel, (items,), (group,), *buffers, np.int32(count))
        for buffers in [pair, pair[::-1]] * 2
    ]
    queue.finish()
    # The first two launches fill the caches.
    return float(events[3].profile.end - events[1].profile.end) / 2 / 1000


if __name__ == "__main__":
    run_cases({"small": period_us})
