"""mixbench's two sweeps from a bound on memory to a bound on arithmetic.

    ro:TYPE:STEPS:LAYOUT:PASSES   reads 2^25 elements, and squares each STEPS times
    alt:TYPE:STEPS:LAYOUT         256 rounds of 8 x STEPS multiply-adds and 32 - STEPS accesses

LAYOUT says how far apart a work-item's elements lie: the size of a `group`, or of the `grid`.
"""

import numpy as np
import pyopencl as cl
from host import allocate, extrapolate, load_kernel, run_cases, time_us

TYPES = {"float": np.float32, "double": np.float64, "int": np.int32}
GROUP = 256
ROUNDS = 256
ELEMENTS_PER_ITEM = 16  # In `alt`.

cells = allocate(256 << 20)


def sweep_kernel(name: str, element: str, steps: int, layout: str, **macros: int) -> cl.Kernel:
    by_group = int(layout == "group")
    return load_kernel(
        name, "-cl-mad-enable", T=element, STEPS=steps, GROUP=GROUP, BY_GROUP=by_group, **macros
    )


def read_only_us(element: str, steps: int, layout: str, passes: int) -> float:
    kernel = sweep_kernel("square", element, steps, layout, PASSES=passes)
    return time_us(kernel, ((1 << 22) // passes,), (GROUP,), cells, TYPES[element](1))


def alternating_us(element: str, steps: int, layout: str) -> float:
    pairs = (32 - steps) // 2  # Of a store and a load, in each round.
    rounds_per_lap, spare = divmod(ELEMENTS_PER_ITEM, pairs) if pairs else (0, 1)
    kernel = sweep_kernel("exchange", element, steps, layout, PAIRS=pairs, SPARE=spare)
    arguments = cells, TYPES[element](1), TYPES[element](-12345)

    def run(rounds: int) -> float:
        return time_us(kernel, (1 << 18,), (GROUP,), *arguments, np.int32(rounds))

    few = max(2, rounds_per_lap)
    return extrapolate(run, few, 2 * few, ROUNDS)


if __name__ == "__main__":
    run_cases({"ro": read_only_us, "alt": alternating_us})
