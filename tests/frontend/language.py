"""Run by test_language.py under clscope: kernels that peers get wrong, against NumPy or Python."""

import math

import numpy as np
import pyopencl as cl
from on_card import COUNT, context, integers, queue, random, run


def saturated(x):
    return min(max(x, -(2**63)), 2**63 - 1)


def byte_pairs(a, b):
    return zip(a.to_bytes(4, "little"), b.to_bytes(4, "little"), strict=True)


integers(
    "long",
    {
        "add_sat(a, b)": lambda a, b, c: saturated(a + b),
        "sub_sat(a, b)": lambda a, b, c: saturated(a - b),
        "mad_sat(a, b, c)": lambda a, b, c: saturated(a * b + c),
        "mul_hi(a, b)": lambda a, b, c: a * b >> 64,
        "rotate(a, b)": lambda a, b, c: a << b % 64 | a % 2**64 >> 64 - b % 64,
        "a / 1000003": lambda a, b, c: abs(a) // 1000003 * (1 if a > 0 else -1),
        "a % 10": lambda a, b, c: abs(a) % 10 * (1 if a > 0 else -1),
        "(ulong)a / 7": lambda a, b, c: a % 2**64 // 7,
        "(ulong)a % 0x7000000000000001": lambda a, b, c: a % 2**64 % 0x7000000000000001,
        "mul_hi((ulong)a, (ulong)b)": lambda a, b, c: a % 2**64 * (b % 2**64) >> 64,
    },
)

# The optimiser makes a 3-bit switch, a funnel shift, a byte swap and a 33-bit product of these.
ODD = """
    inline uint pick(uint x, global const uint* p) {
      switch (x & 7) { case 1: return *p + 1; case 4: return *p / 3; case 6: return 9; }
      return 0;
    }
    inline uint sum_below(uint n) { uint s = 0; for (uint i = 0; i < n; ++i) s += i; return s; }"""
