"""One step of FluidX3D's benchmark: a D3Q19 lattice Boltzmann fluid of 256^3 cells.

    step:STORAGE     fp32, or fp16s for populations that are stored as scaled halves

Each cell reads a flag, and reads and writes 19 populations that lie in 19 planes of one buffer.
"""

import numpy as np
from host import allocate, load_kernel, run_cases, time_us, upload

SIDE = 256
CELLS = SIDE**3
POPULATIONS = 19
POPULATION_BYTES = {"fp32": 4, "fp16s": 2}


def step_us(storage: str) -> float:
    options = "-cl-finite-math-only -cl-no-signed-zeros -cl-mad-enable"
    kernel = load_kernel("lattice_step", options, SIDE=f"{SIDE}u", HALVES=int(storage == "fp16s"))
    populations = allocate(POPULATIONS * CELLS * POPULATION_BYTES[storage])
    flags = upload(np.zeros(CELLS, np.uint8))
    return time_us(kernel, (CELLS,), (64,), populations, flags, np.uint64(1))


if __name__ == "__main__":
    run_cases({"step": step_us})
