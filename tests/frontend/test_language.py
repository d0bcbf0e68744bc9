import sys
from pathlib import Path

import pytest
from random_kernels import CARDS, LONG_ONE_IN, disagreements


@pytest.mark.parametrize("card", CARDS)
def test_what_peers_get_wrong(clscope, card):
    program = Path(__file__).with_name("language.py")
    assert (
        clscope("run", "-d", card, "--quiet", "--", sys.executable, program).stdout == "all agree\n"
    )


@pytest.mark.parametrize("options", [["-d", "rx5700xt"], ["-d", "r9285", "--check"]])
def test_pipes_and_child_kernels(clscope, options):
    program = Path(__file__).with_name("opencl2.py")
    assert clscope("run", *options, "-q", "--", sys.executable, program).stdout == "all agree\n"


def test_random_kernels_agree_with_pocl():
    long_ones = range(0, 10 * LONG_ONE_IN, LONG_ONE_IN)
    assert disagreements([*long_ones, *range(1, LONG_ONE_IN)]) == {}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('kernel void k() {\n __asm volatile("s_nop 0"); }', ":2: error: inline assembly"),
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
