"""compare, sweep, merge and --sensitivity."""

import csv
import json
import os
import time

import pytest

VARY = ["--vary", "clock_mhz=500:2000:x2", "--vary", "group=64,128"]


def test_compare_names_the_homes_that_differ(clscope):
    text = clscope(
        "compare",
        "-d",
        "hd4870",
        "-d",
        "hd5870",
        "-D",
        "N=64",
        clscope.source / "examples/matmul.toml",
    ).stdout
    rows = [line.split() for line in text.splitlines()]
    assert ["a_tile", "vram", "lds"] in rows
    assert {"Time", "Bound", "Waves", "Counter"} <= {row[0] for row in rows if row}


def test_compare_fails_past_a_threshold(clscope):
    clscope("run", "--json", "before.json", clscope.scale())
    heavier = (
        "factor * in[get_global_id(0)]",
        "factor * in[get_global_id(0)] * pow(in[1], in[get_global_id(0)])",
    )
    clscope("run", "--json", "after.json", clscope.scale(heavier))
    saved = ["before.json", "after.json"]
    assert (
        "time of scale grew"
        in clscope("compare", "--max-time-growth", "1", *saved, status=1).stdout
    )
    assert (
        "registers of scale grew"
        in clscope("compare", "--max-register-growth", "0", *saved, status=1).stdout
    )
    clscope("compare", "--max-time-growth", "1000", "--max-register-growth", "100", *saved)
    clscope("compare", "--max-time-growth", "0", "--max-register-growth", "0", *reversed(saved))


def test_points_come_in_order_and_sum_their_launches(clscope):
    path = clscope.scale(("group = 64", "group = 64\nrepeat = 3"))
    points = clscope.json("sweep", *VARY, "--csv", "p.csv", path)["points"]
    expected = [(clock, group) for clock in (500, 1000, 2000) for group in (64, 128)]
    assert [tuple(point["settings"].values()) for point in points] == expected
    launches = clscope.json("run", "--set", "clock_mhz=1000", "--group", "128", path)["launches"]
    assert points[3]["time_ns"] == pytest.approx(sum(each["time_ns"] for each in launches))
    with open(clscope.folder / "p.csv") as table:
        assert [float(row["time_ns"]) for row in csv.DictReader(table)] == [
            point["time_ns"] for point in points
        ]


def test_a_failed_point_is_recorded_and_its_text_is_no_formula(clscope):
    words = [
        "--vary",
        "lds.banks=3,32",
        "--vary",
        "-DSHIFT=0,=1+1",
        "--csv",
        "p.csv",
        clscope.scale(),
    ]
    points = clscope.json("sweep", *words)["points"]
    assert ["error" in point for point in points] == [True, True, False, True]
    assert "lds.banks" in points[0]["error"]
    with open(clscope.folder / "p.csv") as table:
        assert [row["define.SHIFT"] for row in csv.DictReader(table)] == ["0", "'=1+1"] * 2


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ("l2.size=1,2", "is not a key"),
        ("clock_mhz=9:1", "rising range"),
        ("clock_mhz=1:1e9", "over 100000"),
        ("device=hd5870,hd5871", "hd5871"),
        ("lds.banks=3,5", "2 of 2 points failed"),
    ],
)
def test_a_bad_sweep_is_refused(clscope, vary, message):
    assert message in clscope("sweep", "--vary", vary, clscope.scale(), status=2).stderr


def test_a_killed_sweep_resumes_to_the_same_file(clscope):
    # Each point logs that it ran, and from the fourth on waits while the gate is there.
    script = 'echo >> ran; while [ -e gate ] && [ "$(wc -l < ran)" -gt 3 ]; do sleep 0.05; done'
    script += '; exec "$0" "$1" discard'
    words = [
        "sweep",
        "-j",
        "1",
        "--vary",
        "clock_mhz=500:1000:100",
        "--json",
        "s.json",
        "--",
        "sh",
        "-c",
        script,
        clscope.build / "lib/clscope/clscope-launch",
        clscope.scale(),
    ]
    clscope(*words)
    whole = (clscope.folder / "s.json").read_text()
    (clscope.folder / "s.json").unlink()
    ran = clscope.write("ran", "")
    gate = clscope.write("gate", "")
    with clscope.start(*words, env={"TMPDIR": str(clscope.folder)}) as process:
        while len(ran.read_text()) < 4 and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    gate.unlink()
    assert "resuming after 3 points" in clscope(*words).stderr
    assert len(ran.read_text()) == 4 + 3
    assert (clscope.folder / "s.json").read_text() == whole
    assert not (clscope.folder / "s.json.resume").exists()


