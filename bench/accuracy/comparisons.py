"""Sets each published measurement beside the simulator's figure for the same experiment."""

import csv
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

HERE = Path(__file__).resolve().parent
Row = dict[str, str]
Item = TypeVar("Item")
Key = TypeVar("Key")

BANDWIDTH = "global_bandwidth"
CLPEAK_TESTS = {
    "Global memory bandwidth": BANDWIDTH,
    "Single-precision": "sp_compute",
    "Half-precision": "hp_compute",
    "Double-precision": "dp_compute",
    "Integer compute Fast 24bit": "int24_compute",
    "Integer compute": "int_compute",
}


# The half-precision test has no option of its own, and comes with the double-precision one.
CLPEAK_OPTIONS = [
    "--global-bandwidth",
    "--compute-sp",
    "--compute-dp",
    "--compute-integer",
    "--compute-intfast",
]


@dataclass
class Point:
    device: str
    test: str
    variant: str
    measured: float
    predicted: float
    bound_by: str = ""  # Of the launch, for ReLU.

    @property
    def error(self) -> float:
        return self.predicted / self.measured - 1


def mean_error(points: Iterable[Point]) -> float:
    return statistics.mean(abs(point.error) for point in points)


def by(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def read_table(name: str) -> list[Row]:
    with (HERE / "measured" / f"{name}.csv").open(newline="") as file:
        return list(csv.DictReader(file))


class Simulator:
    def __init__(self, build: Path, cards: list[str], settings: list[str]) -> None:
        self.build = build
        self.command = str(build / "bin/clscope")
        self.cards = cards
        self.settings = settings
        self.clpeak_seconds: dict[str, float] = {}
        self.cores: dict[str, str] = {}

    def is_chosen(self, device: str) -> bool:
        return not self.cards or any(card in device for card in self.cards)

    def core(self, device: str) -> str:
        """The card's family: terascale, gcn or rdna."""
        if device not in self.cores:
            keys = subprocess.check_output([self.command, "devices", "--toml", device], text=True)
            self.cores[device] = tomllib.loads(keys)["core"]
        return self.cores[device]

    def rows(self, table: str, *also_by: str) -> list[list[Row]]:
        """The measurements of the chosen cards, in one list for each run."""
        rows = [row for row in read_table(table) if self.is_chosen(row["device"])]
        return [
            list(run)
            for _, run in groupby(rows, lambda row: [row[key] for key in ("device", *also_by)])
        ]

    def run(self, command: list[str], row: Row, mode: str, results: Path | None = None) -> str:
        clock = [f"clock_mhz={row['clock_mhz']}"] if row.get("clock_mhz") else []
        environment = {
            "OCL_ICD_VENDORS": str(self.build / "icd/clscope.icd"),
            "CLSCOPE_DEVICE": row["device"],
            "CLSCOPE_SET": ";".join([*clock, *self.settings]),
            "CLSCOPE_MODE": mode,
            "CLSCOPE_QUIET": "1",
            "PYOPENCL_NO_CACHE": "1",
        }
        if results:
            environment |= {"CLSCOPE_JSON": str(results), "CLSCOPE_NO_TRIALS": "1"}
        return subprocess.run(
            command, env=os.environ | environment, stdout=subprocess.PIPE, text=True, check=True
        ).stdout

    def experiment(
        self,
        name: str,
        row: Row,
        arguments: list[list[Any]],
        mode: str = "timed",
        results: Path | None = None,
    ) -> list[float]:
        command = [sys.executable, "-B", str(HERE / "experiments.py"), name, json.dumps(arguments)]
        return list(json.loads(self.run(command, row, mode, results)))

    def clpeak(self, rows: list[Row], options: list[str]) -> list[Point]:
        figures = {}
        test = ""
        for line in self.run(
            ["clpeak", "--use-event-timer", *options], rows[0], "estimate"
        ).splitlines():
            test = next((name for title, name in CLPEAK_TESTS.items() if title in line), test)
            if figure := re.fullmatch(r"\s+((?:float|half|double|int)\d*)\s+: (\S+)", line):
                figures[test, figure[1]] = float(figure[2])
        return [
            Point(
                row["device"],
                row["test"],
                row["variant"],
                float(row["value"]),
                figures[row["test"], row["variant"]],
            )
            for row in rows
        ]


def clpeak(simulator: Simulator) -> list[Point]:
    points = []
    for rows in simulator.rows("clpeak"):
        start = sum(os.times()[2:4])
        points += simulator.clpeak(rows, CLPEAK_OPTIONS)
        simulator.clpeak_seconds[rows[0]["device"]] = sum(os.times()[2:4]) - start
    return points


def latency(simulator: Simulator) -> list[Point]:
    points = []
    for rows in simulator.rows("latency", "clock_mhz"):
        times = simulator.experiment(
            "latency",
            rows[0],
            [[float(row["working_set_kib"]), row["unrolled"] == "yes"] for row in rows],
        )
        for row, ns in zip(rows, times, strict=False):
            predicted = ns if row["unit"] == "ns" else ns * float(row["clock_mhz"]) / 1000
            points.append(
                Point(
                    row["device"],
                    row["unit"],
                    row["working_set_kib"],
                    float(row["value"]),
                    predicted,
                )
            )
    return points


def relu(simulator: Simulator) -> list[Point]:
    points = []
    for rows in simulator.rows("relu"):
        sizes = [[int(row["elements"])] for row in rows]
        with tempfile.TemporaryDirectory() as folder:
            results = Path(folder) / "results.json"
            times = simulator.experiment("relu", rows[0], sizes, results=results)
            bounds = [launch["bound_by"] for launch in json.loads(results.read_text())["launches"]]
        points += [
            Point(row["device"], "us", row["elements"], float(row["microseconds"]), us, bound)
            for row, us, bound in zip(rows, times, bounds, strict=True)
        ]
    return points


def copy(simulator: Simulator) -> list[Point]:
    points = []
    for rows in simulator.rows("copy"):
        sizes = [
            [row["kernel"], *([int(n) for n in row[key].split("x")] for key in ("items", "group"))]
            for row in rows
        ]
        rates = simulator.experiment("copy", rows[0], sizes, "estimate")
        points += [
            Point(
                row["device"],
                row["kernel"],
                f"{row['items']} in groups of {row['group']}",
                float(row["gbs"]),
                gbs,
            )
            for row, gbs in zip(rows, rates, strict=False)
        ]
    return points


COMPARISONS: dict[str, Callable[[Simulator], list[Point]]] = {
    "clpeak": clpeak,
    "latency": latency,
    "relu": relu,
    "copy": copy,
}
