"""Unmodified programs, on a card of each family."""

import math
import re
import subprocess

import pytest

CARDS = ["hd5870", "hd7970", "rx5700xt"]

MATMUL = """
n = 64
a, b = np.random.default_rng(1).random((2, n, n), np.float32)
c = np.zeros_like(a)
out = buffer(c)
matmul = kernel('#define TILE 16\\n' + open(%r).read())
matmul(queue, (n, n), (16, 16), buffer(a), buffer(b), out, np.int32(n))
cl.enqueue_copy(queue, c, out)
assert np.allclose(c, a @ b)
"""

# One SGEMM through CLBlast's C API: row-major (101), neither matrix transposed (111).
GEMM = """
from ctypes import CDLL, byref, c_float, c_size_t as size, c_void_p as handle
n = 128
a, b, c = np.random.default_rng(1).random((3, n, n), np.float32)
buffers = [buffer(each) for each in (a, b, c)]
A, B, C = [(handle(each.int_ptr), size(0), size(n)) for each in buffers]
operands = [*[size(n)] * 3, c_float(1), *A, *B, c_float(0), *C, byref(handle(queue.int_ptr))]
assert CDLL('libclblast.so.1').CLBlastSgemm(101, 111, 111, *operands, None) == 0
cl.enqueue_copy(queue, c, buffers[2])
assert np.allclose(c, a @ b)
"""


@pytest.mark.parametrize("card", [*CARDS, "hd4870"])
def test_clinfo(clscope, card):
    output = clscope("run", "-d", card, "--", "clinfo").stdout
    assert re.search(r"Device Type +GPU", output) and not re.search(r"error -?\d+", output)


@pytest.mark.parametrize("card", CARDS)
def test_a_tiled_product_matches_numpy(clscope, card):
    words = clscope.program(MATMUL % str(clscope.source / "examples/matmul.cl"))
    homes = {
        each["name"]: each["homes"]
        for each in clscope.json("run", "-d", card, *words)["launches"][0]["variables"]
    }
    assert homes["a_tile"] == homes["b_tile"] == ["lds"] and "vector-register" in homes["sum"]


@pytest.mark.parametrize("card", CARDS)
def test_clblast(clscope, card):
    assert " 0 test(s) failed" in re.sub(
        r"\x1b\[\d+m", "", clscope("run", "-q", "-d", card, "--", "clblast_test_xaxpy").stdout
    )


def test_a_gemm_captured_from_clblast_replays_exactly(clscope):
    (original,) = clscope.json("run", "--capture", "c", *clscope.program(GEMM))["launches"]
    (capture,) = (clscope.folder / "c").glob("*/launch.toml")
    text = capture.read_text()
    assert "expect =" in text
    capture.write_text(re.sub(r"tolerance = .*", "", text))
    assert clscope.json("run", capture)["launches"][0]["cycles"] == original["cycles"]


def test_a_sample_of_piglit(clscope):
    words = [
        "--build",
        clscope.build,
        "--only",
        r"custom-(run|buffer)|api-enqueue|/execute/[b-z][^/]*$",
        "--sample",
        "6",
    ]
    subprocess.run(
        [clscope.source / "scripts/conformance", *words, "piglit"],
        env=clscope.environment,
        check=True,
    )


def test_the_driver_exports_only_what_loaders_need(clscope):
    symbols = subprocess.check_output(
        ["nm", "-D", "--defined-only", "-j", clscope.build / "lib/clscope/libclscope.so"], text=True
    )
    assert sorted(symbols.split()) == [
        "clGetExtensionFunctionAddress",
        "clGetPlatformInfo",
        "clIcdGetPlatformIDsKHR",
    ]


def test_a_struct_that_holds_only_a_pointer_is_passed_by_value(clscope):
    body = """
source = "typedef struct { global int* to; } Box; kernel void k(Box box) { *box.to = 7; }"
k = cl.Program(context, source).build("-cl-std=CL2.0", cache_dir=False).k
shared = cl.fsvm_empty(context, 1, np.int32)
pointer = np.uint64(shared.ctypes.data)
k.set_arg(0, pointer)
from ctypes import CDLL, byref, c_size_t, c_void_p
assert CDLL("libOpenCL.so.1").clSetKernelExecInfo(
    c_void_p(k.int_ptr), 0x11B6, c_size_t(8), byref(c_void_p(int(pointer)))) == 0
cl.enqueue_nd_range_kernel(queue, k, (1,), None).wait()
assert shared[0] == 7
"""
    clscope("run", "-q", *clscope.program(body))


def test_the_benchmarks_gemm_is_timed_and_a_missing_engine_is_left_out(clscope, monkeypatch):
    monkeypatch.syspath_prepend(clscope.source / "bench")
    from programs import PROGRAMS

    fast = {"OCL_ICD_VENDORS": str(clscope.build / "icd/clscope.icd"), "CLSCOPE_MODE": "fast"}
    assert PROGRAMS["gemm"]([], clscope.environment | fast) > 0
    assert math.isnan(PROGRAMS["gemm"](["no-such-engine"], clscope.environment))
