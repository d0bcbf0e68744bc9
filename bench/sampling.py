#!/usr/bin/python3 -B
"""Shows how far sampled times lie from those without sampling, on the kernels of sampling.cl.

For the default mode and for estimate mode, a row has the share of groups that were timed, the
error, whether the time without sampling is inside the launch's range, and whether the launch says
that it is unsure. "Fills" is how many times the launch fills the card.
"""

import argparse
import json
import math
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
CARDS = ["Radeon RX 5700 XT", "Radeon RX 6900 XT", "Radeon HD 7970"]
MISLEADING_ERROR = 0.10
KIB, MIB = 1 << 10, 1 << 20

# The RX 6900 XT holds 1,280 groups of 64 at once, or 320 that take 16 KiB of LDS each. This many
# work-items fill it 60 times over.
FULL, WITH_16_KIB = 60 * 1280 * 64, 60 * 320 * 64


@dataclass
class Case:
    kernel: str
    items: tuple[int, ...] = (WITH_16_KIB,)
    group: tuple[int, ...] = (64,)
    lds_bytes: int = 16 * KIB  # 0 for a kernel that takes only `in` and `out`.
    in_count: int = 0  # Floats; by default, one for each work-item.
    key_count: int = 1

    def launch_file(self) -> str:
        out_count = math.prod(self.items)
        arguments = '"in", "out"'
        if self.lds_bytes:
            arguments += f', "keys", {{ local = {self.lds_bytes} }}'
        return f"""
            format = 1
            source = {json.dumps(str(HERE / "sampling.cl"))}
            kernel = "{self.kernel}"
            global = {list(self.items)}
            group = {list(self.group)}
            args = [{arguments}]
            [defines]
            IN_COUNT = {self.in_count or out_count}
            OUT_COUNT = {out_count}
            [buffers]
            in = {{ count = "IN_COUNT", fill = 0.5 }}
            out = {{ count = "OUT_COUNT" }}
            keys = {{ count = {self.key_count}, type = "int", random = {{ seed = 1 }} }}
        """


CASES = [
    Case("few_slow_groups", (2 * MIB,), lds_bytes=0),
    Case("locality_band", (2 * MIB,), lds_bytes=0),
    Case("swirl", (2048, 2048), (16, 16), lds_bytes=0),
    Case("transpose", (2 * MIB,), lds_bytes=0),
    Case("one_slow_group", (FULL,), lds_bytes=4),
    Case("slow_head"),
    Case("slow_tail"),
    Case("periodic"),
    Case("triangular", (1120, 1120), (16, 4)),
    Case("fractal", (1120, 1120), (8, 8)),
    Case("power_law_rows", in_count=4 * MIB, key_count=4 * MIB),
    Case("early_exit", (2240, 2240), (16, 16), lds_bytes=4),
    Case("data_branch", key_count=WITH_16_KIB),
    Case("filling_table", key_count=2 * 65536),
    Case("shell_3d", (112, 112, 112), (4, 4, 4)),
    Case("faces_3d", (112, 112, 112), (16, 4, 1), in_count=2 * MIB),
    Case("fused_phases", in_count=4 * WITH_16_KIB),
    Case("bank_conflict_band"),
    Case("channel_conflict_band", (FULL,), lds_bytes=4, in_count=4 * FULL),
    Case("contended_band", (FULL // 2,), lds_bytes=8 * KIB),
    Case("growing_table", in_count=2 * MIB),
    Case("mirrored_reuse", (FULL,), lds_bytes=4, in_count=2 * FULL),
    Case("l2_laps", (FULL,), (256,), lds_bytes=4, in_count=3900 * KIB // 4),
    Case("infinity_cache_laps", (2 * MIB,), in_count=112 * MIB // 4),
]


@dataclass
class Sample:
    """A sampled launch, held against the same launch without sampling."""

    label: str
    timed_share: float
    error: float
    is_inside_range: bool
    is_unsure: bool

    def __str__(self) -> str:
        inside, unsure = (
            "yes" if flag else "no" for flag in (self.is_inside_range, self.is_unsure)
        )
        return f"{self.timed_share:10.0%}{self.error:+9.1%}{inside:>8}{unsure:>8}"


def run(case: Case, card: str, options: argparse.Namespace, *words: str) -> dict[str, Any]:
    """Returns the launch's record in clscope's results."""
    with tempfile.TemporaryDirectory() as folder:
        launch_file, results = Path(folder) / "launch.toml", Path(folder) / "results.json"
        launch_file.write_text(case.launch_file())
        command = [options.build / "bin/clscope", "run", "--quiet", "--device", card, *words]
        command += [f"--set={setting}" for setting in options.set]
        subprocess.run([*command, "--no-trials", f"--json={results}", launch_file], check=True)
        return dict(json.loads(results.read_text())["launches"][0])


def compare(label: str, sampled: dict[str, Any], true_ns: float) -> Sample:
    low_ns, high_ns = sampled["time_range_ns"]
    return Sample(
        label,
        timed_share=sampled["simulated_fraction"],
        error=sampled["time_ns"] / true_ns - 1,
        is_inside_range=low_ns <= true_ns <= high_ns,
        is_unsure=sampled["unsure"],
    )


def measure(case: Case, card: str, options: argparse.Namespace) -> tuple[Sample, Sample]:
    """Prints the case's row, and returns the samples of the default mode and of estimate mode."""
    start = sum(os.times()[:4])
    whole = run(case, card, options, "--mode=timed", "--no-sampling")
    seconds = sum(os.times()[:4]) - start
    default, estimate = (
        compare(f"{case.kernel} on the {card}", run(case, card, options, mode), whole["time_ns"])
        for mode in ("--mode=timed", "--mode=estimate")
    )
    fills = whole["counters"]["groups"] / whole["occupancy"]["resident_groups"]
    print(f"{case.kernel:22}{fills:6.0f}{seconds:7.1f}{default}{estimate}", flush=True)
    return default, estimate


def print_summary(defaults: list[Sample], estimates: list[Sample]) -> None:
    worst = max(defaults, key=lambda sample: abs(sample.error))
    print(f"The default mode's worst error is {worst.error:+.1%}, for {worst.label}.")
    misleading = [s for s in estimates if abs(s.error) > MISLEADING_ERROR and not s.is_unsure]
    print(
        f"{len(misleading)} of {len(estimates)} estimates are over {MISLEADING_ERROR:.0%} off",
        f"without being unsure. {sum(sample.is_unsure for sample in estimates)} are unsure.",
    )
    for sample in misleading:
        print(f"{sample.error:+9.1%}  {sample.label}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("kernels", nargs="*", help="only these kernels")
    parser.add_argument(
        "-d", "--device", action="append", help=f"repeatable (default: {', '.join(CARDS)})"
    )
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    options = parser.parse_args()
    names = [case.kernel for case in CASES]
    if unknown := set(options.kernels) - set(names):
        parser.error(f"there is no kernel {unknown.pop()}; choose from {', '.join(names)}")
    cases = [case for case in CASES if case.kernel in (options.kernels or names)]

    defaults, estimates = [], []
    columns = f"{'timed':>10}{'error':>9}{'inside':>8}{'unsure':>8}"
    for card in options.device or CARDS:
        print(f"{card:24}no sampling{'default mode':>35}{'estimate mode':>35}")
        print(f"{'':22}{'fills':>6}{'CPU s':>7}{columns}{columns}")
        for case in cases:
            default, estimate = measure(case, card, options)
            defaults.append(default)
            estimates.append(estimate)
        print()
    print_summary(defaults, estimates)


if __name__ == "__main__":
    main()
