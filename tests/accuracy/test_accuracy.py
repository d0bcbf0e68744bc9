"""Predicted times stay as close to published measurements as they were, and are scored rightly."""

import subprocess
import sys
from pathlib import Path

import pytest

BENCH = Path(__file__).resolve().parents[2] / "bench/accuracy"
sys.path.insert(0, str(BENCH))

import ranges  # noqa: E402
import subset  # noqa: E402
import suite_pages  # noqa: E402
import suites  # noqa: E402
from comparisons import BANDWIDTH, Point, Simulator, read_table  # noqa: E402


def timing(ratio, suite="strides", device="A", core="gcn", bound_by="vram", low=0.8, high=1.25):
    return suites.Timing(suite, device, core, "case", 100, 100 * ratio, bound_by, low, high, 0)


def test_no_suite_has_grown_worse(clscope):
    command = [sys.executable, BENCH / "run.py", "--check-subset", "--jobs=1"]
    done = subprocess.run(
        [*command, "--build", clscope.build],
        env=clscope.environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_subset_has_every_suite_and_family(clscope):
    rows = read_table("programs")
    marked = [row for row in rows if row["in_subset"] == "yes"]
    assert {row["suite"] for row in marked} == {row["suite"] for row in rows}
    simulator = Simulator(clscope.build, [], [])
    assert {simulator.core(row["device"]) for row in marked} == set(suite_pages.FAMILIES)


def test_an_error_may_grow_by_one_point():
    errors = {"better": 2.0, "a little worse": 10.9, "worse": 11.1, "new": 1.0}
    before = {"better": 10.0, "a little worse": 10.0, "worse": 10.0}
    assert subset.regressions(errors, before) == [
        "The error of worse grew from 10.0% to 11.1%.",
        "No error is recorded for new.",
    ]


def test_too_fast_counts_as_much_as_too_slow():
    timings = [timing(2), timing(0.5)]
    assert suites.error(timings) == pytest.approx(1)
    assert suites.bias(timings) == pytest.approx(0)


def test_a_range_scales_with_the_predicted_time():
    # The measured 100 us lies inside 72 to 120 us, and outside 108 to 180 us.
    timings = [timing(ratio, low=0.9, high=1.5) for ratio in (0.8, 1.2)]
    assert [each.is_inside_range for each in timings] == [True, False]
    summary = suite_pages.summary(timings)
    assert "50% of the measured times" in summary
    assert "a factor of 1.67" in summary


def test_rates_are_inverted_into_times():
    clpeak = [Point("A", test, "float", 100, 200) for test in (BANDWIDTH, "sp_compute")]
    relu = [Point("A", "us", "32", 100, 200, "dispatcher")]
    found = ranges.observations([timing(4, bound_by="atomics")], clpeak, relu, lambda _: "gcn")
    expected = [("other", 0.25), ("memory", 2), ("alu", 2), ("launch", 0.5)]
    assert [(row.kind, row.factor) for row in found] == expected


def test_a_card_is_left_out_of_its_own_percentiles():
    spread = [ranges.Observation("s", "A", "gcn", "alu", factor) for factor in range(1, 12)]
    assert ranges.percentiles(spread) == (2, 10)
    probes = [ranges.Observation("s", "B", "gcn", "alu", factor) for factor in (1.5, 3, 9, 10.5)]
    table = ranges.coverage_table(spread + probes, "Card", lambda row: row.device)
    assert "| B | 4 | 50% |" in table


def test_close_percentiles_are_widened_about_their_middle():
    rows = [ranges.Observation("s", "A", "gcn", "alu", 1.1)] * 10
    low, high = ranges.range_for("rdna", "alu", rows)
    assert (high / low, low * high) == pytest.approx((ranges.NARROWEST, 1.1**2))
