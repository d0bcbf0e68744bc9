"""Runs the benchmark's kernels and the examples on one card of each kind, and writes each launch's
cycles, counters and homes as text. The files beside this one hold what it must give."""

import json
import os
import subprocess
import sys
import tempfile
import textwrap
from collections import Counter
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parent.parent
BUILD = Path(os.environ.get("CLSCOPE_BUILD_DIR", SOURCE / "build"))

CARDS = ["hd4870", "hd5870", "hd7970", "rx5700xt", "rx7900xt"]
# The example programs, with the number of cards that each needs. ping_pong.py is left out: its
# kernel talks to a running host, so its cycles depend on the host's speed.
PROGRAMS = {"linked_list": 1, "overlap": 1, "two_queues": 1, "two_chips": 2, "peer_copy": 2}


def targets(card):
    """Yields each target's name, with the words that follow `clscope run`."""
    python = ["--", sys.executable, "-B"]
    yield "bench/speed.cl", ["-d", card, *python, HERE / "benchmark_once.py"]
    for path in sorted((SOURCE / "examples").rglob("*.toml")):
        name = str(path.relative_to(SOURCE))
        yield name, ["-d", card, name]
    for program, cards in PROGRAMS.items():
        name = f"examples/features/{program}.py"
        yield name, [*["-d", card] * cards, *python, name]


def run(words):
    """Gives the exit status, and the results if the run left any."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("CLSCOPE_")}
    environment |= {"CLSCOPE_CACHE": str(BUILD / "test-cache"), "PYOPENCL_NO_CACHE": "1"}
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder) / "results.json"
        command = [BUILD / "bin/clscope", "run", "-q", "--no-trials", "--json", results, *words]
        done = subprocess.run(command, cwd=SOURCE, env=environment, capture_output=True)
        return done.returncode, json.loads(results.read_text()) if results.exists() else None


def counts(title, values):
    text = " ".join(f"{name}={value}" for name, value in values.items() if value)
    indents = {"initial_indent": f"    {title}: ", "subsequent_indent": 6 * " "}
    return textwrap.wrap(text, 100, break_on_hyphens=False, **indents)


def home(variable):
    target = f" -> {variable['points_to']}" if "points_to" in variable else ""
    place = f" ({variable['detail']})" if variable["detail"] else ""
    return f"    {variable['name']}:{variable['line']} {','.join(variable['homes'])}{target}{place}"


def launch_lines(launch, is_first):
    """A kernel's later launches give only their cycles, which keeps long runs short."""
    yield f"  {launch['kernel']}: {launch['cycles']} cycles, bound by {launch['bound_by']}"
    if not is_first:
        return
    yield from counts("uses", launch["resources"] | {"waves": launch["occupancy"]["waves_per_cu"]})
    yield from counts("counters", launch["counters"])
    yield from counts("causes", launch["causes"])
    by_line = Counter()
    for line in launch["lines"]:
        by_line[line["line"]] += line["cycles"]
    yield from counts("lines", by_line)
    findings = {f"{each['kind']}:{each['line']}": each["cycles"] for each in launch["findings"]}
    yield from counts("findings", findings)
    yield from map(home, launch["variables"])


def pinned_text(card):
    lines = []
    for name, words in targets(card):
        status, results = run(words)
        if status != 0:
            lines.append(f"{name}: not run on this card (exit status {status})")
            continue
        lines.append(f"{name}: ends at {results['end_ns']} ns")
        seen = set()
        for launch in results["launches"]:
            lines += launch_lines(launch, launch["kernel_index"] not in seen)
            seen.add(launch["kernel_index"])
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for card in CARDS:
        (HERE / f"{card}.txt").write_text(pinned_text(card))
