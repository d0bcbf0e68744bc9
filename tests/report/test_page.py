"""Drives the HTML report in headless Chromium."""

import json
import re

import pytest
from browsing import PHONE, PROJECTOR
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

# Each view, and something that only it draws.
VIEWS = {
    "Summary": ".map [data-box=vram]",
    "Variables": "[data-storage=vector] .band",
    "Source": ".machine .code[data-line]",
    "Access": ".bank-picture .cell, .stack .cell",
    "Waves": "svg rect.computing[data-line]",
    "Timeline": "svg rect.job",
    "Charts": "canvas[width]",
}


@pytest.mark.parametrize(
    ("card", "home"),
    [("hd4870", "vram"), ("hd5870", "lds"), ("a10-7850k", "lds"), ("rx5700xt", "lds")],
)
def test_every_view_renders(page, card, home):
    page.matmul("run", "-d", card)
    assert page.all(f"[data-box={home}] > [data-variable=a_tile]")
    for size in PROJECTOR, PHONE:
        page.resize(size)
        for view, selector in VIEWS.items():
            page.show(view)
            assert page.all(selector), view
            too_wide = (
                "return arguments[0].scrollWidth > Math.min(arguments[0].clientWidth, innerWidth)"
            )
            assert not any(page.script(too_wide, each) for each in page.all("body, main")), view


def test_a_pick_lights_up_in_other_views(page):
    page.matmul("run")
    page.all("[data-box=lds] [data-variable=b_tile]")[0].click()
    assert "LDS" in page.text("#picked")
    page.show("Source")
    assert [row.get_attribute("data-line") for row in page.all(".source .lit")] == ["5", "11", "13"]
    page.all(".source [data-line='13']")[0].send_keys(Keys.ENTER)
    assert any("v_fma" in row.get_attribute("textContent") for row in page.all(".machine .lit"))
    page.show("Summary")
    assert {"a_tile", "b_tile", "sum"} <= set(page.values(".map .lit", "data-variable"))
    page.show("Waves")
    assert page.all("rect.lit")
    page.all("nav button")[0].send_keys(Keys.ESCAPE)
    assert not page.all(".lit")


def test_a_header_is_shown_with_its_cycles(page):
    page.clscope.write(
        "slow.h",
        "// <img src=x>\nfloat slow(float x) { return tan(x) + exp(x); }\n" + "// more\n" * 3000,
    )
    call = ("= factor *", "= slow(in[get_global_id(0)]) == -1 ? 0 : factor *")
    page.open("run", page.clscope.scale(("__kernel", '#include "slow.h"\n__kernel'), call))
    assert re.search(r"slow [\d.]+% [\d.]+% slow.h:2", page.text())
    page.show("Source")
    assert "// <img src=x>" in page.text(".source") and not page.all("img")
    assert len(page.all(".source .code")) < 50

    def share(text):
        row = next(row for row in page.all(".source .code") if text in row.text)
        return row, float(row.find_element(By.CLASS_NAME, "heat").text[:-1])

    (_, callee), (_, alone) = share("tan(x)"), share("slow(in")
    page.all("#with-callees")[0].click()
    row, with_callee = share("slow(in")
    assert callee > 1 and with_callee == pytest.approx(alone + callee, abs=0.11)
    row.click()
    assert any("v_exp" in each.get_attribute("textContent") for each in page.all(".machine .lit"))
    share("tan(x)")[0].click()
    assert page.text("#picked").startswith("slow.h:2: float slow")


def test_a_bank_conflict_is_one_tower(page):
    page.open(
        "run", "-d", "hd7970", "-D", "PAD=0", page.clscope.source / "examples/course/banks.toml"
    )
    page.show("Access")
    assert page.values(".bank-picture .cell", "data-bank") == ["0"] * 64
    picture = page.one(".bank-picture").rect
    assert picture["y"] + picture["height"] <= page.one("#picked").rect["y"]


def test_the_other_commands_pages(page):
    page.matmul("compare", "-d", "hd4870", "-d", "rx5700xt")
    page.show("Comparison")
    assert len(page.all(".map")) == 2
    page.matmul("inspect", "-d", "hd5870")
    for view in ("Summary", "Source", "Charts"):
        page.show(view)
        assert page.all(VIEWS[view])
    page.matmul("sweep", "--vary", "TILE=8,16", "--vary", "lds.banks=3,16,32")
    assert (
        page.all("canvas[width]")
        and len(page.all(".heatmap td")) == 6
        and "failed" in page.text(".heatmap")
    )
    page.matmul("run", "--sensitivity")
    assert "memory bandwidth" in page.text()
    page.matmul("run", "--mode", "fast")
    page.show("Summary")
    assert "not timed" in page.text()


def test_the_theme_changes(page):
    page.matmul("run")
    before = page.all("body")[0].value_of_css_property("background-color")
    page.all("#theme")[0].click()
    assert page.all("body")[0].value_of_css_property("background-color") != before


def test_markup_stays_text(page):
    markup = "</script><!--<img src=x onerror=alert(1)>{results}"
    path = page.clscope.scale(("float factor) {", f"float factor) {{ // {markup}"))
    page.open("run", "--set", "product=<img src=x>", path)
    assert "on the <img src=x>" in page.text()
    page.show("Source")
    assert markup in page.text(".source") and not page.all("img")


def test_large_reports_stay_small(page):
    page.open("run", page.clscope.scale(("N = 4096", "N = 64"), ("group = 64", "repeat = 10000")))
    assert "One of 10,000 launches" in page.text() and page.path.stat().st_size < 10e6
    body = "".join(f"  x = x * factor + {line}.5f;\n" for line in range(3000))
    page.open(
        "run",
        page.clscope.scale(
            ("N = 4096", "N = 64"),
            ("factor) {\n", f"factor) {{\n  float x = in[get_global_id(0)];\n{body}"),
            ("= factor *", "= x == 1 ? 0 : factor *"),
        ),
    )
    page.show("Source")
    assert page.all(".source [data-line='3000']") and page.path.stat().st_size < 10e6


def test_speedups_and_findings_for_the_whole_program_are_shown(page):
    results = page.clscope.json("run", page.clscope.scale())
    example = results["summary"][0]["example"]
    untried = {"kind": "spills", "cycles": example["cycles"] // 2}
    example["findings"] = [{"kind": "divergence", "speedup": 1.5}, untried]
    results["findings"] = [{"kind": "launch-gaps", "message": "It stands idle.", "speedup": 2.25}]
    page.open("report", page.clscope.write("saved.json", json.dumps(results)))
    assert "2.25" in page.text() and "It stands idle." in page.text()
    page.show("Summary")
    assert "1.50" in page.text() and "Not tried; costs an estimated 50%" in page.text()
    achieved = float(re.search(r"Achieved: ([\d.]+)", page.text())[1])
    assert achieved == pytest.approx(example["mean_waves_per_cu"], abs=0.051)


def test_an_unknown_opcode_is_named(page):
    results = page.clscope.json("run", page.clscope.scale())
    results["kernels"][0]["unknown_opcodes"] = ["V_NEW_F32"]
    page.open("report", page.clscope.write("saved.json", json.dumps(results)))
    assert "does not know the cost of V_NEW_F32" in page.text("p.error")


def test_every_view_of_the_releases_results_renders(page):
    drawn = set()
    for path in sorted((page.clscope.source / "tests/released").rglob("*.json")):
        page.open("report", path)
        assert page.text(), path
        for view in page.values("nav button"):
            page.show(view)
            drawn.add(view)
    assert drawn >= {*VIEWS, "Comparison"}
