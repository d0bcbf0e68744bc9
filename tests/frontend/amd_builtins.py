"""The __builtin_amdgcn_* functions that the card offers, against the pseudocode of AMD's ISA
manuals, written here a lane at a time."""

import numpy as np
import pyopencl as cl
from on_card import build, integers, offered, queue, random, run

PREFIX = "__builtin_amdgcn_"
WAVE = build("kernel void k() {}").k.get_work_group_info(
    cl.kernel_work_group_info.PREFERRED_WORK_GROUP_SIZE_MULTIPLE, queue.device
)


def fields(word, bits, is_signed=False, count=None):
    parts = [word >> bits * n & 2**bits - 1 for n in range(count or 32 // bits)]
    return [x - (x >> bits - 1 << bits) if is_signed else x for x in parts]


def joined(parts, bits):
    return sum(x % 2**bits << bits * n for n, x in enumerate(parts))


def sad(a, b, bits=8, is_masked=False):
    pairs = zip(fields(a, bits), fields(b, bits), strict=True)
    return sum(abs(x - y) for x, y in pairs if y or not is_masked)


def dot(a, b, bits, a_is_signed, b_is_signed):
    return int(np.dot(fields(a, bits, a_is_signed), fields(b, bits, b_is_signed)))


def signed(word):
    return fields(word, 32, True)[0]


def permuted(a, b, selectors):
    data = fields(a << 32 | b, 8, count=8)
    choices = [*data, *(255 * (data[n] >> 7) for n in (1, 3, 5, 7)), 0]
    return joined([choices[n] if n < 13 else 255 for n in fields(selectors, 8)], 8)


def quad_sad(a, b, c, is_masked):
    sums = [sad((a << 32 | b) >> 8 * n, c, 8, is_masked) + x for n, x in enumerate([1, 2, 3, 4])]
    return sums[0] + sums[1] * 3 + sums[2] * 5 + sums[3] * 7


def half_toward_zero(x):
    nearest = np.float16(min(x, 65504))
    return int(nearest.view("u2")) - (float(nearest) > x)


def clamped(x, low, high):
    return min(max(x, low), high)


# Each entry has a call, and its meaning. @ stands for the prefix.
IN_ONE_LANE = {
    "@ubfe(a, b, c)": lambda a, b, c: a >> b % 32 & 2 ** (c % 32) - 1,
    "@sbfe(a, b % 16, c % 16 + 1)": lambda a, b, c: fields(a >> b % 16, c % 16 + 1, True)[0],
    "@alignbit(a, b, c)": lambda a, b, c: (a << 32 | b) >> c % 32,
    "@alignbyte(a, b, c)": lambda a, b, c: (a << 32 | b) >> c % 4 * 8,
    "@perm(a, b, c & 0x1f0f0f0f)": lambda a, b, c: permuted(a, b, c & 0x1F0F0F0F),
    "@lerp(a, b, c)": lambda a, b, c: joined(
        [x + y + z % 2 >> 1 for x, y, z in zip(*(fields(w, 8) for w in (a, b, c)), strict=True)], 8
    ),
    "@sad_u8(a, b, c)": lambda a, b, c: sad(a, b) + c,
    "@sad_hi_u8(a, b, c)": lambda a, b, c: (sad(a, b) << 16) + c,
    "@sad_u16(a, b, c)": lambda a, b, c: sad(a, b, 16) + c,
    "@msad_u8(a, b, c)": lambda a, b, c: sad(a, b, 8, True) + c,
    "WEIGH(as_ushort4(@qsad_pk_u16_u8(upsample(a, b), c, SUMS)))": lambda *x: quad_sad(*x, False),
    "WEIGH(as_ushort4(@mqsad_pk_u16_u8(upsample(a, b), c, SUMS)))": lambda *x: quad_sad(*x, True),
    "WEIGH(as_uint4(@mqsad_u32_u8(upsample(a, b), c, (uint4)(1, 2, 3, 4))))": lambda *x: quad_sad(
        *x, True
    ),
    "@sdot2(as_short2(a), as_short2(b), c, 0)": lambda a, b, c: dot(a, b, 16, True, True) + c,
    "@udot2(as_ushort2(a), as_ushort2(b), c, 1)": lambda a, b, c: min(
        dot(a, b, 16, False, False) + c, 2**32 - 1
    ),
    "@sdot4(a, b, c | 0x7fff0000, 1)": lambda a, b, c: min(
        dot(a, b, 8, True, True) + signed(c | 0x7FFF0000), 2**31 - 1
    ),
    "@udot4(a, b, c, 0)": lambda a, b, c: dot(a, b, 8, False, False) + c,
    "@sudot4(1, a, 0, b, c, 0)": lambda a, b, c: dot(a, b, 8, True, False) + c,
    "@sdot8(a, b, c, 0)": lambda a, b, c: dot(a, b, 4, True, True) + c,
    "@udot8(a, b, c, 0)": lambda a, b, c: dot(a, b, 4, False, False) + c,
    "@sudot8(0, a, 1, b, c, 0)": lambda a, b, c: dot(a, b, 4, False, True) + c,
    "@fdot2(HALVES(a), HALVES(b), c % 999, 0)": lambda a, b, c: (
        dot(a & 0xFF00FF, b & 0xFF00FF, 16, False, False) + c % 999
    ),
    "@cvt_pk_u8_f32(a % 600 * 0.5f, b, c)": lambda a, b, c: (
        c & ~(255 << b % 4 * 8) | min(round(a % 600 / 2), 255) << b % 4 * 8
    ),
    "as_uint(@cvt_pkrtz(a % 99999, b % 9999))": lambda a, b, c: joined(
        [half_toward_zero(a % 99999), half_toward_zero(b % 9999)], 16
    ),
    "as_uint(@cvt_pk_i16((int)a >> 14, b))": lambda a, b, c: joined(
        [clamped(x, -32768, 32767) for x in (signed(a) >> 14, signed(b))], 16
    ),
    "as_uint(@cvt_pk_u16(a >> 15, b))": lambda a, b, c: joined(
        [min(a >> 15, 65535), min(b, 65535)], 16
    ),
    "as_uint(@cvt_pknorm_u16(a % 99 / 64.0f, -1))": lambda a, b, c: round(
        min(a % 99 / 64, 1) * 65535
    ),
    "(int)(@cvt_off_f32_i4(a) * 16)": lambda a, b, c: fields(a, 4, True)[0],
}
MACROS = """
  #define SUMS 0x0004000300020001UL
  #define WEIGH(v) (v.x + v.y * 3 + v.z * 5 + v.w * 7)
  #define HALVES(w) (two_halves){(_Float16)(w & 255), (_Float16)(w >> 16 & 255)}
  typedef _Float16 two_halves __attribute__((vector_size(4)));
  """

# For lane n, whose `b` is random: the lane whose `a` it gets, "old" for its own ~a, or None for 0.
# A lane that reads an inactive one gets the second item.
ACROSS_LANES = {
    "@ds_bpermute(b % 32 * 4 + (n & 32) * 4, a)": (lambda n, b: n & 32 | b % 32, None),
    "@ds_permute((n ^ 5) * 4, a)": (lambda n, b: n ^ 5, None),
    "@ds_swizzle(a, 0x8000 | 0x1b)": (lambda n, b: n ^ 3, None),
    "@ds_swizzle(a, 9 << 10 | 2 << 5 | 0x1b)": (lambda n, b: (n & 0x3B | 2) ^ 9, None),
    "@mov_dpp(a, 0xb1, 15, 15, 1)": (lambda n, b: n ^ 1, None),
    "@update_dpp(~a, a, 0x103, 15, 15, 0)": (lambda n, b: n + 3 if n % 16 < 13 else "old", "old"),
    "@update_dpp(~a, a, 0x112, 15, 15, 1)": (lambda n, b: n - 2 if n % 16 > 1 else None, None),
    "@update_dpp(~a, a, 0x125, 15, 15, 0)": (lambda n, b: n & 48 | (n - 5) % 16, "old"),
    "@update_dpp(~a, a, 0x140, 5, 6, 1)": (
        lambda n, b: n ^ 15 if n // 16 % 2 == 0 and n // 4 % 4 in (1, 2) else "old",
        None,
    ),
    "@mov_dpp8(a, 01234567)": (lambda n, b: n ^ 7, None),
    "@permlane16(~a, a, 0x89abcdef, 0x01234567, 0, 0)": (lambda n, b: n ^ 15, "old"),
    "@permlanex16(~a, a, 0x76543210, 0xfedcba98, 0, 1)": (lambda n, b: n ^ 16, None),
    "@permlane16_var(~a, a, b, 0, 0)": (lambda n, b: n & 48 | b % 16, "old"),
    "@readlane(a, 7)": (lambda n, b: 7, None),
    "@readfirstlane(a)": (lambda n, b: 1, None),
}
if WAVE == 64 and not offered([PREFIX + "mov_dpp8"]):
    ACROSS_LANES |= {
        "@update_dpp(~a, a, 0x138, 15, 15, 0)": (lambda n, b: n - 1 if n else "old", "old"),
        "@update_dpp(~a, a, 0x142, 10, 15, 0)": (
            lambda n, b: (n & 48) - 1 if n & 16 else "old",
            "old",
        ),
    }


def on_this_card(table):
    names = {call: PREFIX + call.split("@")[1].split("(")[0] for call in table}
    present = offered(list(names.values()))
    return {call.replace("@", PREFIX): table[call] for call in table if names[call] in present}


def check_across_lanes(rules):
    """Every fifth lane is inactive."""
    body = "".join(f"out[n * {len(rules)} + {at}] = {call};" for at, call in enumerate(rules))
    source = f"""kernel void k(global uint* restrict out, global const uint2* in) {{
      uint n = get_global_id(0), a = in[n].x, b = in[n].y; if (n % 5 != 0) {{ {body} }} }}"""
    inputs = random.integers(0, 2**32, (WAVE, 2), np.uint32)
    results = run(source, np.zeros((WAVE, len(rules)), np.uint32), inputs, group=WAVE)
    for at, (call, (source_of, if_inactive)) in enumerate(rules.items()):
        for lane in (n for n in range(WAVE) if n % 5 != 0):
            other = source_of(lane, int(inputs[lane, 1]))
            other = if_inactive if isinstance(other, int) and other % 5 == 0 else other
            values = {None: 0, "old": ~inputs[lane, 0]} | dict(enumerate(inputs[:, 0]))
            assert results[lane, at] == values[other], (call, lane)


alone, across = on_this_card(IN_ONE_LANE), on_this_card(ACROSS_LANES)
integers("uint", alone, MACROS, "-w")
if across:
    check_across_lanes(across)
print(f"{len(alone)} and {len(across)} agree")
