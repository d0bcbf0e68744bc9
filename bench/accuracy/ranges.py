"""Finds the ranges that the measurements support, by a card's family and the kind of its bound."""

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
FEWEST_ROWS = 5  # With fewer, a check of coverage takes its percentiles from a wider pool.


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


def is_covered(row: Observation, others: list[Observation], pooled: bool) -> bool:
    """Whether a row lies between the percentiles of the others that are most like it."""
    same_kind = [other for other in others if other.kind == row.kind]
    same_core = [] if pooled else [other for other in same_kind if other.core == row.core]
    pool = next((pool for pool in (same_core, same_kind) if len(pool) >= FEWEST_ROWS), others)
    if not pool:
        return False
    low, high = percentiles(pool)
    return low <= row.factor <= high


def percentile_table(rows: list[Observation]) -> str:
    lines = []
    for core, own in (by(rows, lambda row: row.core) | {"all": rows}).items():
        for kind in KINDS:
            if cell := [row for row in own if row.kind == kind]:
                low, high = percentiles(cell)
                figures = (f"{figure:.2f}" for figure in (low, high, high / low))
                lines.append([core, kind, str(len(cell)), *figures])
    return table(["Core", "Bound", "Rows", "10th percentile", "90th", "90th / 10th"], lines)


def coverage_table(rows: list[Observation], title: str, key: Callable[[Observation], str]) -> str:
    """The share of each group's rows that lie between percentiles which were found without it."""

    def line(name: str, own: list[Observation]) -> list[str]:
        shares = (
            statistics.mean(is_covered(row, others[key(row)], pooled) for row in own)
            for pooled in (False, True)
        )
        return [name, str(len(own)), *(f"{share:.0%}" for share in shares)]

    groups = by(rows, key)
    others = {name: [row for row in rows if key(row) != name] for name in groups}
    totals = {
        "**Programs**": [row for row in rows if row.suite not in ("clpeak", "ReLU")],
        "**All**": rows,
    }
    heads = [f"{title} left out", "Rows", "Inside, by core and bound", "Inside, by bound"]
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
