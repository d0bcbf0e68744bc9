"""Homes as ranges, for the ways in which a compiler hides a variable.

Each kernel is also stepped, so a range that is named here has been seen to hold its value.
"""

import re

import pytest

LATER = ["hd7970", "rx5700xt"]
LAUNCH = """format = 1
source = "k.cl"
global = 64
group = 64
args = { n = 5, step = 3 }
[buffers]
in = { count = 20000, random = { seed = 1 } }
out = { count = 10000 }
"""


def verified(clscope, card, body, *, element="int", before=""):
    """The kernel's record, with its variables by name. The body starts on line 3."""
    signature = f"global {element}* out, global const {element}* in, int n, int step"
    clscope.write(
        "k.cl",
        f"{before} kernel void k({signature}) {{\n  int g = get_global_id(0);\n{body}\n}}\n",
    )
    launch = clscope.write("k.toml", LAUNCH)
    results = clscope.json("run", "-d", card, "--verify-homes", launch)
    verdict = results["launches"][0]["verified_homes"]
    assert verdict["same_results"]
    assert verdict["wrong"] == 0
    kernel = results["kernels"][0]
    pairs = zip(kernel["variables"], verdict["variables"], strict=True)
    timed = {"launch": results["launches"][0]}
    return kernel | timed | {each["name"]: each | {"checked": v["checked"]} for each, v in pairs}


def places(variable, part=""):
    assert variable["checked"] > 0, variable
    return {each["place"] for each in variable["ranges"] if each["part"] == part}


@pytest.mark.parametrize("card", LATER)
def test_a_counter_that_runs_down_is_no_constant(clscope, card):
    body = "float x = in[g]; for (int i = 0; i < n; i++) x = x * x - 0.25f; out[g] = x;"
    counter = verified(clscope, card, body, element="float")["i"]
    assert counter["homes"] == ["scalar-register"]
    assert "runs down" in counter["why"]
    assert counter["checked"] > 0


@pytest.mark.parametrize("card", ["hd5870", *LATER])
def test_elements_and_halves_have_their_own_places(clscope, card):
    kernel = verified(
        clscope,
        card,
        """long two[2] = {in[g], in[g + 9]};
        long total = two[0] * two[1];
        int top = total >> 32, bottom = total;
        out[g] = total; out[g + 64] = top ^ bottom;""",
        element="long",
    )
    assert {each["part"][:3] for each in kernel["two"]["ranges"]} == {"[0]", "[1]"}
    assert places(kernel["top"]).isdisjoint(places(kernel["bottom"]))
    assert "within" not in kernel["top"]["detail"]


@pytest.mark.parametrize("card", LATER)
def test_merged_loads_are_told_apart(clscope, card):
    body = "int left = in[g], right = in[g + 1]; out[g] = left * 5 - right;"
    kernel = verified(clscope, card, body)
    assert len(places(kernel["left"])) == len(places(kernel["right"])) == 1
    assert places(kernel["left"]) != places(kernel["right"])
    assert "loaded from memory" in kernel["left"]["why"]


@pytest.mark.parametrize("card", LATER)
def test_paired_lds_reads_in_falling_order_are_told_apart(clscope, card):
    body = """local int tile[128]; tile[g] = in[g]; tile[g + 64] = in[g + 64];
        barrier(CLK_LOCAL_MEM_FENCE);
        int far = tile[g % 64u + 40], near = tile[g % 64u + 7]; out[g] = far * 3 - near;"""
    kernel = verified(clscope, card, body)
    assert any("ds_read2" in each["text"] for each in kernel["code"])
    assert places(kernel["far"]).isdisjoint(places(kernel["near"]))


def test_each_inlined_call_has_its_own_home(clscope):
    before = "int cap(int v, int limit) { return min(v, limit); }"
    kernel = verified(clscope, "hd7970", "out[g] = cap(n, 99) + cap(in[g], step);", before=before)
    assert set(kernel["v"]["homes"]) == {"scalar-register", "vector-register"}
    assert set(kernel["limit"]["homes"]) == {"scalar-register", "immediate"}


