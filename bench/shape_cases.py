"""The inputs of each kernel of shapes.cl, and its results as NumPy computes them."""

from collections.abc import Iterator

import numpy as np
from speed_cases import Array, Case, Image, floats, random, side, words


def small_groups(scale: int) -> Iterator[Case]:
    x = floats(scale << 20)
    yield Case("group1", x.shape, (1,), [x], np.polyval(range(1, 9), x).astype(np.float32))
    bend = np.zeros_like(x)
    bend[:-2] = np.diff(x, 2)
    yield Case("group8", x.shape, (8,), [x, np.int32(x.size)], bend)
    keys = words(scale << 19)
    sums = keys.reshape(-1, 32).cumsum(axis=1, dtype=np.uint32)
    yield Case("group32", keys.shape, (32,), [keys], sums)


def other_types(scale: int) -> Iterator[Case]:
    start, steps = random.random(scale << 16), 64
    x, v = start.copy(), np.zeros_like(start)
    for _ in range(steps):
        v -= 0.01 * (x + x**3)
        x += 0.01 * v
    yield Case("doubles", x.shape, (128,), [start, np.int32(steps)], np.hypot(x, v))

    n = side(1024, scale, 2)
    grey = random.integers(0, 256, (n, n), dtype=np.uint8)
    edged = np.pad(grey.astype(np.int32), 1, "edge")
    box: Array = sum(edged[dy : dy + n, dx : dx + n] for dy in range(3) for dx in range(3))
    yield Case("bytes", (n, n), (16, 16), [grey, np.int32(n)], (box // 9).astype(np.uint8))

    under, over = random.integers(0, 256, (2, scale << 20, 4), dtype=np.uint8)
    alpha = over[:, 3:].astype(np.uint32)
    mixed = ((under * (255 - alpha) + over * alpha) >> 8).astype(np.uint8)
    yield Case("pixels", (scale << 20,), (256,), [under, over], mixed)

    n = side(512, scale, 2)
    texels = floats(n, n, 4)
    edged = np.pad(texels, ((0, 0), (2, 2), (0, 0)), "edge")
    blurred = sum(edged[:, dx : dx + n] for dx in range(5)) / 5
    yield Case("image", (n, n), (16, 16), [Image(texels), np.int32(n)], blurred)


def memory_patterns(scale: int) -> Iterator[Case]:
    keys = words(scale << 18)
    yield Case("contended", keys.shape, (256,), [keys], np.bincount(keys & 3).astype(np.uint32))

    table = words(1 << 22)
    places = words(scale << 19) >> 10
    yield Case("scattered", places.shape, (256,), [table, places], table[places])

    n = side(256, scale, 3)
    a, b = floats(n, n), floats(n, n)
    yield Case("untiled", (n, n), (16, 16), [a, b, np.int32(n)], a @ b)

    seeds, rounds = words(scale << 14), 128
    key, counts = seeds.copy(), np.zeros((seeds.size, 64), np.uint32)
    for _ in range(rounds):
        key = key * np.uint32(1664525) + np.uint32(1013904223)
        counts[np.arange(key.size), key >> 26] += 1
    yield Case("tally", key.shape, (64,), [seeds, np.int32(rounds)], counts.max(axis=1))


def shape_cases(scale: int) -> Iterator[Case]:
    for kind in (small_groups, other_types, memory_patterns):
        yield from kind(scale)
