"""Seeded random kernels of integers, vectors, control flow and barriers, run on PoCL and on one
card of each family. For a long run: random_kernels.py COUNT [FIRST_SEED]."""

import json
import os
import random
import subprocess
import sys
import zlib
from pathlib import Path

BUILD = Path(os.environ.get("CLSCOPE_BUILD_DIR", Path(__file__).resolve().parents[2] / "build"))
CARDS = ["Radeon HD 5870", "Radeon HD 7970", "Radeon RX 5700 XT"]
SCALARS = {"a": "uint", "b": "uint", "c": "uchar", "d": "ushort", "e": "ulong"}
ITEMS, GROUP, BATCH, LONG_ONE_IN = 192, 96, 25, 25


class Writer:
    """Only unsigned values wrap, divisors are odd and indices are reduced, so C defines all."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.loops = 0

    def pick(self, *forms):
        return self.random.choice(forms)()

    def word(self, depth=3):
        r, w = self.random, lambda: self.word(depth - 1)
        if depth == 0:
            leaves = [*SCALARS, "item", "n", "v.y", "v.w", f"{r.getrandbits(r.choice([3, 32]))}U"]
            return f"(uint){r.choice(leaves)}"
        narrow = r.choice(["char", "uchar", "short", "ushort", "int"])
        return self.pick(
            lambda: self.word(0),
            lambda: f"({w()} {r.choice(['+', '-', '*', '&', '|', '^', '<<', '>>'])} {w()})",
            lambda: f"({w()} {r.choice('/%')} ({w()} | 1))",
            lambda: f"(uint)((int){w()} {r.choice(['/', '%', '>>'])} {r.randint(2, 30)})",
            lambda: (
                f"{r.choice(['min', 'max', 'rotate', 'mul_hi', 'add_sat', 'hadd'])}({w()}, {w()})"
            ),
            lambda: (
                f"(uint){r.choice(['min', 'sub_sat', 'rhadd'])}(({narrow}){w()}, ({narrow}){w()})"
            ),
            lambda: f"{r.choice(['popcount', 'clz', '~'])}({w()})",
            lambda: f"({self.test(depth - 1)} ? {w()} : {w()})",
            lambda: f"(uint)((e {r.choice(['*', '+', '<<', '^'])} {w()}) >> {r.randint(0, 40)})",
            lambda: f"{r.choice(['in', 'own'])}[{w()} % 7]",
            lambda: f"({self.vector(depth - 1)}).{r.choice('xyzw')}",
        )

    def vector(self, depth):
        r, v = self.random, lambda: self.vector(depth - 1)
        if depth == 0:
            return "v." + "".join(r.choices("xyzw", k=4))
        return self.pick(
            lambda: f"({v()} {r.choice(['+', '*', '^', '>>'])} {v()})",
            lambda: f"select({v()}, {v()}, {v()} < {v()})",
            lambda: f"convert_uint4(as_uchar4({self.word(depth - 1)}))",
            lambda: f"shuffle({v()}, {v()})",
        )

    def test(self, depth):
        kind, sign = (
            self.random.choice(["uint", "int", "char"]),
            self.random.choice(["<", ">=", "!="]),
        )
        first = f"(({kind}){self.word(depth)} {sign} ({kind}){self.word(depth)})"
        if depth > 0 and self.random.random() < 0.3:
            return f"({first} {self.random.choice(['&&', '||'])} {self.test(depth - 1)})"
        return first

    def block(self, depth, is_uniform, in_loop=False, count=None):
        count = count or self.random.randint(1, 3)
        return (
            "{\n"
            + "".join(self.statement(depth, is_uniform, in_loop) + "\n" for _ in range(count))
            + "}"
        )

    def loop(self, depth, is_uniform):
        self.loops += 1
        i, limit = f"i{self.loops}", "n" if is_uniform else f"{self.word(1)} % 5"
        body = self.block(depth - 1, is_uniform, not is_uniform)
        return f"for (uint {i} = 0; {i} < {limit}; ++{i}) {{ a += {i}; {body} }}"

    def statement(self, depth, is_uniform, in_loop):
        r = self.random
        inner = lambda: self.block(depth - 1, False, in_loop)  # noqa: E731
        forms = [
            lambda: f"{r.choice(list(SCALARS))} {r.choice(['=', '+=', '^='])} {self.word()};",
            lambda: f"v = {self.vector(2)};",
            lambda: f"own[{self.word(1)} % 7] = {self.word(2)};",
        ]
        if in_loop:
            forms.append(lambda: f"if {self.test(1)} {r.choice(['break', 'continue'])};")
        if is_uniform:
            sync = "barrier(CLK_LOCAL_MEM_FENCE);"
            forms.append(
                lambda: (
                    f"shared[item] = {self.word(2)}; {sync}"
                    f"b += shared[{self.word(1)} % {GROUP}]; {sync}"
                )
            )
        if depth > 0:
            forms += [
                lambda: f"if {self.test(2)} {inner()} else {inner()}",
                lambda: (
                    f"switch ({self.word(1)} % 4) {{ case 0: {inner()} "
                    f"case 1: {inner()} break; default: {inner()} }}"
                ),
                lambda: self.loop(depth, is_uniform and r.random() < 0.5),
            ]
        return self.pick(*forms)


def source(seed):
    # Compiling takes nearly all of the time, so most kernels are short.
    depth, count = (3, 6) if seed % LONG_ONE_IN == 0 else (2, 2) if seed % 4 == 0 else (1, 3)
    start = "".join(
        f"{kind} {name} = in[i + {n}] * 0x100000001UL; "
        for n, (name, kind) in enumerate(SCALARS.items())
    )
    return f"""kernel void k{seed}(global uint4* out, global const uint* in, uint n) {{
local uint shared[{GROUP}];
uint i = get_global_id(0), item = get_local_id(0), own[7] = {{1, 2, 3, 4, 5, 6, 7}};
{start}uint4 v = vload4(0, in + i);
{Writer(seed).block(depth, True, count=count)}
out[i] = v + (uint4)(a, b ^ own[item % 7], c | (uint)d << 8, (uint)(e ^ e >> 32));
}}
"""


def checksums(all_seeds):
    import numpy as np
    import pyopencl as cl

    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    words = np.random.default_rng(0).integers(0, 2**32, ITEMS + 8, np.uint32)
    inputs = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=words)
    result = np.zeros((ITEMS, 4), np.uint32)
    out = cl.Buffer(context, 0, result.nbytes)
    for start in range(0, len(all_seeds), BATCH):
        seeds = all_seeds[start : start + BATCH]
        program = cl.Program(context, "".join(map(source, seeds))).build("-w", cache_dir=False)
        for seed in seeds:
            cl.Kernel(program, f"k{seed}")(queue, (ITEMS,), (GROUP,), out, inputs, np.uint32(3))
            cl.enqueue_copy(queue, result, out)
            yield zlib.crc32(result)


def disagreements(seeds):
    ours = {"OCL_ICD_VENDORS": str(BUILD / "icd/clscope.icd"), "CLSCOPE_MODE": "fast"}
    ours |= {"CLSCOPE_QUIET": "1", "CLSCOPE_CACHE": "off", "CLSCOPE_VERIFY_ACCESSES": "1"}
    engines = {card: ours | {"CLSCOPE_DEVICE": card} for card in CARDS}
    engines["PoCL"] = {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd", "POCL_KERNEL_CACHE": "0"}
    # Unoptimised, PoCL is quicker to compile, and shares no fault of LLVM's optimiser with clscope.
    engines["PoCL"] |= {"POCL_EXTRA_BUILD_FLAGS": "-cl-opt-disable"}
    engines["PoCL"] |= {"POCL_WORK_GROUP_METHOD": "loops"}
    command = [sys.executable, "-B", __file__, "--checksums", *map(str, seeds)]
    sums = {
        name: json.loads(subprocess.check_output(command, env=os.environ | settings))
        for name, settings in engines.items()
    }
    rows = {seed: {name: sums[name][n] for name in sums} for n, seed in enumerate(seeds)}
    return {seed: row for seed, row in rows.items() if len(set(row.values())) > 1}


if __name__ == "__main__":
    if sys.argv[1] == "--checksums":
        print(list(checksums([int(seed) for seed in sys.argv[2:]])))
    else:
        first = int(sys.argv[2]) if sys.argv[2:] else 0
        found = disagreements(range(first, first + int(sys.argv[1])))
        print(f"{len(found)} of {sys.argv[1]} disagree", *found.items(), sep="\n")
        sys.exit(bool(found))
