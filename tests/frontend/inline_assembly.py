"""Runs inline assembly as hashcat, miners and big-number libraries write it, and compares the
results with what AMD's manuals say. It prints how many cases the card had."""

import sys
from collections.abc import Callable

import numpy as np
from on_card import COUNT, integers, random, run

GENERATION, WAVE = map(int, sys.argv[1:3])
WORD = 2**32
VCC = "vcc" if WAVE == 64 else "vcc_lo"
MASK = "ulong" if WAVE == 64 else "uint"
# The additions and subtractions that give a carry, and those that also take one.
ADD, ADDC, SUB, SUBB = {
    6: ("v_add_i32", "v_addc_u32", "v_sub_i32", "v_subb_u32"),
    8: ("v_add_u32", "v_addc_u32", "v_sub_u32", "v_subb_u32"),
    9: ("v_add_co_u32", "v_addc_co_u32", "v_sub_co_u32", "v_subb_co_u32"),
}.get(GENERATION, ("v_add_co_u32", "v_add_co_ci_u32", "v_sub_co_u32", "v_sub_co_ci_u32"))
Rule = Callable[[int, int, int], int]


def of_three(text: str) -> str:
    return f'({{ uint r; __asm__ __volatile__("{text}" : "=v"(r) : "v"(a), "v"(b), "v"(c)); r; }})'


def permuted(high: int, low: int, selectors: int) -> int:
    source = (high * WORD + low).to_bytes(8, "little")
    signs = bytes(255 * (source[index] >> 7) for index in (1, 3, 5, 7))
    choices = source + signs + bytes([0] + [255] * 243)
    return int.from_bytes(
        bytes(choices[each] for each in selectors.to_bytes(4, "little")), "little"
    )


