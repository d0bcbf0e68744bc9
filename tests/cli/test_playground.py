"""Drives the playground in headless Chromium, and once in Firefox."""

import json
import shlex
import subprocess

import pytest
from browsing import PHONE, serving
from firefox import firefox
from playground import EDITOR, Playground
from selenium.webdriver.common.keys import Keys

# The machine that tests may be slow and busy.
PATIENT = ("--time-limit", "60")


@pytest.fixture
def page(browser, clscope):
    page = Playground(browser, clscope)
    browser.execute_cdp_cmd(
        "Browser.setDownloadBehavior",
        {"behavior": "allow", "downloadPath": str(clscope.folder / "downloads")},
    )
    yield page
    assert [each for each in browser.get_log("browser") if each["source"] != "network"] == []


@pytest.fixture
def address(clscope):
    with serving(clscope, "-d", "hd7970", *PATIENT, clscope.scale()) as server:
        yield server.address


def download(page, button, name):
    page.button(button).click()
    path = page.clscope.folder / "downloads" / name
    page.wait_for(path.exists)
    return path


def test_a_whole_lesson_from_a_wrong_prediction_to_the_exercise(page, address):
    page.enter(address)
    page.choose("Launch file or lesson", "4. Bank conflicts")
    page.wait_for(lambda: "row_sums" in page.text())
    assert "one tower" not in page.text(".lesson") and not page.button("2 Run").is_enabled()
    page.predict(1)
    assert "one tower" not in page.text(".lesson") and not page.button("3 Exercise").is_enabled()

    page.run_steps()
    verdict = page.text(".verdict.wrong")
    assert verdict.index("within 10%") < verdict.index("at least 4 times as long")
    assert "one tower" in page.text(".lesson") and "× as long" in page.text(".changes")
    assert page.view() == "Changes" and len(page.all(".map")) == 2
    assert page.field("PAD").get_attribute("value") == "0"
    page.show("Access")
    assert page.values(".bank-picture .cell", "data-bank") == ["0"] * 64

    page.button("On to the exercise").click()
    page.standing("Not yet. It takes")
    page.type("PAD", "1")
    page.standing("Not yet. Keep PAD=0.")
    page.type("PAD", "0")
    page.type("columns", "1")
    page.standing("Not yet. Keep the arguments")
    page.type("columns", "32")
    page.edit("sum += tile[63 - row][column]", "sum += 2")
    page.standing("Not yet. The results are not right.")
    page.edit("sum += 2", "sum += tile[63 - row][(column + row) % 32]")
    page.standing("Not yet. It takes")
    page.edit("tile[row][column]", "tile[row][(column + row) % 32]")
    page.standing("Goal met.")

    page.browser.refresh()
    page.settle()
    page.standing("Goal met.")
    assert "4. Bank conflicts ✓" in page.values("#work option")
    page.button("Next: Constant memory").click()
    page.wait_for(lambda: "filter" in page.text())


def test_the_report_follows_typing_and_says_what_changed(page, address):
    page.enter(address)
    assert page.fact("Waves per CU") == "40 of 40" and not page.all("[data-box=lds] .chip")
    page.script(f"{EDITOR}.focus(); {EDITOR}.setCursor(0, 999)")
    typed = "\n__local volatile float kept[4096];\nkept[0] = 1;"
    page.browser.switch_to.active_element.send_keys(typed)
    page.settle()
    assert page.values("[data-box=lds] .chip", "data-variable") == ["kept"]
    assert "waves 40 → 4" in page.text(".changes") and "LDS 0 B → 16 KiB" in page.text(".changes")
    assert page.all(".line-cycles")

    page.one(".status input").click()
    page.edit("4096", "2048")
    page.edit("2048", "1024")
    assert "waves 4 → 16" in page.text(".changes")
    page.show("Changes")
    page.one("[data-column='1'] [data-variable=kept]").click()
    assert "Before" in page.text("#picked") and "float[4096]" in page.text("#picked")
    assert len(page.all(".picked-line")) == 2


