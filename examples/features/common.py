"""What the example programs share. Run one as: clscope run -d CARD -- python3 EXAMPLE.py"""

from collections.abc import Sequence

import numpy as np
import pyopencl as cl

DEVICES = cl.get_platforms()[0].get_devices()
CONTEXT = cl.Context(DEVICES)

# Leaves 1 + turns in each of its numbers.
COUNT_UP = """
__kernel void count_up(__global float* data, int turns) {
  float x = data[get_global_id(0)];
  for (int i = 0; i < turns; ++i) x += 1;
  data[get_global_id(0)] = x;
}"""


def new_queue(device: int = 0) -> cl.CommandQueue:
    return cl.CommandQueue(CONTEXT, DEVICES[device], cl.command_queue_properties.PROFILING_ENABLE)


def build(source: str, options: str = "") -> cl.Kernel:
    return cl.Program(CONTEXT, source).build(options, cache_dir=False).all_kernels()[0]


def ones_on(queue: cl.CommandQueue, count: int) -> cl.Buffer:
    buffer = cl.Buffer(CONTEXT, cl.mem_flags.READ_WRITE, 4 * count)
    cl.enqueue_copy(queue, buffer, np.ones(count, np.float32))
    return buffer


def check(queue: cl.CommandQueue, buffer: cl.Buffer, expected: float) -> None:
    found = np.empty(buffer.size // 4, np.float32)
    cl.enqueue_copy(queue, found, buffer)
    assert (found == expected).all()


def show(label: str, events: Sequence[cl.Event]) -> None:
    """Prints the simulated time from the first start to the last end."""
    cl.wait_for_events(events)
    span = max(each.profile.end for each in events) - min(each.profile.start for each in events)
    print(f"{label}: {span / 1000:.1f} us")