def within_a_lane() -> int:
    # Each has the generation that brought the instruction.
    cases: list[tuple[int, str, Rule]] = [
        (
            6,
            of_three("V_ALIGNBYTE_B32 %0, %1, %2, %3;"),
            lambda a, b, c: (a * WORD + b) >> c % 4 * 8,
        ),
        (6, of_three("v_alignbit_b32 %0, %1, %2, %3"), lambda a, b, c: (a * WORD + b) >> c % 32),
        (6, of_three("V_BFE_U32 %0, %1, %2, %3;"), lambda a, b, c: (a >> b % 32) % 2 ** (c % 32)),
        (6, of_three("v_bfi_b32 %0, %1, %2, %3"), lambda a, b, c: a & b | ~a & c),
        (6, of_three("v_mul_hi_u32 %0, %1, %2"), lambda a, b, c: a * b // WORD),
        (6, of_three("v_mad_u32_u24 %0, %1, %2, %3"), lambda a, b, c: a % 2**24 * (b % 2**24) + c),
        (8, of_three("V_PERM_B32 %0, %1, %2, %3;"), permuted),
        (9, of_three("V_ADD3_U32 %0, %1, %2, %3;"), lambda a, b, c: a + b + c),
        (9, of_three("V_LSHL_OR_B32 %0, %1, %2, %3;"), lambda a, b, c: a << b % 32 | c),
        (9, of_three("V_AND_OR_B32 %0, %1, %2, %3;"), lambda a, b, c: a & b | c),
        (10, of_three("v_xor3_b32 %0, %1, %2, %3"), lambda a, b, c: a ^ b ^ c),
        # LLVM puts an "s" operand that differs between lanes in a vector register.
        (
            6,
            '({ uint r = a; __asm("v_xor_b32 %0, %1, %0" : "+v"(r) : "s"(b)); r; })',
            lambda a, b, c: a ^ b,
        ),
        # Numbers, tied operands, named temporaries, and the assembler's repeats.
        (
            6,
            '({ uint r; __asm("v_alignbit_b32 %0, %1, %1, %2" : "=v"(r) : "v"(a), "I"(7)); r; })',
            lambda a, b, c: a >> 7 | a << 25,
        ),
        (
            6,
            r'({ uint r = a; __asm(".rept 3\n v_lshlrev_b32 %0, 2, %0\n .endr" : "+v"(r)); r; })',
            lambda a, b, c: a << 6,
        ),
        (
            6,
            r'({ uint r; __asm("v_not_b32 v0, %[x]\n v_and_b32 %[r], v0, %[y]"'
            r' : [r] "=v"(r) : [x] "v"(a), [y] "v"(b) : "v0"); r; })',
            lambda a, b, c: ~a & b,
        ),
        (
            6,
            rf'({{ uint r; __asm("v_cmp_lt_u32 {VCC}, %1, %2\n v_cndmask_b32 %0, %3, %1,'
            rf' {VCC}" : "=v"(r) : "v"(a), "v"(b), "v"(c) : "vcc"); r; }})',
            lambda a, b, c: a if a < b else c,
        ),
        (
            6,
            r'({ uint r; __asm("s_lshl_b32 %0, %1, 4\n s_add_u32 %0, %0, 5" : "=s"(r)'
            r' : "s"(3) : "scc"); r + a; })',
            lambda a, b, c: a + 53,
        ),
        (
            6,
            '({ float r; __asm("v_mul_f32 %0, -%1, 0.5" : "=v"(r)'
            ' : "v"((float)(a & 0xfffe))); (int)r; })',
            lambda a, b, c: -(a & 0xFFFE) // 2,
        ),
        (
            8,
            '({ ushort r; __asm("v_mul_lo_u16 %0, %1, %2" : "=v"(r)'
            ' : "v"((ushort)a), "v"((ushort)b)); r; })',
            lambda a, b, c: a * b % 2**16,
        ),
        (
            9,
            '({ ushort2 r; __asm("v_pk_add_u16 %0, %1, %2" : "=v"(r)'
            ' : "v"(as_ushort2(a)), "v"(as_ushort2(b))); as_uint(r); })',
            lambda a, b, c: (a + b) % 2**16 + ((a >> 16) + (b >> 16) << 16),
        ),
    ]
    rules = {text: rule for first, text, rule in cases if first <= GENERATION}
    if 8 <= GENERATION <= 10:
        sdwa = (
            "v_xor_b32_sdwa %0, %1, %2 dst_sel:BYTE_1 dst_unused:UNUSED_PAD"
            " src0_sel:BYTE_3 src1_sel:BYTE_0"
        )
        rules[of_three(sdwa)] = lambda a, b, c: (a >> 24 ^ b) % 256 << 8
    integers("uint", rules)
    return len(rules)


LIMBS = 8
# Each adds b to a, which are arrays of limbs.
CHAINS = {
    "in one statement": f"""__asm("{ADD} %0, {VCC}, %0, %{LIMBS}"""
    + "".join(rf"\n {ADDC} %{n}, {VCC}, %{n}, %{LIMBS + n}, {VCC}" for n in range(1, LIMBS))
    + '" : '
    + ", ".join(f'"+&v"(a[{n}])' for n in range(LIMBS))
    + " : "
    + ", ".join(f'"v"(b[{n}])' for n in range(LIMBS))
    + ' : "vcc");',
    "with the carry as an operand": f"""{MASK} carry;
        __asm("{ADD} %0, %1, %0, %2" : "+v"(a[0]), "=s"(carry) : "v"(b[0]));
        #pragma unroll
        for (int n = 1; n < {LIMBS}; ++n)
          __asm("{ADDC} %0, %1, %0, %2, %1" : "+v"(a[n]), "+s"(carry) : "v"(b[n]));""",
    "with the carry left in vcc": f"""
        __asm volatile("{ADD} %0, {VCC}, %0, %1" : "+v"(a[0]) : "v"(b[0]) : "vcc");
        #pragma unroll
        for (int n = 1; n < {LIMBS}; ++n)
          __asm volatile("{ADDC} %0, {VCC}, %0, %1, {VCC}" : "+v"(a[n]) : "v"(b[n]) : "vcc");""",
}


def big_numbers() -> int:
    operands = random.integers(0, WORD, (COUNT, 2, LIMBS), np.uint32)
    operands[::3, 0] = WORD - 1  # The carry runs through every limb.
    numbers = [[int.from_bytes(each.tobytes(), "little") for each in pair] for pair in operands]
    for name, chain in CHAINS.items():
        for sign in (1, -1):
            body = chain if sign == 1 else chain.replace(ADDC, SUBB).replace(ADD, SUB)
            source = f"""kernel void k(global uint* out, global const uint* in) {{
                int id = get_global_id(0);
                uint a[{LIMBS}], b[{LIMBS}];
                for (int n = 0; n < {LIMBS}; ++n)
                  a[n] = in[2 * id * {LIMBS} + n], b[n] = in[(2 * id + 1) * {LIMBS} + n];
                if (id % 5 != 0) {{ {body} }}
                for (int n = 0; n < {LIMBS}; ++n) out[id * {LIMBS} + n] = a[n];
            }}"""
            out = run(source, np.zeros((COUNT, LIMBS), np.uint32), operands)
            for item, ((a, b), result) in enumerate(zip(numbers, out, strict=True)):
                expected = (a + sign * b) % WORD**LIMBS if item % 5 != 0 else a
                assert int.from_bytes(result.tobytes(), "little") == expected, (name, sign, item)
    if GENERATION == 6:
        return 2 * len(CHAINS)
    product = f"""({{ ulong r; {MASK} carry; uint top;
        __asm("v_mad_u64_u32 %0, %1, %2, %3, %4" : "=&v"(r), "=s"(carry)
              : "v"((uint)a), "v"((uint)b), "v"(c));
        __asm("v_cndmask_b32 %0, 0, 1, %1" : "=v"(top) : "s"(carry));
        r ^ top; }})"""
    exact: Rule = lambda a, b, c: a % WORD * (b % WORD) + c  # noqa: E731
    integers("ulong", {product: lambda a, b, c: exact(a, b, c) ^ exact(a, b, c) >> 64})
    return 2 * len(CHAINS) + 1


def across_lanes() -> int:
    wait = r"\n s_waitcnt lgkmcnt(0)"
    # Each sets r, which starts as x, from the wave's x and the number of the lane.
    cases: list[tuple[int, str, Callable[[list[int], int], int]]] = [
        (6, '__asm volatile("v_readlane_b32 %0, %1, 5" : "=s"(r) : "v"(x))', lambda x, n: x[5]),
        (
            6,
            '__asm volatile("v_writelane_b32 %0, 9, 2" : "+v"(r))',
            lambda x, n: 9 if n == 2 else x[n],
        ),
        (
            6,
            '__asm volatile("v_mbcnt_lo_u32_b32 %0, exec_lo, 0" : "=v"(r))',
            lambda x, n: min(n, 32),
        ),
        (
            6,
            f'__asm volatile("ds_swizzle_b32 %0, %1 offset:0x041f{wait}" : "=v"(r) : "v"(x))',
            lambda x, n: x[n ^ 1],
        ),
        (
            8,
            f'__asm volatile("ds_bpermute_b32 %0, %1, %2{wait}" : "=v"(r)'
            ' : "v"(4 * (lane ^ 7)), "v"(x))',
            lambda x, n: x[n ^ 7],
        ),
        (
            8,
            r'__asm volatile("s_nop 1\n v_mov_b32_dpp %0, %1 quad_perm:[1,2,3,0]" : "=v"(r)'
            r' : "v"(x))',
            lambda x, n: x[n & ~3 | (n + 1) % 4],
        ),
        (
            8,
            r'__asm volatile("s_nop 1\n v_xor_b32_dpp %0, %0, %0 row_shr:1 row_mask:0xf'
            r' bank_mask:0xf" : "+v"(r))',
            lambda x, n: x[n] ^ x[n - 1] if n % 16 else x[n],
        ),
        (
            10,
            '__asm volatile("v_permlanex16_b32 %0, %1, %2, %3" : "+v"(r)'
            ' : "v"(x), "s"(0x76543210), "s"(0xfedcba98))',
            lambda x, n: x[n ^ 16],
        ),
    ]
    cases = [case for case in cases if case[0] <= GENERATION]
    body = "".join(
        f"r = x; {text}; out[id * {len(cases)} + {n}] = r;\n"
        for n, (_, text, _) in enumerate(cases)
    )
    source = f"""kernel void k(global uint* out, global const uint* in) {{
        uint id = get_global_id(0), lane = id % {WAVE}, x = in[id], r;
        {body} }}"""
    values = random.integers(0, WORD, COUNT, np.uint32)
    out = run(source, np.zeros((COUNT, len(cases)), np.uint32), values, group=64)
    for item, results in enumerate(out.tolist()):
        wave = values[item - item % WAVE :][:WAVE].tolist()
        for (_, text, rule), result in zip(cases, results, strict=True):
            assert result == rule(wave, item % WAVE), (text, item)
    return len(cases)


def named_register_in_a_loop() -> int:
    total = """({ uint r;
        __asm volatile("v_mov_b32 v40, %0" : : "v"(a) : "v40");
        for (uint n = 0; n < b % 8; ++n) __asm volatile("v_lshlrev_b32 v40, 1, v40" : : : "v40");
        __asm volatile("v_mov_b32 %0, v40" : "=v"(r) : : "v40");
        r; })"""
    integers("uint", {total: lambda a, b, c: a << b % 8})
    return 1


print(within_a_lane() + big_numbers() + across_lanes() + named_register_in_a_loop(), "agree")
