"""clscope run, inspect, devices and report."""

import csv
import io
import json
import signal
import subprocess
import time

import pytest

CARDS = ["hd5870", "hd7970", "rx5700xt"]
STORE = "store = kernel('__kernel void store(__global int* out) { out[get_global_id(0)] = 1; }')\n"
ENDLESS = (
    "out[get_global_id(0) + SHIFT] =",
    "while (((volatile __global float*)out)[0] == 0) {}\n  out[1] =",
)


@pytest.mark.parametrize("card", CARDS)
def test_the_report_leads_with_the_answer_and_fits(clscope, card):
    lines = clscope(
        "run", "--full", "-d", card, "-D", "N=64", clscope.source / "examples/matmul.toml"
    ).stdout.splitlines()
    assert lines[0].startswith("matmul on Radeon") and lines[0].endswith("cycles)")
    assert lines[1].split()[:2] == ["Bound", "by"]
    assert any(line.split()[:3] == ["a_tile", "4", "lds"] for line in lines)
    assert max(map(len, lines)) <= 100


def test_json_has_the_fields_that_users_script_against(clscope):
    results = clscope.json("run", clscope.scale())
    (launch,) = results["launches"]
    assert (results["schema"], results["errors"]) == (1, [])
    assert (launch["kernel"], launch["device"]) == ("scale", "Radeon RX 5700 XT")
    assert {"vector_registers", "scalar_registers", "lds_bytes", "scratch_bytes"} <= set(
        launch["resources"]
    )
    assert {"waves_per_cu", "limited_by"} <= set(launch["occupancy"])
    assert sum(line["cycles"] for line in launch["lines"]) == launch["cycles"] > 0
    assert launch["counters"]["waves"] == 4096 / 32 and launch["simulated_fraction"] == 1
    out = next(each for each in launch["variables"] if each["name"] == "out")
    assert (out["points_to"], out["traffic"]["writes"]) == ("vram", 4096)


def test_fast_mode_has_no_cycles_and_estimate_mode_warns(clscope):
    assert clscope.json("run", "--mode", "fast", clscope.scale())["launches"][0]["cycles"] is None
    assert "not valid" in clscope("run", "--mode", "estimate", clscope.scale()).stdout


def test_a_program_keeps_its_output_and_status_and_launches_fold(clscope):
    body = STORE + "out = buffer(np.zeros(64, np.int32))\n"
    body += (
        "for _ in range(5): store(queue, (64,), None, out)\nqueue.finish(); print('mine'); exit(7)"
    )
    done = clscope("run", "--json", "r.json", *clscope.program(body), status=7)
    assert done.stdout == "mine\n"
    assert done.stderr.count("store on Radeon") == 1 and "in 5 launches" in done.stderr
    assert len(json.loads((clscope.folder / "r.json").read_text())["launches"]) == 5


def test_events_give_the_launchs_simulated_time(clscope):
    body = STORE + "done = store(queue, (64,), None, buffer(np.zeros(64, np.int32))); done.wait()\n"
    body += "print(done.profile.end - done.profile.start, done.profile.start - done.profile.queued)"
    done = clscope(
        "run", "--set", "dispatch.round_trip_ns=70000", "--json", "r.json", *clscope.program(body)
    )
    taken, waited = map(int, done.stdout.split())
    launch = json.loads((clscope.folder / "r.json").read_text())["launches"][0]
    assert abs(taken - launch["time_ns"]) <= 1
    assert 70000 <= waited < 90000


def test_keys_that_act_in_the_driver(clscope):
    words = clscope.program("print(len(context.devices), bool(queue.device.svm_capabilities & 4))")
    assert clscope("run", "-d", "a10-7850k", *words).stdout == "1 True\n"
    changes = ["--set", "chips=2", "--set", "features.system_svm=false"]
    assert clscope("run", "-d", "a10-7850k", *changes, *words).stdout == "2 False\n"


def test_results_survive_a_crash_and_come_from_every_process(clscope):
    body = (
        STORE
        + "store(queue, (64,), None, buffer(np.zeros(64, np.int32))).wait()\nimport os; os.abort()"
    )
    _, python, script = clscope.program(body)
    results = clscope.json(
        "run",
        "--",
        "sh",
        "-c",
        '"$0" "$1"; exec "$0" "$1"',
        python,
        script,
        status=128 + signal.SIGABRT,
    )
    assert len(results["launches"]) == 2 and len(results["kernels"]) == 1


def test_the_driver_alone_takes_its_options_from_the_environment(clscope):
    _, *words = clscope.program(
        STORE + "store(queue, (65,), None, buffer(np.zeros(64, np.int32))).wait()"
    )
    variables = {
        "OCL_ICD_VENDORS": str(clscope.build / "icd/clscope.icd"),
        "CLSCOPE_DEVICE": "HD-7970",
        "CLSCOPE_JSON": "r.json",
    }
    done = subprocess.run(
        words,
        cwd=clscope.folder,
        env=clscope.environment | variables,
        capture_output=True,
        text=True,
        check=True,
    )
    assert "out-of-bounds" in done.stderr and "store on Radeon HD 7970" in done.stderr
    assert json.loads((clscope.folder / "r.json").read_text())["errors"][0]["kernel"] == "store"


