#!/usr/bin/python3 -B
"""Times the kernels of speed.cl and shapes.cl on clscope and its peers in one run, and checks each
result. With --programs it times those of programs.py instead.

A kernel's time is the host's, from enqueuing a launch to its end: the best of the launches that fit
in about a second, after one that warms up. An Oclgrind launch that takes longer is timed once.
An engine such as fast:10 runs at ten times the size. Where a peer crashes, the time is nan, and
is left out of the mean.

The engine timed has each of a kernel's launches timed afresh; repeated lets it reuse their timing,
as a program would. The engines intel and pocl7 are conda-forge's packages intel-opencl-rt and pocl,
each in an environment of its own. Those that start with old- are another build of clscope.
"""

import argparse
import itertools
import math
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pyopencl as cl
from harness import HERE, option_parser, peak_mb
from programs import PROGRAMS
from shape_cases import shape_cases
from speed_cases import Case, Image, cases

SECONDS_PER_KERNEL = 0.7
AFRESH = "BENCH_TIMES_AFRESH"
Times = dict[str, float]
Engine = tuple[list[str], dict[str, str]]


def clscope_engines(build: Path) -> dict[str, Engine]:
    ours = {"OCL_ICD_VENDORS": str(build / "icd/clscope.icd"), "CLSCOPE_QUIET": "1"}
    return {
        "fast": ([], ours | {"CLSCOPE_MODE": "fast"}),
        "interpreter": ([], ours | {"CLSCOPE_MODE": "fast", "CLSCOPE_HOST_CODE": "never"}),
        "timed": ([], ours | {"CLSCOPE_MODE": "timed", AFRESH: "1"}),
        "repeated": ([], ours | {"CLSCOPE_MODE": "timed"}),
        "check": ([], ours | {"CLSCOPE_MODE": "fast", "CLSCOPE_CHECK": "1"}),
    }


