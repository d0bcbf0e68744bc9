"""The text report of a run, as a user reads it."""

import contextlib
import json
import os
import pty
import re
import subprocess

import pytest

PROGRAM = """
SOURCE = '''
kernel void copy(global float* a) { /* \\x1b[31m */ a[get_global_id(0) * STRIDE] += 1; }
kernel void turn(global float* a, local float* tile) {
  tile[get_local_id(0)] = a[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  a[get_global_id(0)] = tile[63 - get_local_id(0)];
}'''
data = buffer(np.zeros(1 << 16, np.float32))
for stride in 1, 16:
    program = cl.Program(context, SOURCE).build(f"-DSAME=1 -DSTRIDE={stride}", cache_dir=False)
    program.copy(queue, (4096,), (64,), data)
program.turn(queue, (4096,), (64,), data, cl.LocalMemory(32768))
queue.finish()
"""
OWN_TIMINGS = "The program's own timings are not the card's"


def headlines(text):
    return re.findall(r"^(\S.*) on Radeon HD 7970:", text, re.M)


def on_terminal(clscope, *words, **variables):
    ours, theirs = pty.openpty()
    environment = clscope.environment | {"TERM": "xterm", "NO_COLOR": ""} | variables
    command = [clscope.command, *map(str, words)]
    with subprocess.Popen(command, cwd=clscope.folder, env=environment, stdout=theirs) as process:
        os.close(theirs)
        text = b""
        with contextlib.suppress(OSError):  # Reading fails once the other end is closed.
            while chunk := os.read(ours, 65536):
                text += chunk
    os.close(ours)
    assert process.returncode == 0
    return text.decode().replace("\r\n", "\n")


def test_a_programs_report(clscope):
    words = ["run", "-d", "hd7970", "--json", "r.json", *clscope.program(PROGRAM)]
    text = clscope(*words).stderr
    assert text == clscope("report", "r.json").stdout
    assert headlines(text)[0] == "3 launches of 3 kernels"
    assert sorted(headlines(text)[1:]) == ["copy [STRIDE=16]", "copy [STRIDE=1]", "turn"]
    assert text.index("(idle)") < text.index("Bound by   ")
    assert text.count(OWN_TIMINGS) == 1 and "--host-clock simulated" in text
    assert max(map(len, text.splitlines())) <= 100

    turn = clscope("report", "--kernel", "turn", "r.json").stdout
    launches = json.loads((clscope.folder / "r.json").read_text())["launches"]
    assert headlines(turn) == ["turn"] and "32,768 bytes of LDS" in turn
    achieved = re.search(r"2 of 40 waves per CU, limited by lds; ([\d.]+) achieved", turn)
    assert float(achieved[1]) == pytest.approx(launches[-1]["mean_waves_per_cu"], abs=0.051)
    assert "copy [STRIDE=16]" in clscope("compare", "r.json", "r.json").stdout

    coloured = on_terminal(clscope, "report", "r.json")
    assert coloured != text and re.sub(r"\x1b\[\d+m", "", coloured) == text
    assert "\x1b" not in text and "?[31m" in text
    assert on_terminal(clscope, "report", "r.json", NO_COLOR="1") == text
    assert on_terminal(clscope, "report", "r.json", TERM="dumb") == text

    assert "Did you mean 'turn'?" in clscope("report", "-k", "tunr", "r.json", status=2).stderr
    assert (
        "They have: copy, turn." in clscope("report", "-k", "multiply", "r.json", status=2).stderr
    )


def test_run_chooses_kernels_for_the_text_and_the_page_and_keeps_all_in_json(clscope):
    options = ["-d", "hd7970", "-k", "copy", "--html", "r.html", "--json", "r.json"]
    text = clscope("run", *options, "--host-clock=simulated", *clscope.program(PROGRAM)).stderr
    assert sorted(headlines(text)[1:]) == ["copy [STRIDE=16]", "copy [STRIDE=1]"]
    assert OWN_TIMINGS not in text
    assert (clscope.folder / "r.html").read_text().count('"example":{') == 2
    assert len(json.loads((clscope.folder / "r.json").read_text())["summary"]) == 3


def test_a_run_with_an_unknown_kernel_is_still_reported(clscope):
    done = clscope("run", "--kernel", "scael", clscope.scale(), status=2)
    assert done.stdout.startswith("scale on ") and "Did you mean 'scale'?" in done.stderr


def test_only_a_timed_program_is_told_of_its_clock(clscope):
    assert OWN_TIMINGS not in clscope("run", clscope.scale()).stdout
    fast = clscope("run", "--mode", "fast", *clscope.program(PROGRAM)).stderr
    assert "not timed" in fast and OWN_TIMINGS not in fast


@pytest.mark.parametrize("card", ["hd5870", "hd7970"])
def test_a_small_kernel_fits_a_screen_and_full_has_the_rest(clscope, card):
    path = clscope.source / "examples/course/banks.toml"
    results = clscope.json("run", "-d", card, "-D", "PAD=0", path)
    brief, full = (clscope("report", *more, "results.json").stdout for more in ([], ["--full"]))
    assert len(brief.splitlines()) <= 40
    assert brief.index("Speedup  Finding") < brief.index("Mostly") < brief.index("Home ")
    assert "Reads served by" in full and "Reads served by" not in brief
    homes, table = " ".join(brief[brief.index("Home ") :].split()), " ".join(full.split())
    for variable in results["kernels"][0]["variables"]:
        assert re.search(rf"\b{variable['name']}\b", homes)
        assert variable["why"] in table
        reason = variable["why"].split(";")[0]
        assert reason.startswith("rewritten as") or homes.count(": " + reason) == 1


def test_many_variables_are_brief_but_a_spill_keeps_its_reason(clscope):
    names = [f"value{index}" for index in range(300)]
    code = "kernel void k(global volatile float* x) { int i = get_global_id(0);\n"
    code += "".join(f"float {name} = x[i + {index}];\n" for index, name in enumerate(names))
    code += "".join(f"x[i] = {name};\n" for name in names) + "}"
    launch = f"code = '''{code}'''\nglobal = 64\n[buffers]\nx = {{ count = 400 }}"
    text = clscope("run", "-d", "hd7970", "--no-trials", clscope.write("k.toml", launch)).stdout
    assert len(text.splitlines()) <= 45
    assert " ".join(text.split()).count("the registers ran out") == 1
    assert re.search(r"vector-register +i, value.* and \d+\s+more", text)
