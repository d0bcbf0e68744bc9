"""Editing a capture, --replace, --time-only, and captures of shared virtual memory."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

ADD = """#include "step.h"
__kernel void add(__global int* p, int n) { p[get_global_id(0)] += STEP * n; }
__kernel void clear(__global int* p) { p[get_global_id(0)] = 0; }
"""

RUN_ADD = """
numbers = np.arange(4, dtype=np.int32)
data = buffer(numbers)
program.add(queue, (4,), None, data, np.int32(1))
cl.enqueue_copy(queue, numbers, data)
print(*numbers)
"""
BUILD = 'program = cl.Program(context, open("add.cl").read()).build("-I inc", cache_dir=False)'


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


@pytest.fixture
def add(clscope):
    """The words that run a program whose kernel adds STEP, which a header defines as 3."""
    (clscope.folder / "inc").mkdir()
    clscope.write("inc/step.h", "#ifndef STEP\n#define STEP 3\n#endif\n")
    clscope.write("add.cl", ADD)
    return clscope.program(BUILD + RUN_ADD)


def replay(clscope, launch, *options):
    """What the first buffer holds after a replay that no longer gives the captured results."""
    changed = launch.with_name("changed.toml")
    changed.write_text(launch.read_text().replace("expect =", 'save = "out.bin"\n# '))
    clscope("run", "-q", *options, changed)
    return np.fromfile(launch.with_name("out.bin"), np.int32).tolist()


def test_edits_to_a_captures_source_header_and_options_change_the_replay(clscope, add):
    clscope("run", "-q", "--capture", "c", *add)
    shutil.rmtree(clscope.folder / "inc")
    folder = (clscope.folder / "c/add-1").rename(clscope.folder / "moved")
    launch = folder / "launch.toml"
    clscope("run", "-q", launch)
    edit(folder / "step.h", "STEP 3", "STEP 5")
    assert replay(clscope, launch) == [5, 6, 7, 8]
    edit(folder / "source.cl", "+=", "-=")
    assert replay(clscope, launch) == [-5, -4, -3, -2]
    edit(launch, 'options = "', 'options = "-D STEP=1 ')
    assert replay(clscope, launch) == [-1, 0, 1, 2]
    edit(folder / "step.h", "#endif", "#endif\ngarbage;")
    assert f"{folder}/step.h:4:1: error" in clscope("run", launch, status=2).stderr


def test_headers_of_one_name_stay_apart_in_a_capture(clscope, add):
    clscope.write("step.h", '#include "inc/more.h"\n#define STEP (10 * MORE)\n')
    clscope.write("inc/more.h", '#include "step.h"\n')
    clscope.write("inc/step.h", "#define MORE 2\n")
    assert clscope("run", "-q", "--capture", "c", *add).stdout == "20 21 22 23\n"
    (inner,) = (p for p in clscope.folder.glob("c/**/step.h") if "MORE 2" in p.read_text())
    edit(inner, "2", "4")
    assert replay(clscope, clscope.folder / "c/add-1/launch.toml") == [40, 41, 42, 43]


LINKED = """
def compiled(text, options):
    header = cl.Program(context, "#define BASE 100\\nint step_of(int n);")
    unit = cl.Program(context, '#include "lib/step.h"\\n' + text)
    return unit.compile(options, headers=[("lib/step.h", header)])
