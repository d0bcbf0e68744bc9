"""Legal programs of kinds that are easy to miscompile or to refuse, against Python."""

import math

import numpy as np
from on_card import COUNT, integers, queue, run

IDS = np.arange(COUNT)
BOTH_WAYS = "", "-cl-opt-disable"


def each_item(prelude, body, options="", kind="int"):
    """The value of `r` after `body`, in which `i` is the work-item's number."""
    source = f"""{prelude}
      kernel void k(global {kind}* out) {{
        int i = get_global_id(0); {kind} r = 0; {body}; out[i] = r; }}"""
    return run(source, np.zeros(COUNT, kind + "32"), options=options, group=64).tolist()


def a_loop_with_two_entries_whose_branch_returns_to_both():
    def trace(item):
        value, at_top = item, item % 3 == 0
        for trip in range(5, 0, -1):
            value = (value * 7 + trip if at_top else value) ^ 21
            value, at_top = value + (value >> 2), value & 4
        return value

    body = """int trip = 5; bool again; r = i; if (i % 3) goto middle;
      top: r = r * 7 + trip;
      middle: r ^= 21; again = r & 4; r += r >> 2;
      if (--trip) { if (again) goto top; goto middle; }"""
    for options in BOTH_WAYS:
        assert each_item("", body, options) == [trace(item) for item in range(COUNT)]


def overloads_stand_beside_the_built_ins():
    own = """
      typedef struct { int low, high; } span;
      __attribute__((overloadable)) int max(span s) { return max(s.low, s.high); }
      __attribute__((overloadable)) void atomic_add(volatile global float* p, float x) { *p += x; }
      __attribute__((overloadable)) float exp(float x) { return 100; }
      int sqrt(int x) { return x; }
      uint clamp(uint a, uint b, uint c) { return a + 7; }"""
    body = "atomic_add(out + i, 3); r = out[i] + max((span){i, 9}) + max(i, 50) + exp(1.0f)"
    assert each_item(own, body) == list(103 + np.maximum(IDS, 9) + np.maximum(IDS, 50))
    body = "r = sqrt(i) + sqrt(16.0f) + clamp(i, 1, 2)"
    assert each_item(own, body) == list(2 * IDS + 11)
    # The library's tgamma calls exp, and must get its own.
    gammas = each_item(own, "r = tgamma(i / 16.0f + 1)", kind="float")
    assert np.allclose(gammas, [math.gamma(item / 16 + 1) for item in IDS], 1e-5)


def a_store_to_components_leaves_the_others():
    for space, room in ("global", "out"), ("local", "tile"):
        stores = [
            "v[j / 4][j % 4] = i",
            """if (j % 4 == 0) v[j / 4].even = (int2)(i, i + 2);
               if (j % 4 == 1) v[j / 4].odd = (int2)(i, i + 2)""",
            """if (j % 4 == 3) v[j / 4].w = i;
               else if (j % 4 == 0) v[j / 4].zyx = (int3)(i + 2, i + 1, i)""",
        ]
        for store in stores:
            source = f"""kernel void k(global int* out) {{
              local int4 tile[16];
              int i = get_global_id(0), j = {"i" if room == "out" else "i % 64"};
              {space} int4* v = ({space} int4*){room}; {store};
              barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); out[i] = v[j / 4][j % 4]; }}"""
            for options in BOTH_WAYS:
                result = run(source, np.zeros(COUNT, "i4"), options=options, group=64)
                assert (result == IDS).all(), (source, options)


def components_are_read_beside_those_that_others_write():
    source = """kernel void k(global int4* v) { int i = get_global_id(0), next = (i + 1) % 64;
      v[i].w = v[next].y + v[next].zx.x; }"""
    vectors = np.arange(256, dtype="i4").reshape(64, 4)
    expected = np.roll(vectors[:, 1] + vectors[:, 2], -1)
    assert (run(source, vectors)[:, 3] == expected).all()


def tables_hold_pointers_into_every_space():
    tables = """
      constant int small[] = {1, 2}, large[] = {300, 400};
      constant int* constant rows[] = {small, large, 0, large + 1};
      constant char* constant words[] = {"wave", "lane", "bank"};
      constant char* pick(int n) {
        switch (n) { case 0: return "a"; case 1: return "b"; case 2: return "c"; }
        return "d"; }"""
    body = (
        "r = (rows[i % 4] ? *rows[i % 4] : 5) + words[i % 3][i % 4] * 1000 + *pick(i % 5) * 1000000"
    )
    expected = [
        [1, 300, 5, 400][i % 4]
        + ord(["wave", "lane", "bank"][i % 3][i % 4]) * 1000
        + ord("abcdd"[i % 5]) * 1000000
        for i in IDS
    ]
    tiles = """local int a[64], b[64], c[64]; int j = i % 64; a[j] = 1; b[j] = 20; c[j] = 300;
      local int *listed[] = {a, b, 0, c}, *chosen;
      switch (i % 5) { case 0: chosen = c; break; case 1: chosen = a; break;
        case 2: chosen = b; break; case 3: chosen = c; break; default: chosen = a; }
      int* none[] = {0, 0, 0}; if (i > 99) none[1] = &j;
      r = (listed[i % 4] ? listed[i % 4][j] : 7) * 1000 + chosen[j] + (none[i % 3] != 0)"""
    in_tiles = [
        [1, 20, 7, 300][i % 4] * 1000 + [300, 1, 20, 300, 1][i % 5] + (i > 99 and i % 3 == 1)
        for i in IDS
    ]
    for options in BOTH_WAYS:
        assert each_item(tables, body, options) == expected
        assert each_item("", tiles, options) == in_tiles