def test_shards_merge_to_the_whole(clscope):
    whole = clscope.json("sweep", *VARY, clscope.scale())
    for part in (1, 2):
        clscope("sweep", *VARY, "--shard", f"{part}/2", "--json", f"{part}.json", clscope.scale())
    assert clscope.json("merge", "2.json", "1.json") == whole
    assert "a shard is missing" in clscope("merge", "1.json", status=2).stderr
    clscope("sweep", *VARY, "--shard", "2/2", "--json", "2.json", clscope.scale(("4096", "2048")))
    assert "different sweeps" in clscope("merge", "1.json", "2.json", status=2).stderr


def test_the_slurm_job_keeps_names_as_text(clscope):
    """With a stand-in for sbatch that runs the array's tasks in turn."""
    tasks = 'for job; do :; done; for id in 1 2 3; do SLURM_ARRAY_TASK_ID=$id sh "$job"; done'
    clscope.write("sbatch", f"#!/bin/sh\n{tasks}\n").chmod(0o755)
    path = clscope.scale().rename(clscope.folder / "it's $(touch made) `x`.toml")
    clscope(
        "sweep",
        *VARY,
        "--slurm",
        "3",
        "--json",
        "slurm.json",
        path,
        env={"PATH": f"{clscope.folder}:{os.environ['PATH']}"},
    )
    assert json.loads((clscope.folder / "slurm.json").read_text()) == clscope.json(
        "sweep", *VARY, path
    )
    assert not (clscope.folder / "made").exists()


@pytest.mark.parametrize(
    "config",
    ["MaxArraySize            = 3", "MaxArraySize = 99\nSchedulerParameters = max_array_tasks=2"],
)
def test_a_slurm_sweep_keeps_each_array_within_the_clusters_limit(clscope, config):
    """With stand-ins for scontrol, and for an sbatch that notes each array and runs its tasks."""
    sbatch = """#!/bin/sh
for word; do case $word in --array=*) ids=${word#*=} ;; esac; done
echo "$ids" >>arrays
for id in $(seq "${ids%-*}" "${ids#*-}"); do SLURM_ARRAY_TASK_ID=$id sh "$word"; done
"""
    clscope.write("sbatch", sbatch).chmod(0o755)
    clscope.write("scontrol", f"#!/bin/sh\necho '{config}'\n").chmod(0o755)
    words = ["--vary", "compute_units=2:10:2", clscope.scale()]
    path = {"PATH": f"{clscope.folder}:{os.environ['PATH']}"}
    assert clscope.json("sweep", "--slurm", "5", *words, env=path) == clscope.json("sweep", *words)
    assert (clscope.folder / "arrays").read_text().split() == ["1-2", "1-2", "1-1"]

    clscope.write("scontrol", "#!/bin/sh\necho 'MaxArraySize = 0'\n")
    assert "no job arrays" in clscope("sweep", "--slurm", "5", *words, env=path, status=2).stderr


def test_sensitivity_ranks_bandwidth_first_for_a_strided_read(clscope):
    path = clscope.source / "examples/course/coalescing.toml"
    words = ["--mode", "estimate", "-d", "hd7970", "-D", "STRIDE=8", "-D", "N=131072", path]
    first, *rest = clscope.json("run", "--sensitivity", *words)["resources"]
    assert first["name"] == "memory bandwidth"
    assert first["better"]["speed"] > 1.3 and first["worse"]["speed"] < 0.7
    assert next(each for each in rest if each["name"] == "LDS banks")["better"]["speed"] == 1
