"""The experiments that need a host program. Each runs in a process of its own, on one card.

experiments.py NAME ARGUMENTS_AS_JSON
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyopencl as cl

CELL_BYTES = 8
LARGE_CELL_BYTES = 128  # One for each line, where a cache of 128 MiB has to be filled.
CHASE_STEPS = 4096
LONGEST_CHASE = 1 << 16


class Card:
    def __init__(self) -> None:
        self.context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
        profiling = cl.command_queue_properties.PROFILING_ENABLE
        self.queue = cl.CommandQueue(self.context, properties=profiling)
        source = Path(__file__).with_name("kernels.cl").read_text()
        self.program = cl.Program(self.context, source).build()

    def upload(self, array: object) -> object:
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        return cl.Buffer(self.context, flags, hostbuf=array)

    def allocate(self, size: int) -> object:
        return cl.Buffer(self.context, cl.mem_flags.READ_WRITE, size)

    def time_ns(self, name: str, items: list[int], group: list[int], *arguments: object) -> float:
        event = cl.Kernel(self.program, name)(self.queue, items, group, *arguments)
        event.wait()
        return float(event.profile.end - event.profile.start)


def latency_ns(card: Card, kib: float, unrolled: bool) -> float:
    """The time of one step of a chase in random order, once the caches have settled."""
    cell_bytes = LARGE_CELL_BYTES if unrolled else CELL_BYTES
    count = int(kib * 1024) // cell_bytes
    order = np.concatenate([[0], 1 + np.random.default_rng(1).permutation(count - 1)])
    words = order * (cell_bytes // 4)
    cells = np.zeros(count * cell_bytes // 4, np.uint32)
    cells[words] = np.roll(order, -1) * (cell_bytes if unrolled else 1)
    buffer = card.upload(cells)
    lead_in = card.upload(words[-(1 << 21) :].astype(np.uint32))

    def chase(steps: int) -> float:
        card.time_ns(
            "visit",
            [min(count, 1 << 21)],
            [1 if count % 64 else 64],
            buffer,
            lead_in,
            card.allocate(4),
        )
        return card.time_ns(
            "chase_unrolled" if unrolled else "chase", [1], [1], buffer, np.uint32(steps)
        )

    # The difference leaves out the launch, and the first misses in the nearest caches.
    return (chase(LONGEST_CHASE) - chase(LONGEST_CHASE - 8 * CHASE_STEPS)) / (8 * CHASE_STEPS)


def relu_us(card: Card, elements: int) -> float:
    buffers = [card.upload(np.ones(elements, np.float32)) for _ in range(2)]
    return card.time_ns("relu", [elements], [min(elements, 64)], *buffers) / 1000


def copy_gbs(card: Card, kernel: str, items: list[int], group: list[int]) -> float:
    size = int(np.prod(items)) * (16 if kernel == "copy_float4" else 4)
    buffers = [card.allocate(size + (4 if kernel == "copy_misaligned" else 0)) for _ in range(2)]
    return 2 * size / card.time_ns(kernel, items, group, *buffers)


EXPERIMENTS: dict[str, Callable[..., float]] = {
    "latency": latency_ns,
    "relu": relu_us,
    "copy": copy_gbs,
}

if __name__ == "__main__":
    device = Card()
    json.dump(
        [EXPERIMENTS[sys.argv[1]](device, *each) for each in json.loads(sys.argv[2])], sys.stdout
    )
