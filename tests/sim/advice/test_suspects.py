"""Each kind that only a trial finds, against the real edit, and against a kernel that looks alike
but has no such cure."""

import pytest


def run(clscope, code, *options, items=1024, group=256, card="rx5700xt", args="n = 256"):
    """Runs `kernel void k(global T* a, global T* b, int n)`, and gives its launch."""
    path = clscope.write(
        "k.toml",
        f"""code = '''{code}'''
        options = "{"" if card.startswith("hd") else "-cl-std=CL2.0"}"
        global = {items}
        group = {group}
        args = {{ {args} }}
        [buffers]
        a = {{ count = 1048576 }}
        b = {{ count = 1048576 }}""",
    )
    return clscope.json("run", "-d", card, *options, path)["launches"][0]


def speedups(launch):
    return {each["kind"]: each["speedup"] for each in launch["findings"]}


def assert_cured(before, after, kind):
    assert speedups(before)[kind] == pytest.approx(before["time_ns"] / after["time_ns"], rel=0.25)
    assert speedups(before)[kind] > 1.3


FILTER = """kernel void k(global const float4* a, global float4* b, int n) {
  float4 y = 0;
  for (int row = 0; row < n; row += BATCH) {
    float4 rows[BATCH];
    for (int i = 0; i < BATCH; ++i) rows[i] = a[(row + i) * 1024 + get_global_id(0)];
    for (int i = 0; i < BATCH; ++i) b[(row + i) * 1024 + get_global_id(0)] = y = y / 2 + rows[i];
  }
}"""


@pytest.mark.parametrize("card", ["hd5870", "hd7970", "rx5700xt"])
def test_loads_that_wait_for_each_other(clscope, card):
    before, after = (run(clscope, FILTER, f"-DBATCH={batch}", card=card) for batch in (1, 8))
    assert before["findings"][0]["kind"] == "few-loads-in-flight"
    assert_cured(before, after, "few-loads-in-flight")
    assert "few-loads-in-flight" not in speedups(after)


@pytest.mark.parametrize(
    "loop",
    [
        "for (int i = 0; i < n; ++i) at = (a[at] + at + 1024) & 0xfffff;",
        "while (a[at] == 0 && at < n * 1024) at += 1024;",
    ],
)
def test_loads_that_need_each_other_cannot_be_batched(clscope, loop):
    code = f"""kernel void k(global const int* a, global int* b, int n) {{
      int at = get_global_id(0); {loop} b[get_global_id(0)] = at; }}"""
    launch = run(clscope, code)
    assert launch["bound_by"] == "memory-latency"
    assert "few-loads-in-flight" not in speedups(launch)


MIX = """kernel void k(global uint* a, global uint* b, int n) {
  T x = get_global_id(0), sum = 0;
  for (int i = 0; i < 16; ++i) sum += (x * (T)FACTOR + i) / (x + n);
  b[get_global_id(0)] = sum;
}"""


def test_64_bits_are_blamed_only_where_32_would_do(clscope):
    def mix(integer, factor):
        return run(clscope, MIX, f"-DT={integer}", f"-DFACTOR={factor}", items=65536, card="hd7970")

    assert_cured(mix("size_t", 1000), mix("uint", 1000), "64-bit-arithmetic")
    overflows = speedups(mix("size_t", 1000000000))
    assert "64-bit-arithmetic" not in overflows and "slow-division" not in overflows


@pytest.mark.parametrize(
    ("slow", "quick"),
    [
        ("x / (x + 1)", "native_divide(x, x + 1)"),
        ("(int)(x + i) % get_num_groups(0)", "(int)(x + i) % 256ul"),
    ],
)
def test_slow_divisions(clscope, slow, quick):
    code = """kernel void k(global float* a, global float* b, int n) {
      float x = get_global_id(0);
      for (int i = 0; i < 32; ++i) x = %s;
      b[get_global_id(0)] = x; }"""
    before, after = (
        run(clscope, code % each, items=65536, card="hd7970") for each in (slow, quick)
    )
    assert_cured(before, after, "slow-division")


