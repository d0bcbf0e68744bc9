"""Sessions of `clscope debug --commands`: programs, kernel errors and random kernels."""

import re

import pytest
from random_sessions import WAVE_SIZES, run_cases


def debug(clscope, commands, *words, **options):
    """Gives what each command printed."""
    script = clscope.write("script", "\n".join(commands))
    output = clscope("debug", "--commands", script, *words, **options).stdout
    return re.split(r"^\(clscope\) .*\n", output, flags=re.MULTILINE)[1:]


def launch_file(clscope, body, options=""):
    return clscope.write(
        "launch.toml",
        f"""code = '''
kernel void k(global int* out) {{
{body}
}}'''
options = "{options}"
global = 256
group = 128
[buffers]
out = {{ type = "int", count = 256 }}""",
    )


def test_random_kernels():
    cards = list(WAVE_SIZES)
    for is_machine in (False, True):
        counts, faults = run_cases([(seed, cards[seed % 3], is_machine) for seed in range(200)])
        assert not faults, "\n".join(faults)
        assert counts["equal"] > max(100_000, counts["unavailable"])


RELAX = """
relax = kernel('''kernel void relax(global uint* x, global uint* total, uint step) {
  uint i = get_global_id(0);
  x[i] = x[i] * 3 + step + i;
  if (i % 4096 == 0)
    atomic_add(total, x[i]);
  if (i == 777777 && step >= 37 && step < 39) printf("step %u\\\\n", step);
}''')
x, total = np.zeros(1 << 20, np.uint32), np.zeros(1, np.uint32)
buffers = [buffer(x), buffer(total)]
for step in range(1, 51):
    relax(queue, x.shape, None, *buffers, np.uint32(step))
for data, each in zip([x, total], buffers):
    cl.enqueue_copy(queue, data, each)
print("result", x.sum(), total[0])
"""


def test_a_late_launch_of_a_program_and_its_results(clscope):
    def x_after(steps):
        return sum((step + 777777) * 3 ** (steps - step) for step in range(1, steps + 1)) % 2**32

    program = clscope.program(RELAX)
    plain = clscope("run", "-q", "--mode=fast", *program).stdout
    commands = ["break 3 launch 37 item 777777", "run", "print x[i]", "watch x[i]", "continue"]
    commands += ["reverse-step", "item 5", "item 777777", "continue", "continue", "delete", "c"]
    said = debug(clscope, commands, *program)
    assert "[launch 37, work-item (777777)" in said[1]
    assert said[2] == f"x[i] = {x_after(36)}\n"
    assert f"{x_after(36)} -> {x_after(37)}" in said[4]
    assert f"{x_after(36)} -> {x_after(37)}" in said[8]
    assert f"{x_after(37)} -> {x_after(38)}" in said[9]
    assert re.findall("^(?:step|result).*\n", "".join(said), re.M) == plain.splitlines(True)


def test_a_line_of_the_host_file_that_holds_the_kernel(clscope):
    program = clscope.program(RELAX)
    line = program[-1].read_text().splitlines().index("    atomic_add(total, x[i]);") + 1
    said = debug(clscope, [f"break program.py:{line} if i > 0", "run", "print i"], *program)
    assert "atomic_add" in said[1]
    assert said[2] == "i = 4096\n"


def test_kernels_of_child_processes(clscope):
    _, *words = clscope.program(RELAX)
    commands = ["break relax launch 50 item 3", "run", "continue", "print step", "continue"]
    said = debug(clscope, commands, "--", "sh", "-c", '"$@" && "$@"', "sh", *words)
    assert said[3] == "step = 50\n"
    assert "".join(said).count("result") == 2


# The body, the options, the message, the line, and an expression with its value there.
ERRORS = [
    ("int j = 2 * get_global_id(0);\nout[0] = 5; out[j] = 1;", [], "out-of-b", 3, "j", 256),
    ("int l = get_local_id(0);\nif (l < 9)\nbarrier(1);", [], "barrier divergence", 4, "l", 0),
    ("int n = 7;\nwhile (out[0] != n)\n;", [], "deadlock", 3, "n", 7),
    (
        "int x, i = get_global_id(0);\nif (i != 150) x = 1;\nout[i] = x;",
        ["--check"],
        "an un",
        4,
        "i",
        150,
    ),
    (
        "int i = get_global_id(0);\nout[i] = 1;\nif (i == 3) out[i] = out[200];",
        ["--check"],
        "data race",
        4,
        "i",
        3,
    ),
    (
        "float z = get_global_id(0) - 70.0f;\nout[0] = 1 / z > 1e9f;",
        ["--check-values", "--suppress=race"],
        "an infinity",
        3,
        "z",
        0,
    ),
]