def test_a_group_id_is_where_the_hardware_puts_it(clscope):
    kernel = verified(clscope, "hd7970", "int group = get_group_id(0); out[group] = in[g];")
    assert kernel["group"]["ranges"][0]["from"] == 0
    assert "when the wave starts" in kernel["group"]["why"]


@pytest.mark.parametrize("card", ["hd5870", *LATER])
def test_a_negated_value_says_so(clscope, card):
    body = "float loss = 0.7f * n; out[g] = in[g] * step - loss;"
    loss = verified(clscope, card, body, element="float")["loss"]
    assert loss["checked"] > 0
    assert "optimized-out" not in loss["homes"]
    assert "rewritten as its negative" in loss["why"]


def test_an_unsigned_constant_is_unsigned(clscope):
    kernel = verified(clscope, "hd7970", "const uint mix = 0x85ebca6bu; out[g] = in[g] * mix;")
    assert kernel["mix"]["detail"] == "2246822507"


def test_a_spill_is_named_and_reloaded_once_after_its_loop(clscope):
    loads = " ".join(f"float16 m{i} = in[g + {i * 64}];" for i in range(16))
    sums = " ".join(f"acc = acc * m{i} + m{i + 1};" for i in range(0, 16, 2))
    body = f"""float early = ((global float*)out)[g + 9000]; out[step + 300] = 1;
        {loads} float16 acc = 0;
        _Pragma("unroll 1") for (int i = 0; i < n; i++) {{ {sums} }}
        out[g] = acc;
        out[g + 64].x = early;"""
    before = "__attribute__((reqd_work_group_size(64, 1, 1)))"
    kernel = verified(clscope, "hd7970", body, element="float16", before=before)
    assert re.search(
        r"reloaded at line 7\); fewer values live at once would", kernel["early"]["why"]
    )
    assert "reloaded at line 5, on every trip of a loop" in kernel["m0"]["why"]
    (spill,) = (each for each in kernel["spills"] if each["holds"] == "early")
    (position,) = spill["reloads"][0]["positions"]
    assert kernel["code"][position]["names"] == "reload early"
    runs = {row[0]: row[1] for row in kernel["launch"]["details"]["instructions"]}
    assert runs[position] == 1


def test_a_scalar_spill_is_called_that(clscope):
    loads = " ".join(f"int16 u{i} = ((constant int16*)table)[{i} + step];" for i in range(8))
    sums = " ".join(f"acc = (acc ^ u{i}) + u{i + 1};" for i in range(0, 8, 2))
    body = f"""{loads} int16 acc = in[g];
        _Pragma("unroll 1") for (int i = 0; i < n; i++) {{ {sums} }}
        out[g] = acc;"""
    before = (
        f"constant int table[256] __attribute__((aligned(64))) = {{{str(list(range(256)))[1:-1]}}};"
    )
    kernel = verified(clscope, "hd7970", body, element="int16", before=before)
    spilled = [v for v in kernel["variables"] if "scalar spill into the lanes" in v["why"]]
    assert spilled
    assert all(re.search(r"lanes? \d.* of v\d+", each["detail"]) for each in spilled)


def test_the_listing_and_the_peak_name_variables(clscope):
    body = """float sum = 0;
        _Pragma("unroll 1") for (int i = 0; i < n; i++) {
          float a = in[g + i * 64], b = in[g * 2 + i]; sum = fma(a, b, sum); }
        out[g] = sum;"""
    kernel = verified(clscope, "rx5700xt", body, element="float")
    assert "sum = a * b + sum" in [each.get("names") for each in kernel["code"]]
    report = clscope("inspect", "-d", "rx5700xt", "k.cl").stdout
    assert re.search(r"Peak +\d+ vector registers live at line \d+: .*sum", report)
