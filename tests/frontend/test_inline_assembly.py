import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("card", "generation", "wave", "options", "count"),
    [
        ("hd7970", 6, 64, [], 24),
        ("r9285", 8, 64, ["--mode", "fast"], 31),
        ("rxvega64", 9, 64, ["--check"], 35),
        ("rx5700xt", 10, 32, [], 37),
        ("rx5700xt", 10, 64, ["--set", "wave_size=64", "--mode", "fast"], 37),
        ("rx7900xt", 11, 32, ["--check"], 36),
        ("rx9070xt", 12, 32, [], 36),
    ],
)
def test_assembly_does_as_the_manuals_say(clscope, card, generation, wave, options, count):
    program = [sys.executable, Path(__file__).with_name("inline_assembly.py"), generation, wave]
    done = clscope("run", "--quiet", "-d", card, *options, "--", *program)
    assert (done.stdout, done.stderr) == (f"{count} agree\n", "")


def kernel_with(clscope, statement: str) -> Path:
    source = f"""kernel void k(global uint* io) {{
      uint x = io[get_global_id(0)], y = x + 1;
      {statement};
      io[get_global_id(0)] = x;
    }}"""
    return clscope.write("k.cl", source)


@pytest.mark.parametrize(
    ("card", "statement", "message"),
    [
        (
            "rxvega64",
            '__asm("global_load_dword %0, %1, off" : "=v"(x) : "v"(io))',
            "'global_load_dword'",
        ),
        ("rxvega64", '__asm("ds_read_b32 %0, %0" : "+v"(x))', "cannot run 'ds_read_b32'"),
        ("rxvega64", r'__asm volatile("again:\n s_cbranch_scc1 again")', "'s_cbranch_scc1'"),
        ("rxvega64", '__asm volatile("s_barrier")', "cannot run 's_barrier'"),
        (
            "rxvega64",
            '__asm volatile("s_mov_b64 exec, -1")',
            "'s_mov_b64' here, since it changes exec",
        ),
        ("rxvega64", '__asm volatile(".long 0xbf800000")', "given as data"),
        ("rxvega64", '__asm("v_mov_b32 %0, v7" : "=v"(x))', "reads v7, which no assembly"),
        (
            "rxvega64",
            '__asm("v_frobnicate %0" : "=v"(x))',
            "'v_frobnicate v0': invalid instruction",
        ),
        ("rxvega64", '__asm("v_mov_b32 %0, %1" : "=v"(x) : "a"(y))', 'the constraint "a"'),
        ("rxvega64", 'uchar c; __asm("v_mov_b32 %0, 1" : "=v"(c)); x = c', "output register"),
        ("hd7970", '__asm("v_add3_u32 %0, %0, %0, %0" : "+v"(x))', "not supported on this GPU"),
        ("hd5870", '__asm("v_not_b32 %0, %0" : "+v"(x))', "TeraScale has none"),
    ],
)
def test_other_assembly_is_a_build_error_that_says_why(clscope, card, statement, message):
    log = clscope("inspect", "-d", card, kernel_with(clscope, statement), status=2).stderr
    assert "k.cl:3: error: inline assembly: " in log and message in log


@pytest.mark.parametrize("card", ["hd5870", "hd7970"])
def test_an_empty_statement_passes_its_operand_on(clscope, card):
    kernel_with(clscope, '__asm volatile("" : "+v"(y)); __asm volatile("" ::: "memory"); x = y')
    launch = (
        'source = "k.cl"\nglobal = 64\n[buffers]\n'
        'io = { type = "uint", count = 64, fill = 4, expect = { fill = 5 } }'
    )
    results = clscope.json("run", "-d", card, clscope.write("k.toml", launch))
    assert all(each["text"] for each in results["kernels"][0]["code"])


@pytest.mark.parametrize("card", ["hd7970", "rx7900xt"])
def test_each_instruction_is_listed_and_timed(clscope, card):
    def timed(opcode: str) -> tuple[list[str], int]:
        kernel_with(
            clscope, rf'__asm(".rept 50\n {opcode} %0, %0, %1\n .endr" : "+&v"(x) : "v"(y))'
        )
        launch = 'source = "k.cl"\nglobal = 65536\n[buffers]\nio = { count = 65536 }'
        results = clscope.json("run", "-d", card, clscope.write("k.toml", launch))
        (kernel,), (launch,) = results["kernels"], results["launches"]
        assert "unknown_opcodes" not in kernel
        listed = [each["text"] for each in kernel["code"] if each["text"].startswith(opcode)]
        return listed, next(line["cycles"] for line in launch["lines"] if line["line"] == 3)

    simple, simple_cycles = timed("v_xor_b32")
    multiplies, multiply_cycles = timed("v_mul_hi_u32")
    assert len(simple) == len(multiplies) == 50
    # A 32-bit multiply has a quarter of the rate.
    assert multiply_cycles > 2 * simple_cycles


def test_an_uninitialised_value_is_followed_through_assembly(clscope):
    kernel_with(clscope, 'uint unset; __asm("v_xor_b32 %0, %1, %2" : "=v"(x) : "v"(y), "v"(unset))')
    launch = clscope.write("k.toml", 'source = "k.cl"\nglobal = 64\n[buffers]\nio = { count = 64 }')
    (error,) = clscope.json("run", "--check", launch, status=3)["errors"]
    assert (error["kind"], error["variable"], error["line"]) == ("uninitialized", "unset", 4)
