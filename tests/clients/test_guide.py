"""Follows the guide "Optimising a program". It needs ffmpeg, from `scripts/setup clients`."""

import re
import shutil

import pytest


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")
def test_the_edits_of_the_guide_gain_what_it_says(clscope):
    guide = (clscope.source / "docs/guides/program.md").read_text()
    script, batches, attribute = re.findall(r"```(?:bash|c)\n(.+?)```", guide, re.DOTALL)
    clscope.write("denoise", script)

    def denoise(*options):
        words = ["-d", "rx580", "--json", "run.json", *options, "--", "sh", "denoise"]
        checksum = clscope("run", "-q", *words).stdout
        return checksum, clscope.json("report", "run.json")["summary"]

    checksum, before = denoise("--capture", "cap", "--capture-only", "vert_sum")
    assert checksum.startswith("MD5=")
    kinds = [[each["kind"] for each in kernel["example"]["findings"]] for kernel in before]
    assert "large-groups" in kinds[0] and kinds[1][0] == "few-loads-in-flight"

    source = clscope.folder / "cap/vert_sum-1/source.cl"
    text = source.read_text().replace("kernel void horiz_sum", attribute + "kernel void horiz_sum")
    source.write_text(re.sub(r"(for \(int i = )0(; i < height)", batches + r"\1top\2", text))
    clscope("run", "-q", "cap/vert_sum-1/launch.toml")
    same_checksum, after = denoise("--no-trials", "--replace", f"vert_sum={source}")
    assert same_checksum == checksum
    assert before[0]["time_ns"] > 1.5 * after[0]["time_ns"]
    assert before[1]["time_ns"] > 3 * after[1]["time_ns"]
