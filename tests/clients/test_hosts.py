"""Host programs that drivers trip over: what they load, how they end, and what they set."""

import json
import os
import pty
import signal
import subprocess

import pytest

ADD = """
add = kernel('kernel void add(global int* x) { x[get_global_id(0)] += 2; }')
def check():
    x = np.arange(64, dtype=np.int32)
    add(queue, (64,), None, on_card := buffer(x))
    cl.enqueue_copy(queue, x, on_card)
    assert (x == np.arange(2, 66)).all()
"""
ENDLESS = """
spin = kernel('kernel void spin(volatile global uint* x) { for (;;) ++x[get_global_id(0)]; }')
running = spin(queue, (64,), None, buffer(np.zeros(64, np.uint32)))
"""


def test_another_llvm_works_beside_the_driver(clscope):
    body = """
both = [cl.Context(platform.get_devices()) for platform in cl.get_platforms()]
assert len(both) == 2
for context in both * 2:
    queue = cl.CommandQueue(context)
    exec(ADD + 'check()')
assert 'libLLVM' in open('/proc/self/maps').read()
"""
    _, *words = clscope.program(f"ADD = {ADD!r}\n{body}")
    clscope.write("clscope.icd", (clscope.build / "icd/clscope.icd").read_text())
    (clscope.folder / "pocl.icd").symlink_to("/etc/OpenCL/vendors/pocl.icd")
    variables = {"OCL_ICD_VENDORS": f"{clscope.folder}/", "CLSCOPE_CACHE": "off"}
    subprocess.run(words, env=clscope.environment | variables, check=True)


@pytest.mark.parametrize("mode", ["timed", "fast"])
def test_a_program_may_exit_with_live_objects_and_a_running_kernel(clscope, mode):
    body = ENDLESS + "running.set_callback(0, print); queue.flush()\n"
    body += "import ctypes, time; time.sleep(0.3); ctypes.CDLL(None).exit(7)"
    clscope("run", "--mode", mode, *clscope.program(body), status=7)


@pytest.mark.parametrize(
    "habit",
    [
        "signal.signal(signal.SIGCHLD, signal.SIG_IGN)",
        "signal.signal(signal.SIGALRM, lambda *_: 0); signal.setitimer(0, 0.001, 0.001)",
        "os.close(0); os.close(1); os.close(2)",
        "os.mkdir('gone'); os.chdir('gone'); os.rmdir('../gone')",
        "os.environ.clear()",
    ],
)
def test_a_hosts_habits_do_not_disturb_the_driver(clscope, habit):
    body = f"import os, signal\n{habit}\n{ADD}check()\nsignal.setitimer(0, 0)"
    assert len(clscope.json("run", "--cache", "off", *clscope.program(body))["launches"]) == 1


def test_a_thread_with_a_small_stack_can_use_the_driver(clscope):
    body = f"import threading\nthreading.stack_size(128 << 10)\n{ADD}"
    body += "threading.Thread(target=lambda: (check(), print('right'))).start()"
    assert clscope("run", "--check", *clscope.program(body)).stdout == "right\n"


def test_quoted_options_and_paths_with_spaces(clscope):
    (clscope.folder / "my headers").mkdir()
    clscope.write("my headers/a b.h", "#define FIRST 4")
    body = """
source = '#include "a b.h"\\nkernel void k() { printf("%d %s\\\\n", FIRST + SECOND, WORDS); }'
options = '''-I "my headers" -D 'SECOND=(1 + 2)' "-DWORDS=\\\\"and more\\\\""'''
program = cl._cl._Program(context, source)
program._build(options.encode(), None)
cl.Kernel(program, 'k')(queue, (1,), None).wait()
"""
    assert clscope("run", "-q", *clscope.program(body)).stdout == "7 and more\n"


@pytest.mark.parametrize("card", ["hd5870", "hd7970"])
def test_amds_own_printf_and_doubles(clscope, card):
    body = """kernel('''#pragma OPENCL EXTENSION cl_amd_printf : enable
#pragma OPENCL EXTENSION cl_amd_fp64 : enable
kernel void k(double x) { printf("%.12f", x / 3); }''')(queue, (1,), None, np.float64(1)).wait()"""
    assert clscope("run", "-q", "-d", card, *clscope.program(body)).stdout == "0.333333333333"


def test_a_long_launch_shows_progress_and_an_interrupt_ends_it(clscope):
    body = f"import signal; signal.signal(2, signal.default_int_handler){ADD}check(){ENDLESS}"
    body += "try: running.wait()\nfinally: print('ending')"
    words = [clscope.command, "run", "--json", "r.json", *clscope.program(body)]
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        words, cwd=clscope.folder, env=clscope.environment, stderr=terminal
    ) as process:
        os.close(terminal)
        shown = b""
        while b"simulating spin" not in shown:
            shown += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
        try:
            while os.read(screen, 1000):
                pass
        except OSError:  # The terminal's last writer has ended.
            pass
    assert process.returncode == 128 + signal.SIGINT
    results = json.loads((clscope.folder / "r.json").read_text())
    assert results["launches"][0]["kernel"] == "add"
    assert [(each["kind"], each["kernel"]) for each in results["errors"]] == [("stopped", "spin")]
