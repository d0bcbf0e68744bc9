#!/usr/bin/python3
"""Compares the simulator with the published measurements in measured/, and prints the errors.

It needs the packages of `scripts/setup clients`. Results are kept in build/accuracy, so a run of
some comparisons or cards leaves the others' as they were.
"""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path

sys.dont_write_bytecode = True

import pages  # noqa: E402
from comparisons import COMPARISONS, HERE, Point, Simulator  # noqa: E402

ROOT = HERE.parent.parent


def load(path: Path) -> list[Point]:
    return [Point(**point) for point in json.loads(path.read_text())] if path.exists() else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only",
        default=",".join(COMPARISONS),
        help="the comparisons to run (default: %(default)s)",
    )
    parser.add_argument(
        "--card", action="append", default=[], help="only cards with this in their name"
    )
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument(
        "--docs", action="store_true", help="rewrite the tables and plots of docs/accuracy.md"
    )
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    options = parser.parse_args()
    chosen = [name for name in options.only.split(",") if name]
    if unknown := set(chosen) - set(COMPARISONS):
        parser.error(f"there is no comparison {unknown.pop()}")

    simulator = Simulator(options.build.resolve(), options.card, options.set)
    folder = options.build / "accuracy"
    folder.mkdir(exist_ok=True)
    for name in chosen:
        fresh = COMPARISONS[name](simulator)
        kept = [
            point
            for point in load(folder / f"{name}.json")
            if all(point.device != each.device for each in fresh)
        ]
        (folder / f"{name}.json").write_text(json.dumps([asdict(point) for point in kept + fresh]))
    for card, seconds in simulator.clpeak_seconds.items():
        print(f"clpeak took {seconds:.0f} s of the CPU on the {card}", file=sys.stderr)

    results = {name: points for name in COMPARISONS if (points := load(folder / f"{name}.json"))}
    tables = pages.tables(results, simulator)
    print(tables)
    if options.docs:
        pages.rewrite(ROOT / "docs/accuracy.md", tables)
        pages.plot(results, ROOT / "docs/accuracy")


if __name__ == "__main__":
    main()
