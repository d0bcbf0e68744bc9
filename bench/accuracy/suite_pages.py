"""Turns the times of the programs into Markdown tables and a plot."""

import statistics
from pathlib import Path

from comparisons import by, read_table
from pages import table
from suites import Timing, bias, error, errors_by_suite

FAR_OFF = 1.5
FAMILIES = {"terascale": "TeraScale", "gcn": "GCN", "rdna": "RDNA"}
SCORE_HEADS = ["Rows", "Cards", "Error", "Bias", "Worst row", "Inside range"]

# Who measured the rows, by the repository in their `source`.
CREDITS = {
    "AutoTuningAssociation/benchmark_hub": "The Auto-Tuning Association's benchmark hub",
    "ProjectPhysX/FluidX3D": "FluidX3D's users",
    "RRZE-HPC/gpu-benches": "RRZE-HPC's gpu-benches",
    "ekondis/mixbench": "mixbench",
    "sarchlab/sarchlab.github.io": "The NaviSim paper (PACT 2022)",
    "tnAnGel/HashCat-Benchmark": "tnAnGel's HashCat-Benchmark",
    "vetter/shoc": "SHOC",
}


def credit(suite: str) -> str:
    sources = {row["source"] for row in read_table("programs") if row["suite"] == suite}
    repositories = {source.removeprefix("github.com/").partition("@")[0] for source in sources}
    return "; ".join(CREDITS.get(name, name) for name in sorted(repositories))


def times_off(timing: Timing) -> float:
    return max(timing.ratio, 1 / timing.ratio)


def scores(timings: list[Timing]) -> list[str]:
    return [
        str(len(timings)),
        str(len({timing.device for timing in timings})),
        f"{error(timings):.1%}",
        f"{bias(timings):+.0%}",
        f"x{max(timings, key=times_off).ratio:.2f}",
        f"{statistics.mean(timing.is_inside_range for timing in timings):.0%}",
    ]


def summary(timings: list[Timing]) -> str:
    errors = errors_by_suite(timings).values()
    inside = statistics.mean(timing.is_inside_range for timing in timings)
    width = statistics.median(timing.high / timing.low for timing in timings)
    return (
        f"The mean of the suites' errors is **{statistics.mean(errors):.1%}**, over"
        f" {len(timings)} rows; the worst suite has {max(errors):.1%}.\n"
        f"{inside:.0%} of the measured times lie inside their predicted range, and the median"
        f" range spans a factor of {width:.2f}.\n"
    )


def row_table(title: str, timings: list[Timing]) -> str:
    heads = [title, "Card", "Case", "Measured us", "Predicted", "Range", "Bound by"]
    rows = (
        [
            timing.suite,
            timing.device,
            f"`{timing.case}`",
            f"{timing.measured_us:,.{0 if timing.measured_us >= 1000 else 3}f}",
            f"x{timing.ratio:.2f}",
            f"x{timing.ratio * timing.low:.2f} to {timing.ratio * timing.high:.2f}",
            f"`{timing.bound_by}`",
        ]
        for timing in timings
    )
    return table(heads, rows)


def tables(timings: list[Timing]) -> str:
    suites = by(timings, lambda timing: timing.suite)
    cores = by(timings, lambda timing: timing.core)
    suite_rows = ([name.capitalize(), *scores(own), credit(name)] for name, own in suites.items())
    family_rows = ([name, *scores(cores[core])] for core, name in FAMILIES.items() if core in cores)
    far_off = [timing for timing in timings if times_off(timing) > FAR_OFF]
    return "\n".join(
        [
            summary(timings),
            table(["Suite", *SCORE_HEADS, "Measured by"], suite_rows),
            table(["Family", *SCORE_HEADS], family_rows),
            row_table(f"Off by more than {FAR_OFF} times", far_off)
            if far_off
            else f"No row is off by more than {FAR_OFF} times.\n",
        ]
    )


def plot(timings: list[Timing], folder: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 6), layout="tight")
    axes = figure.subplots()
    ends = [extreme(timing.measured_us for timing in timings) for extreme in (min, max)]
    axes.plot(ends, ends, color="grey", linewidth=0.7)
    suites = by(timings, lambda timing: timing.suite)
    for marker, (suite, own) in zip("osv^<>DPX*h", suites.items(), strict=False):
        measured, predicted = [t.measured_us for t in own], [t.predicted_us for t in own]
        axes.loglog(measured, predicted, marker, label=suite, markersize=5, fillstyle="none")
    axes.set(xlabel="measured (us)", ylabel="predicted (us)", title="Programs")
    axes.legend()
    folder.mkdir(exist_ok=True)
    figure.savefig(folder / "programs.png", dpi=90)