def every_operation_takes_128_bit_integers():
    def signed(x):
        return x - (x >> 127 << 128)

    def quotient(x, y):
        return abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)

    def to_float(x):
        dropped = max(x.bit_length() - 24, 0)
        kept, rest = divmod(x, 1 << dropped)
        return kept + (2 * rest + kept % 2 > 1 << dropped) << dropped

    # Of x = a:b and y = c:a | 1. Each result is folded to 64 bits.
    rules = {
        "x * y - ~x": lambda x, y: x * y + x + 1,
        "x / y": lambda x, y: x // y,
        "x % (y >> 70 | 1)": lambda x, y: x % (y >> 70 | 1),
        "x % 1000003 + x / 16": lambda x, y: x % 1000003 + x // 16,
        "(S)x / ((S)y >> 40 | 2)": lambda x, y: quotient(signed(x), signed(y) >> 40 | 2),
        "(S)x % -8": lambda x, y: signed(x) + 8 * quotient(signed(x), -8),
        "(S)x >> c % 128": lambda x, y: signed(x) >> (y >> 64) % 128,
        "x << 9 | x >> 119": lambda x, y: x << 9 | x >> 119,
        "(S)x < (S)y ? x : y": lambda x, y: min(signed(x), signed(y)),
        "(S)x < 0 ? -x : x": lambda x, y: abs(signed(x)),
        "x > y ? x - y : 0": lambda x, y: max(x - y, 0),
        "__builtin_popcountg(x) + __builtin_clzg(y) * 256": lambda x, y: (
            x.bit_count() + (128 - y.bit_length()) * 256
        ),
        "__builtin_ctzg(x, 128)": lambda x, y: (x & -x).bit_length() - 1 if x else 128,
        "__builtin_mul_overflow(x >> 60, y >> 67, &y) + y": lambda x, y: (
            (x >> 60) * (y >> 67) + ((x >> 60) * (y >> 67) >> 128 != 0)
        ),
        "(U)(float)(x >> 1)": lambda x, y: to_float(x >> 1),
    }

    def on_words(rule):
        def folded(a, b, c):
            high, low = divmod(rule(a << 64 | b, c << 64 | a | 1) % 2**128, 2**64)
            return high * 3 + low

        return folded

    prelude = """typedef unsigned __int128 U; typedef __int128 S;
      #define FOLD(e) ({ U x = (U)a << 64 | b, y = (U)c << 64 | a | 1, z = e; (z >> 64) * 3 + z; })
      """
    for options in BOTH_WAYS:
        cases = {f"FOLD(({text}))": on_words(rule) for text, rule in rules.items()}
        integers("ulong", cases, prelude, "-w " + options)


def kernels_are_written_in_cxx():
    classes = """
      namespace shapes {
      template <class T, int N> struct Sum {
        T parts[N] = {};
        Sum& operator+=(T x) { parts[x % N] += x; return *this; }
        template <class F> T fold(F f) const {
          T all = 0; for (T x : parts) all = f(all, x); return all; }
      };
      struct Counted { int& count; Counted(int& c) : count(c) {} ~Counted() { count += 1000; } };
      constexpr int square(int x) { return x * x; }
      }
      template <class T> void add_to(T* p, int x) { *p += x; }"""
    body = """local int tile[64]; tile[i % 64] = 1;
      add_to(&tile[i % 64], 2); add_to(&r, tile[i % 64]);
      shapes::Sum<int, 3> sum; (sum += i) += shapes::square(3);
      { shapes::Counted counted(r); r += sum.fold([&](int a, int b) { return max(a, b); }); }"""
    expected = [1003 + (i + 9 if i % 3 == 0 else max(i, 9)) for i in IDS]
    for options in "-x clc++", "-cl-std=CLC++ -cl-opt-disable", "-cl-std=CLC++2021":
        assert each_item(classes, body, options) == expected, options
    table = """struct Squares {
        int of[8]; Squares() { for (int n = 0; n < 8; ++n) of[n] = n * n; } };
      Squares squares;"""
    if queue.device.version >= "OpenCL 2.0":
        assert each_item(table, "r = squares.of[i % 8]", "-cl-std=CLC++") == list((IDS % 8) ** 2)


a_loop_with_two_entries_whose_branch_returns_to_both()
overloads_stand_beside_the_built_ins()
a_store_to_components_leaves_the_others()
components_are_read_beside_those_that_others_write()
tables_hold_pointers_into_every_space()
every_operation_takes_128_bit_integers()
kernels_are_written_in_cxx()
print("all agree")
