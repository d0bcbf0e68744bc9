"""Hosts that close descriptors, fork, or go on working while they exit."""

import json
import subprocess

import pytest

LAUNCH = """
import ctypes, os, sys
libc = ctypes.CDLL(None)
add = kernel('kernel void add(global int* x) { x[0] += 1; }')
data = buffer(np.zeros(1, np.int32))
def launch(count):
    for _ in range(count):
        add(queue, (1,), None, data)
    total = np.zeros(1, np.int32)
    cl.enqueue_copy(queue, total, data)
    return total[0]
"""


def run_directly(clscope, words, **variables):
    """Runs a program with the driver loaded, and without the clscope command."""
    variables |= {"OCL_ICD_VENDORS": str(clscope.build / "icd/clscope.icd")}
    return subprocess.run(
        words[1:],
        cwd=clscope.folder,
        env=clscope.environment | variables,
        check=True,
        stdout=subprocess.PIPE,
        text=True,
        timeout=300,
    )


@pytest.fixture(params=["under the command", "loaded directly"])
def record(request, clscope):
    """Runs a program, and gives its results and what it printed."""

    def run(words):
        if request.param == "under the command":
            done = clscope("run", "-q", "--json", "r.json", "--trace", "t.json", *words)
        else:
            done = run_directly(
                clscope, words, CLSCOPE_QUIET="1", CLSCOPE_JSON="r.json", CLSCOPE_TRACE="t.json"
            )
        results = json.loads((clscope.folder / "r.json").read_text())
        trace = json.loads((clscope.folder / "t.json").read_text())["traceEvents"]
        assert sum(each.get("args", {}).get("cycles", 0) for each in trace) == results["cycles"]
        assert len(results["timeline"]) == results["command_count"]
        assert list(clscope.folder.glob("*.part")) == []
        return results, done.stdout

    return run


def test_files_that_take_the_drivers_descriptors_stay_the_hosts(clscope, record):
    # So many launches that part of the timeline has gone to a temporary file.
    body = """
launch(4000)
os.closerange(3, 300)
mine = [os.open('mine', os.O_WRONLY | os.O_CREAT) for _ in range(297)]
launch(4000)
for each in mine:
    os.write(each, b'')
"""
    results, _ = record(clscope.program(LAUNCH + body))
    assert len(results["launches"]) == 8000
    assert (clscope.folder / "mine").read_bytes() == b""


def test_files_that_take_the_standard_streams_stay_the_hosts(clscope):
    body = """
os.closerange(1, 3)
mine = [os.open('mine', os.O_WRONLY | os.O_CREAT) for _ in range(2)]
kernel('kernel void k(global int* x) { printf("lost"); x[9] = 1; }')(queue, (1,), None, data).wait()
"""
    run_directly(clscope, clscope.program(LAUNCH + body), CLSCOPE_JSON="r.json")
    assert len(json.loads((clscope.folder / "r.json").read_text())["errors"]) == 1
    assert (clscope.folder / "mine").read_bytes() == b""


def test_a_child_that_only_exits_leaves_the_results_whole(clscope, record):
    body = "launch(3)\nif os.fork() == 0: libc.exit(0)\nos.wait()\nlaunch(3)"
    assert len(record(clscope.program(LAUNCH + body))[0]["launches"]) == 6


def test_a_launch_that_a_child_inherits_is_recorded_and_printed_once(clscope, record):
    body = """
kernel('kernel void say(global int* x) { printf("once"); x[0] = 7; }')(queue, (1,), None, data)
if os.fork() == 0:
    libc.exit(0 if launch(0) == 7 else 1)
assert os.wait()[1] == 0 and launch(1) == 8
"""
    results, printed = record(clscope.program(LAUNCH + body))
    assert [each["kernel"] for each in results["launches"]] == ["say", "add"]
    assert printed == "once"


@pytest.mark.parametrize(("in_parent", "recorded"), [(2, 2), (0, 5)])
def test_a_child_writes_the_reports_only_if_its_parent_has_none(clscope, in_parent, recorded):
    body = f"""
parent_ends, held_by_parent = os.pipe()
if os.fork() == 0:
    os.close(held_by_parent)
    launch(5)
    os.read(parent_ends, 1)
elif {in_parent}:
    launch({in_parent})
"""
    run_directly(clscope, clscope.program(LAUNCH + body), CLSCOPE_JSON="r.json", CLSCOPE_QUIET="1")
    assert len(json.loads((clscope.folder / "r.json").read_text())["launches"]) == recorded


def test_a_launch_in_an_exit_handler_is_recorded(clscope, record):
    words = clscope.program(LAUNCH + "launch(1)\nlibc.exit(0)")
    # A handler that is registered before the driver is loaded runs after any of the driver's.
    first = """import ctypes
handler = ctypes.CFUNCTYPE(None)(lambda: print(launch(1), flush=True))
ctypes.CDLL(None).on_exit(handler, None)
"""
    words[-1].write_text(first + words[-1].read_text())
    results, printed = record(words)
    assert (len(results["launches"]), printed) == (2, "2\n")


def test_a_process_ends_with_the_last_of_its_own_threads(clscope):
    body = """
many = kernel('kernel void k(global int* x) { x[get_global_id(0)] = 1; }')
many(queue, (1 << 20,), None, buffer(np.zeros(1 << 20, np.int32))).wait()
libc.pthread_exit(None)
"""
    variables = {"CLSCOPE_JSON": "r.json", "CLSCOPE_MODE": "fast", "CLSCOPE_THREADS": "3"}
    run_directly(clscope, clscope.program(LAUNCH + body), OPENBLAS_NUM_THREADS="1", **variables)
    assert len(json.loads((clscope.folder / "r.json").read_text())["launches"]) == 1


def test_a_launch_that_is_stopped_fails_the_blocking_read_behind_it(clscope):
    body = """
spin = kernel('kernel void spin(volatile global int* x) { for (;;) ++x[0]; }')
spin(queue, (1,), None, data)
try:
    launch(1)
except cl.Error as error:
    print(error.code)
"""
    words = clscope.program(LAUNCH + body)
    assert clscope("run", "--time-limit", "0.2", *words, status=3).stdout == "-14\n"