@pytest.mark.parametrize("card", WAVE_SIZES)
@pytest.mark.parametrize("case", ERRORS, ids=lambda case: case[2])
def test_it_stops_at_a_kernel_error(clscope, card, case):
    body, options, message, line, name, value = case
    commands = ["run", f"print {name}", "continue"]
    said = debug(clscope, commands, "-d", card, *options, launch_file(clscope, body))
    assert said[0].startswith("Kernel error: " + message)
    assert re.search(rf"^{line} ", said[0], re.MULTILINE)
    assert said[1] == f"{name} = {value}\n"
    assert "The program has ended" in said[2]


def test_generic_pointers_and_program_variables(clscope):
    clscope.write("generic.h", "global int seen;\nvoid put(int* p, int v) {\n  *p = v + seen;\n}\n")
    program = clscope.program("""
source = '''#include "generic.h"
kernel void k(global int* out) {
  local int shared;
  int own;
  put(&own, 1);
  put(&shared, 2);
  put(out, own + shared);
  seen += 10;
}'''
k = cl.Program(context, source).build("-cl-std=CL2.0 -I .", cache_dir=False).k
for _ in range(2):
    k(queue, (1,), None, buffer(np.zeros(1, np.int32)))
queue.finish()
""")
    commands = ["break generic.h:3 launch 2", "run", *["next", "print p[0]", "print p", "c"] * 3]
    said = debug(clscope, commands, "-d", "rx5700xt", *program)
    assert said[3::4] == ["p[0] = 11\n", "p[0] = 12\n", "p[0] = 33\n"]
    assert [re.search("<(.*)>", text)[1] for text in said[4::4]] == ["own", "shared", "out"]


@pytest.mark.parametrize("version", ["CL1.2", "CL2.0"])
def test_a_struct_parameter(clscope, version):
    target = launch_file(clscope, "out[get_global_id(0)] = p.b;", "-cl-std=" + version)
    text = target.read_text().replace("out)", "out, pair p, int n)")
    text = text.replace("kernel", "typedef struct { int a, b; } pair; kernel")
    arguments = "args = { p = { struct = [{ int = [3, 4] }] }, n = 5 }\n"
    target.write_text(arguments + text)
    said = debug(clscope, ["start", "info args", "where p.b"], target)
    assert said[1].splitlines()[1:] == ["p = {a = 3, b = 4}", "n = 5"]
    assert re.match(r"p\.b is in [sv]\d+ ", said[2])


def test_an_array_of_events_is_no_error_without_optimisation(clscope):
    body = """local int tile[2];
event_t events[2];
for (int n = 0; n < 2; ++n) events[n] = async_work_group_copy(tile + n, out + n, 1, 0);
wait_group_events(2, events);"""
    said = debug(clscope, ["run"], launch_file(clscope, body, "-cl-opt-disable"))
    assert said == ["The program has ended with status 0.\n"]


def test_groups_that_wait_for_each_other(clscope):
    body = """int i = get_global_id(0);
if (i == 128) atomic_xchg(out, 42);
int got = 0;
if (i == 0) while ((got = atomic_or(out, 0)) == 0) {}
out[i % 128 + 1] = got;"""
    said = debug(clscope, ["break 6 item 0", "run", "print got"], launch_file(clscope, body))
    assert said[2] == "got = 42\n"


def test_a_script_as_people_save_it(clscope):
    target = launch_file(clscope, "int i = 6;\nout[0] = i;")
    lines = ["# A comment", "break 3", "", "  run  ", "print\ti * 7", "oops"]
    expected = debug(clscope, lines, target)
    assert expected[2] == "i * 7 = 42\n"
    assert "script:6: 'oops' is not a command" in expected[3]
    assert debug(clscope, ["\ufeff" + "\r\n".join(lines)], target) == expected


def test_a_kernel_that_does_not_build(clscope):
    script = clscope.write("script", "run")
    done = clscope("debug", "--commands", script, launch_file(clscope, "nope;"), status=2)
    assert "undeclared identifier 'nope'" in done.stderr
