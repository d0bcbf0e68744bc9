"""Runs one huge kernel under clscope, compares it with the host's GCC, and prints the build log.
Usage: huge_kernels.py NAME SIZE."""

import ctypes
import subprocess
import sys
import tempfile
from random import Random

import numpy as np
import on_card
import pyopencl as cl

ITEMS = 128
AS_C = """
typedef unsigned uint;
#define kernel
#define global
#define get_global_id(dimension) item
int item;
"""
random = Random(1)


def word():
    return f"{random.getrandbits(32)}u"


def step():
    return f"a = (a ^ a >> 7) * {word()} + b;"


def else_ifs(size):
    """With each kind of statement for an arm, and an `else` of an outer `if` after the chain."""
    arms = [
        "a += {};",
        "{{ if (a & 1) b = {}; else a = 3; }}",
        "if (a & 2) b = {}; else a = 5;",
        '_Pragma("unroll") for (int n = 0; n < 2; n++) a = a * 3 + {};',
        "do a ^= {}; while (0);",
        "switch (a & 1) {{ case 0: b = {}; }}",
        "while (1) {{ a -= {}; break; }}",
    ]
    yield f"uint v = a % {size + 100}; if (b % 8 != 0)"
    for n in range(size):
        arm = arms[n // 50 % len(arms)] if n % 50 == 0 else "a = {};"
        yield f"if (v == {n}) {arm.format(word())} else"
    yield "a = 7; else b = 9;"


def cases(size):
    """An interpreter, with cases that fall through, loop, skip a trip or leave."""
    ends = ["", "continue;", "for (int m = 0; m < b % 3; m++) a += x[m]; break;", "goto done;"]
    yield f"for (int n = 0; n < 6; n++) {{ switch ((a >> 3) % {size + 20}) {{"
    for n in range(size):
        yield f"case {n}: {step()} {ends[n // 9 % len(ends)] if n % 9 == 0 else 'break;'}"
    yield "} b += a; } done:"


def nested_ifs(size):
    """Each level has a variable that is read once the levels inside it have ended."""
    for n in range(size):
        yield f"if (a % 251 != 0) {{ uint t{n} = a; a = a * {word()} + x[i + {n}];"
    for n in reversed(range(size)):
        yield f"b = b * 3 + {f't{n}' if n % 16 == 0 else 'a'}; }}"


def ifs(size):
    for n in range(size):
        yield f"if (a & 16) {{ b += x[i + {n}]; }} {step()}"


def loops(size):
    for n in range(size):
        yield f"for (int n = 0; n < (a & 3); n++) b = b * 5 + x[n + {n}];"
        yield step()


def accesses(size):
    for n in range(size):
        yield f"y[i + {(n + 1) * ITEMS}] = x[i + {n}] * {word()};"


def unrolled(size):
    yield f'_Pragma("unroll") for (int n = 0; n < {size}; n++) {{ {step()} b += n; }}'


def on_host(source, out, words):
    runner = f"void run(uint* y, uint* x) {{ for (item = 0; item < {ITEMS}; ++item) k(y, x); }}"
    with tempfile.TemporaryDirectory() as folder:
        command = ["gcc", "-xc", "-", "-w", "-shared", "-fPIC", "-o", f"{folder}/k.so"]
        subprocess.run(command, input=AS_C + source + runner, text=True, check=True)
        pointers = [array.ctypes.data_as(ctypes.c_void_p) for array in (out, words)]
        ctypes.CDLL(f"{folder}/k.so").run(*pointers)
    return out


def main(name, size):
    lines = list(globals()[name](int(size)))
    body = "\n".join(lines)
    source = f"""kernel void k(global uint* y, global const uint* x) {{
        int i = get_global_id(0); uint a = x[i], b = x[i + 1];
        {body}
        y[i] = a ^ b; }}"""
    words = on_card.random.integers(0, 2**32, ITEMS + len(lines), np.uint32)
    out = np.zeros(ITEMS * (len(lines) + 1), np.uint32)
    program = on_card.build(source, "-Werror -Wno-dangling-else -Wno-sign-compare")
    result = on_card.upload(out)
    program.k(on_card.queue, (ITEMS,), (64,), result, on_card.upload(words))
    cl.enqueue_copy(on_card.queue, out, result)
    assert (out == on_host(source, np.zeros_like(out), words)).all()
    print(program.get_build_info(on_card.queue.device, cl.program_build_info.LOG))


main(*sys.argv[1:])