def test_an_out_of_bounds_write_is_named_and_can_be_silenced(clscope):
    path = clscope.scale((", expect = { range = { step = 2 } }", ""))
    message = " ".join(clscope("run", "-q", "-D", "SHIFT=1", path, status=3).stderr.split())
    for part in ("out-of-bounds", "'scale'", "line 2", "(4095, 0, 0)", "'out'"):
        assert part in message
    clscope("run", "-D", "SHIFT=1", "--suppress", "out-of-bounds:scale:2", path)
    clscope("run", "-D", "SHIFT=1", "--suppress", "out-of-bounds:scale:3", path, status=3)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-d", "hd5871"], "HD 5870"),
        (["--set", "l2.size_kb=1"], "l2.size_kib"),
        (["--mode", "quick"], "timed, fast or estimate"),
        (["--jsno", "x"], "Did you mean '--json'"),
        (["--json", "no/such/folder.json"], "No such file"),
        (["--json", "scale.toml"], "is an input"),
        (["--group", "512"], "CL_DEVICE_MAX_WORK_GROUP_SIZE of 256"),
        (["-D", "SHIFT=+"], "(code):2:"),
    ],
)
def test_a_mistake_is_explained(clscope, words, message):
    assert message in clscope("run", *words, clscope.scale(), status=2).stderr


def test_a_failed_run_keeps_the_earlier_output(clscope):
    earlier = clscope.write("r.json", "earlier")
    clscope("run", "--json", earlier, "-D", "SHIFT=+", clscope.scale(), status=2)
    clscope("run", "--json", earlier, "--", "./no-such-program", status=2)
    assert earlier.read_text() == "earlier"
    assert sorted(path.name for path in clscope.folder.iterdir()) == ["r.json", "scale.toml"]
    assert (
        "No space left" in clscope("run", "--json", "/dev/full", clscope.scale(), status=2).stderr
    )


@pytest.mark.parametrize("mode", ["timed", "fast"])
def test_the_time_limit_stops_an_endless_kernel(clscope, mode):
    path = clscope.scale(ENDLESS, ("N = 4096", "N = 64"))
    (error,) = clscope.json("run", "--mode", mode, "--time-limit", "0.3", path, status=3)["errors"]
    assert (error["kernel"], error["line"]) == ("scale", 2)


def test_an_interrupt_keeps_the_results_so_far(clscope):
    body = STORE + "store(queue, (64,), None, buffer(np.zeros(64, np.int32))).wait()\n"
    body += (
        "import signal, time; signal.signal(2, signal.SIG_DFL); print(flush=True); time.sleep(600)"
    )
    with clscope.start("run", "--json", "r.json", *clscope.program(body)) as process:
        process.stdout.readline()
        time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 128 + signal.SIGINT
    assert len(json.loads((clscope.folder / "r.json").read_text())["launches"]) == 1


def test_inspect_shows_cards_side_by_side_with_their_code(clscope):
    words = ["-d", "hd4870", "-d", "hd7970", "-D", "TILE=8", clscope.source / "examples/matmul.cl"]
    text = clscope("inspect", "--asm", *words).stdout
    assert ["a_tile", "vram", "lds"] in [line.split() for line in text.splitlines()]
    assert ["x", "y", "z", "w", "t"] in [line.split() for line in text.splitlines()]
    assert "s_barrier" in text and "; 16    c[row * n + column] = sum;" in text
    assert max(map(len, text.splitlines())) <= 100
    assert [
        each["resources"]["lds_bytes"] for each in clscope.json("inspect", *words)["kernels"]
    ] == [0, 512]


def test_inspect_names_the_line_of_a_syntax_error(clscope):
    path = clscope.write("my kernel.cl", "\ufeff__kernel void k() {\r\n  int x = ;\r\n}")
    assert "my kernel.cl:2:" in clscope("inspect", path, status=2).stderr


def test_devices_lists_searches_and_compares(clscope):
    assert len(clscope.json("devices")["devices"]) == 210
    (card,) = clscope.json("devices", "HD", "5870")["devices"]
    assert (card["cl_device_name"], card["compute_units"], card["fp32_gflops"]) == (
        "Cypress",
        20,
        2720,
    )
    rows = list(csv.DictReader(io.StringIO(clscope("devices", "gfx1010", "--csv").stdout)))
    assert "Radeon RX 5700 XT" in [row["product"] for row in rows]
    assert ["Compute", "units", "10", "20"] in [
        line.split() for line in clscope("devices", "hd4890", "hd5870").stdout.splitlines()
    ]
    resolved = clscope.write(
        "card.toml", clscope("devices", "hd5870", "--set", "lds.banks=16", "--toml").stdout
    )
    assert clscope.json("devices", "-d", resolved)["devices"][0]["keys"]["lds.banks"] == 16


