"""Turns the comparisons into Markdown tables and plots."""

from collections.abc import Iterable
from pathlib import Path

from comparisons import BANDWIDTH, Point, by, mean_error

Results = dict[str, list[Point]]
BEGIN, END = "<!-- bench/accuracy/run.py --docs writes from here -->", "<!-- to here -->"


def table(heads: list[str], rows: Iterable[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [heads, ["---"] * len(heads), *rows])


def percent(points: list[Point]) -> str:
    return f"{mean_error(points):.1%}" if points else ""


def clpeak_table(points: list[Point]) -> str:
    def row(card: str, rows: list[Point]) -> list[str]:
        worst = max(rows, key=lambda point: abs(point.error))
        parts = ([p for p in rows if (p.test == BANDWIDTH) == wanted] for wanted in (True, False))
        return [
            card,
            str(len(rows)),
            *map(percent, parts),
            percent(rows),
            f"{worst.test} {worst.variant}: {worst.error:+.0%}",
        ]

    cards = by(points, lambda point: point.device) | {"**All cards**": points}
    heads = ["clpeak", "Rows", "Bandwidth", "Compute", "All", "Worst row"]
    return table(heads, (row(card, own) for card, own in cards.items()))


def tables(results: Results) -> list[str]:
    parts = [clpeak_table(results["clpeak"])] if results["clpeak"] else []
    for name, title in (("latency", "Latency curve"), ("relu", "ReLU")):
        if results[name]:
            cards = by(results[name], lambda point: point.device) | {"**All cards**": results[name]}
            rows = (
                [card, str(len(own)), percent(own), f"{max((p.error for p in own), key=abs):+.0%}"]
                for card, own in cards.items()
            )
            parts.append(table([title, "Points", "Mean error", "Worst"], rows))
    if results["copy"]:
        rows = (
            [f"`{p.test}`, {p.variant}", f"{p.measured:g}", f"{p.predicted:.1f}", f"{p.error:+.0%}"]
            for p in results["copy"]
        )
        parts.append(table(["Copy on the HD 5870", "Measured GB/s", "Predicted", "Error"], rows))
    return parts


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
