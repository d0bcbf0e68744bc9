"""Steps a work-item through each random kernel, and compares all that the debugger prints at each
stop with Python's run. For a long run on every card: random_sessions.py COUNT [FIRST_SEED]."""

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from traced_kernels import GROUP, GROUPS, INPUTS, INTEGERS, TRIPS, Kernel, input_at

BUILD = Path(os.environ.get("CLSCOPE_BUILD_DIR", Path(__file__).resolve().parents[2] / "build"))
WAVE_SIZES = {"hd5870": 64, "hd7970": 64, "rx5700xt": 32}
LAUNCH = f"""
source = "traced.cl"
global = {GROUP * GROUPS}
group = {GROUP}
args = {{ n = {TRIPS} }}
[buffers]
in = {{ type = "uint", values = {[input_at(index) for index in range(INPUTS)]} }}
out = {{ type = "uint", count = {GROUP * GROUPS} }}
"""
NUMBER = r"<\w+>|-?[\d.]+(?:e[-+]\d+)?"


def numbers_in(value):
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return [number for part in parts for number in numbers_in(part)]
    return [value]


class Session:
    """A script, with a check of what each of its commands prints."""

    def __init__(self, seed, card, is_machine):
        self.kernel, self.card, self.is_machine = Kernel(seed), card, is_machine
        self.script, self.counts = [], Counter()
        choose = self.kernel.random
        group, place = choose.randrange(GROUPS), choose.randrange(GROUP)
        items = self.kernel.run_group(group)
        first = place - place % WAVE_SIZES[card]
        self.lanes = [
            {(stop.line, stop.trips): stop.variables for stop in stops}
            for stops in items[first : first + WAVE_SIZES[card]]
        ]
        self.script.append((f"tbreak traced item {group * GROUP + place}", None))
        stops = items[place]
        for stop in stops:
            self.move("run" if stop is stops[0] else "step", stop)
            self.look(stop)
        for stop in reversed(stops[-6:-1]):
            self.move("reverse-step", stop)
            self.look(stop)

    def move(self, command, stop):
        def check(text):
            assert re.search(rf"^{stop.line} ", text, re.MULTILINE), f"not at line {stop.line}"
            self.counts["stops"] += 1

        self.script.append((command, check))

    def compare(self, shown, value):
        if self.is_machine and shown in ("<unavailable>", "-"):
            self.counts["unavailable"] += 1
            return
        kind = np.float32 if isinstance(value, np.float32) else int
        assert re.fullmatch(r"-?[\d.e+-]+", shown) and kind(shown) == value, f"should be {value}"
        self.counts["equal"] += 1

    def expect(self, expression, value):
        def check(text):
            shown = re.findall(NUMBER, text.removeprefix(expression))
            for each in zip(shown, numbers_in(value), strict=True):
                self.compare(*each)

        self.script.append((f"print {expression}", check))

    def expect_lanes(self, name, stop):
        def check(text):
            rows = "".join(re.findall(r"^ ?\d+:(.*)", text, re.MULTILINE))
            cells = re.findall(r"(\[?)([^][ ]+)", rows)
            for (bracket, shown), lane in zip(cells, self.lanes, strict=True):
                variables = lane.get((stop.line, stop.trips))
                # The card may run both sides of a branch in all lanes, and select afterwards.
                assert self.is_machine or bool(bracket) == (variables is None), "wrong exec"
                if variables is not None:
                    self.compare(shown, variables[name])

        self.script.append((f"lanes {name}", check))

    def look(self, stop):
        for name, value in stop.variables.items():
            self.expect(name, value)
        if stop.line >= self.kernel.first_random_line:
            expression = self.kernel.word(3)
            self.expect(expression.text, expression.value(stop.variables))
            self.expect_lanes(self.kernel.random.choice([*INTEGERS, "f"]), stop)

    def run(self, folder):
        (folder / "traced.cl").write_text(self.kernel.source)
        (folder / "traced.toml").write_text(LAUNCH)
        (folder / "script").write_text("".join(command + "\n" for command, _ in self.script))
        words = ["debug", "--commands", "script", "-d", self.card, "traced.toml"]
        done = subprocess.run(
            [BUILD / "bin/clscope", *words, *["--machine"] * self.is_machine],
            cwd=folder,
            env=os.environ | {"CLSCOPE_CACHE": str(BUILD / "test-cache")},
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        answers = re.split(r"^\(clscope\) .*\n", done.stdout, flags=re.MULTILINE)[1:]
        for number, ((command, check), text) in enumerate(zip(self.script, answers, strict=True)):
            try:
                if check:
                    check(text)
            except (AssertionError, ValueError) as error:
                raise AssertionError(f"command {number + 1}, {command}: {error}\n{text}") from None
        return self.counts


def run_case(case):
    """Gives the counts of stops and values, and what went wrong, if anything did."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            return Session(*case).run(Path(folder)), None
        except AssertionError as error:
            return Counter(), f"{case}: {error}"


def run_cases(cases):
    """Each is a seed, a card and whether to use --machine."""
    with ProcessPoolExecutor(2) as pool:
        results = list(pool.map(run_case, cases))
    return sum((counts for counts, _ in results), Counter()), [text for _, text in results if text]


if __name__ == "__main__":
    start = int(sys.argv[2]) if len(sys.argv) > 2 else 0
    failed = False
    for card_name in WAVE_SIZES:
        for machine in (False, True):
            seeds = range(start, start + int(sys.argv[1]))
            totals, faults = run_cases([(seed, card_name, machine) for seed in seeds])
            print(*faults, f"{card_name}{' --machine' * machine}: {dict(totals)}", sep="\n")
            failed = failed or bool(faults)
    sys.exit(failed)
