"""Whole sessions of `clscope debug` in a pseudo-terminal."""

import os
import re
import select
import signal

import pytest
from terminal import PATIENCE_S, Terminal

WAVE_SIZES = {"hd5870": 64, "hd7970": 64, "rx5700xt": 32}
SOURCE = """#define BIAS 3
typedef struct { int count; float2 at; } Cell;
constant int weights[4] = {10, 20, 30, 40};
int twice(int x) {
  int y = 2 * x;
  return y + BIAS;
}
kernel void demo(global const int* in, global int* out, int n) {
  local int tile[128];
  int i = get_global_id(0), l = get_local_id(0);
  Cell cell = {in[i], (float2)(i, 0.5f)};
  int sum = 0;
  for (int k = 0; k < n; ++k)
    sum += in[(i + k) & 255] * weights[k & 3];
  if (i % 3 == 0)
    out[i + 256] = sum = twice(sum);
  tile[l] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = tile[127 - l] + cell.count;
}
"""


def sum_of(item, trips=3):
    return sum((item + k) % 256 * 10 * (k + 1) for k in range(trips))


def tile_of(item):
    return 2 * sum_of(item) + 3 if item % 3 == 0 else sum_of(item)


@pytest.fixture
def demo(clscope):
    clscope.write("demo.cl", SOURCE)
    out = [tile_of(i ^ 127) + i for i in range(256)]
    out += [tile_of(i) if i % 3 == 0 else 0 for i in range(256)]
    return clscope.write(
        "demo.toml",
        f"""source = "demo.cl"
global = 256
group = 128
args = {{ n = 3 }}
[buffers]
in = {{ type = "int", count = 256, range = {{}} }}
out = {{ type = "int", count = 512, expect = {out} }}""",
    )


def line_of(text):
    return int(re.findall(r"^(\d+) ", text, re.MULTILINE)[-1])


@pytest.mark.parametrize("card", WAVE_SIZES)
def test_session_in_source(clscope, demo, card):
    items = range(128, 128 + WAVE_SIZES[card])
    with Terminal(clscope, "-d", card, demo) as ask:
        ask("break 14 item 132 if k == 2")
        assert "work-item (132), group (1), wave 0, lane 4" in ask("run")
        assert ask.value("sum") == str(sum_of(132, 2))
        assert ask.lanes("sum") == [sum_of(item, 2) for item in items]
        assert ask.value("cell") == "{count = 132, at = (132, 0.5)}"
        assert ask.value("cell.at.yx * (float)BIAS") == "(1.5, 396)"
        assert ask.value("in[i]@3") == "{132, 133, 134}"
        assert ask.value("*(weights + k)") == "30"
        assert ask.value("tile") == "{<uninitialised> <repeats 128 times>}"
        assert ask("info args").splitlines()[-1] == "n = 3"
        assert re.match(r"sum is in (v\d+|R\d+\.[xyzw]) ", ask("where sum"))
        assert "LDS" in ask("where tile")

        assert f"sum: {sum_of(132, 1)} -> {sum_of(132, 2)}" in ask("last-write sum")
        assert (ask.value("k"), ask.value("sum")) == ("1", str(sum_of(132, 1)))
        assert (line_of(ask("reverse-next")), ask.value("k")) == (13, "0")
        ask("delete")
        ask("tbreak 16")
        assert line_of(ask("continue")) == 16
        assert ask.lanes("i") == [None if item % 3 else item for item in items]
        assert "twice at" in ask("step")
        assert re.match(rf"#0  twice \(x={sum_of(132)}\).*\n#1  demo .*:16\n", ask("backtrace"))
        ask("up")
        assert ask.value("l") == "4"
        ask("down")
        assert f"Value returned: {tile_of(132)}" in ask("finish")

        ask("watch tile[127]")
        assert f"-> {tile_of(255)}, written by work-item (255) at line 17" in ask("continue")
        ask("tbreak 19")
        ask("continue")
        banks = ask("lds tile").splitlines()
        assert banks[5] == "bank  5: " + ", ".join(
            f"[{place}] {tile_of(128 + place)}" for place in range(5, 128, 32)
        )
        moved = ask("item 70")
        assert line_of(moved) == 19
        assert "Watchpoint 3 is deleted" in moved
        assert (ask.value("l"), ask.value("tile[3]")) == ("70", str(tile_of(3)))
        ask("wave 0")
        ask("lane 9")
        assert ask.value("i") == "9"
        ask("group 1")
        assert ask.value("i") == "128"
        assert "19      out[i] = tile[127 - l] + cell.count;\n" in ask("list")
        # The launch file's `expect` holds after all of that.
        assert ask("continue") == "The program has ended with status 0.\n"
        ask.edit("quit\n")
        assert ask.wait() == 0


@pytest.mark.parametrize("card", WAVE_SIZES)
def test_session_in_machine_code(clscope, demo, card):
    items = range(128, 128 + WAVE_SIZES[card])
    with Terminal(clscope, "--machine", "-d", card, demo) as ask:
        ask("tbreak 14 item 132 if k == 1")
        position = int(re.search(r"=> +(\d+)", ask("run"))[1])
        register = re.match(r"sum is in (\S+)", ask("where sum"))[1]
        assert ask.lanes("$" + register) == [sum_of(item, 1) for item in items]
        assert f"{sum_of(132, 1):#010x}  sum = {sum_of(132, 1)}" in ask("info registers")
        stepped = ask("stepi")
        assert re.search(rf"=> +{position + 1} ", stepped)
        if card == "hd5870":
            assert re.search(r"=> +\d+  [xyzwt]: ", stepped)
            assert re.search(r"^PV\.[xyzw] +0x.*^PS ", ask("info registers"), re.M | re.S)
        assert re.search(rf"=> +{position + 1} ", ask("disassemble"))
        assert re.search(rf"=> +{position} ", ask("reverse-stepi"))

        masks = set()
        while "last instruction" not in ask("stepi"):
            masks.add(int(ask.value("$exec"), 0))
        assert sum(1 << lane for lane, item in enumerate(items) if item % 3 == 0) in masks
        assert ask("continue") == "The program has ended with status 0.\n"


