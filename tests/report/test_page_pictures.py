"""The report's drawings say what the results say: the map, the registers, the LDS and its banks."""

import re

import pytest
from selenium.webdriver.common.keys import Keys

LDS_PATTERN = """
code = '''
__kernel void pattern(__global TYPE* out, int turns) {
  __local TYPE words[1024];
  const int l = get_local_id(0);
  for (int i = 0; i < turns; ++i) words[l + 64 * i] = l;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = READ;
}
'''
global = 256
group = 64
args = { turns = 16 }
[buffers]
out = { type = "float4", count = 256 }
"""


def example(page, name):
    return page.clscope.source / f"examples/{name}.toml"


def widths(page):
    used = ".path:not(.unused)"
    return dict(
        zip(
            page.values(used, "data-path"),
            map(float, page.values(used, "stroke-width")),
            strict=True,
        )
    )


@pytest.mark.parametrize("card", ["hd4870", "hd5870", "hd7970", "rx6800xt", "a10-7850k"])
@pytest.mark.parametrize("name", ["course/transfers", "course/tiling", "course/constant"])
def test_the_paths_into_a_level_sum_to_its_bytes(clscope, card, name):
    path = clscope.source / f"examples/{name}.toml"
    changes = [
        "-D",
        "INPUT=on_host",
        "-D",
        "TILED=1",
        "-D",
        "N=64" if "tiling" in name else "N=4096",
    ]
    launch = clscope.json("run", "--no-trials", "-d", card, *changes, path)["summary"][0]["example"]
    paths = launch["details"]["paths"]
    for level, use in launch["levels"].items():
        assert sum(each["bytes"] for each in paths if each["to"] == level) == use["bytes"], level
    assert {each["from"] for each in paths} <= {"registers", *(each["to"] for each in paths)}


def test_a_path_is_as_wide_as_its_traffic(page):
    # Each wave reads four times the lines that it writes.
    page.open("run", "-d", "hd7970", "-D", "STRIDE=4", example(page, "course/coalescing"))
    width = widths(page)
    stores = width["vector-register l2"]
    assert width["vector-register l1"] == width["l1 l2"] == pytest.approx(4 * stores)
    assert width["l2 vram"] == pytest.approx(5 * stores, rel=0.02)
    assert page.all(".unused[data-path='vector-register lds']")
    fifth = int(5 * page.results()["summary"][0]["example"]["units"]["vram"])
    assert fifth >= 3 and page.all(f".heat-{fifth}[data-path='l2 vram']")
    assert page.all(".heat-0[data-box=constant-cache]")
    for level, size in ("l1", "16 KiB"), ("l2", "768 KiB"), ("vram", "3 GiB"):
        assert re.search(rf"{size}.*\d clocks", page.values(f"[data-box={level}]")[0])


def test_evergreen_goes_round_its_caches(page):
    page.open("run", "-d", "hd5870", example(page, "course/divergence"))
    assert widths(page).keys() >= {"vector-register uncached", "uncached vram"}
    assert not widths(page).keys() & {"vector-register l1", "l1 l2", "l2 vram"}
    assert page.values("[data-box=uncached]")[0].startswith("FastPath")
    page.open("run", "-d", "hd5870", example(page, "guides/histogram"))
    assert "uncached l2" in widths(page)
    assert page.values("[data-box=uncached]")[0].startswith("CompletePath")


