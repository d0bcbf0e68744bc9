#!/usr/bin/python3
"""Counts the bundles of each kernel from clscope's packer and from LLVM's R600 back end.

Kernels that R600 cannot compile are left out. Fails if ours are more in total on either card.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
CARDS = {"cypress": "Radeon HD 5870", "cayman": "Radeon HD 6970"}


def ours(build: Path, card: str, source: Path, options: list[str]) -> dict[str, int]:
    with tempfile.NamedTemporaryFile() as result:
        command = [
            str(build / "bin/clscope"),
            "inspect",
            "-q",
            "--asm",
            "-d",
            card,
            "--json",
            result.name,
        ]
        subprocess.run([*command, f"--options=-w {' '.join(options)}", str(source)], check=True)
        kernels = json.loads(Path(result.name).read_text())["kernels"]
    return {kernel["kernel"]: sum("slots" in each for each in kernel["code"]) for kernel in kernels}


def output_of(command: list[str], text: str = "") -> str:
    """Empty if the command fails, as R600 often does."""
    try:
        return subprocess.run(
            command, input=text, capture_output=True, text=True, timeout=60, check=True
        ).stdout
    except subprocess.SubprocessError:
        return ""


def r600(chip: str, source: Path, options: list[str]) -> dict[str, int]:
    clang = ["clang-22", "-target", "r600--", f"-mcpu={chip}", "-O3", "-S", "-emit-llvm", "-o", "-"]
    library = ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", f"/usr/lib/clc/{chip}-r600--.bc"]
    module = output_of([*clang, *library, "-cl-std=CL1.2", *options, str(source)])
    counts = {}
    for name in re.findall(r"^define .*amdgpu_kernel void @(\w+)", module, re.MULTILINE):
        alone = output_of(
            ["llvm-extract-22", "-S", "--recursive", "--rglob=.*", f"--func={name}"], module
        )
        if listing := output_of(["llc-22", f"-mcpu={chip}", "--disable-symbolication"], alone):
            # A star marks the last operation of a bundle.
            code = listing.partition(f"Begin function {name}\n")[2].partition("End function")[0]
            counts[name] = len(re.findall(r"^\s+\w+ \*", code, re.MULTILINE))
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sources", nargs="+", type=Path, help="FILE.opt beside FILE.cl holds its build options"
    )
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("--each", action="store_true", help="list every kernel")
    arguments = parser.parse_args()
    failed = False
    for chip, card in CARDS.items():
        counts = []
        for source in arguments.sources:
            options_file = source.with_suffix(".opt")
            options = options_file.read_text().split() if options_file.exists() else []
            if theirs := r600(chip, source, options):
                packed = ours(arguments.build, card, source, options)
                counts += [
                    (f"{source.name}:{name}", packed[name], theirs[name])
                    for name in packed
                    if name in theirs
                ]
        for name, own, other in counts if arguments.each else []:
            print(f"  {name:50} {own:7} {other:7}")
        own, other = (sum(int(count[i]) for count in counts) for i in (1, 2))
        print(f"{card}: {len(counts)} kernels, {own} bundles; R600 has {other}")
        failed |= not counts or own > other
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
