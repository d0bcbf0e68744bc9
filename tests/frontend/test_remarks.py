"""The compiler's remarks: in the build log, in `inspect` and in the kernel's record."""

import re

import pytest

CARDS = ["hd5870", "hd7970", "rx7900xt"]
SUM = "s += in[i * 64 + x];"
BARRIER = SUM + " barrier(CLK_LOCAL_MEM_FENCE);"
UNKNOWN = "its number of trips is not known when compiling"
# A loop's hint, its head and its body, then the remark's kind and text.
LOOPS = {
    "counted": ('_Pragma("unroll 8")', "i < n; ++i", SUM, None),
    "known": ('_Pragma("unroll")', "i < 9; ++i", BARRIER, None),
    "multiple": ('_Pragma("unroll 4")', "i < 64; ++i", BARRIER, None),
    "rolled": ('_Pragma("unroll 1")', "i < n; ++i", BARRIER, None),
    "with_barrier": (
        '_Pragma("unroll 4")',
        "i < n; ++i",
        BARRIER,
        "unroll-refused The loop is not unrolled: it holds a barrier, "
        "and its number of trips is not known to be a multiple of 4.",
    ),
    "hinted": (
        "__attribute__((opencl_unroll_hint(8)))",
        "i != 2 * n; ++i",
        BARRIER,
        "unroll-refused The loop is unrolled 2 times, not 8: it holds a barrier, "
        "and its number of trips is not known to be a multiple of 8.",
    ),
    "bare_barrier": (
        '_Pragma("unroll")',
        "i < n; ++i",
        BARRIER,
        f"unroll-refused The loop is not unrolled: {UNKNOWN}, and it holds a barrier.",
    ),
    "searching": (
        '_Pragma("unroll")',
        "in[i] > 0; ++i",
        SUM,
        f"unroll-refused The loop is not unrolled: {UNKNOWN}, and the pragma gives no count.",
    ),
    "full": (
        '_Pragma("clang loop unroll(full)")',
        "i < n; ++i",
        SUM,
        f"unroll-refused The loop is not unrolled: {UNKNOWN}.",
    ),
    "long_": (
        '_Pragma("unroll")',
        "i < 10007 * 4; ++i",
        SUM,
        "unroll-refused The loop is unrolled 4 times, not in full: "
        "unrolled in full, it would be too large.",
    ),
    "bare": (
        '_Pragma("unroll")',
        "i < n; ++i",
        SUM,
        f"other The loop is unrolled 8 times, not in full: {UNKNOWN}.",
    ),
}


def loop_kernel(name, hint, head, body):
    return (
        f"kernel void {name}(global const float* restrict in, global float* restrict out, int n) {{"
        f" float s = 0; int x = get_global_id(0);\n"
        f"{hint} for (int i = 0; {head}) {{ {body} }}\n"
        "out[x] = s; }\n"
    )


def remarks_of(clscope, source, *options):
    results = clscope.json("inspect", *options, clscope.write("k.cl", source).name)
    return {kernel["kernel"]: kernel.get("remarks", []) for kernel in results["kernels"]}


@pytest.mark.parametrize("card", CARDS)
def test_a_refused_unroll_has_its_line_and_its_reason(clscope, card):
    source = "".join(loop_kernel(name, *case[:3]) for name, case in LOOPS.items())
    remarks = remarks_of(clscope, source, "-d", card)
    done = clscope("inspect", "-d", card, "k.cl")
    warnings = []
    for index, (name, (*_, expected)) in enumerate(LOOPS.items()):
        line = 3 * index + 2
        found = [(each["line"], f"{each['kind']} {each['message']}") for each in remarks[name]]
        assert found == ([(line, expected)] if expected else []), name
        if expected:
            kind, message = expected.split(" ", 1)
            assert f"{line} {message}" in " ".join(done.stdout.split())
            if kind == "unroll-refused":
                warnings.append((str(line), "t" + message[1:-1]))
    assert sorted(re.findall(r"k\.cl:(\d+):\d+: warning: (.*)", done.stderr)) == sorted(warnings)