def test_controls_change_sizes_arguments_and_cards(page, address):
    page.enter(address)
    page.field("Double N").click()
    page.type("group", "128")
    assert "8192 work-items in groups of 128" in page.text()
    page.type("factor", "3")
    assert "out[1] = 3, not 2" in page.text(".error")
    page.type("global", "N / 3", "failed")
    assert "whole number" in page.text(".messages") and ".toml" not in page.text(".messages")
    assert page.values(".mistaken input", "aria-label") == ["global"]
    page.type("global", "N")

    page.choose("Second card", "Radeon HD 5870")
    page.button("Card").click()
    page.type("compute_units", "4")
    assert page.view() == "Comparison"
    assert [text[:24] for text in page.values(".diagram > .title")] == [
        "Each of 4 compute units",
        "Each of 20 compute units",
    ]
    page.type("lds.banks", "3")
    assert "power of two" in page.text(".messages") and len(page.all(".map")) == 1


def test_errors_appear_at_their_lines(page, address):
    page.enter(address)
    page.edit("factor *", "faktor *", "failed")
    assert page.values(".diagnostic", "data-at") == ["2"] and "faktor" in page.text(".diagnostic")
    assert page.values(".underlined-fault") == ["faktor"]
    page.edit("faktor *", "factor *")
    assert not page.all(".diagnostic") and page.text(".messages") == ""
    page.type("SHIFT", "1")
    assert page.values(".diagnostic", "data-at") == ["2"] and "out-of-bounds" in page.text(
        ".diagnostic"
    )
    page.edit("get_global_id(0) + SHIFT", "0")
    assert page.text(".diagnostic").startswith("race")

    page.clscope.write("helper.h", "\nfloat twice(float x) { return x +; }\n")
    page.edit("__kernel", '\n\n#include "helper.h"\n__kernel', "failed")
    assert page.values(".diagnostic", "data-at") == ["3"] and "helper.h:2" in page.text(
        ".diagnostic"
    )


def test_a_new_parameter_is_supplied_with_one_click(page, address):
    page.enter(address)
    page.edit(
        "float factor", "__global int4* more, __local int* shared, float factor, int last", "failed"
    )
    for name, state in ("more", "failed"), ("shared", "failed"), ("last", "done"):
        page.button(f"Add {name}").click()
        page.settle(state)
    assert "more" in page.values("[data-box=vram] .chip", "data-variable")
    page.edit(", int last", "", "failed")
    page.button("Remove last").click()
    page.settle()


def test_an_endless_kernel_and_a_crash_of_the_compiler_explain_themselves(page, clscope):
    with serving(clscope, "--time-limit", "2", clscope.scale()) as server:
        page.enter(server.address)
        page.edit("  out[", "  for (uint i = 0; i != 1; i += 2 * factor) out[0] = i;\n  out[")
        assert page.values(".diagnostic", "data-at") == ["2"]
        assert page.text(".diagnostic").startswith("stopped")
        page.edit("  for (", "#pragma clang __debug crash\n// for (", "failed")
        assert "the compiler died of signal" in page.text(".messages")
        page.edit("#pragma", "// #pragma")
        assert not page.all(".error, .diagnostic")
    page.edit("// #pragma", "// pragma", "failed")
    assert "The server does not answer" in page.text(".messages")


def test_a_newer_edit_cancels_the_run(page, clscope):
    with serving(clscope, "--time-limit", "0", clscope.scale()) as server:
        page.enter(server.address)

        def children():
            return subprocess.run(
                ["pgrep", "-P", str(server.pid)], capture_output=True, check=False
            ).stdout

        page.edit(
            "  out[", "  for (uint i = 0; i != 1; i += 2 * factor) out[0] = i;\n  out[", "running"
        )
        page.wait_for(children)
        page.edit("  for (", "// for (")
        page.wait_for(lambda: not children())