@pytest.mark.parametrize(
    ("card", "kind", "read", "clocks", "waiting"),
    [
        ("rxvega64", "float4", "words[(l + turns) % 64]", 8, 0),
        # The first GCN reads it as two halves, each of which uses only half of the banks.
        ("hd7970", "float4", "words[(l + turns) % 64]", 8, 64),
        ("rx5700xt", "float4", "words[(l + turns) % 32]", 4, 0),
        # Two words in each bank, from one half of the wave, and then from different halves.
        ("hd7970", "float", "words[l % 32 * 2 + l / 32]", 4, 32),
        ("hd7970", "float", "words[l % 32 + l / 32 * 64]", 2, 0),
        ("hd5870", "float", "words[l / 8 * 32]", 8, 6),
        ("hd7970", "float2", "words[l * 4]", 16, 96),
        ("hd7970", "int", "atomic_inc(words + l / 16)", 32, 60),
    ],
)
def test_the_picture_of_the_banks_agrees_with_its_cost(page, card, kind, read, clocks, waiting):
    path = page.clscope.write("lds.toml", LDS_PATTERN.replace("TYPE", kind).replace("READ", read))
    page.open("run", "-d", card, path)
    page.visit(page.path.as_uri() + "#view=access&variable=words")
    accesses = page.one("select[aria-label=Access]")
    accesses.send_keys("line 6: " + ("atomic" if "atomic" in read else "load"))
    assert f"The LDS takes {clocks} clocks" in page.text()
    assert page.values(".bank-picture", "data-clocks") == [str(clocks)]
    assert len(page.all(".bank-picture .extra")) == waiting


@pytest.mark.parametrize("card", ["hd5870", "hd7970", "rx7900xt"])
def test_the_cursor_shows_where_each_variable_is(page, card):
    page.matmul("run", "-d", card)
    kernel = page.results()["kernels"][0]
    page.show("Variables")
    slider = page.one("input[type=range]")
    slider.send_keys(Keys.HOME)
    seen = set()
    for position in range(0, len(kernel["code"]), 7):
        for home in "vector-register", "scalar-register":
            held = {
                variable["name"]
                for variable in kernel["variables"]
                for each in variable.get("ranges", [])
                if each["home"] == home and each["from"] <= position <= each["to"]
            }
            assert set(page.values(f"[data-box={home}] > .chip", "data-variable")) == held
            seen.add(frozenset(held))
        slider.send_keys(Keys.RIGHT * 7)
    assert len(seen) > 3
    assert "sum" in page.values("[data-storage=vector] .label")
    page.wait_for(lambda: f"at={len(kernel['code']) - 1}" in page.browser.current_url)


def test_a_picked_line_names_only_what_is_in_registers_there(page):
    page.matmul("run", "-d", "hd7970")
    kernel = page.results()["kernels"][0]
    page.visit(page.path.as_uri() + "#view=source&line=16")
    position = int(re.search(r"at instruction (\d+)", page.text("#picked"))[1])
    held = {
        variable["name"]
        for variable in kernel["variables"]
        for each in variable.get("ranges", [])
        if "register" in each["home"] and each["from"] <= position <= each["to"]
    }
    assert set(page.values("#picked .pair .chip")) == held and "start" not in held


@pytest.mark.parametrize("card", ["hd5870", "hd7970"])
def test_spills_drop_into_scratch(page, card):
    launch = example(page, "course/registers").read_text().replace("32768", "1024")
    page.open("run", "-d", card, "-D", "LIVE=320", page.clscope.write("spills.toml", launch))
    kernel = page.results()["kernels"][0]
    page.show("Variables")
    for kind in "stores", "reloads":
        count = sum(each["count"] for slot in kernel["spills"] for each in slot[kind])
        assert page.values(f".spills.{kind}", "d")[0].count("M") == count > 0
    assert page.all("[data-storage=scratch] .band[data-variable=sums]")
    gain = kernel["occupancy"]["next_step"]
    allowed = kernel["resources"]["vector_registers"] - gain["shed_vector_registers"]
    assert page.values(".threshold") == [
        f"{allowed} registers would fit {gain['waves_per_cu']} waves per CU"
    ]


@pytest.mark.parametrize(("padding", "banks"), [(0, 1), (1, 32), (2, 16)])
def test_the_lds_shows_the_banks_at_which_rows_start(page, padding, banks):
    page.open("run", "-d", "hd7970", "-D", f"PAD={padding}", example(page, "course/banks"))
    page.visit(page.path.as_uri() + "#view=variables&line=8")
    assert len(page.all(".lds .start")) == len(page.all(".lds .touched")) == 64
    assert len(set(page.values(".lds .start", "cx"))) == banks
    assert len(set(page.values(".lds .touched", "x"))) == banks
