"""Finding one's way in the report: the address, a program's kernels, comparisons, errors, and
small screens."""

import json
import re

import pytest
from browsing import PHONE, PROJECTOR
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

PIPELINE = """
data = buffer(np.zeros(1 << 16, np.float32))
quick = kernel("__kernel void quick(__global float* a) { a[get_global_id(0)] += 1; }")
slow = kernel("// A licence.\\n" * 400 + '''__kernel void slow(__global float* a) {
  const int id = get_global_id(0);
  float x = a[id];
  for (int i = 0; i < 50; ++i) x = sin(x);
  a[id] = x;
}''')
for turn in range(40):
    quick(queue, (1 << 16,), (64,), data)
    if turn % 10 == 0:
        slow(queue, (1 << 16,), (64,), data)
queue.finish()
"""

LONG_NAME = "a_kernel_whose_name_is_long_enough_to_need_a_line_of_its_own"
TWO_BUILDS = f"""
data = buffer(np.zeros(1 << 18, np.float32))
source = "__kernel void {LONG_NAME}(__global float* a) {{ a[get_global_id(0) * STEP] += 1; }}"
for step in 1, 16:
    built = cl.Program(context, source).build(f"-DSTEP={{step}}", cache_dir=False)
    built.all_kernels()[0](queue, (1 << 14,), (64,), data)
queue.finish()
"""

FAULTY = """
code = '''
__kernel void sound(__global float* out) { out[get_global_id(0)] = 1; }

__kernel void faulty(__global float* out) {
  __local float shared[128];
  shared[get_local_id(0)] = 2;
  const float other = shared[max(0, (int)get_local_id(0) - 64)];
  out[get_global_id(0) + 1] = other;
}
'''
[[launch]]
kernel = "sound"
global = 1024
repeat = 5
[[launch]]
kernel = "faulty"
global = 1024
group = 128
[buffers]
out = { count = 1024 }
"""


def test_the_address_holds_the_kernel_the_view_and_the_pick(page):
    page.open("run", *page.clscope.program(PIPELINE))

    def state():
        picked = page.values("#picked b")[:1]
        return (
            Select(page.one("#subject")).first_selected_option.text.split(":")[0],
            page.view(),
            picked,
        )

    assert page.view() == "Kernels"
    assert page.values("tr .link") == ["slow", "quick"]
    assert re.search(r"quick [\d.]+ µs\s+\d+% 40 ", page.text())
    page.button("quick").click()
    page.show("Source")
    page.one(".source [data-line='1']").click()
    assert state() == ("quick", "Source", ["Line 1: "])
    page.browser.refresh()
    assert state() == ("quick", "Source", ["Line 1: "])
    link = page.browser.current_url
    for earlier in ("quick", "Source", []), ("quick", "Summary", []), ("slow", "Kernels", []):
        page.browser.back()
        assert state() == earlier
    page.visit(link)
    assert state() == ("quick", "Source", ["Line 1: "])
    page.visit(page.path.as_uri() + "#kernel=gone&view=none&line=99999&at=-3&column=x&access=7")
    assert state() == ("slow", "Summary", [])


def test_source_opens_at_the_hot_line_and_leads_to_its_instructions(page):
    page.open("run", "-d", "hd7970", *page.clscope.program(PIPELINE))
    page.show("Source")
    hot = page.one(".source [data-line='404']")
    page.wait_for(lambda: page.can_be_seen(hot))
    assert page.values(".source [data-line='404'] .cm-keyword") == ["for"]
    assert "__kernel" in page.values(".source .cm-keyword")

    results = page.results()
    launch = results["summary"][0]["example"]
    code = results["kernels"][launch["kernel_index"]]["code"]
    costs = {position: cycles for position, _, cycles, _ in launch["details"]["instructions"]}
    ranked = sorted(
        (each["position"] for each in code if each["line"] == 404), key=lambda at: -costs.get(at, 0)
    )
    hot.click()
    assert page.values("#picked .instruction", "title") == [code[at]["text"] for at in ranked[:3]]
    page.all("#picked .instruction")[2].click()
    assert page.values(".machine .current", "data-position") == [str(ranked[2])]
    page.wait_for(lambda: page.can_be_seen(page.one(".machine .current")))


