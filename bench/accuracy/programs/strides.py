"""gpu-benches' strided loads: one group makes 1,000 rounds of 8 loads, once the caches are warm.

stride:TYPE:STEP     neighbouring lanes read STEP elements apart
"""

import numpy as np
from host import allocate, load_kernel, run_cases, time_us, warm_round_us

GROUP = (1024, 1)
ROUNDS = 1000


def stride_us(element: str, step: int) -> float:
    kernel = load_kernel("strided_loads", T=element, GROUP=GROUP[0])
    buffers = allocate(8 * GROUP[0]), allocate(2 << 20)
    zero = pitch = 0

    def run(rounds: int) -> float:
        return time_us(kernel, GROUP, GROUP, *buffers, *map(np.int32, (zero, step, pitch, rounds)))

    return ROUNDS * warm_round_us(run, 32)


if __name__ == "__main__":
    run_cases({"stride": stride_us})