def test_work_survives_a_reload_and_a_restart(page, clscope):
    path = clscope.scale()
    with serving(clscope, *PATIENT, path) as server:
        page.enter(server.address)
        page.edit("__kernel", "// Mine.\n__kernel")
        page.type("N", "128")
        page.choose("Card", "Radeon HD 6970")
        page.show("Source")
        page.browser.refresh()
        page.settle()
        assert page.view() == "Source" and page.code().startswith("// Mine.")
    port = server.address.split(":")[2].split("/")[0]
    path.write_text(path.read_text().replace("factor *", "2 *"))
    with serving(clscope, *PATIENT, "--port", port, path) as server:
        page.enter(server.address)
        assert "128 work-items" in page.text() and "HD 6970" in page.text("h2")
        assert page.code().startswith("// Mine.") and "Start again" in page.text(".notice")
        page.button("Start again").click()
        page.browser.switch_to.alert.accept()
        page.wait_for(lambda: "2 *" in page.code())


def test_work_that_the_first_format_kept_opens(page, address):
    page.enter(address)
    kept = json.loads((page.clscope.source / "tests/released/playground1/storage.txt").read_text())
    for key, entry in kept.items():
        page.script(
            "localStorage.setItem(...arguments)",
            key.replace("FOLDER", str(page.clscope.folder)),
            json.dumps(entry),
        )
    page.enter(address, "#file=kept.toml")
    assert page.text("h2") == "kept on the Radeon HD 5870" and "lds.banks=16" in page.text()
    assert "4. Bank conflicts ✓" in page.values("#work option")
    assert page.script("return document.documentElement.style.colorScheme") == "dark"
    page.script("localStorage.clear()")


def test_a_saved_launch_file_and_report_give_the_same_results(page, address):
    page.enter(address)
    markup = "// ''' </script><img src=x> \\ é {results} $&\n"
    page.edit("__kernel", markup + "__kernel")
    page.button("Card").click()
    page.type("compute_units", "3")
    launch, report = (
        download(page, "Save launch", "scale.toml"),
        download(page, "Save report", "scale.html"),
    )
    page.visit(report.as_uri())
    page.show("Source")
    shown = page.results()
    assert markup.strip() in page.text(".source") and not page.all("img")

    command = shlex.split(launch.read_text().splitlines()[1].removeprefix("#"))
    again = page.clscope.json(*command[1:], cwd=launch.parent)
    assert (
        again["cycles"] == shown["cycles"]
        and again["sources"][0]["text"] == shown["sources"][0]["text"]
    )
    assert again["devices"][0]["compute_units"] == 3


@pytest.mark.parametrize("name", ["matmul", "features/solver", "course/textures", "course/latency"])
def test_a_launch_file_is_the_same_after_opening_and_saving(page, clscope, name):
    path = clscope.source / f"examples/{name}.toml"
    with serving(clscope, *PATIENT, path) as server:
        page.visit(server.address)
        page.wait_for(lambda: page.all(".results[data-state]"))
        saved = download(page, "Save launch", path.name)
    before, after = (clscope.json("run", "--no-trials", each) for each in (path, saved))
    assert [each["cycles"] for each in before["launches"]] == [
        each["cycles"] for each in after["launches"]
    ]
    assert before["sources"][0]["text"] == after["sources"][0]["text"]


def test_opening_a_file_keeps_the_other_work(page, address):
    page.enter(address)
    page.edit("__kernel", "// Mine.\n__kernel")
    picker = page.one("input[type=file]")
    picker.send_keys(str(page.clscope.write("broken.toml", "\ncode = ")))
    page.wait_for(lambda: "broken.toml:2" in page.text(".notice"))
    text = (page.clscope.source / "examples/course/banks.toml").read_text()
    windows = text.replace("global =", "Global =").replace("\n", "\r\n").encode("utf-16")
    picker.send_keys(str(page.clscope.write("<b>banks.toml", windows)))
    page.wait_for(lambda: "row_sums" in page.text())
    page.settle()
    assert page.field("global").get_attribute("value") == "65536"
    page.choose("Launch file or lesson", "scale.toml")
    page.wait_for(lambda: page.code().startswith("// Mine."))
    page.choose("Launch file or lesson", "<b>banks.toml")
    page.button("Forget").click()
    page.wait_for(lambda: "<b>banks.toml" not in page.values("#work option"))

    # Another folder's launch file must not get this folder's source.
    page.clscope.write("source.cl", "__kernel void wrong() {}")
    (page.clscope.folder / "other").mkdir()
    picker.send_keys(str(page.clscope.write("other/launch.toml", 'source = "source.cl"')))
    page.wait_for(lambda: "not in the served folder" in page.text(".notice"))
    picker.send_keys(str(page.clscope.write("unbuilt.toml", 'code = "no"\nglobal = 1')))
    page.settle("failed")
    assert page.text() == ""