def test_line_editing(clscope, demo):
    with Terminal(clscope, "--break", "12", demo) as ask:
        ask("run")
        assert ask("backt\t").startswith("#0  demo")
        assert ask("rint 6 * 7\x01p") == "6 * 7 = 42\n"
        assert ask("\x10") == "6 * 7 = 42\n"
        assert [line_of(ask("next")), line_of(ask(""))] == [13, 14]
        ask.edit("half a line")
        ask.read("half a line")
        ask.type("\x03")
        ask.read()
        assert ask.value("k") == "0"
        ask.edit("\x04")
        assert ask.wait() == 0


MISTAKES = {
    "prnt sum": "Did you mean 'print'?",
    "di": "could be any of disable, display, disassemble",
    "print": "expression",
    "print summ": "Did you mean 'sum'?",
    "print y": "The one of line 5 is not in scope",
    "print sum +": "expected a value after '+'",
    "print (sum": "expected ')'",
    "print cell.cuont": "cuont",
    "print cell.at.z": "'z'",
    "print *sum": "an operand of type int",
    "print cell + 1": "Cell",
    "print sum = 1": "changes no values",
    "print twice(2)": "twice",
    "print/q sum": "'/q' is not a format",
    "print " + "(" * 900 + "1": "expected ')'",
    "print in[100000]": "<no memory at",
    "print sum / 0": "<division by zero>",
    "print $v999": "There is no $v999",
    "break 999": "has only 20 lines",
    "break nowhere": "no function 'nowhere'",
    "break 14 if nope": "There is no 'nope'",
    "break 14 item": "item",
    "watch 1 + 1": "memory",
    "lds sum": "not in local memory",
    "item 256": "no such work-item",
    "lane 64": "numbered from 0 to",
    "frame 3": "numbered from 0 to 0",
    "delete 7": "7",
    "next many": "many",
    "finish": "no caller",
    "stepi": "--machine",
    "info nothing": "`info` takes",
}


def test_mistakes_leave_the_session_as_it_was(clscope, demo):
    with Terminal(clscope, demo) as ask:
        assert "`run` starts it" in ask("print sum")
        ask("tbreak 14 item 5 if k == 1")
        ask("run")
        for command, message in MISTAKES.items():
            assert message in ask(command), command
            assert ask.value("(int2)(sum, k)") == f"({sum_of(5, 1)}, 1)"
        assert ask("continue") == "The program has ended with status 0.\n"


# The pipe is open for as long as the program lives.
COUNTING = """
alive = open("alive", "w")
count = kernel('''kernel void count(global ulong* x, ulong trips) {
  for (ulong n = 0; n < trips; ++n)
    x[0] = x[0] * 3 + n;
}''')
x = buffer(np.zeros(1, np.uint64))
count(queue, (1,), None, x, np.uint64(1))
queue.finish()
print("launching", flush=True)
count(queue, (1,), None, x, np.uint64(TRIPS))
queue.finish()
print("done", file=alive)
"""


@pytest.fixture
def last_words(clscope):
    """Waits for the end of the counting program, and gives what it wrote to its pipe."""
    os.mkfifo(clscope.folder / "alive")
    pipe = os.open(clscope.folder / "alive", os.O_RDONLY | os.O_NONBLOCK)

    def wait():
        assert select.select([pipe], [], [], PATIENCE_S)[0]
        return os.read(pipe, 100).decode()

    yield wait
    os.close(pipe)


def test_ctrl_c_pauses_a_long_kernel(clscope, last_words):
    with Terminal(clscope, *clscope.program(COUNTING.replace("TRIPS", "2**60"))) as ask:
        ask.edit("run\n")
        ask.read("launching")
        ask.type("\x03")
        assert "Paused, count" in ask.read()
        ask("tbreak 3")
        ask("continue")
        trip = int(ask.value("n"))
        ask("next 2")
        assert ask.value("n") == str(trip + 1)
        ask.edit("quit\n")
        assert (ask.wait(), last_words()) == (0, "")


@pytest.mark.parametrize("is_stopped", [True, False])
def test_closing_the_terminal_ends_the_program(clscope, last_words, is_stopped):
    program = clscope.program(COUNTING.replace("TRIPS", "2**60"))
    with Terminal(clscope, *["--break", "3 launch 2"] * is_stopped, *program) as ask:
        ask.edit("run\n")
        ask.read("Breakpoint 1" if is_stopped else "launching")
        ask.hang_up()
        ask.wait()
        assert last_words() == ""


# The debugger's own child dies with it. Any other process runs on.
@pytest.mark.parametrize(("shell", "words"), [([], ""), (["sh", "-c", '"$@"; :', "sh"], "done\n")])
def test_killing_the_debugger(clscope, last_words, shell, words):
    _, *program = clscope.program(COUNTING.replace("TRIPS", "9"))
    with Terminal(clscope, "--break", "3 launch 2", "--", *shell, *program) as ask:
        assert "[launch 2," in ask("run")
        os.kill(ask.process, signal.SIGKILL)
        ask.wait()
        assert last_words() == words
