"""What the programs share: the first OpenCL device, timed launches, and a command line of cases.

Each program repeats a published benchmark with kernels of our own, which make the same accesses
and do the same arithmetic. A case is a name and its arguments, joined by colons:

    clscope run -d "Radeon RX 5500 XT" -- python3 small_programs.py fir:1024 bitonicsort:16384

The cases of one command share the card, so each finds the caches as the one before it left them.
The addresses of its buffers depend on the buffers and programs before it, too.
"""

import functools
import json
import os
import sys
import warnings
from collections.abc import Callable
from pathlib import Path

import pyopencl as cl

KERNELS = Path(__file__).resolve().parent / "kernels"
Sizes = tuple[int, ...]

warnings.simplefilter("ignore", cl.CompilerWarning)
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
launch_count = 0


def build(source: str, options: str) -> cl.Program:
    return cl.Program(context, source).build(options, cache_dir=False)


@functools.cache
def load_program(name: str, options: str) -> cl.Program:
    return build((KERNELS / f"{name}.cl").read_text(), options)


def definitions(**macros: object) -> str:
    return "".join(f" -D{name}={value}" for name, value in macros.items())


def load_kernel(name: str, options: str = "", /, **macros: object) -> cl.Kernel:
    """The kernel of kernels/NAME.cl, built with these options and macros."""
    return cl.Kernel(load_program(name, options + definitions(**macros)), name)


def allocate(size_bytes: int) -> cl.Buffer:
    return cl.Buffer(context, cl.mem_flags.READ_WRITE, size_bytes)


def upload(array: object) -> cl.Buffer:
    return cl.Buffer(context, cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR, hostbuf=array)


def enqueue(kernel: cl.Kernel, items: Sizes, group: Sizes, *arguments: object) -> cl.Event:
    global launch_count
    launch_count += 1
    return kernel(queue, items, group, *arguments)


def time_us(kernel: cl.Kernel, items: Sizes, group: Sizes, *arguments: object) -> float:
    """Runs one launch, and returns the time from its start to its end on the card."""
    event = enqueue(kernel, items, group, *arguments)
    event.wait()
    return float(event.profile.end - event.profile.start) / 1000


def round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def extrapolate(run: Callable[[int], float], few: int, more: int, rounds: int) -> float:
    """The time of a loop too long to simulate, on the straight line through two short runs."""
    short, longer = run(few), run(more)
    return short + (longer - short) * (rounds - few) / (more - few)


def warm_round_us(run: Callable[[int], float], few: int) -> float:
    """What one more round of a kernel's loop costs, once a first run has filled the caches."""
    run(few)
    short = run(few)
    return (run(3 * few) - short) / (2 * few)


def run_cases(cases: dict[str, Callable[..., float]]) -> None:
    """Prints a line of JSON for each case on the command line.

    `launches` is the case's slice of the list of launches in clscope's results.
    """
    for case in sys.argv[1:]:
        name, *words = case.split(":")
        first_launch, start = launch_count, sum(os.times()[:4])
        microseconds = cases[name](*(int(word) if word.isdigit() else word for word in words))
        line = {
            "case": case,
            "microseconds": microseconds,
            "launches": [first_launch, launch_count],
            "cpu_seconds": round(sum(os.times()[:4]) - start, 2),
        }
        print(json.dumps(line), flush=True)
