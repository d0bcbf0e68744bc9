"""Runs the kernels of random_c.py with the host's GCC, and on one card of each family in every
mode. For a long run: random_c_kernels.py COUNT [FIRST_SEED]."""

import ctypes
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from random_c import GROUP, PRELUDE, source
from random_kernels import BUILD, CARDS

ITEMS, BATCH, UNOPTIMISED_ONE_IN = 2 * GROUP, 25, 5
WORDS = np.random.default_rng(0).integers(0, 2**32, ITEMS + 8, np.uint32)
SETTINGS = {"OPENBLAS_NUM_THREADS": "1", "CLSCOPE_VERIFY_ACCESSES": "1"}
MODES = [["--mode", "fast"], ["--mode", "timed", "--check"]]


def on_host(seeds, folder):
    runners = "".join(
        f"void run{seed}(uint* out, uint* in) {{"
        f"for (ITEM = 0; ITEM < {ITEMS}; ++ITEM) k{seed}(out, in, 0); }}"
        for seed in seeds
    )
    library = folder / f"host{seeds[0]}.so"
    command = ["gcc", "-xc", "-", "-w", "-ffp-contract=off", "-shared", "-fPIC", "-o", library]
    subprocess.run(
        command, input=PRELUDE + "".join(map(source, seeds)) + runners, text=True, check=True
    )
    results = np.zeros((len(seeds), ITEMS), np.uint32)
    for seed, row in zip(seeds, results, strict=True):
        ctypes.CDLL(library)[f"run{seed}"](
            row.ctypes.data_as(ctypes.c_void_p), WORDS.ctypes.data_as(ctypes.c_void_p)
        )
    return results


def on_card(expected, seeds):
    """Runs under clscope, and prints the seeds whose results are wrong."""
    import pyopencl as cl

    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    rows = dict(zip(seeds, expected, strict=True))
    upload = lambda data: cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=data)  # noqa: E731
    for options in "-w", "-w -cl-opt-disable":
        chosen = [seed for seed in seeds if options == "-w" or seed % UNOPTIMISED_ONE_IN == 1]
        text = PRELUDE + "".join(map(source, chosen))
        program = cl.Program(context, text).build(options, cache_dir=False)
        for seed in chosen:
            result = ~rows[seed]
            out = upload(result)
            cl.Kernel(program, f"k{seed}")(
                queue, (ITEMS,), (GROUP,), out, upload(WORDS), upload(rows[seed])
            )
            cl.enqueue_copy(queue, result, out)
            if (result != rows[seed]).any():
                print(f"k{seed} is wrong with {options}")


def disagreements(all_seeds):
    """Yields what went wrong: a wrong result, a kernel error, or a build that failed."""
    for start in range(0, len(all_seeds), BATCH):
        seeds = all_seeds[start : start + BATCH]
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            np.save(folder / "expected.npy", on_host(seeds, folder))
            program = [
                sys.executable,
                "-B",
                __file__,
                "--on-card",
                folder / "expected.npy",
                *map(str, seeds),
            ]
            for card in CARDS:
                for mode in MODES:
                    options = ["-q", "-d", card, *mode, "--cache", folder, "--time-limit", "20"]
                    run = subprocess.run(
                        [BUILD / "bin/clscope", "run", *options, "--", *program],
                        env=os.environ | SETTINGS,
                        capture_output=True,
                        text=True,
                        check=False,
                    )
                    if run.returncode != 0 or run.stdout or run.stderr:
                        where = f"{card}, {' '.join(mode)}, from seed {seeds[0]}"
                        yield f"{where}:\n{run.stdout}{run.stderr[-1500:]}"


if __name__ == "__main__":
    if sys.argv[1] == "--on-card":
        on_card(np.load(sys.argv[2]), [int(seed) for seed in sys.argv[3:]])
    else:
        first, failures = int(sys.argv[2]) if sys.argv[2:] else 0, 0
        for failure in disagreements(range(first, first + int(sys.argv[1]))):
            failures += 1
            print(failure, flush=True)
        print(f"{failures} runs failed, of {sys.argv[1]} kernels in batches of {BATCH}")
        sys.exit(failures != 0)