CHAINS = """kernel void k(global float4* a, global float4* b, int n) {
  float4 x = get_global_id(0);
  #pragma unroll 16
  for (int i = 0; i < n; ++i) x = x * x + 1;
  b[get_global_id(0)] = x;
}"""


def test_a_poor_tail(clscope):
    # The HD 7970 has 32 compute units.
    before, after = (
        run(
            clscope,
            CHAINS,
            card="hd7970",
            items=256 * groups,
            args=f"n = {64 * 33 * 2 // groups * 8}",
        )
        for groups in (33, 64)
    )
    assert_cured(before, after, "poor-tail")
    assert "poor-tail" not in speedups(after)


def test_a_small_launch_is_tried_with_twice_the_work_items(clscope):
    before, after = (
        run(clscope, CHAINS, items=items, args=f"n = {2**20 // items}") for items in (256, 512)
    )
    assert_cured(before, after, "small-launch")


def test_smaller_groups_are_advised_only_if_the_results_stay(clscope):
    code = """kernel void k(global const float* restrict a, global float* restrict b, int n) {
      float sum = START;
      for (int i = 0; i < 64; ++i) sum += a[get_global_id(0) * 1040 + i * 16];
      b[get_global_id(0)] = sum; }"""
    before, after = (
        run(clscope, code, "-DSTART=0", items=512, group=size, card="hd7970") for size in (256, 64)
    )
    assert_cured(before, after, "large-groups")
    by_group = run(clscope, code, "-DSTART=get_group_id(0)", items=512, card="hd7970")
    assert "large-groups" not in speedups(by_group)


def test_a_refused_unroll(clscope):
    code = """kernel void k(global const float* restrict a, global float* restrict b, int n) {
      float sum = 0;
      #pragma unroll 8
      for (int i = 0; i < LENGTH; ++i)
        sum += sub_group_broadcast(a[i * 1024 + get_global_id(0)], 0);
      b[get_global_id(0)] = sum; }"""
    before, after = (
        run(
            clscope,
            code,
            f"-DLENGTH={length}",
        )
        for length in ("n", 256)
    )
    assert [each["line"] for each in before["findings"] if each["kind"] == "unroll-refused"] == [4]
    assert_cured(before, after, "unroll-refused")


def test_a_finding_that_gains_nothing_is_not_shown(clscope):
    # Half the lanes idle, but the launch waits for video memory.
    code = """kernel void k(global float4* a, global float4* b, int n) {
      float4 x = a[get_global_id(0)];
      if (get_global_id(0) % 2) for (int i = 0; i < 32; ++i) x = x * x + 1;
      b[get_global_id(0)] = x; }"""
    estimated = run(clscope, code, "--no-trials", items=262144, card="hd7970")["findings"]
    assert [each["kind"] for each in estimated] == ["divergence"] and "speedup" not in estimated[0]
    assert "divergence" not in speedups(run(clscope, code, items=262144, card="hd7970"))


def test_a_rewritten_loop_that_never_ends_is_given_up(clscope):
    code = """kernel void k(global float* a, global float* b, int n) {
      ulong sum = 0;
      for (ulong x = get_global_id(0); x / 65536 < (ulong)n * 1024; x += 1ul << 30)
        sum += x % 1000003;
      b[get_global_id(0)] = sum; }"""
    assert "64-bit-arithmetic" not in speedups(run(clscope, code, card="hd7970"))


def test_a_header_is_rewritten_where_it_is_called(clscope):
    clscope.write("wave.h", "float wave(float x) {\n  return sin(x);\n}")
    code = """#include "wave.h"
    kernel void k(global float* a, global float* b, int n) {
      float x = get_global_id(0);
      for (int i = 0; i < n; ++i) x = wave(x);
      b[get_global_id(0)] = x; }"""
    finding = run(clscope, code, items=65536, args="n = 8")["findings"][0]
    assert (finding["kind"], finding["line"]) == ("slow-function", 4) and finding["speedup"] > 2
    assert [(each["line"], each["function"]) for each in finding["stack"]] == [
        (2, "wave"),
        (4, "k"),
    ]
