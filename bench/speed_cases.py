"""The inputs of each kernel of speed.cl, and its results as NumPy computes them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = Any


@dataclass
class Image:
    """An argument that is a 2D image of four floats a texel."""

    texels: Array


@dataclass
class Case:
    """A launch. The kernel's first argument is its output, and `arguments` are the others."""

    kernel: str
    items: tuple[int, ...]
    group: tuple[int, ...]
    arguments: list[Any]
    expected: Array
    share_wrong: float = 0  # Rounding may move a few points across a fractal's edge.

    def accepts(self, result: Array) -> bool:
        if result.dtype.kind == "f":
            wrong = ~np.isclose(result, self.expected, rtol=1e-3, atol=1e-3)
        else:
            wrong = result != self.expected
        return bool(wrong.mean() <= self.share_wrong)


random = np.random.default_rng(1)


def floats(*shape: int) -> Array:
    return random.random(shape, dtype=np.float32)


def words(count: int) -> Array:
    return random.integers(0, 1 << 32, count, dtype=np.uint32)


def streaming(scale: int) -> Iterator[Case]:
    count = scale << 22
    x, y, a = floats(count), floats(count), np.float32(3)
    yield Case("saxpy", (count,), (256,), [x, y, a], a * x + y)
    yield Case("triad4", (count // 4,), (256,), [x, y, a], a * x + y)


def side(base: int, scale: int, dimensions: int) -> int:
    """The side of a square whose work grows by `scale`, in whole tiles."""
    return int(base * scale ** (1 / dimensions)) // 16 * 16


def tiled(scale: int) -> Iterator[Case]:
    n = side(256, scale, 3)
    a, b = floats(n, n), floats(n, n)
    yield Case("matmul", (n, n), (16, 16), [a, b, np.int32(n)], a @ b)
    n = side(1024, scale, 2)
    a = floats(n, n)
    yield Case("transpose", (n, n), (16, 16), [a, np.int32(n)], a.T)
    smooth = a.copy()
    smooth[1:-1, 1:-1] += a[1:-1, :-2] + a[1:-1, 2:] + a[:-2, 1:-1] + a[2:, 1:-1]
    smooth[1:-1, 1:-1] *= 0.2
    yield Case("stencil", (n, n), (16, 16), [a, np.int32(n)], smooth)


def cooperative(scale: int) -> Iterator[Case]:
    keys = words(scale << 20)
    sums = keys.reshape(-1, 256).sum(axis=1, dtype=np.uint32)
    yield Case("reduce", keys.shape, (256,), [keys], sums)
    few = keys[: scale << 16]
    yield Case("bitonic", few.shape, (256,), [few], np.sort(few.reshape(-1, 256)))
    bins = np.bincount(keys & 255).astype(np.uint32)
    yield Case("histogram", (scale << 14,), (256,), [keys, np.uint32(keys.size)], bins)


def divergent(scale: int) -> Iterator[Case]:
    n, limit = side(256, scale, 2), 256
    axis = 2.5 * np.arange(n) / n
    c = (axis - 2) + 1j * (axis[:, None] - 1.25)
    z, steps = np.zeros_like(c), np.zeros(c.shape, np.int32)
    for _ in range(limit):
        inside = abs(z) < 2
        z = np.where(inside, z * z + c, z)
        steps += inside
    yield Case("mandelbrot", (n, n), (16, 16), [np.int32(n), np.int32(limit)], steps, 0.01)

    values = np.arange(1, (scale << 15) + 1, dtype=np.uint32)
    steps = np.zeros_like(values)
    while (going := values != 1).any():
        values = np.where(going, np.where(values & 1, 3 * values + 1, values // 2), values)
        steps += going
    yield Case("collatz", steps.shape, (64,), [], steps)


def arithmetic(scale: int) -> Iterator[Case]:
    x = floats(scale << 19)
    y = np.sin(9 * x) * np.exp(-x) + np.cos(5 * x) * np.log(1 + x) + (x + 1) ** 1.5 / np.sqrt(x + 2)
    yield Case("waves", x.shape, (256,), [x], y)

    n = side(1024, scale, 2) // 64 * 64
    bodies = floats(n, 4)
    d = bodies[None, :, :3].astype(np.float64) - bodies[:, None, :3]
    pull = np.zeros((n, 4), np.float32)
    pull[:, :3] = (d * (bodies[:, 3] * ((d * d).sum(axis=2) + 0.01) ** -1.5)[..., None]).sum(axis=1)
    yield Case("nbody", (n,), (64,), [bodies, np.int32(n)], pull)

    rounds = 32
    h: Array = np.arange(scale << 17, dtype=np.uint32)
    for turn in range(rounds):
        h = h * np.uint32(0x85EBCA6B)
        h = (h << 13 | h >> 19) + np.uint32(turn)
        h = (h ^ h >> 16) * np.uint32(0xC2B2AE35)
    yield Case("hash", h.shape, (256,), [np.int32(rounds)], h)


def gathers(scale: int) -> Iterator[Case]:
    rows = scale << 17
    starts = np.concatenate([[0], random.integers(8, 24, rows).cumsum()]).astype(np.int32)
    columns = random.integers(0, rows, starts[-1], dtype=np.int32)
    values, x = floats(starts[-1]), floats(rows)
    sums = np.add.reduceat(values * x[columns], starts[:-1])
    yield Case("spmv", (rows,), (128,), [starts, columns, values, x], sums)


KINDS: list[Callable[[int], Iterator[Case]]] = [
    streaming,
    tiled,
    cooperative,
    divergent,
    arithmetic,
    gathers,
]


def cases(scale: int) -> Iterator[Case]:
    for kind in KINDS:
        yield from kind(scale)
