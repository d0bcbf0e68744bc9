#!/usr/bin/python3 -B
"""How quickly the pages answer, in headless Chromium.

For each lesson of the course: the time from a keystroke in the playground's editor to the new map
on the screen. Each edit is new to the compiler's cache. Then the size of two large reports, and the
time that each takes to open.
"""

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from selenium.webdriver.remote.webdriver import WebDriver

ROOT = Path(__file__).resolve().parent.parent
EDITS = 5

# Gives the milliseconds until the frame after the first run has been drawn.
EDIT = """
const [number, done] = arguments;
const results = document.querySelector(".results");
const editor = document.querySelector(".CodeMirror").CodeMirror;
const old = document.querySelector(".diagram");
const start = performance.now();
new MutationObserver((_, observer) => {
  if (results.dataset.state === "running") return;
  observer.disconnect();
  if (old.isConnected) return done(null);
  requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
}).observe(results, { attributes: true });
editor.replaceRange(`// Edit ${number}.\\n`, { line: 0, ch: 0 });
"""
WAIT = """
const done = arguments[0];
const poll = () => (document.querySelector("[data-state=done]") ? done() : setTimeout(poll, 10));
poll();
"""
DRAWN = "requestAnimationFrame(() => setTimeout(() => arguments[0](performance.now())))"

LAUNCH = """
code = '''
__kernel void grow(__global float* data, float factor) {{
  float x = data[get_global_id(0)];
{body}  data[get_global_id(0)] = x;
}}
'''
global = 64
repeat = {launches}
args = {{ factor = 2 }}
buffers.data.count = 64
"""


def time_edits(browser: WebDriver, command: Path) -> None:
    print("| Lesson | Median ms | Longest |\n|---|---|---|")
    words = [str(command), "serve", "--no-open", "--port", "0"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            address = server.stdout.readline().split()[-1]
            for page in sorted((ROOT / "docs/course").glob("[0-9]*.md")):
                browser.get("about:blank")
                browser.get(f"{address}#lesson={int(page.stem[:2])}")
                times = []
                for number in range(EDITS):
                    browser.execute_async_script(WAIT)
                    times.append(browser.execute_async_script(EDIT, number))
                name = re.sub(r"^\d+-", "", page.stem)
                print(f"| {name} | {statistics.median(times):.0f} | {max(times):.0f} |")
        finally:
            server.terminate()


def time_reports(browser: WebDriver, command: Path, folder: Path) -> None:
    print("\n| Report | MB | View | Opens in ms |\n|---|---|---|---|")
    for name, lines, launches in ("10,000 launches", 1, 10000), ("3,000 lines", 3000, 1):
        body = "".join(f"  x = x * factor + {line}.5f;\n" for line in range(lines))
        launch, report = folder / "launch.toml", folder / "report.html"
        launch.write_text(LAUNCH.format(body=body, launches=launches))
        subprocess.run([command, "run", "-q", "--html", report, launch], check=True)
        for view in "summary", "variables", "source", "timeline":
            browser.get("about:blank")
            browser.get(f"{report.as_uri()}#view={view}")
            opened = browser.execute_async_script(DRAWN)
            print(f"| {name} | {report.stat().st_size / 1e6:.2f} | {view} | {opened:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    command = parser.parse_args().build.resolve() / "bin/clscope"
    sys.path.append(str(ROOT / "tests"))
    from browsing import chromium  # noqa: PLC0415

    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        browser.set_window_size(1280, 860)
        time_edits(browser, command)
        time_reports(browser, command, Path(folder))


if __name__ == "__main__":
    main()
