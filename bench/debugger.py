#!/usr/bin/python3 -B
"""How much longer the debugger takes than fast mode to reach launch 37 of 50 in a pyopencl program,
and in it one work-item of a million. Nothing is cached, so both compile the kernel."""

import os
import statistics
import subprocess
import sys
import time

from harness import option_parser

SOURCE = """kernel void relax(global float* x, float step) {
  const int i = get_global_id(0);
  float v = x[i];
  for (int k = 0; k < 32; ++k)
    v = v * 0.5f + step;
  x[i] = v;
}"""
ITEMS, LAUNCHES, CHOSEN, ITEM, RUNS = 1 << 20, 50, 37, 1_000_000, 5
PLACES = [
    f"6 launch {CHOSEN} item {ITEM}",
    f"6 launch {CHOSEN} if get_global_id(0) == {ITEM}",
    f"6 if step == {CHOSEN} && get_global_id(0) == {ITEM}",
    f"6 launch {CHOSEN} if i == {ITEM}",
]


def measure() -> None:
    import numpy as np
    import pyopencl as cl

    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    kernel = cl.Program(context, SOURCE).build(cache_dir=False).relax
    data = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(ITEMS, np.float32))
    for launch in range(1, LAUNCHES + 1):
        print("launch", launch, flush=True)
        kernel(queue, (ITEMS,), (256,), data, np.float32(launch)).wait()


def seconds_until(line: str, command: list[str], commands: str = "") -> float:
    start = time.perf_counter()
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
        assert process.stdin and process.stdout
        process.stdin.write(commands)
        process.stdin.close()
        next(each for each in process.stdout if each.startswith(line))
        seconds = time.perf_counter() - start
        process.stdout.read()
    return seconds


def main() -> None:
    options = option_parser(__doc__, 1).parse_args()
    if options.measure:
        return measure()
    clscope = os.fspath(options.build / "bin/clscope")
    target = ["-d", options.device, "--cache=off", "--", sys.executable, __file__, "--measure"]
    cases = {"fast mode": (f"launch {CHOSEN}", [clscope, "run", "-q", "--mode=fast", *target], "")}
    for place in PLACES:
        stop = f"[launch {CHOSEN}, work-item ({ITEM})"
        cases[f"break {place}"] = (stop, [clscope, "debug", *target], f"break {place}\nrun\n")
    for name, case in cases.items():
        print(f"{statistics.median(seconds_until(*case) for _ in range(RUNS)):6.2f} s  {name}")
    return None


if __name__ == "__main__":
    main()