def test_saved_results_render_as_they_did(clscope):
    first = clscope("run", "--json", "a.json", "--trace", "a.trace", clscope.scale())
    again = clscope("report", "a.json", "--json", "b.json", "--trace", "b.trace")
    assert again.stdout == first.stdout
    for kind in ("json", "trace"):
        assert (clscope.folder / f"a.{kind}").read_text() == (
            clscope.folder / f"b.{kind}"
        ).read_text()


def test_results_of_schema_1_give_this_report(clscope):
    samples = clscope.source / "tests/cli/samples"
    assert (
        clscope("report", samples / "schema1.json").stdout == (samples / "schema1.txt").read_text()
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"schema": 1,\n"launches": [', "bad.json:2"),
        ("[" * 100000, "bad.json:1"),
        ("[]", "not written by clscope"),
        ('{"schema": 2, "command": "run"}', "schema 2"),
        ('{"schema": 1, "command": "run", "launches": [{"kernel_index": 3}]}', "damaged"),
    ],
    ids=range(5),
)
def test_damaged_results_are_refused(clscope, text, message):
    assert message in clscope("report", clscope.write("bad.json", text), status=2).stderr


def test_the_traces_counters_add_up_when_launches_overlap(clscope):
    results = clscope.json("run", clscope.scale())
    launch = next(each for each in results["timeline"] if "rates" in each)
    spans = [(2000, 3000, 0.2), (1000, 4000, 0.1), (4000, 5000, 8)]
    results["timeline"] = [
        launch | {"id": start, "start_ns": start, "end_ns": end, "rates": {"waves per CU": rate}}
        for start, end, rate in spans
    ]
    clscope("report", clscope.write("overlap.json", json.dumps(results)), "--trace", "t.json")
    events = json.loads((clscope.folder / "t.json").read_text())["traceEvents"]
    counter = [(each["ts"], each["args"]["value"]) for each in events if each["ph"] == "C"]
    assert counter == [(1, 0.1), (2, 0.3), (3, 0.1), (4, 8), (5, 0)]


def test_the_trace_has_tracks_dependences_and_counters(clscope):
    clscope("run", "--trace", "t.json", clscope.scale())
    events = json.loads((clscope.folder / "t.json").read_text())["traceEvents"]
    tracks = {each["args"]["name"]: each["tid"] for each in events if each["name"] == "thread_name"}
    assert tracks["queue 0"] < tracks["DMA 0"] < tracks["compute"] < tracks["compute unit 00"]
    assert {"X", "s", "f", "C"} <= {each["ph"] for each in events}


def test_a_damaged_cache_is_rebuilt_and_an_edited_header_is_seen(clscope):
    path = clscope.scale(
        ("code = '''\n", "code = '''\n#include \"extra.h\"\n"), ("= factor *", "= EXTRA + factor *")
    )
    clscope.write("extra.h", "#define EXTRA 0")
    clscope("run", "--cache", "cache", path)
    entries = {entry: entry.read_bytes() for entry in (clscope.folder / "cache").iterdir()}
    assert len(entries) == 2  # One for the source, and one for the binary that holds the header.
    for ending in (b"", bytes(200 * [255])):
        for entry, whole in entries.items():
            entry.write_bytes(whole[:-200] + ending)
        clscope("run", "--cache", "cache", path)
        assert {entry: entry.read_bytes() for entry in entries} == entries
    clscope.write("extra.h", "#define EXTRA 1")
    clscope("run", "--cache", "cache", path, status=1)
    clscope("run", "--cache", "/dev/null/unwritable", clscope.scale())


def test_check_finds_a_race_and_changes_no_cycles(clscope):
    plain = clscope.json("run", clscope.scale())["launches"][0]
    checked = clscope.json("run", "--check", clscope.scale())["launches"][0]
    assert (checked["cycles"], checked["variables"]) == (plain["cycles"], plain["variables"])
    racy = clscope.scale(
        ("get_global_id(0) + SHIFT", "0"), (", expect = { range = { step = 2 } }", "")
    )
    clscope("run", racy)
    (error,) = clscope.json("run", "--check", racy, status=3)["errors"]
    assert (error["kind"], error["line"]) == ("race", 2)


def test_an_inconsistency_is_shown_as_a_warning(clscope):
    run = clscope.json("run", clscope.scale())
    run["summary"][0]["example"]["inconsistencies"] = ["A planted fault."]
    saved = clscope.write("planted.json", json.dumps(run))
    with clscope.start("report", saved) as process:
        words = " ".join(process.communicate()[0].split())
    assert "warning: clscope's model contradicts itself" in words
    assert "A planted fault." in words
