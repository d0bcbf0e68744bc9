"""Runs the programs of programs/ for the rows of measured/programs.csv, and scores their times."""

import json
import math
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path

from comparisons import HERE, Row, Simulator, by, read_table


@dataclass
class Timing:
    """A row's measured and predicted time, and what its longest launch says about itself."""

    suite: str
    device: str
    core: str
    case: str
    measured_us: float
    predicted_us: float
    bound_by: str
    low: float  # The ends of the launch's range, as multiples of its time.
    high: float
    cpu_seconds: float

    @property
    def ratio(self) -> float:
        return self.predicted_us / self.measured_us

    @property
    def is_inside_range(self) -> bool:
        return self.low <= self.measured_us / self.predicted_us <= self.high


def error(timings: Iterable[Timing]) -> float:
    """The mean is one of logarithms, so twice too fast counts as much as twice too slow."""
    return math.expm1(statistics.mean(abs(math.log(timing.ratio)) for timing in timings))


def bias(timings: Iterable[Timing]) -> float:
    return statistics.geometric_mean(timing.ratio for timing in timings) - 1


def errors_by_suite(timings: Iterable[Timing]) -> dict[str, float]:
    return {suite: error(own) for suite, own in by(timings, lambda timing: timing.suite).items()}


def chosen_rows(simulator: Simulator, suites: Iterable[str] = ()) -> list[Row]:
    """The rows of the simulator's cards, in the suites whose names start with one of `suites`."""
    starts = tuple(suites) or ("",)
    return [
        row
        for row in read_table("programs")
        if row["suite"].startswith(starts) and simulator.is_chosen(row["device"])
    ]


def run_program(simulator: Simulator, rows: list[Row]) -> list[Timing]:
    """Runs rows that share a program, a card and options, in one process."""
    program, device, options = (rows[0][column] for column in ("program", "device", "options"))
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder) / "results.json"
        command = [
            *(simulator.command, "run", "--quiet", "--threads=1", "--no-trials"),
            f"--json={results}",
            *("--device", device, *options.split()),
            *(f"--set={setting}" for setting in simulator.settings),
            *("--", sys.executable, "-B", str(HERE / "programs" / f"{program}.py")),
            *(row["case"] for row in rows),
        ]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode != 0:
            sys.exit(f"{program}.py failed on the {device}:\n{done.stderr}")
        launches = json.loads(results.read_text())["launches"]

    timings = []
    for row, case in zip(rows, map(json.loads, done.stdout.splitlines()), strict=True):
        if case["microseconds"] <= 0:
            sys.exit(f"{row['case']} on the {device} came to {case['microseconds']} us")
        longest = max(launches[slice(*case["launches"])], key=itemgetter("time_ns"))
        low_ns, high_ns = longest["time_range_ns"]
        timings.append(
            Timing(
                suite=row["suite"],
                device=device,
                core=simulator.core(device),
                case=row["case"],
                measured_us=float(row["microseconds"]),
                predicted_us=case["microseconds"],
                bound_by=longest["bound_by"],
                low=low_ns / longest["time_ns"],
                high=high_ns / longest["time_ns"],
                cpu_seconds=case["cpu_seconds"],
            )
        )
    return timings


def predict(simulator: Simulator, rows: list[Row], jobs: int) -> list[Timing]:
    runs = by(rows, lambda row: (row["suite"], row["program"], row["device"], row["options"]))
    with ThreadPoolExecutor(jobs) as pool:
        results = pool.map(lambda run: run_program(simulator, run), runs.values())
        return [timing for timings in results for timing in timings]
