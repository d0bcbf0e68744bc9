import sys
from pathlib import Path

import pytest
import random_c_kernels
from random_kernels import CARDS, LONG_ONE_IN, disagreements


def output_of(clscope, program, *options):
    words = [sys.executable, Path(__file__).with_name(program.split()[0]), *program.split()[1:]]
    return clscope("run", "--quiet", *options, "--", *words).stdout


@pytest.mark.parametrize("card", CARDS)
def test_what_peers_get_wrong(clscope, card):
    assert output_of(clscope, "language.py", "-d", card) == "all agree\n"


@pytest.mark.parametrize("card", CARDS)
def test_legal_code_that_is_easy_to_get_wrong(clscope, card):
    options = ["--check"] if card == "hd7970" else []
    assert output_of(clscope, "legal_code.py", "-d", card, *options) == "all agree\n"


@pytest.mark.parametrize(
    ("card", "counts"),
    [
        ("hd5870", "17 and 0"),
        ("hd7970", "17 and 4"),
        ("radeonvii", "26 and 13"),
        ("rx5700xt", "19 and 14"),
        ("rx9070xt", "24 and 15"),
    ],
)
def test_amds_builtins_do_as_the_manuals_say(clscope, card, counts):
    assert output_of(clscope, "amd_builtins.py", "-d", card) == f"{counts} agree\n"


@pytest.mark.parametrize("card", ["hd5770", "hd7970", "rx5700xt"])
def test_has_builtin_is_true_for_what_runs(clscope, card):
    output = output_of(clscope, "clang_builtins.py 7", "-d", card, "--mode", "fast")
    assert int(output.split()[0]) > 300


@pytest.mark.parametrize("options", [["-d", "rx5700xt"], ["-d", "r9285", "--check"]])
def test_pipes_and_child_kernels(clscope, options):
    assert output_of(clscope, "opencl2.py", *options) == "all agree\n"


def test_random_kernels_agree_with_pocl():
    long_ones = range(0, 10 * LONG_ONE_IN, LONG_ONE_IN)
    assert disagreements([*long_ones, *range(1, LONG_ONE_IN)]) == {}


def test_random_kernels_agree_with_gcc():
    assert list(random_c_kernels.disagreements(range(50))) == []


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('kernel void k() {\n __asm volatile("s_endpgm"); }', ":2: error: inline assembly"),
        (
            "int f(int n) {\n return n ? f(n - 1) : 0; } kernel void k() { f(3); }",
            ":2: error: 'f' calls itself",
        ),
        ("#ifndef __AMDGCN__\n#error hidden\n#endif", "hidden"),
        (
            "kernel void k(global int* x) { local int t[20000]; t[*x] = 1; *x = t[1]; }",
            "80000 bytes",
        ),
    ],
)
def test_a_refused_program_says_why(clscope, source, message):
    assert message in clscope("inspect", clscope.write("k.cl", source), status=2).stderr


def test_a_filtered_read_is_one_texture_operation(clscope):
    source = """kernel void k(read_only image2d_t image, sampler_t sampler, global float4* x) {
        *x = read_imagef(image, sampler, x->xy); }"""
    listing = clscope("inspect", "--asm", clscope.write("k.cl", source)).stdout
    assert listing.count("image_sample") == 1
    assert "v_fma" not in listing
    assert "v_mul_f32" not in listing
