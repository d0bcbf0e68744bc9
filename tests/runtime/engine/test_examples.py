"""Which launch explains a kernel, and that trying advice on it leaves the program alone."""

import json
import subprocess
import sys

import pytest

GATHER = """
gather = kernel('''kernel void gather(global const int* stride, global float* a, global float* b) {
  float sum = 0;
  for (int i = 0; i < stride[1]; ++i) sum += a[(get_global_id(0) * stride[0] + i * 4099) % 65536];
  b[get_global_id(0)] += sum;
  if (get_global_id(0) == 0) printf("ran\\\\n");
}''')
a, b = buffer(np.ones(65536, np.float32)), buffer(np.zeros(16384, np.float32))
def launch(stride, trips):
    gather(queue, (16384,), (64,), buffer(np.int32([stride, trips])), a, b).wait()
"""


@pytest.mark.parametrize("warm_ups", [1, 30])
def test_the_launches_that_take_the_time_explain_the_kernel(clscope, warm_ups):
    body = f"for _ in range({warm_ups}): launch(1, 1)\nfor _ in range(6): launch(67, 32)"
    results = clscope.json("run", "-d", "hd7970", *clscope.program(GATHER + body))
    (summary,) = results["summary"]
    heavy, *light = summary["classes"]
    assert (heavy["launches"], heavy["has_example"]) == (6, True)
    assert sum(each["launches"] for each in light) == warm_ups
    example = summary["example"]
    assert example["number"] > warm_ups and "details" in example
    assert example["findings"][0]["kind"] == "poor-coalescing"
    assert example["findings"][0]["speedup"] > 2
    assert results["launches"][-1]["findings"] == example["findings"]
    assert not any("speedup" in each for each in results["launches"][0]["findings"])


def test_trials_print_nothing_and_change_no_time(clscope):
    words = clscope.program(GATHER + "launch(67, 16); launch(67, 16)")
    assert clscope("run", *words).stdout == "ran\n" * 2
    tried, untried = (clscope.json("run", *options, *words) for options in ([], ["--no-trials"]))
    assert tried["timeline"] == untried["timeline"]
    assert tried["summary"][0]["example"]["findings"][0]["speedup"] > 1


def test_the_driver_tries_advice_without_the_command(clscope):
    environment = {"OCL_ICD_VENDORS": f"{clscope.build}/icd/", "CLSCOPE_JSON": "alone.json"}
    words = clscope.program(GATHER + "launch(67, 16)")
    subprocess.run(words[1:], cwd=clscope.folder, env=clscope.environment | environment, check=True)
    findings = json.loads((clscope.folder / "alone.json").read_text())["launches"][0]["findings"]
    assert findings == clscope.json("run", *words)["launches"][0]["findings"]
    assert findings[0]["speedup"] > 1


@pytest.mark.parametrize(
    "body",
    [
        "launch(67, 16)\nimport os; os._exit(0)",
        "import os; os.environ['TMPDIR'] = '/nowhere'\nlaunch(67, 16)",
    ],
)
def test_findings_stay_as_estimates_where_they_cannot_be_tried(clscope, body):
    findings = clscope.json("run", *clscope.program(GATHER + body))["launches"][0]["findings"]
    assert "poor-coalescing" in [each["kind"] for each in findings]
    assert not any("speedup" in each for each in findings)


def test_a_snapshot_takes_none_of_the_programs_memory(clscope):
    body = """
def resident():
    return int(open("/proc/self/statm").read().split()[1]) * 4096
launch(1, 1)
a = buffer(np.ones(2**26, np.float32))
before = resident()
gather(queue, (32768,), (64,), buffer(np.int32([67, 16])), a, a).wait()
assert resident() - before < 2**26
"""
    example = clscope.json("run", *clscope.program(GATHER + body))["summary"][0]["example"]
    assert example["global_size"] == [32768] and example["findings"][0]["speedup"] > 1


def test_a_kernel_that_waits_for_the_host_is_not_tried(clscope):
    program = clscope.source / "examples/features/ping_pong.py"
    words = ["-d", "a10-7850k", "--json", "run.json", "--", sys.executable, program]
    with clscope.start("run", *words) as process:
        assert "5 answers" in process.communicate(timeout=120)[0]
    (launch,) = json.loads((clscope.folder / "run.json").read_text())["launches"]
    assert launch["completed"] and not any("speedup" in each for each in launch["findings"])
