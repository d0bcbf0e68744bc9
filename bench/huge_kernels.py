"""Generators of huge kernels, one for each shape that generated code takes.

Each takes a size, roughly the number of lines, and yields the source's lines.
"""

import math
from collections.abc import Callable, Iterator
from random import Random

Lines = Iterator[str]
SHAPES: dict[str, Callable[[int, Random], Lines]] = {}


def shape(generator: Callable[[int, Random], Lines]) -> Callable[[int, Random], Lines]:
    SHAPES[generator.__name__] = generator
    return generator


def source_of(name: str, size: int) -> str:
    return "\n".join(SHAPES[name](size, Random(1))) + "\n"


def opening(kind: str = "float", qualifier: str = "", name: str = "k") -> str:
    parameters = f"global const {kind}* {qualifier} x, global {kind}* {qualifier} y"
    return f"kernel void {name}({parameters}) {{ int i = get_global_id(0);"


def factor(random: Random) -> str:
    return f"{random.random():.4f}f"


@shape
def straight(size: int, random: Random) -> Lines:
    """A variable for each line, computed from the 16 before it."""
    yield opening()
    for n in range(16):
        yield f"float t{n} = x[i + {n * 64}];"
    for n in range(16, size):
        a, b = n - random.randint(2, 16), n - random.randint(2, 16)
        yield f"float t{n} = t{n - 1} * {factor(random)} + t{a} * t{b};"
    yield f"y[i] = t{size - 1}; }}"


@shape
def ifs(size: int, random: Random) -> Lines:
    """Short `if` blocks, one after another."""
    yield opening() + "float a = x[i], b = 0;"
    for n in range(size // 5):
        yield f"if (a > {factor(random)}) {{"
        yield f"  b += x[i + {n % 900}];"
        yield f"  a = a * {factor(random)} + b;"
        yield "}"
        yield f"a -= {factor(random)};"
    yield "y[i] = a + b; }"


def copies(size: int, random: Random, qualifier: str) -> Lines:
    yield opening(qualifier=qualifier)
    for n in range(size):
        yield f"y[i + {n * 64}] = x[i + {random.randint(0, 900)}] * {factor(random)};"
    yield "}"


@shape
def accesses(size: int, random: Random) -> Lines:
    """A load and a store on each line, which may alias."""
    return copies(size, random, "")


@shape
def unrolled(size: int, _: Random) -> Lines:
    """Rounds of a hash, under `#pragma unroll`."""
    yield opening("uint") + "uint a = x[i], b = a + 1, c = a + 2, d = a + 3;"
    yield "#pragma unroll"
    yield f"for (int n = 0; n < {size // 4}; n++) {{"
    yield "  a += b + n; d = rotate(d ^ a, 16u); c += d; b = rotate(b ^ c, 12u); }"
    yield "y[i] = a ^ b ^ c ^ d; }"


@shape
def inlined(size: int, _: Random) -> Lines:
    """Functions that each call the one before twice. The size is rounded down to a power of 2."""
    depth = int(math.log2(size))
    yield "float f0(float v, float w) { float t = v * w + 1; return t * v; }"
    for n in range(1, depth + 1):
        yield f"float f{n}(float v, float w) {{ float t = f{n - 1}(v, w); return f{n - 1}(t, v); }}"
    yield opening() + f"y[i] = f{depth}(x[i], 2); }}"


@shape
def else_ifs(size: int, random: Random) -> Lines:
    """One chain of `else if`."""
    yield opening("int") + "int v = x[i];"
    for n in range(size):
        yield f"if (v == {n}) y[i] = {random.randint(0, 9999)}; else"
    yield "; }"


@shape
def cases(size: int, random: Random) -> Lines:
    """One `switch`."""
    yield opening() + "float a = x[i]; switch ((int)x[i + 1]) {"
    for n in range(size):
        yield f"case {n}: a = a * {factor(random)} + x[{n % 999}]; break;"
    yield "} y[i] = a; }"


@shape
def terms(size: int, random: Random) -> Lines:
    """One sum."""
    yield opening() + "float a = x[i]; y[i] = 0"
    for _ in range(size):
        yield f"+ {factor(random)} * a"
    yield "; }"


@shape
def table(size: int, random: Random) -> Lines:
    """A table of constants."""
    yield "constant float table[] = {"
    for _ in range(size):
        yield "".join(f"{factor(random)}, " for _ in range(8))
    yield "};" + opening() + "y[i] = table[i]; }"


@shape
def kernels(size: int, _: Random) -> Lines:
    """A small kernel for each ten lines."""
    for n in range(size // 10):
        yield opening(name=f"k{n or ''}") + "float sum = 0;"
        yield f"for (int m = 0; m < i % {n + 2}; m++) sum += sin(x[m]) * {n}.5f;"
        yield "y[i] = sum; }"


@shape
def restrict_accesses(size: int, random: Random) -> Lines:
    """A load and a store on each line, which cannot alias."""
    return copies(size, random, "restrict")


@shape
def loads(size: int, random: Random) -> Lines:
    """A sum of loads."""
    yield opening(qualifier="restrict") + "float sum = 0;"
    for n in range(size):
        yield f"sum += x[i + {n * 3}] * {factor(random)};"
    yield "y[i] = sum; }"


@shape
def nested_ifs(size: int, random: Random) -> Lines:
    """`if` blocks inside each other, a level for each ten lines."""
    yield opening() + "float a = x[i];"
    for n in range(size // 10):
        yield f"if (a > {factor(random)}) {{ a += x[i + {n % 900}];"
        for _ in range(7):
            yield f"a = a * {factor(random)} + 1;"
    for _ in range(size // 10):
        yield f"a -= {factor(random)};"
        yield "}"
    yield "y[i] = a; }"


@shape
def range_tests(size: int, random: Random) -> Lines:
    """A chain of `else if` that cannot become a `switch`."""
    yield opening() + "float a = x[i];"
    for n in range(size // 2):
        yield f"if (a < {n}.5f)"
        yield f"  y[i + {n % 7}] = x[i + {n % 900}] * {factor(random)}; else"
    yield "; }"


@shape
def loops(size: int, random: Random) -> Lines:
    """Short loops, one after another."""
    yield opening() + "float a = x[i];"
    for n in range(size // 5):
        yield f"for (int m = 0; m < (i + {n}) % 5; m++) {{"
        yield f"  a *= {factor(random)};"
        yield f"  a += x[m + {n % 900}];"
        yield "}"
        yield f"a -= {factor(random)};"
    yield "y[i] = a; }"


@shape
def barriers(size: int, random: Random) -> Lines:
    """Exchanges through the LDS."""
    yield opening() + "local float shared[256]; int l = get_local_id(0); float a = x[i];"
    for n in range(size // 4):
        yield "shared[l] = a;"
        yield "barrier(CLK_LOCAL_MEM_FENCE);"
        yield f"a = a * {factor(random)} + shared[l ^ {n % 63 + 1}];"
        yield "barrier(CLK_LOCAL_MEM_FENCE);"
    yield "y[i] = a; }"


@shape
def live_values(size: int, random: Random) -> Lines:
    """Variables that are all live at once, so that most are spilled."""
    yield opening() + "float t0 = x[i];"
    for n in range(1, size // 2):
        yield f"float t{n} = t{n - 1} * {factor(random)} + 1;"
    yield "float a = 0;"
    for n in reversed(range(size // 2)):
        yield f"a = a * {factor(random)} + t{n};"
    yield "y[i] = a; }"