def test_a_call_leads_to_the_function_that_it_inlines(page):
    page.clscope.write("far.h", "// More.\n" * 300 + "float far(float x) { return tan(x); }\n")
    call = ("= factor *", "= far(in[get_global_id(0)]) == -1 ? 0 : factor *")
    page.open("run", page.clscope.scale(("__kernel", '#include "far.h"\n__kernel'), call))
    page.visit(page.path.as_uri() + "#view=source&line=3")
    assert re.fullmatch(r"far \d+%", page.text(".under .chip"))
    page.one(".under .chip").click()
    assert page.text("#picked").startswith("far.h:301")
    page.wait_for(lambda: page.can_be_seen(page.one(".source .code.lit")))


def test_access_follows_the_pick(page):
    page.matmul("run", "-d", "hd7970")
    chosen = lambda: Select(page.one("select[aria-label=Access]")).first_selected_option.text  # noqa: E731
    page.one("[data-box=vram] [data-variable=c]").click()
    page.show("Access")
    assert chosen().startswith("line 16: store of c")
    page.show("Source")
    page.one(".source [data-line='13']").click()
    page.show("Access")
    assert re.match(r"line 13: load of [ab]_tile", chosen())
    page.visit(page.path.as_uri() + "#view=access&variable=sum")
    assert "no load or store" in page.text()


def test_a_variable_is_explained_for_the_card_that_was_clicked(page):
    page.matmul("compare", "-d", "hd4870", "-d", "rx5700xt")
    for column, card, home in (1, "Radeon RX 5700 XT", "lds"), (0, "Radeon HD 4870", "vram"):
        for place in ".map", "td ":
            page.one(
                f"{place}[data-column='{column}']{' ' * (place == '.map')}[data-variable=a_tile]"
            ).click()
            assert re.match(rf"{card}\s+__local float.* a_tile line 4 {home}", page.text("#picked"))


def test_two_builds_never_share_a_table(page):
    page.open("compare", "-d", "hd7970", "-d", "rx5700xt", *page.clscope.program(TWO_BUILDS))
    runs = page.results()["runs"]
    for step in 1, 16:
        name = f"{LONG_NAME} [STEP={step}]"
        page.show("Kernels")
        page.button(name).click()
        assert page.view() == "Comparison" and page.text("h2").startswith(name)
        assert page.values(".card th")[:3] == ["", "Radeon HD 7970", "Radeon RX 5700 XT"]
        times = [
            entry["time_ns"]
            for run in runs
            for entry in run["summary"]
            if run["kernels"][entry["example"]["kernel_index"]]["build_name"] == name
        ]
        assert f"Speed 1.00× {times[0] / times[1]:.2f}×\n" in page.text()


def test_no_column_and_no_curve_is_dropped(page):
    variants = [word for count in range(1, 8) for word in ("--variant", f"compute_units={count}")]
    page.open("compare", "-d", "hd7970", *variants, page.clscope.scale())
    assert len(page.all(".map")) == 8 and "compute_units=7" in page.values("th")

    page.open(
        "sweep",
        "-d",
        "hd7970",
        "--vary",
        "N=64,128",
        "--vary",
        "compute_units=1:14",
        page.clscope.scale(),
    )
    curves = (
        "return Chart.getChart(document.querySelector('canvas')).data.datasets"
        ".map((each) => each.label)"
    )
    first = page.script(curves)
    assert "of 14" in page.text()
    Select(page.one("#curves")).select_by_index(1)
    assert first + page.script(curves) == [f"compute_units = {count}" for count in range(1, 15)]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_heat_maps_key_has_the_colours_of_its_cells(page, scheme):
    page.set_scheme(scheme)
    page.open(
        "sweep", "--vary", "N=4096,262144", "--vary", "compute_units=2,40", page.clscope.scale()
    )
    colour = lambda each: each.value_of_css_property("background-color")  # noqa: E731
    fastest, *_, slowest = map(colour, page.all(".heat-key i"))
    times = {each["time_ns"]: index for index, each in enumerate(page.results()["points"])}
    cells = [colour(page.all(".heatmap td")[index]) for index in (0, 2, 1, 3)]
    assert fastest == cells[times[min(times)]] != slowest == cells[times[max(times)]]
    assert re.match(r"★ Fastest.*slowest", page.text(".heat-key"), re.DOTALL)


