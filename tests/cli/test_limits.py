"""Input past the stated limits, and a host that runs short of something."""

import os
import resource
import select
import signal
import subprocess
import time
from pathlib import Path

import pytest

DOUBLING_MACROS = "#define A0 ;\n" + "".join(f"#define A{n + 1} A{n} A{n}\n" for n in range(40))
DOUBLING_CALLS = "void f0(global int* x) { ++x[*x]; }\n" + "".join(
    f"void f{n + 1}(global int* x) {{ f{n}(x); f{n}(x + 1); }}\n" for n in range(40)
)
SLOW_TO_COMPILE = DOUBLING_CALLS + "kernel void k(global int* x) { f17(x); }"


def kernel(body):
    return f"kernel void k(global int* x) {{ {body} }}"


def launch_file(clscope, body, items):
    text = f"code = '''{kernel(body)}'''\nglobal = {items}\ngroup = 256\n"
    return clscope.write(
        "k.toml", text + f"[buffers]\nx = {{ type = 'int', count = {items}, fill = 3 }}\n"
    )


def limited(clscope, limit, size, *words):
    def restrict():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(limit, (size, size))

    return subprocess.run(
        [clscope.command, *map(str, words)],
        cwd=clscope.folder,
        env=clscope.environment,
        preexec_fn=restrict,
        capture_output=True,
        text=True,
        check=False,
    )


def helper_of(process):
    while process.poll() is None:
        for children in Path(f"/proc/{process.pid}/task").glob("*/children"):
            for child in children.read_text().split():
                if Path(f"/proc/{child}/comm").read_text() == "clscope-compile\n":
                    return int(child)
        time.sleep(0.01)
    raise AssertionError(process.stderr.read())


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (kernel("*x = " + "(" * 5000 + "1" + ")" * 5000 + ";"), "bracket nesting level exceeded"),
        (kernel("if (*x)" * 20000 + ";"), "statements nest over 4096 deep"),
        (kernel("*x = " + "-~" * 2000000 + "*x;"), "this expression nests too deeply"),
        (DOUBLING_MACROS + kernel("A40"), "k.cl:42:32: error: the source expands to over"),
        (DOUBLING_CALLS + kernel("f40(x);"), "k.cl:42: error: kernel 'k' has over"),
        (kernel("int a[1000000]; a[*x] = 1; *x = a[x[1]];"), "exceeds limit"),
        ('#include "k.cl"', "nested too deeply"),
    ],
    ids=["brackets", "statements", "operators", "macros", "calls", "private", "includes"],
)
def test_a_source_past_a_limit_is_refused(clscope, source, message):
    assert message in clscope("inspect", clscope.write("k.cl", source), status=2).stderr


def test_a_source_at_the_limit_of_nesting_builds(clscope):
    source = kernel("if (0) {} else " * 4096 + "*x = 1;")
    assert clscope.json("inspect", clscope.write("k.cl", source))["kernels"][0]["kernel"] == "k"


def test_a_killed_compiler_is_a_build_error(clscope):
    with clscope.start("inspect", clscope.write("k.cl", SLOW_TO_COMPILE)) as process:
        os.kill(helper_of(process), signal.SIGKILL)
        assert "the compiler died of signal 9" in process.stderr.read()
        assert process.wait() == 2


def test_the_compiler_does_not_outlive_the_program(clscope):
    with clscope.start("inspect", clscope.write("k.cl", SLOW_TO_COMPILE)) as process:
        helper = os.pidfd_open(helper_of(process))
        time.sleep(0.2)
        process.kill()
    assert select.select([helper], [], [], 30)[0] == [helper]


def test_private_arrays_that_the_host_cannot_hold_are_refused(clscope):
    body = "int a[20000]; a[x[0]] = 1; x[get_global_id(0)] = a[x[1]] + 2;"
    path = launch_file(clscope, body, 1 << 16)
    timed = limited(clscope, resource.RLIMIT_AS, 4 << 30, "run", path)
    assert timed.returncode == 2
    assert "80000 bytes of private arrays" in timed.stderr and "--mode fast" in timed.stderr
    fast = limited(clscope, resource.RLIMIT_AS, 4 << 30, "run", "--mode=fast", "--threads=2", path)
    assert fast.returncode == 0, fast.stderr


def test_a_check_that_runs_out_of_memory_says_so_and_keeps_the_results(clscope):
    path = launch_file(clscope, "++x[get_global_id(0)];", 1 << 25)
    path.write_text(path.read_text().replace("fill = 3", "fill = 3, expect = 4"))
    words = ["run", "--check", "--mode=fast", "--threads=1", path]
    done = limited(clscope, resource.RLIMIT_AS, 2 << 30, *words)
    assert done.returncode == 0, done.stderr
    assert "only the first groups of kernel 'k' were checked" in done.stderr


def test_a_buffer_that_the_host_cannot_hold_is_refused(clscope):
    done = limited(clscope, resource.RLIMIT_AS, 2 << 30, "run", launch_file(clscope, "", 1 << 30))
    assert done.returncode == 2
    assert "host" in done.stderr


@pytest.mark.parametrize("option", ["--json", "--html", "--trace"])
def test_a_disk_that_fills_up_keeps_the_earlier_output(clscope, option):
    path = clscope.scale()
    clscope("run", option, "out", path)
    earlier = (clscope.folder / "out").read_bytes()
    done = limited(clscope, resource.RLIMIT_FSIZE, len(earlier) - 10, "run", option, "out", path)
    assert done.returncode == 2
    assert "File too large" in done.stderr
    assert (clscope.folder / "out").read_bytes() == earlier
    assert sorted(each.name for each in clscope.folder.iterdir()) == ["out", "scale.toml"]


def test_a_cache_that_cannot_be_written_only_costs_time(clscope):
    assert clscope.json("run", "--cache", "/proc/clscope", clscope.scale())["errors"] == []
