"""Guards against a loss of accuracy, with the rows of programs.csv that are marked `in_subset`.

The rows come from every suite and every family, and are among the quickest to simulate. Times are
deterministic, so an error changes only when the model or the compiler does.
"""

import json

from comparisons import HERE, Simulator, read_table
from suites import errors_by_suite, predict

RECORD = HERE / "subset_errors.json"
ALLOWED_GROWTH = 1.0  # Percentage points.


def errors_in_percent(simulator: Simulator, jobs: int) -> dict[str, float]:
    rows = [row for row in read_table("programs") if row["in_subset"] == "yes"]
    errors = errors_by_suite(predict(simulator, rows, jobs))
    return {suite: round(100 * error, 2) for suite, error in errors.items()}


def record(errors: dict[str, float]) -> None:
    RECORD.write_text(json.dumps(errors, indent=2) + "\n")


def recorded() -> dict[str, float]:
    return dict(json.loads(RECORD.read_text()))


def regressions(errors: dict[str, float], before: dict[str, float]) -> list[str]:
    """A sentence for each suite whose error has grown too much, or has no record."""
    return [
        f"The error of {suite} grew from {before[suite]:.1f}% to {error:.1f}%."
        if suite in before
        else f"No error is recorded for {suite}."
        for suite, error in errors.items()
        if suite not in before or error > before[suite] + ALLOWED_GROWTH
    ]