def test_kernel_errors_stand_in_the_source_of_their_own_kernel(page):
    page.open("run", "--check", page.clscope.write("faulty.toml", FAULTY), status=3)
    assert "2 errors" in page.text("table")
    page.button("sound").click()
    assert page.values(".error") == ["faulty has 2 errors."]
    page.show("Source")
    assert not page.all(".faulty")
    page.show("Summary")
    page.one(".error .link").click()
    assert page.view() == "Source" and page.values(".faulty", "data-line") == ["6", "7"]
    assert [text.split(":")[0] for text in page.values(".fault")] == ["race", "out-of-bounds"]


def test_a_failed_expectation_shows_and_is_saved(page):
    saved = page.clscope.folder / "saved.json"
    page.open("run", "--json", saved, page.clscope.scale(("factor = 2", "factor = 3")), status=1)
    words = "'out' is not as expected in 4095 of 4096 numbers; the first is out[1] = 3, not 2"
    assert page.text(".error").startswith("Wrong result") and words in page.text(".error")
    assert [each["buffer"] for each in json.loads(saved.read_text())["failed_expectations"]] == [
        "out"
    ]
    page.open("report", saved)
    assert words in page.text(".error")


def test_the_timeline_has_names_and_zoom(page):
    page.open("run", *page.clscope.program(PIPELINE))
    page.show("Timeline")
    assert {"quick", "slow", "queue 0"} <= set(page.values(".row-name title"))
    assert "quick" not in page.values(".label")
    everything = len(page.all(".job"))
    frame = page.one(".frame")
    middle = page.all(".job")[-20].rect["x"] - frame.rect["x"] - frame.rect["width"] / 2
    drag = ActionChains(page.browser).move_to_element_with_offset(frame, middle, 0)
    drag.click_and_hold().move_by_offset(12, 0).release().perform()
    assert "quick" in page.values(".label") and len(page.all(".job")) < everything / 4
    page.button("All").click()
    assert len(page.all(".job")) == everything


@pytest.mark.parametrize("size", [PHONE, PROJECTOR])
def test_names_stay_whole_and_the_source_has_room(page, size):
    page.resize(size)
    page.open("run", "-d", "hd5870", *page.clscope.program(TWO_BUILDS))
    broken_words = """
        const main = document.querySelector("main");
        const walker = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
        const broken = [];
        for (let node; (node = walker.nextNode()); ) {
          for (const word of node.data.matchAll(/\\w+/g)) {
            const range = new Range();
            range.setStart(node, word.index);
            range.setEnd(node, word.index + word[0].length);
            const lines = new Set([...range.getClientRects()].map((box) => box.y));
            if (lines.size > 1) broken.push(word[0]);
          }
        }
        return broken;"""
    for view in page.values("nav button"):
        page.show(view)
        assert page.script(broken_words) == [], view
    page.show("Source")
    assert page.one(".source .code[data-line] > .text").rect["width"] > 250


@pytest.mark.parametrize("size", [PHONE, PROJECTOR])
@pytest.mark.parametrize("view", ["summary", "variables", "source"])
def test_the_focus_is_never_hidden(page, size, view):
    page.resize(size)
    page.matmul("run", "-d", "hd7970")
    page.visit(page.path.as_uri() + f"#view={view}&line=13")
    for _ in range(45):
        ActionChains(page.browser).send_keys(Keys.TAB).perform()
        focused = page.browser.switch_to.active_element
        assert focused.tag_name == "body" or page.can_be_seen(focused), focused.get_attribute(
            "outerHTML"
        )[:200]
