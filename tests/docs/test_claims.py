"""Runs each command of the course, the guides and the examples, and checks what the text after it
says in bold."""

import re
import shlex
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).resolve().parents[2] / "docs"
PAGES = sorted([*DOCS.glob("course/*.md"), *DOCS.glob("guides/*.md"), DOCS / "examples.md"])
COMMANDS = [
    pytest.param(
        command, re.findall(r"\*\*(.+?)\*\*", " ".join(text.split())), id=f"{page.stem}-{index}"
    )
    for page in PAGES
    for index, (command, text) in enumerate(
        re.findall(r"```sh\n(.+?)\n```(.+?)(?=```|\n## |\Z)", page.read_text(), re.DOTALL)
    )
]


def homes(launch, name):
    variable = next(each for each in launch["variables"] if each["name"] == name)
    return [variable["points_to"]] if "points_to" in variable else variable["homes"]


def holds(claim, ratio, launch, output):
    checks = {
        r"at least ([\d.]+) times as long": lambda factor: ratio >= float(factor),
        r"at least ([\d.]+) times as fast": lambda factor: 1 / ratio >= float(factor),
        r"within (\d+)%": lambda share: abs(ratio - 1) <= int(share) / 100,
        r"`(\w+)` is in `(.+)`": lambda name, home: home in homes(launch, name),
        r"finding `(.+)`": lambda kind: kind in [each["kind"] for each in launch["findings"]],
        r"bound by `(.+)`": lambda unit: launch["bound_by"] == unit,
        r"(\d+) waves per CU": lambda waves: launch["occupancy"]["waves_per_cu"] == int(waves),
    }
    for pattern, check in checks.items():
        if match := re.fullmatch(pattern, claim):
            return check(*match.groups())
    return claim in output


@pytest.mark.parametrize(("command", "claims"), COMMANDS)
def test_claims(clscope, command, claims):
    special = {"report.html": clscope.folder / "report.html", "python3": sys.executable}
    name, *words = [special.get(word, word) for word in shlex.split(command)[1:]]
    if "--" in words:
        output, launch = clscope(name, *words, cwd=clscope.source).stdout, None
        times = [float(time) for time in re.findall(r"([\d.]+) us", output)]
    else:
        results, output = clscope.json(name, *words, cwd=clscope.source), ""
        runs = results.get("runs", [results])
        times, launch = [run["time_ns"] for run in runs], runs[-1]["summary"][0]["example"]
    assert claims
    for claim in claims:
        assert holds(claim, times[-1] / times[0], launch, output), (claim, times)


def test_no_example_draws_a_report(clscope):
    launch_files = sorted((clscope.source / "examples").rglob("*.toml"))
    text = (DOCS / "examples.md").read_text()
    programs = re.findall(r"^clscope run -q (.*) python3 (.*)$", text, re.M)
    assert launch_files and programs
    for path in launch_files:
        assert clscope("run", "-q", "--check", "--mode=fast", path).stderr == ""
    for options, program in programs:
        words = [*shlex.split(options), sys.executable, *shlex.split(program)]
        assert clscope("run", "-q", "--check", *words, cwd=clscope.source).stderr == ""


def test_links_lead_somewhere():
    for page in [DOCS.parent / "README.md", *DOCS.rglob("*.md")]:
        for target in re.findall(
            r"\]\((?!https?:)([^)#]+)[^)]*\)",
            re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL),
        ):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_every_option_and_variable_is_documented(clscope):
    reference = (DOCS / "commands.md").read_text()
    manual = clscope("help", "--manual").stdout.replace("\\-", "-")
    for name in set(re.findall(r"--[a-z-]+|CLSCOPE_\w+", manual)):
        assert name in reference