def test_two_tabs_do_not_save_over_each_other(page, address):
    page.enter(address)
    first = page.browser.current_window_handle
    page.browser.switch_to.new_window("tab")
    page.enter(address)
    page.edit("__kernel", "// Second.\n__kernel")
    page.browser.close()
    page.browser.switch_to.window(first)
    page.wait_for(lambda: page.code().startswith("// Second."))


def test_a_lesson_asks_before_it_drops_edits(page, address):
    page.enter(address, "#lesson=4")
    page.predict(0)
    page.edit("__kernel", "// Mine.\n__kernel")
    page.button("Run it").click()
    page.browser.switch_to.alert.dismiss()
    assert page.code().startswith("// Mine.")


def test_a_capture_can_be_edited(page, clscope):
    (clscope.folder / "sources").mkdir()
    clscope.write("sources/by.h", "#define BY 1\n")
    clscope.write(
        "sources/k.cl",
        "#include <by.h>\n__kernel void k(__global int* out, int value) { *out = BY * value; }",
    )
    launch = 'source = "sources/k.cl"\nglobal = 1\nargs = ["out", 16]\n'
    path = clscope.write(
        "k.toml", launch + 'buffers.out = { type = "int", count = 1, expect = 16 }'
    )
    clscope("run", "--capture", "captured", path)
    for served in path, clscope.folder / "captured/k-1/launch.toml":
        with serving(clscope, *PATIENT, served) as server:
            page.enter(server.address)
            assert not page.all(".error")
            page.type("#1", "0x11")
            assert "out[0] = 17, not 16" in page.text(".error")
            page.edit(", int value) {", ") { int value = 16;", "failed")
            page.field("Remove 1").click()
            page.settle()
            assert not page.all(".error")


def test_a_sweep_and_the_debugger(page, address):
    page.enter(address)
    page.show("Sweep")
    page.one("input[aria-label=Values]").send_keys(
        Keys.CONTROL, "a", Keys.NULL, "32:256:x2", Keys.ENTER
    )
    page.wait_for(lambda: "Done" in page.text())
    assert page.values("td:first-child") == ["32", "64", "128", "256"]
    assert page.values("td:nth-child(2)").count("failed") == 1
    page.show("Debugger")
    for command in "break 2 item 5", "run", "print in[5] * factor", "nonsense":
        page.command(command)
    assert "in[5] * factor = 10\n(clscope) nonsense\n'nonsense' is not" in page.text(".transcript")
    assert page.all(".stopped-line")


def test_it_fits_a_phone(page, address):
    page.resize(PHONE)
    page.enter(address, "#lesson=4")
    for tab in "Buffers", "Card", "Launch":
        page.button(tab).click()
        assert page.script("return document.documentElement.scrollWidth <= innerWidth"), tab
    assert page.one(".CodeMirror").rect["width"] > 350 and page.one(".diagram").rect["width"] > 320


def test_firefox(clscope, address):
    with firefox(clscope.folder) as run:
        run.visit(address)
        run.wait_for("return document.querySelector('[data-state=done] [data-box=vram] .chip')")
        run.script(
            "window.faults = [];"
            "addEventListener('error', (event) => window.faults.push(event.message));"
            f"{EDITOR}.replaceRange('__local volatile int kept; kept = 1;', {{line: 1, ch: 0}})"
        )
        run.wait_for(
            "return document.querySelector('[data-state=done] [data-box=lds] [data-variable=kept]')"
        )
        views = run.script(
            "const tabs = () => [...document.querySelectorAll('.report nav button')];"
            "return tabs().map((each) => each.textContent).filter((name, index) => {"
            "  tabs()[index].click();"
            "  return document.querySelector(`[data-view=${name}]`).clientHeight > 50;"
            "});"
        )
        assert {"Summary", "Variables", "Source", "Access", "Waves", "Timeline", "Charts"} <= set(
            views
        )
        assert run.script("return window.faults") == []
