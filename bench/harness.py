"""What the benchmarks that run speed.cl share."""

import argparse
from pathlib import Path

HERE = Path(__file__).resolve().parent


def option_parser(description: str | None, scale: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("kernels", nargs="*", help="only these kernels")
    parser.add_argument("--device", default="Radeon RX 5700 XT")
    parser.add_argument("--scale", type=int, default=scale, help="multiplies each kernel's work")
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("--measure", action="store_true", help=argparse.SUPPRESS)
    return parser


def peak_mb(reset: bool = False) -> float:
    """The most memory that this process has had since the last reset."""
    if reset:
        Path("/proc/self/clear_refs").write_text("5")
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