units = [
    compiled("int step_of(int n) { return BASE + n * MORE; }", "-D MORE=7"),
    compiled("kernel void add(global int* p, int n) { p[get_global_id(0)] += step_of(n); }", ""),
]
program = cl.link_program(context, units)
"""
FROM_ITS_BINARY = "\nprogram = cl.Program(context, context.devices, program.binaries).build()\n"


@pytest.mark.parametrize("then", ["", FROM_ITS_BINARY], ids=["linked", "binary"])
def test_linked_sources_and_their_headers_are_captured_as_text(clscope, then):
    clscope("run", "-q", "--capture", "c", *clscope.program(LINKED + then + RUN_ADD))
    folder = clscope.folder / "c/add-1"
    launch = folder / "launch.toml"
    clscope("run", "-q", launch)
    assert "kernel void add" in (folder / "source.cl").read_text()
    edit(folder / "step.h", "100", "200")
    edit(folder / "linked-1.cl", "BASE +", "BASE -")
    edit(launch, "MORE=7", "MORE=9")
    assert replay(clscope, launch) == [191, 192, 193, 194]
    assert clscope.json("inspect", launch)["kernels"][0]["kernel"] == "add"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_replacement_is_built_with_the_programs_options(clscope, add, encoding):
    clscope.write("new.cl", ADD.replace("+=", "-=").replace("\n", "\r\n").encode(encoding))
    done = clscope("run", "-q", "--replace", "add=new.cl", *add)
    assert (done.stdout, done.stderr) == ("-3 -2 -1 0\n", "")


def test_a_captures_edited_source_and_header_serve_as_a_replacement(clscope, add):
    clscope("run", "-q", "--capture", "c", *add)
    edit(clscope.folder / "c/add-1/step.h", "STEP 3", "STEP 5")
    assert clscope("run", "-q", "--replace", "add=c/add-1/source.cl", *add).stdout == "5 6 7 8\n"


def test_a_replacement_applies_to_a_binary_and_stays_out_of_it(clscope, add):
    clscope.write("new.cl", ADD.replace("+=", "-="))
    replace = ["run", "-q", "--replace", "add=new.cl"]
    save = '\nopen("add.bin", "wb").write(program.binaries[0])'
    assert clscope(*replace, *clscope.program(BUILD + save + RUN_ADD)).stdout == "-3 -2 -1 0\n"
    shutil.rmtree(clscope.folder / "inc")
    load = 'program = cl.Program(context, context.devices, [open("add.bin", "rb").read()]).build()'
    words = clscope.program(load + save + RUN_ADD)
    assert clscope(*replace, *words).stdout == "-3 -2 -1 0\n"
    assert clscope("run", "-q", *words).stdout == "3 4 5 6\n"


def test_a_replacement_changes_one_source_of_a_linked_program(clscope):
    clscope.write(
        "new.cl",
        '#include "lib/step.h"\n'
        "kernel void add(global int* p, int n) { p[get_global_id(0)] = step_of(n) + BASE; }",
    )
    words = clscope.program(LINKED + RUN_ADD)
    assert clscope("run", "-q", "--replace", "add=new.cl", *words).stdout == "207 207 207 207\n"


ADD_FILE = """
source = "add.cl"
options = "-I inc"
kernel = "add"
global = 4
args = ["p", 1]
buffers.p = { type = "int", count = 4 }
"""


@pytest.mark.parametrize(
    ("old", "new", "status", "message"),
    [
        ("+=", "+= ;", 2, "new.cl:2:68: error: expected expression"),
        ("int n", "float n", 2, "parameter 1 of kernel 'add' as (int n), but it is (float n) in"),
        ("int n", "int n, int m", 2, "sets 2 parameters of kernel 'add', but it has 3 in"),
        ("void add", "void sum", 2, "new.cl has no kernel 'add'"),
        ("void clear", "void wipe", 0, "cannot create the kernels that it lacks: clear"),
    ],
)
def test_a_replacement_that_does_not_fit_is_explained(clscope, add, old, new, status, message):
    clscope.write("new.cl", ADD.replace(old, new))
    launch = clscope.write("add.toml", ADD_FILE)
    assert message in clscope("run", "-q", "--replace", "add=new.cl", launch, status=status).stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--replace", "add"], "must be KERNEL=FILE.cl"),
        (["--replace", "add=none.cl"], "none.cl: No such file"),
        (["--replace", "add=add.cl", "--replace", "add=b.cl"], "names the kernel 'add' twice"),
        (["--replace", "add=add.cl", "--replace", "clear=inc/step.h"], "are in one source"),
        (["--time-only", "add:3-2"], "is '2', but must be a number from 3"),
        (["--time-only", "add:1:2"], "must be KERNEL, KERNEL:N or KERNEL:N-M"),
        (["--time-only", "add", "--mode", "fast"], "--mode fast times none"),
    ],
)
def test_a_mistake_in_the_options_is_refused(clscope, add, words, message):
    assert message in clscope("run", *words, clscope.write("add.toml", ADD_FILE), status=2).stderr


def test_an_option_that_no_process_matches_is_named(clscope, add):
    clscope.write("add.toml", ADD_FILE)
    options = ["--replace", "ad=add.cl", "--time-only", "add:2", "--time-only", "add:1"]
    for command in ("run", "compare -d hd7970 -d rx5700xt"):
        warnings = clscope(*command.split(), "-q", *options, "add.toml").stderr.splitlines()
        assert len(warnings) == 2
        assert "no program with a kernel 'ad' was built" in warnings[0]
        assert "there was no launch 2 of a kernel 'add'" in warnings[1]

    other = clscope.write(
        "other.py", clscope.program('kernel("kernel void k() {}")')[2].read_text()
    )
    clscope.program(BUILD + RUN_ADD)
    both = ["--", "sh", "-c", f"{sys.executable} {other} && {sys.executable} {add[2]}"]
    assert clscope("run", "-q", "--time-only", "add", *both).stderr == ""


def test_the_driver_names_an_unmatched_option_without_the_command(clscope, add):
    clscope.write("clscope.icd", f"{clscope.build}/lib/clscope/libclscope.so\n")
    variables = {"OCL_ICD_VENDORS": f"{clscope.folder}{os.sep}", "CLSCOPE_TIME_ONLY": "add;sub"}
    done = subprocess.run(
        add[1:],
        cwd=clscope.folder,
        env=clscope.environment | variables,
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stderr.count("did not match") == 1
    assert "no kernel 'sub' was launched" in done.stderr


def test_only_the_chosen_launches_are_timed_and_all_are_computed(clscope, add):
    launch = clscope.write(
        "many.toml",
        """
        source = "add.cl"
        options = "-I inc"
        buffers.p = { type = "int", count = 4, fill = 9, expect = 12 }
        launch = [{ kernel = "clear", global = 4, args = ["p"] },
                  { kernel = "add", global = 4, args = ["p", 1], repeat = 4 }]
        """,
    )

    def timed(*choices):
        options = [word for each in choices for word in ("--time-only", each)]
        run = clscope.json("run", "--html", "r.html", "--trace", "t.json", *options, launch)
        assert all((each["mode"] == "fast") == (not each["cycles"]) for each in run["launches"])
        return [each["mode"] == "timed" for each in run["launches"]]

    assert timed("add:2-3") == [False, False, True, True, False]
    assert timed("clear", "add:4") == [True, False, False, False, True]
    assert timed("add") == [False, True, True, True, True]


# A list whose nodes lie in two allocations. The kernel reaches the second only through pointers,
# and stores a pointer itself.
LIST = """
walk = cl.Program(context, '''
typedef struct Node { __global struct Node* next; long value; } Node;
typedef struct { long unused; __global long* total; } Output;
__kernel void walk(__global Node* first, Output out) {
  __global Node* last = first;
  for (__global Node* node = first; node; node = node->next) *out.total += (last = node)->value;
  last->next = first;
}''').build("-cl-std=CL2.0", cache_dir=False).walk
flags = cl.svm_mem_flags.READ_WRITE | %s
head, tail, total, unused = (cl.svm_empty(context, flags, 4, np.int64) for _ in range(4))
def fill(array, values):
    cl.enqueue_copy(queue, cl.SVM(array), np.array(values, np.int64))
