"""Build options, and what a build takes from the disk and leaves on it."""

import pytest

VALUE = """
def value(source, options=""):
    source += "\\nkernel void k(global int* out) { *out = VALUE; }"
    program = cl._cl._Program(context, source)
    program._build(options.encode(), None)
    return result_of(program), program
def result_of(program):
    result = np.zeros(1, np.int32)
    out = buffer(result)
    cl.Kernel(program, "k")(queue, (1,), None, out)
    cl.enqueue_copy(queue, result, out)
    return result[0]
"""


def printed(clscope, body, *options):
    return clscope("run", "-q", *options, *clscope.program(VALUE + body)).stdout


def test_the_cache_notices_a_header_that_appears(clscope):
    for folder in "early", "late":
        (clscope.folder / folder).mkdir()
    clscope.write("late/v.h", "#define FOUND 1")
    source = """#include "v.h"
#if __has_include("extra.h")
#define VALUE FOUND + 10
#else
#define VALUE FOUND
#endif"""
    body = f"print(value({source!r}, '-I early -I late')[0])"
    assert printed(clscope, body) == "1\n"
    clscope.write("early/v.h", "#define FOUND 2")
    assert printed(clscope, body) == "2\n"
    clscope.write("late/extra.h", "")
    assert printed(clscope, body) == "12\n"


def test_a_binary_ignores_a_header_that_appears(clscope):
    source = '#if __has_include("v.h")\n#include "v.h"\n#else\n#define VALUE 1\n#endif'
    body = f"""
binaries = value({source!r})[1].get_info(cl.program_info.BINARIES)
open("v.h", "w").write("#define VALUE 2")
again = cl._cl._Program(context, context.devices, binaries)
again._build(b"", None)
print(result_of(again), value({source!r})[0])"""
    assert printed(clscope, body, "--cache", "off") == "1 2\n"


def test_amds_options_are_taken_and_those_without_effect_are_named(clscope):
    body = """
options = "-DVALUE=3 -m64 -O5 -fno-bin-source -fbin-encrypt -Wf,-Wall -Wb,-x -mwavefrontsize64"
result, program = value("", options)
print(result, program.get_build_info(queue.device, cl.program_build_info.LOG))"""
    assert printed(clscope, body, "-d", "rx5700xt").splitlines()[:2] == [
        "3 warning: -Wb,-x has no effect here",
        "warning: -mwavefrontsize64 has no effect here: "
        "waves have 32 lanes, by the card's key wave_size",
    ]


@pytest.mark.parametrize(
    ("card", "chip", "opcode"),
    [("hd7970", "gfx600", "s_endpgm"), ("hd5870", "cypress", "END_OF_PROGRAM")],
)
def test_save_temps_writes_the_source_the_ir_and_the_listing(clscope, card, chip, opcode):
    for _ in "compiled", "cached":
        printed(clscope, 'value("", "-DVALUE=3 -save-temps=dump")', "-d", card)
        for extension, text in ("cl", "VALUE"), ("ll", "store i32 3"), ("s", opcode):
            saved = clscope.folder / f"dump_0_{chip}.{extension}"
            assert text in saved.read_text()
            saved.unlink()


def listing(clscope, body, *options):
    source = f"""kernel void k(global uint* restrict out, global uint* restrict in) {{
      uint i = get_global_id(0); {body}; }}"""
    return clscope("inspect", "--asm", *options, clscope.write("k.cl", source)).stdout


def test_use_native_swaps_only_the_named_functions(clscope):
    body = "out[i] = sin(as_float(in[i])) * 9"
    assert "v_sin_f32" in listing(clscope, body, "--options=-fuse-native=sin")
    assert "v_sin_f32" not in listing(clscope, body, "--options=-fuse-native=cos")


@pytest.mark.parametrize("index", ["mad24(n, 1024u, i)", "mul24(n, 1024u) + i"])
def test_a_loop_with_a_24_bit_multiply_is_unrolled(clscope, index):
    body = f"""uint sum = 0;
      _Pragma("unroll 8") for (uint n = 0; n < *out; ++n) sum += in[{index}];
      out[i] = sum"""
    assert listing(clscope, body, "-d", "rx5700xt").count("global_load") == 8 + 1


@pytest.mark.parametrize(
    ("card", "call", "opcode"),
    [
        ("hd7970", "amd_sad(a, b, c)", "v_sad_u8"),
        ("hd7970", "amd_sadhi(a, b, c)", "v_sad_hi_u8"),
        ("hd7970", "amd_sadw(a, b, c)", "v_sad_u16"),
        ("hd7970", "amd_msad(a, b, c)", "v_msad_u8"),
        ("hd7970", "amd_lerp(a, b, c)", "v_lerp_u8"),
        ("hd7970", "amd_bytealign(a, b, c)", "v_alignbyte_b32"),
        ("rx5700xt", "amd_qsad(upsample(a, b), c, 0UL)", "v_qsad_pk_u16_u8"),
        ("rx5700xt", "amd_mqsad(upsample(a, b), c, 0UL)", "v_mqsad_pk_u16_u8"),
        ("hd5870", "amd_sad(a, b, c)", "SAD_ACCUM_UINT"),
        ("hd5870", "amd_lerp(a, b, c)", "LERP_UINT"),
        ("hd5870", "amd_bytealign(a, b, c)", "BYTE_ALIGN_INT"),
        ("hd5870", "as_uint(amd_unpack2(a))", "UBYTE2_FLT"),
    ],
)
def test_a_media_operation_is_one_instruction(clscope, card, call, opcode):
    body = f"uint4 v = vload4(i, in); uint a = v.x, b = v.y, c = v.z; out[i] = {call}"
    assert listing(clscope, body, "-d", card).count(opcode) == 1


def test_storing_a_half_rounded_to_even_costs_what_a_plain_store_does(clscope):
    plain, rounded = (
        listing(clscope, f"{name}(as_float(in[i]), i, (global half*)out)")
        for name in ("vstore_half", "vstore_half_rte")
    )
    assert plain.replace("vstore_half", "vstore_half_rte") == rounded


@pytest.mark.parametrize("options", [[], ["--check"]])
def test_printf_takes_a_format_that_is_chosen_as_it_runs(clscope, options):
    body = '''
kernel("""constant char* constant formats[] = {"%d is even\\\\n", "%x is odd\\\\n"};
kernel void k() { int i = get_global_id(0) + 10;
  printf(formats[i % 2], i);
  if (i == 11) printf(get_global_size(0) > 1 ? "%s\\\\n" : "no", "many"); }"""
)(queue, (2,), None).wait()'''
    lines = printed(clscope, body, *options).splitlines()
    assert sorted(lines) == ["10 is even", "b is odd", "many"]