def engines(options: argparse.Namespace) -> dict[str, Engine]:
    """For each engine, the command that it runs a program under, and its environment."""
    known = clscope_engines(options.build)
    known |= {
        "pocl": ([], {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd"}),
        "oclgrind": (["oclgrind"], {}),
        "oclgrind-check": (["oclgrind", "--data-races", "--uninitialized"], {}),
    }
    if options.old:
        known |= {f"old-{name}": each for name, each in clscope_engines(options.old).items()}
    if options.pocl7:
        vendors = options.pocl7 / "etc/OpenCL/vendors/pocl.icd"
        known["pocl7"] = ([], {"OCL_ICD_VENDORS": str(vendors)})
    if options.intel:
        vendors = options.intel / "etc/OpenCL/vendors/intel-ocl-cpu.icd"
        libraries = f"{options.intel}/lib/intel-ocl-cpu:{options.intel}/lib"
        known["intel"] = ([], {"OCL_ICD_VENDORS": str(vendors), "LD_LIBRARY_PATH": libraries})
    return known


def time_case(queue: cl.CommandQueue, program: cl.Program, case: Case) -> tuple[float, float]:
    """Gives seconds, and the megabytes that launching takes beyond the buffers."""

    def upload(argument: object) -> object:
        if isinstance(argument, Image):
            return cl.image_from_array(queue.context, argument.texels, 4)
        if not isinstance(argument, np.ndarray):
            return argument
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        return cl.Buffer(queue.context, flags, hostbuf=argument)

    result = np.zeros(case.expected.shape, case.expected.dtype)
    arguments = [upload(each) for each in [result, *case.arguments]]
    kernel = cl.Kernel(program, case.kernel)
    kernel.set_args(*arguments)

    # Timed mode reuses a launch's timing only if the same transfers came before it.
    spare, places = cl.Buffer(queue.context, 0, 1 << 20), itertools.count()

    def launch() -> float:
        if AFRESH in os.environ:
            cl.enqueue_copy(queue, spare, b"x", dst_offset=next(places))
        start = time.perf_counter()
        cl.enqueue_nd_range_kernel(queue, kernel, case.items, case.group)
        queue.finish()
        return time.perf_counter() - start

    before = peak_mb(reset=True)
    first = launch()
    memory = peak_mb() - before
    cl.enqueue_copy(queue, result, arguments[0])
    if not case.accepts(result):
        sys.exit(f"{case.kernel}: wrong result")
    if first > SECONDS_PER_KERNEL and "Oclgrind" in queue.device.name:
        return first, memory
    times = [launch()]
    # One of them may wait for the compiler.
    while sum(times) - max(times) < SECONDS_PER_KERNEL:
        times.append(launch())
    return min(times), memory


def measure(options: argparse.Namespace) -> None:
    """Runs in a process of its own for each engine. Its input names the kernels to leave out."""
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    source = (HERE / "speed.cl").read_text() + (HERE / "shapes.cl").read_text()
    program = cl.Program(context, source).build()
    done = sys.stdin.read().split()
    for case in itertools.chain(cases(options.scale), shape_cases(options.scale)):
        if case.kernel not in done and (not options.kernels or case.kernel in options.kernels):
            print(case.kernel, end=" ", flush=True)
            print(*time_case(queue, program, case), flush=True)


def run_engine(name: str, options: argparse.Namespace) -> Times:
    engine, _, factor = name.partition(":")
    prefix, settings = engines(options)[engine]
    settings |= {"CLSCOPE_DEVICE": options.device, "PYOPENCL_NO_CACHE": "1"}
    command = [*prefix, sys.executable, "-B", __file__, "--measure", *sys.argv[1:]]
    command.append(f"--scale={options.scale * int(factor or 1)}")
    results: dict[str, list[float]] = {}
    while True:
        output = subprocess.run(
            command,
            env=os.environ | settings,
            input=" ".join(results),
            stdout=subprocess.PIPE,
            text=True,
            check=False,
        )
        for kernel, *figures in map(str.split, output.stdout.splitlines()):
            results[kernel] = list(map(float, figures)) or [math.nan, 0]
        if output.returncode == 0:
            break
        if output.returncode > 0 or not output.stdout or "CLSCOPE_MODE" in settings:
            sys.exit(f"{name} failed with status {output.returncode}")
        print(f"{name}: signal {-output.returncode} in or after {list(results)[-1]}")
    largest = max(results, key=lambda kernel: results[kernel][1])
    print(f"{name}: a launch takes at most {results[largest][1]:.0f} MB ({largest})")
    return {kernel: seconds for kernel, (seconds, _) in results.items()}


def run_programs(name: str, options: argparse.Namespace) -> Times:
    prefix, settings = engines(options)[name]
    environment = os.environ | settings | {"CLSCOPE_DEVICE": options.device}
    return {
        program: run(prefix, environment)
        for program, run in PROGRAMS.items()
        if not options.kernels or program in options.kernels
    }


def show(times: dict[str, Times]) -> None:
    ratios = [
        ("fast", "intel"),
        ("fast", "pocl7"),
        ("fast", "pocl"),
        ("interpreter", "fast"),
        ("old-fast", "fast"),
        ("old-timed", "timed"),
        ("old-timed", "repeated"),
        ("timed", "fast"),
        ("oclgrind", "fast"),
        ("oclgrind", "timed"),
        ("oclgrind-check", "check"),
        *((name, name.partition(":")[0]) for name in times if ":" in name),
    ]
    ratios = [(slow, quick) for slow, quick in ratios if slow in times and quick in times]
    heads = [f"{name} ms" for name in times] + [f"{slow}/{quick}" for slow, quick in ratios]
    rows = {
        kernel: [1000 * each[kernel] for each in times.values()]
        + [times[slow][kernel] / times[quick][kernel] for slow, quick in ratios]
        for kernel in next(iter(times.values()))
    }
    rows["geometric mean"] = [
        statistics.geometric_mean([x for x in column if not math.isnan(x)] or [math.nan])
        for column in zip(*rows.values(), strict=True)
    ]
    print(f"{'':14}", *(f"{head:>11}" for head in heads))
    for name, row in rows.items():
        print(
            f"{name:14}",
            *(f"{x:{max(len(head), 11)}.2f}" for x, head in zip(row, heads, strict=True)),
        )


def main() -> None:
    parser = option_parser(__doc__, scale=1)
    parser.add_argument(
        "--engines",
        default="fast,timed,pocl,oclgrind",
        help="of fast, interpreter, timed, repeated and check, each also as old-NAME, and of "
        "intel, pocl7, pocl, oclgrind and oclgrind-check",
    )
    parser.add_argument("--programs", action="store_true", help="time whole programs instead")
    parser.add_argument("--intel", type=Path, help="the environment that has intel-opencl-rt")
    parser.add_argument("--pocl7", type=Path, help="the environment that has pocl")
    parser.add_argument("--old", type=Path, help="the build folder of another clscope")
    options = parser.parse_args()
    for name in options.engines.split(","):
        if name.partition(":")[0] not in engines(options):
            parser.error(f"there is no engine {name}; some need --intel, --pocl7 or --old")
    if options.measure:
        measure(options)
    else:
        run = run_programs if options.programs else run_engine
        show({name: run(name, options) for name in options.engines.split(",")})


if __name__ == "__main__":
    main()