fill(head, [0, 1000, tail.ctypes.data + 16, 1])
fill(tail, [0, 300, tail.ctypes.data, 20])
fill(total, [0, 0, 0, 0])
output = np.array([0, total.ctypes.data + 8], np.int64)
walk(queue, (1,), None, cl.SVM(head[2:]), output).wait()
"""


@pytest.mark.parametrize(
    ("card", "flags", "kind"),
    [
        ("rx5700xt", "0", "coarse"),
        ("rx5700xt", "cl.svm_mem_flags.SVM_FINE_GRAIN_BUFFER", "fine"),
        ("a10-7850k", "cl.svm_mem_flags.SVM_FINE_GRAIN_BUFFER", "fine"),
    ],
)
def test_shared_memory_is_captured_with_the_pointers_in_it(clscope, card, flags, kind):
    clscope("run", "-q", "-d", card, "--capture", "c", *clscope.program(LIST % flags))
    folder = clscope.folder / "c/walk-1"
    launch = folder / "launch.toml"
    assert launch.read_text().count(f'svm = "{kind}"') == 3
    results = [np.fromfile(each, np.int64).tolist() for each in folder.glob("*.result.bin")]
    assert [0, 321, 0, 0] in results
    clscope("run", "-q", "--check", launch)
    edit(folder / "source.cl", "last->next = first", "last->next = last")
    assert "is not as expected" in clscope("run", "-q", launch, status=1).stderr


def test_a_pointer_to_the_hosts_own_memory_is_not_captured(clscope):
    body = """
array = np.zeros(4, np.int32)
kernel("kernel void k(global int* p) { *p = 1; }")(queue, (1,), None, cl.SVM(array)).wait()
"""
    done = clscope("run", "-q", "-d", "a10-7850k", "--capture", "c", *clscope.program(body))
    assert "argument 'p' of 'k' points to the host's own memory" in done.stderr
    assert not (clscope.folder / "c").exists()


@pytest.mark.parametrize(
    ("keys", "card", "message"),
    [
        ("host_address = 4096", "rx5700xt", "only a buffer with 'svm' has a 'host_address'"),
        ('svm = "fine", memory = "host"', "rx5700xt", "leave out 'memory'"),
        ('svm = "fine", host_address = 4096', "rx5700xt", "'out' overlaps another buffer"),
        ('svm = "fine"', "hd5870", "shared virtual memory"),
    ],
)
def test_a_mistake_about_shared_memory_is_refused(clscope, keys, card, message):
    path = clscope.scale(*((f"{name} = {{", f"{name} = {{ {keys},") for name in ("in", "out")))
    assert message in clscope("run", "-d", card, path, status=2).stderr


def test_the_commands_of_an_error_keep_the_replacement(clscope):
    clscope.write("edit.cl", "kernel void k(global int* a) {\n  int far = 99;\n  a[far] = 1;\n}")
    body = (
        "kernel('kernel void k(global int* a) {}')(queue, (1,), None, buffer(np.int32([0]))).wait()"
    )
    words = ["--replace", "k=edit.cl", *clscope.program(body)]
    (error,) = clscope.json("run", *words, status=3)["errors"]
    replacement = f"--replace k={clscope.folder / 'edit.cl'}"
    assert replacement in error["capture_command"] and replacement in error["debug_command"]
    clscope.write("commands", "break 3\nrun\nprint far\n")
    assert "99" in clscope("debug", "--commands", "commands", *words).stdout.split("print far")[1]