@pytest.mark.parametrize("card", CARDS)
def test_built_ins_keep_no_loop_from_being_unrolled(clscope, card):
    calls = [
        "clamp(v, 0.f, 1.f) + sqrt(v) + native_exp(v) + mad(v, s, s) + rsqrt(v) + fma(v, s, s)",
        "mad24(i, n, x) + mul24(i, x) + mul_hi(i, x) + clz(i) + rotate(i, x) + add_sat(i, x)",
        "sin(v) + half_log(v) + ldexp(v, i) + length((float2)(v, s)) + convert_int_sat_rte(v)",
        "atomic_inc((global int*)out) + vload_half(i, (global half*)in) + get_local_size(i)",
    ]
    source = "".join(
        loop_kernel(
            f"k{index}", '_Pragma("unroll 2")', "i < n; ++i", f"float v = in[i + x]; s += {call};"
        )
        for index, call in enumerate(calls)
    )
    assert remarks_of(clscope, source, "-d", card) == {f"k{i}": [] for i in range(len(calls))}


def test_a_loop_in_a_header_warns_once_and_has_its_stack(clscope):
    clscope.write(
        "wait.h",
        "void wait(int n) {\n#pragma unroll 2\n"
        "for (int i = 0; i < n; ++i) barrier(CLK_LOCAL_MEM_FENCE); }",
    )
    source = (
        '#include "wait.h"\nkernel void a(int n) { wait(n); }\nkernel void b(int n) { wait(n); }'
    )
    for name, line in ("a", 2), ("b", 3):
        (remark,) = remarks_of(clscope, source)[name]
        stack = [(frame["file"], frame["line"]) for frame in remark["stack"]]
        assert remark["line"] == line and stack == [("wait.h", 3), ("k.cl", line)]
    assert re.fullmatch(r"wait\.h:3:1: warning: .*\n", clscope("inspect", "k.cl").stderr)
    assert "warning" in clscope("inspect", "--options=-Werror", "k.cl").stderr
    quiet = clscope("inspect", "--options=-w", "k.cl")
    assert quiet.stderr == "" and "is not unrolled" in quiet.stdout


def test_needless_work_is_remarked_on_and_its_cure_ends_the_remark(clscope):
    source = """kernel void k(global float* RESTRICT out, global const float* RESTRICT by, int n) {
      for (int i = 0; i < n; ++i)
        out[i] *= by[get_global_id(0)];
      out[n] = out[n + 1] * TENTH;
      out[n + 2] = (double)out[n + 3] * 0.1;
    }"""
    slow = ["-d", "hd7970", "-D", "RESTRICT=", "-D", "TENTH=0.1"]
    load, constant = remarks_of(clscope, source, *slow)["k"]
    assert load["line"] == 3 and re.search("'by' is loaded .* store to 'out'", load["message"])
    assert constant["line"] == 4 and "double precision" in constant["message"]
    assert clscope("inspect", *slow, "k.cl").stderr == ""
    cured = ["-d", "hd7970", "-D", "RESTRICT=restrict", "-D", "TENTH=0.1f"]
    assert remarks_of(clscope, source, *cured)["k"] == []
    assert "increases floating-point precision" in (
        clscope("inspect", *slow, "--options=-Wdouble-promotion", "k.cl").stderr
    )


def test_llvms_other_warnings_reach_the_log(clscope):
    source = loop_kernel("k", '_Pragma("clang loop distribute(enable)")', "i < n; ++i", BARRIER)
    source += """__attribute__((amdgpu_waves_per_eu(10), reqd_work_group_size(64, 1, 1)))
      kernel void big(global float* out) {
        local float tile[8192];
        tile[get_local_id(0)] = *out; barrier(CLK_LOCAL_MEM_FENCE); *out = tile[(int)out[1]]; }"""
    log = clscope("inspect", "-d", "hd7970", clscope.write("k.cl", source)).stderr
    assert re.search(r"k\.cl:2:\d+: warning: loop not distributed", log)
    assert "k.cl:5: warning: failed to meet occupancy target" in log
