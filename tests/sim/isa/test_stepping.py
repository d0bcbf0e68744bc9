"""--verify-homes, as a user meets it."""

import os
import re
import subprocess
from typing import Any

import pytest

CARDS = ["hd5870", "hd6970", "hd7970", "rxvega64", "rx5700xt", "rx7900xt"]


def check_random_kernels(clscope: Any, card: str, first: int, count: int) -> None:
    options = ["-d", card, f"--random={count}", f"--first={first}", "--no-captured"]
    done = subprocess.run(
        [clscope.source / "bench/homes.py", *options],
        env=os.environ | clscope.environment | {"CLSCOPE_BUILD_DIR": str(clscope.build)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"{count} of {count} kernels stepped, {count} with the same results" in done.stdout


@pytest.mark.parametrize("card", CARDS)
def test_random_kernels_give_the_same_results(clscope: Any, card: str) -> None:
    check_random_kernels(clscope, card, 2, 16)


HARD_KERNELS = {
    "llvm-hoists-a-value-out-of-an-else": ("hd7970", 170),
    "llvm-mishandles-two-latches": ("rxvega64", 647),
    "llvm-sinks-a-load-past-a-barrier": ("rx5700xt", 1116),
    "llvm-takes-a-select-for-a-minimum": ("hd7970", 935),
    "a-long-chain-of-joins": ("hd7970", 29),
    "a-chain-of-selects": ("rx7900xt", 1570),
    "a-value-that-leaves-two-loops": ("hd7970", 157),
    "a-loop-whose-top-is-lost": ("rx7900xt", 1587),
    "a-value-that-is-nearly-always-zero": ("rxvega64", 800),
    "a-shift-that-changes-no-sample": ("rxvega64", 250),
    "a-rare-carry": ("rx7900xt", 1776),
    "leading-zeros-of-zero": ("hd7970", 1440),
    "padding-in-scratch": ("rxvega64", 309),
}


@pytest.mark.parametrize("kind", HARD_KERNELS)
def test_a_hard_kernel_has_true_homes_and_results(clscope: Any, kind: str) -> None:
    check_random_kernels(clscope, *HARD_KERNELS[kind], 1)


def test_the_report_says_what_was_verified(clscope: Any) -> None:
    report = clscope("run", "-d", "hd5870", "--verify-homes", clscope.scale()).stdout
    assert re.search(r"Verified +\d+ ranges? checked, 0 wrong; the machine code gives", report)
    assert "verified_homes" not in clscope.json("run", clscope.scale())["launches"][0]


def test_only_the_first_launch_is_stepped_and_its_buffers_are_untouched(clscope: Any) -> None:
    program = clscope.program("""
add = kernel("kernel void add(global int* p) { p[get_global_id(0)] += 1; }")
data = np.zeros(64, np.int32)
on_card = buffer(data)
for _ in range(2):
    add(queue, (64,), (64,), on_card)
cl.enqueue_copy(queue, data, on_card)
assert (data == 2).all()
""")
    first, second = clscope.json("run", "-d", "hd5870", "--verify-homes", *program)["launches"]
    assert first["verified_homes"]["same_results"]
    assert len(first["verified_homes"]["variables"]) == len(first["variables"])
    assert "verified_homes" not in second


def test_compare_verifies_each_card(clscope: Any) -> None:
    cards = [word for card in CARDS for word in ("-d", card)]
    runs = clscope.json("compare", *cards, "--verify-homes", clscope.scale())["runs"]
    examples = [run["summary"][0]["example"] for run in runs]
    assert [each["verified_homes"]["same_results"] for each in examples] == [True] * len(CARDS)
