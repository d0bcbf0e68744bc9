#!/usr/bin/python3
"""Compares the simulator with the published measurements in measured/, and prints the errors.

It needs the packages of `scripts/setup test clients`. Results are kept in build/accuracy, so a run
of some comparisons, suites or cards leaves the others' as they were.
"""

import argparse
import json
import os
import sys
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TypeVar

sys.dont_write_bytecode = True

import pages  # noqa: E402
import ranges  # noqa: E402
import subset  # noqa: E402
import suite_pages  # noqa: E402
import suites  # noqa: E402
from comparisons import COMPARISONS, HERE, Point, Simulator, read_table  # noqa: E402
from suites import Timing  # noqa: E402

ROOT = HERE.parent.parent
NAMES = ["programs", *COMPARISONS]
Result = TypeVar("Result", Point, Timing)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only",
        help=f"the comparisons to run, out of {','.join(NAMES)}; '' only shows the kept results"
        " (default: all, but programs with --suite, and none with --ranges)",
    )
    parser.add_argument(
        "--suite", action="append", default=[], help="only suites of programs that start with this"
    )
    parser.add_argument(
        "--card", action="append", default=[], help="only cards with this in their name"
    )
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument(
        "--rows", action="store_true", help="also print each row of the chosen suites and cards"
    )
    parser.add_argument(
        "-j", "--jobs", type=int, default=os.cpu_count(), help="programs at a time (default: cores)"
    )
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    action = parser.add_mutually_exclusive_group()
    action.add_argument(
        "--docs", action="store_true", help="rewrite the tables and plots of docs/accuracy.md"
    )
    action.add_argument(
        "--ranges",
        action="store_true",
        help="print the percentiles of the errors by family and bound, and what they cover",
    )
    action.add_argument(
        "--check-subset",
        action="store_true",
        help=f"run only the tests' subset, and fail if an error exceeds {subset.RECORD.name}",
    )
    action.add_argument(
        "--record-subset",
        action="store_true",
        help=f"run only the tests' subset, and rewrite {subset.RECORD.name}",
    )
    options = parser.parse_args()
    if options.only is None:
        options.only = "programs" if options.suite else "" if options.ranges else ",".join(NAMES)
    options.only = [name for name in options.only.split(",") if name]
    if unknown := set(options.only) - set(NAMES):
        parser.error(f"there is no comparison {unknown.pop()}")
    names = sorted({row["suite"] for row in read_table("programs")})
    for start in options.suite:
        if not any(name.startswith(start) for name in names):
            parser.error(f"no suite starts with '{start}'; there are {', '.join(names)}")
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    return options


def load(path: Path, kind: type[Result]) -> list[Result]:
    return [kind(**fields) for fields in json.loads(path.read_text())] if path.exists() else []


def save(path: Path, results: Iterable[Result]) -> None:
    path.write_text(json.dumps([asdict(result) for result in results]))


def update_points(path: Path, fresh: list[Point]) -> None:
    cards = {point.device for point in fresh}
    save(path, [point for point in load(path, Point) if point.device not in cards] + fresh)


def update_timings(path: Path, fresh: list[Timing]) -> None:
    latest = {(timing.device, timing.case): timing for timing in load(path, Timing) + fresh}
    order = ((row["device"], row["case"]) for row in read_table("programs"))
    save(path, (latest[key] for key in order if key in latest))


def run_subset(simulator: Simulator, options: argparse.Namespace) -> None:
    errors = subset.errors_in_percent(simulator, options.jobs)
    for suite, error in errors.items():
        print(f"{suite:22}{error:6.1f}%")
    if options.record_subset:
        subset.record(errors)
    elif regressions := subset.regressions(errors, subset.recorded()):
        advice = "If that is intended, run bench/accuracy/run.py --record-subset."
        sys.exit("\n".join([*regressions, advice]))


def main() -> None:
    options = parse_options()
    simulator = Simulator(options.build.resolve(), options.card, options.set)
    if options.check_subset or options.record_subset:
        run_subset(simulator, options)
        return

    folder = options.build / "accuracy"
    folder.mkdir(exist_ok=True)
    rows = suites.chosen_rows(simulator, options.suite)
    for name in options.only:
        if name == "programs":
            update_timings(folder / "programs.json", suites.predict(simulator, rows, options.jobs))
        else:
            update_points(folder / f"{name}.json", COMPARISONS[name](simulator))
    for card, seconds in simulator.clpeak_seconds.items():
        print(f"clpeak took {seconds:.0f} s of the CPU on the {card}", file=sys.stderr)

    timings = load(folder / "programs.json", Timing)
    results = {name: load(folder / f"{name}.json", Point) for name in COMPARISONS}
    missing = [name for name in NAMES if not results.get(name, timings)]
    if options.docs and missing:
        sys.exit(f"--docs needs every comparison: add --only {','.join(missing)}")
    if options.rows:
        keys = {(row["device"], row["case"]) for row in rows}
        print(suite_pages.row_table("Suite", [t for t in timings if (t.device, t.case) in keys]))
    if options.ranges:
        if lacking := [name for name in missing if name in ("programs", "clpeak", "relu")]:
            print(f"Some rows are missing: add --only {','.join(lacking)}", file=sys.stderr)
        found = ranges.observations(timings, results["clpeak"], results["relu"], simulator.core)
        print(ranges.report(found))
        return

    parts = [suite_pages.tables(timings)] if timings else []
    text = "\n".join(parts + pages.tables(results))
    print(text)
    if options.docs:
        pages.rewrite(ROOT / "docs/accuracy.md", text)
        suite_pages.plot(timings, ROOT / "docs/accuracy")
        pages.plot(results, ROOT / "docs/accuracy")


if __name__ == "__main__":
    main()
