"""Kernels past the sizes at which the compiler changes its ways: frontend/huge."""

import sys
from pathlib import Path

import pytest

SECTIONS = "over 300 branches open at once"


def log_of(clscope, kernel, *options):
    """Fails unless the kernel builds under -Werror and its results are right."""
    program = [sys.executable, Path(__file__).with_name("huge_kernels.py"), *kernel.split()]
    return clscope("run", "--quiet", *options, "--", *program).stdout


@pytest.mark.parametrize(
    ("kernel", "card", "notes"),
    [
        ("else_ifs 4500", "hd5870", ["over 2048 branches to one block", "'SimplifyCFGPass'"]),
        ("else_ifs 600", "hd7970", [SECTIONS]),
        ("cases 500", "rx5700xt", [SECTIONS, "over 1000 blocks"]),
        ("nested_ifs 350", "hd7970", [SECTIONS]),
        ("ifs 1100", "rx5700xt", ["a value with over 1024 uses", "'postmisched' is skipped"]),
        ("ifs 2100", "hd7970", ["over 4000 blocks", "'greedy' are bounded"]),
        ("loops 270", "hd7970", ["over 256 loops"]),
        ("accesses 600", "rx5700xt", ["they are scheduled 128 at a time"]),
        ("accesses 2100", "hd5870", ["over 2048 indices computed from one value"]),
        ("unrolled 5000", "hd7970", ["it is unrolled at most 64 times"]),
    ],
)
def test_a_huge_kernel_is_right_and_its_log_says_what_was_done(clscope, kernel, card, notes):
    log = log_of(clscope, kernel, "-d", card)
    for note in notes:
        assert note in log
    lines = log.strip().splitlines()
    if kernel.startswith("unrolled"):
        assert lines.pop().endswith("not in full: unrolled in full, it would be too large")
    assert all(line.startswith("note: kernel 'k' has ") for line in lines)


def test_a_huge_kernel_passes_the_checks(clscope):
    assert SECTIONS in log_of(clscope, "cases 400", "-d", "hd7970", "--check")


@pytest.mark.parametrize("kernel", ["cases 200", "accesses 200", "unrolled 500"])
def test_a_kernel_that_is_only_big_gets_every_pass(clscope, kernel):
    assert log_of(clscope, kernel, "-d", "hd7970").strip() == ""


def chain(arms, rest):
    lines = "".join(f"if (*x == {n}) x[1] = {n}; else\n" for n in range(arms))
    return f"kernel void k(global int* x) {{\n{lines}{rest}"


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("x[1] = missing; }", "k.cl:502:8: error: use of undeclared identifier 'missing'"),
        ("x[1] = 1 }", "k.cl:502:9: error: expected ';' after expression"),
        ("if (*x) { x[1] = 1;", "error: expected '}'"),
    ],
)
def test_a_mistake_in_a_long_chain_is_reported_where_it_is(clscope, rest, message):
    source = clscope.write("k.cl", chain(500, rest))
    assert message in clscope("inspect", source, status=2).stderr


@pytest.mark.parametrize("card", ["hd5870", "hd7970"])
def test_values_that_overflow_in_every_sample_do_not_share_their_places(clscope, card):
    lines = [f"float t{n} = t{n - 1} * t{n - 1} + 1.5f;" for n in range(1, 400)]
    source = "kernel void k(global float* x) { float t0 = *x;\n" + "\n".join(lines) + "*x = t399; }"
    [kernel] = clscope.json("inspect", "-d", card, clscope.write("k.cl", source))["kernels"]
    spans = {
        variable["name"]: max(each["to"] for each in ranges) - min(each["from"] for each in ranges)
        for variable in kernel["variables"]
        if (ranges := variable.get("ranges")) and variable["name"] != "x"
    }
    # Each is used by the next line alone.
    assert "t1" in spans and max(spans.values()) < 10, spans
