"""Turns the comparisons into Markdown tables and plots."""

import statistics
import subprocess
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from comparisons import Point, Simulator, mean_error

Results = dict[str, list[Point]]
BEGIN, END = "<!-- bench/accuracy/run.py --docs writes from here -->", "<!-- to here -->"
BANDWIDTH = "global_bandwidth"


def by(points: Iterable[Point], key: Callable[[Point], str]) -> Results:
    groups: Results = {}
    for point in points:
        groups.setdefault(key(point), []).append(point)
    return groups


def table(heads: list[str], rows: Iterable[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [heads, ["---"] * len(heads), *rows])


def percent(points: list[Point]) -> str:
    return f"{mean_error(points):.1%}" if points else ""


def with_each_card_left_out(points: list[Point], simulator: Simulator) -> list[Point]:
    """Fits memory.efficiency without each card in turn, and scales that card's bandwidths to it."""
    memories = {}
    for card in by(points, lambda point: point.device):
        command = [str(simulator.build / "bin/clscope"), "devices", "--toml", card]
        memories[card] = tomllib.loads(subprocess.check_output(command, text=True))["memory"]
    implied = {
        card: memories[card]["efficiency"]
        * statistics.median(p.measured / p.predicted for p in rows)
        for card, rows in by((p for p in points if p.test == BANDWIDTH), lambda p: p.device).items()
    }

    def scale(card: str) -> float:
        others = [other for other in implied if other != card] or [card]
        alike = [other for other in others if memories[other]["type"] == memories[card]["type"]]
        return float(
            statistics.mean(implied[other] for other in alike or others)
            / memories[card]["efficiency"]
        )

    return [
        replace(p, predicted=p.predicted * scale(p.device)) if p.test == BANDWIDTH else p
        for p in points
    ]


def clpeak_table(points: list[Point], simulator: Simulator) -> str:
    def row(card: str, rows: list[Point], left_out: list[Point]) -> list[str]:
        worst = max(rows, key=lambda point: abs(point.error))
        parts = ([p for p in rows if (p.test == BANDWIDTH) == wanted] for wanted in (True, False))
        return [
            card,
            str(len(rows)),
            *map(percent, parts),
            percent(rows),
            percent(left_out),
            f"{worst.test} {worst.variant}: {worst.error:+.0%}",
        ]

    left_out = with_each_card_left_out(points, simulator)
    rows = [
        row(card, own, [p for p in left_out if p.device == card])
        for card, own in by(points, lambda point: point.device).items()
    ]
    heads = ["clpeak", "Rows", "Bandwidth", "Compute", "All", "Left out", "Worst row"]
    return table(heads, [*rows, row("**All cards**", points, left_out)])


def tables(results: Results, simulator: Simulator) -> str:
    parts = [clpeak_table(results["clpeak"], simulator)] if "clpeak" in results else []
    for name, title in (("latency", "Latency curve"), ("relu", "ReLU")):
        if name in results:
            cards = by(results[name], lambda point: point.device) | {"**All cards**": results[name]}
            rows = (
                [card, str(len(own)), percent(own), f"{max((p.error for p in own), key=abs):+.0%}"]
                for card, own in cards.items()
            )
            parts.append(table([title, "Points", "Mean error", "Worst"], rows))
    if "copy" in results:
        rows = (
            [f"`{p.test}`, {p.variant}", f"{p.measured:g}", f"{p.predicted:.1f}", f"{p.error:+.0%}"]
            for p in results["copy"]
        )
        parts.append(table(["Copy on the HD 5870", "Measured GB/s", "Predicted", "Error"], rows))
    return "\n".join(parts)


def rewrite(page: Path, text: str) -> None:
    before, _, rest = page.read_text().partition(BEGIN)
    page.write_text(f"{before}{BEGIN}\n\n{text}\n{END}{rest.partition(END)[2]}")


def plot(results: Results, folder: Path) -> None:
    from matplotlib.figure import Figure

    folder.mkdir(exist_ok=True)
    figure = Figure(figsize=(7, 5.5), layout="tight")
    axes = figure.subplots()
    axes.plot([20, 1e5], [20, 1e5], color="grey", linewidth=0.7)
    for marker, (card, points) in zip(
        "osv^<>DPX*h", by(results["clpeak"], lambda p: p.device).items(), strict=False
    ):
        axes.loglog(
            [p.measured for p in points],
            [p.predicted for p in points],
            marker,
            label=card,
            markersize=5,
            fillstyle="none",
        )
    axes.set(xlabel="measured (GB/s or G operations/s)", ylabel="predicted", title="clpeak")
    axes.legend()
    figure.savefig(folder / "clpeak.png", dpi=90)

    for name, size in (("latency", "working set (KiB)"), ("relu", "elements")):
        cards = by(results[name], lambda point: point.device)
        figure = Figure(figsize=(3.6 * len(cards), 3.2), layout="tight")
        for axes, (card, points) in zip(
            figure.subplots(1, len(cards), squeeze=False)[0], cards.items(), strict=False
        ):
            sizes = [float(point.variant) for point in points]
            axes.semilogx(sizes, [point.measured for point in points], "o", label="measured")
            axes.semilogx(sizes, [point.predicted for point in points], "-", label="predicted")
            axes.set(xlabel=size, ylabel=points[0].test, title=card, ylim=0)
            axes.legend()
        figure.savefig(folder / f"{name}.png", dpi=90)
