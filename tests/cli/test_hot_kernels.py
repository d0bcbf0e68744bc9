"""Host code as a user meets it. tests/sim/exec compares it with the interpreter."""

import platform

import pytest

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="host code is x86-64's")


def test_a_kernel_is_compiled_once_for_each_shape_and_a_short_one_never(clscope):
    def entries_after(*options):
        run = clscope("run", "--mode", "fast", "--cache", "cache", *options, clscope.scale())
        assert "interpreted" not in run.stderr
        return {path.name: path.stat().st_ino for path in (clscope.folder / "cache").iterdir()}

    program = entries_after()
    assert entries_after("--host-code", "never") == program
    compiled = entries_after("--host-code", "always")
    assert len(compiled) == len(program) + 1
    assert entries_after("--host-code", "always") == compiled
    assert len(entries_after("--host-code", "always", "--group", "128")) == len(program) + 2


def test_an_error_keeps_its_line_and_work_item(clscope):
    options = ["--mode", "fast", "-D", "SHIFT=37", clscope.scale()]
    never, always = (
        clscope.json("run", "--host-code", use, *options, status=3)["errors"]
        for use in ("never", "always")
    )
    assert "by work-item (4059, 0, 0)" in always[0]["message"]
    assert (always[0]["line"], always[0]["count"]) == (2, 37)
    assert [each["message"] for each in always] == [each["message"] for each in never]


def test_a_sampled_launch_has_the_same_cycles_and_counters(clscope):
    options = ["--no-trials", "-D", "N=8388608", clscope.scale()]
    never, always = (
        clscope.json("run", "--host-code", use, *options)["launches"][0]
        for use in ("never", "always")
    )
    assert always["simulated_fraction"] < 1
    assert (always["cycles"], always["counters"]) == (never["cycles"], never["counters"])


def test_the_interpreter_serves_where_memory_cannot_be_made_executable(clscope):
    program = """
import ctypes, sys
k = kernel("kernel void k(global int* out) { out[get_global_id(0)] = 3 * get_global_id(0); }")
PR_SET_MDWE, REFUSE_EXEC_GAIN = 65, 1
if ctypes.CDLL(None).prctl(PR_SET_MDWE, REFUSE_EXEC_GAIN, 0, 0, 0) != 0:
    print("no MDWE")
    sys.exit()
out = np.zeros(256, np.int32)
on_card = buffer(out)
k(queue, out.shape, None, on_card)
cl.enqueue_copy(queue, out, on_card)
print(out.sum())
"""
    options = ["-q", "--mode", "fast", "--host-code", "always"]
    run = clscope("run", *options, *clscope.program(program))
    if run.stdout == "no MDWE\n":
        pytest.skip("Linux before 6.3 cannot forbid executable memory")
    assert run.stdout == f"{3 * 255 * 128}\n"
    assert "kernel 'k' is interpreted: cannot make memory executable" in run.stderr


def test_a_wrong_value_names_the_choices(clscope):
    run = clscope("run", "--host-code", "sometimes", clscope.scale(), status=2)
    assert "must be hot, always or never" in run.stderr
