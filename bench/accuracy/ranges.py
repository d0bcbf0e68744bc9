"""Finds the ranges that the measurements support, by a card's family and the kind of its bound."""

import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass

from comparisons import BANDWIDTH, Point, by
from pages import table
from suites import Timing

KINDS: dict[str, list[str]] = {
    "launch": ["launch", "dispatcher"],
    "alu": ["vector-alu", "transcendental-unit", "scalar-alu", "alu-latency"],
    "lds": ["lds", "lds-latency", "barrier"],
    "cache": ["load-store", "constant-cache", "l1", "l2", "infinity-cache"],
    "memory": ["vram", "fast-path", "complete-path", "store-bus"],
    "latency": ["memory-latency"],
    "other": [],
}
FEWEST_ROWS = 10  # With fewer, a range comes from a wider pool.
# The percentiles of the rows that the model was fitted to are too close for other rows.
NARROWEST = 1.62


@dataclass
class Observation:
    suite: str
    device: str
    core: str
    kind: str
    factor: float  # The measured time over the predicted one.


def kind_of(bound_by: str) -> str:
    return next((kind for kind, bounds in KINDS.items() if bound_by in bounds), "other")


def observations(
    timings: list[Timing], clpeak: list[Point], relu: list[Point], core: Callable[[str], str]
) -> list[Observation]:
    found = [
        Observation(t.suite, t.device, t.core, kind_of(t.bound_by), 1 / t.ratio) for t in timings
    ]
    for point in clpeak:
        kind = "memory" if point.test == BANDWIDTH else "alu"
        factor = point.predicted / point.measured  # These are rates.
        found.append(Observation("clpeak", point.device, core(point.device), kind, factor))
    for point in relu:
        kind, factor = kind_of(point.bound_by), point.measured / point.predicted
        found.append(Observation("ReLU", point.device, core(point.device), kind, factor))
    return found


def percentiles(rows: list[Observation]) -> tuple[float, float]:
    """The 10th and the 90th percentile of the factors."""
    if len(rows) == 1:
        return rows[0].factor, rows[0].factor
    deciles = statistics.quantiles((row.factor for row in rows), n=10, method="inclusive")
    return deciles[0], deciles[-1]


def range_for(core: str, kind: str, rows: list[Observation]) -> tuple[float, float]:
    """The percentiles of the rows that are most alike, widened about their middle if need be."""
    same_kind = [row for row in rows if row.kind == kind]
    same_core = [row for row in same_kind if row.core == core]
    pool = next((pool for pool in (same_core, same_kind) if len(pool) >= FEWEST_ROWS), rows)
    low, high = percentiles(pool)
    wider = math.sqrt(max(1, NARROWEST * low / high))
    return low / wider, high * wider


def is_covered(row: Observation, others: list[Observation]) -> bool:
    if not others:
        return False
    low, high = range_for(row.core, row.kind, others)
    return low <= row.factor <= high


def percentile_table(rows: list[Observation]) -> str:
    lines = []
    for core, own in by(rows, lambda row: row.core).items():
        for kind in list(KINDS)[:-1]:
            cell = [row for row in own if row.kind == kind]
            spans = (percentiles(cell) if cell else None, range_for(core, kind, rows))
            texts = (f"{span[0]:.2f} to {span[1]:.2f}" if span else "" for span in spans)
            lines.append([core, kind, str(len(cell)), *texts])
    return table(["Core", "Bound", "Rows", "10th to 90th percentile", "Range"], lines)


def coverage_table(rows: list[Observation], title: str, key: Callable[[Observation], str]) -> str:
    """The share of each group's rows that lie inside ranges which were found without it."""

    def line(name: str, own: list[Observation]) -> list[str]:
        share = statistics.mean(is_covered(row, others[key(row)]) for row in own)
        return [name, str(len(own)), f"{share:.0%}"]

    groups = by(rows, key)
    others = {name: [row for row in rows if key(row) != name] for name in groups}
    totals = {
        "**Programs**": [row for row in rows if row.suite not in ("clpeak", "ReLU")],
        "**All**": rows,
    }
    heads = [f"{title} left out", "Rows", "Inside"]
    return table(heads, (line(name, own) for name, own in (groups | totals).items() if own))


def report(rows: list[Observation]) -> str:
    return "\n".join(
        [
            "Measured time over predicted time:\n",
            percentile_table(rows),
            f"Where fewer than {FEWEST_ROWS} rows are left for a core and a bound, those of all"
            " cores stand in,\nand failing that, those of all bounds.\n",
            coverage_table(rows, "Card", lambda row: row.device),
            coverage_table(rows, "Suite", lambda row: row.suite),
        ]
    )