integers(
    "uint",
    {
        "pick(a, in + 3 * i + 1)": lambda a, b, c: {1: b + 1, 4: b // 3, 6: 9}.get(a & 7, 0),
        "sum_below(a >> 12)": lambda a, b, c: (a >> 12) * ((a >> 12) - 1) // 2,
        "a << 5 | b >> 27": lambda a, b, c: a << 5 | b >> 27,
        "as_uint(as_uchar4(a).wzyx)": lambda a, b, c: int.from_bytes(
            a.to_bytes(4, "big"), "little"
        ),
        "any(as_char4(a).xyz)": lambda a, b, c: a & 0x808080 != 0,
        "mad24(a >> 8, b >> 8, c)": lambda a, b, c: (a >> 8) * (b >> 8) + c,
        "amd_bitalign(a, b, c)": lambda a, b, c: (a << 32 | b) >> c % 32,
        "amd_bytealign(a, b, c)": lambda a, b, c: (a << 32 | b) >> c % 4 * 8,
        "amd_sad(a, b, c)": lambda a, b, c: c + sum(abs(x - y) for x, y in byte_pairs(a, b)),
        "amd_lerp(a, b, 0)": lambda a, b, c: int.from_bytes(
            bytes((x + y) // 2 for x, y in byte_pairs(a, b)), "little"
        ),
        "amd_pack((float4)(amd_unpack3(a), 0, amd_unpack0(b), 1))": lambda a, b, c: (
            a >> 24 | b % 256 << 16 | 1 << 24
        ),
    },
    ODD,
)

if "cl_amd_media_ops2" in queue.device.extensions:
    integers(
        "uint",
        {
            "amd_bfe(a, b, c)": lambda a, b, c: a >> b % 32 & 2 ** (c % 32) - 1,
            "amd_bfm(a, b)": lambda a, b, c: 2 ** (a % 32) - 1 << b % 32,
            "amd_median3(a, b, c)": lambda a, b, c: sorted([a, b, c])[1],
            "amd_msad(a, b, c)": lambda a, b, c: (
                c + sum(abs(x - y) for x, y in byte_pairs(a, b) if y)
            ),
        },
    )

# The last three-element vector ends exactly where its buffer does.
triples = random.random((COUNT, 3), np.float32)
MOVE = """kernel void k(global float* out, global const float* in) {
  vstore3(vload3(get_global_id(0), in).zyx, get_global_id(0), out); }"""
assert (run(MOVE, np.zeros_like(triples), triples) == triples[:, ::-1]).all()

x, y = (
    np.ldexp(random.random(COUNT), random.integers(-100, 100, COUNT)).astype("f4") for _ in "xy"
)
FMOD = """kernel void k(global float* out, global const float* x, global const float* y) {
  int i = get_global_id(0); out[i] = fmod(x[i], y[i]); }"""
assert (run(FMOD, np.zeros_like(x), x, y) == np.fmod(x, y)).all()

# A subnormal may count as zero, as an operand and as a remainder, but as nothing else.
EDGES = """kernel void k(global float* out, global const float* in) {
  int count; remquo(in[1], in[2], &count); out[0] = log2(in[0]); out[1] = count; }"""
logarithm, count = run(
    EDGES, np.zeros(2, "f4"), np.ldexp([1, 31, 12], [-137, -129, -129]).astype("f4")
)
assert logarithm in (-137, -np.inf) and count == 3

# The signs that the specification gives to zeros and infinities.
SIGNED = {
    "sinpi": {1: 0.0, -1: -0.0, 2: 0.0, -0.0: -0.0},
    "cospi": {0.5: 0.0, -0.5: 0.0, 1.5: 0.0, 2.5: 0.0},
    "tanpi": {1: -0.0, -1: 0.0, 2: 0.0, -2: -0.0},
    "asinpi": {-0.0: -0.0},
    "atanpi": {-0.0: -0.0},
    "tgamma": {-0.0: -np.inf},
}
FLOATS = {"float": "f4"} | ({"double": "f8"} if queue.device.double_fp_config else {})
HALF = {"half": "f2"} if "cl_khr_fp16" in queue.device.extensions else {}
for kind, dtype in (FLOATS | HALF).items():
    for name, table in SIGNED.items():
        x, expected = np.array(list(table.items()), dtype).T.copy()
        source = f"""#pragma OPENCL EXTENSION cl_khr_fp16 : enable
          kernel void k(global {kind}* out, global const {kind}* in) {{
            out[get_global_id(0)] = {name}(({kind}2)(in[get_global_id(0)])).y; }}"""
        assert run(source, np.ones_like(x), x).tobytes() == expected.tobytes(), source

for kind, dtype in FLOATS.items():
    x = (random.uniform(-1, 1, 4096) * (28 if kind == "float" else 165)).astype(dtype)
    x = x[x != np.rint(x)]
    source = f"""kernel void k(global {kind}* out, global const {kind}* in) {{
      out[get_global_id(0)] = tgamma(in[get_global_id(0)]); }}"""
    expected = np.array([math.gamma(each) for each in x], dtype)
    np.testing.assert_array_max_ulp(run(source, np.zeros_like(x), x), expected, 16)

# Scaling a double, from any size to any other: to subnormals, to zero and to infinity.
if "double" in FLOATS:
    x = np.ldexp(random.uniform(-1, 1, 4096), random.integers(-1074, 1024, 4096))
    powers = random.integers(-2200, 2200, 4096, np.int32)
    powers[:2048] = -np.frexp(x[:2048])[1] - random.integers(1015, 1080, 2048)
    SCALE = """kernel void k(global double* out, global const double* x, global const int* n) {
      int i = get_global_id(0); out[i] = ldexp(x[i], n[i]); }"""
    with np.errstate(over="ignore"):
        assert run(SCALE, np.zeros_like(x), x, powers).tobytes() == np.ldexp(x, powers).tobytes()

# Rounding to half, from far below the least half to beyond the greatest.
every_half = np.arange(2**16, dtype="u2").view("f2")
every_half = np.unique(every_half[~np.isnan(every_half)]).astype("f8")
STORES = [
    "vstore_half_{}(in[i], i, out)",
    "vstorea_half3_{}((T)(in[i]), 1, own); vstore_half(vload_half(6, own), i, out)",
]
if HALF:
    STORES.append("out[i] = convert_half_{}(in[i])")
for kind, dtype in FLOATS.items():
    x = np.ldexp(random.uniform(-1, 1, 4096), random.integers(-50, 20, 4096)).astype(dtype)
    x[:COUNT] = random.choice(every_half, COUNT)
    above = every_half[np.searchsorted(every_half, x)]
    below = every_half[np.searchsorted(every_half, x, "right") - 1]
    for mode, expected in ("rtp", above), ("rtn", below), ("rtz", np.where(x < 0, above, below)):
        for store in STORES:
            source = f"""#pragma OPENCL EXTENSION cl_khr_fp16 : enable
              #define T {kind}3
              kernel void k(global half* out, global const {kind}* in) {{
                int i = get_global_id(0); ushort8 room; private half* own = (private half*)&room;
                {store.format(mode)}; }}"""
            assert (run(source, np.zeros(len(x), "f2"), x) == expected).all(), source

# A search that the optimiser vectorises, with an early exit.
SEARCH = """kernel void k(global uint* out, uint limit) {
  uint n = 0, i = get_global_id(0);
  #pragma clang loop vectorize_width(4)
  for (; n < limit; ++n) if ((uchar)(n * 7) == (uchar)i) break;
  out[i] = n; }"""
expected = [next((n for n in range(99) if n * 7 % 256 == i), 99) for i in range(COUNT)]
assert list(run(SEARCH, np.zeros(COUNT, "u4"), np.uint32(99))) == expected

# Linear filtering, with coordinates that wrap.
texels = random.integers(0, 256, (4, 8, 4), np.uint8)
image = cl.image_from_array(context, texels, 4, norm_int=True)
FILTER = """kernel void k(global float4* out, read_only image2d_t image) {
  const sampler_t sampler = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
  int i = get_global_id(0); out[i] = read_imagef(image, sampler, (float2)(i / 8.0f, -0.375f)); }"""
row = texels[2] / 255
assert np.allclose(run(FILTER, np.zeros((8, 4), "f4"), image), (row + np.roll(row, 1, 0)) / 2)
print("all agree")
