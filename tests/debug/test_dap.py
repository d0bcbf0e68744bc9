"""Whole sessions of clscope debug --dap, as editors hold them."""

import json
import os
import re
import select
import signal
import subprocess
import sys
import tomllib

import pytest
from dap_client import TIME_OUT_S, Client, framed

LANES = {"hd5870": 64, "hd7970": 64, "rx5700xt": 32}
on_each_family = pytest.mark.parametrize("device", LANES)

KERNEL = """\
typedef struct { int count; float2 at; short tag[3]; } Cell;

int twice(int x) {
  int y = 2 * x;
  return y + 3;
}

kernel void demo(global const int* in, global int* out, int n) {
  local int tile[128];
  int i = get_global_id(0);
  int l = get_local_id(0);
  Cell cell = {in[i], (float2)(i, 0.5f), {1, 2, 3}};
  float4 v = (float4)(1, 2, 3, 4) * (float)i;
  int sum = 0;
  for (int k = 0; k < n; ++k) {
    sum += in[i + k] * (k + 1);
  }
  if (i % 3 != 0) {
    sum -= cell.count;
  } else {
    sum = twice(sum);
  }
  tile[l] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = tile[127 - l] + (int)v.w + cell.tag[1];
}
"""

LAUNCH = """\
source = "demo.cl"
global = 256
group = 128
args = { n = 3 }
[buffers]
in = { count = 2048, type = "int", range = { start = 5, step = 7 } }
out = { count = 256, type = "int" }
"""

PROGRAM = f'''
import os, sys
demo = kernel("""
{KERNEL}""")
data, out = buffer(5 + 7 * np.arange(2048, dtype=np.int32)), buffer(np.zeros(256, np.int32))
print("before", sys.argv[1:], os.environ.get("GREETING"), os.getcwd(), flush=True)
for n in (1, 2, 3):
    demo(queue, (256,), (128,), data, out, np.int32(n))
result = np.empty(256, np.int32)
cl.enqueue_copy(queue, result, out)
print(result.tolist())
print("to the other stream", file=sys.stderr)
sys.exit(7)
'''

PRINT_PID = "import os; print(os.getpid(), flush=True)"

ENDLESS = """\
code = '''
kernel void spin(global volatile int* flag) {
  int trips = 0;
  while (flag[0] == 0) {
    trips += 1;
  }
  flag[1] = trips;
}
'''
global = 64
group = 64
[buffers]
flag = { count = 2, type = "int" }
"""


def line_of(text, source=KERNEL):
    (number,) = [number for number, line in enumerate(source.split("\n"), 1) if text in line]
    return number


FIRST, LOOP, ADD, IF = map(line_of, ["int i =", "for (", "sum +=", "if ("])
CALL, SUBTRACT, STORE, BARRIER, LAST = map(
    line_of, ["= twice", "sum -=", "tile[l]", "barrier", "out[i]"]
)
DOUBLE, RETURN = map(line_of, ["int y", "return"])


def data(i):
    return 5 + 7 * i


def sum_after(trips, i):
    return sum(data(i + k) * (k + 1) for k in range(trips))


def stored(i):
    return 2 * sum_after(3, i) + 3 if i % 3 == 0 else sum_after(3, i) - data(i)


def result(i):
    return stored(i // 128 * 128 + 127 - i % 128) + 4 * i + 2


@pytest.fixture
def connect(clscope):
    clients = []

    def connect(*words):
        clients.append(Client(clscope, *words))
        return clients[-1]

    yield connect
    for client in clients:
        client.close()


@pytest.fixture
def source(clscope):
    """The kernel's file, beside its launch file, in a folder that is not the current one."""
    (clscope.folder / "käse dir").mkdir()
    clscope.write("käse dir/demo.toml", LAUNCH)
    return clscope.write("käse dir/demo.cl", KERNEL)


@pytest.fixture
def launch(connect, source):
    """Starts a session in nvim-dap's order, with breakpoints in the kernel's file."""

    def launch(*breakpoints, functions=(), program="käse dir/demo.toml", **arguments):
        client = connect()
        client.initialize(supportsVariableType=True)
        client("launch", **{"program": str(program), "device": "hd7970"} | arguments)
        if breakpoints:
            client.break_in(source, *breakpoints)
        if functions:
            client("setFunctionBreakpoints", breakpoints=functions)
        client("configurationDone")
        return client

    return launch


def at(line, item):
    return {"line": line, "condition": f"get_global_id(0) == {item}"}


@on_each_family
def test_waves_are_threads_and_variables_open_into_lanes(launch, source, device):
    lanes = LANES[device]
    client = launch(at(CALL, 201), device=device)
    stop = client.stop()
    wave, lane = divmod(201 - 128, lanes)
    assert (stop["reason"], stop["threadId"]) == ("breakpoint", wave + 1)
    assert client("threads")["threads"] == [
        {"id": n + 1, "name": f"wave {n}: work-items ({first}) to ({first + lanes - 1})"}
        for n, first in enumerate(range(128, 256, lanes))
    ]
    (frame,) = client.frames()
    assert (frame["name"], frame["line"], frame["column"]) == ("demo", CALL, 1)
    assert frame["source"] == {"name": "demo.cl", "path": str(source)}

    items = range(201 - lane, 201 - lane + lanes)
    scopes = client.scopes()
    assert list(scopes) == ["Locals", "Arguments", "Work-item"]
    assert client.values(scopes["Arguments"])["n"] == "3"
    assert client.values(scopes["Work-item"]) == {
        "global id": "(201)",
        "group": "(1)",
        "lane": str(lane),
        "state": "active",
        "exec": f"0x{sum(1 << n for n, i in enumerate(items) if i % 3 == 0):0{lanes // 4}x}",
        "launch": "1",
    }
    variables = client.open(scopes["Locals"])
    assert list(variables) == ["tile", "i", "l", "cell", "v", "sum"]
    assert (variables["sum"]["value"], variables["sum"]["type"]) == (str(sum_after(3, 201)), "int")
    names = [f"lane {n}" + (" (inactive)" if i % 3 else "") for n, i in enumerate(items)]
    sums = [(name, str(sum_after(3, i))) for name, i in zip(names, items, strict=True)]
    assert list(client.values(variables["sum"]).items()) == sums
    assert list(client.values(variables["sum"], start=3, count=2).items()) == sums[3:5]
    assert client.values(variables["i"], format={"hex": True})[names[5]] == hex(items[5])

    cell = client.open(client.open(variables["cell"], start=20)[names[20]])
    assert cell["count"]["value"] == str(data(items[20]))
    assert client.values(cell["at"]) == {"x": str(items[20]), "y": "0.5"}
    assert client.values(cell["tag"]) == {"[0]": "1", "[1]": "2", "[2]": "3"}
    vector = client.values(client.open(variables["v"])[names[2]])
    assert vector == {name: str(items[2] * n) for n, name in enumerate("xyzw", 1)}

    # The first wave is at the barrier, and has written its part of the tile.
    assert client.stack(thread=1) == [("demo", BARRIER)]
    assert client.values(client.scopes(thread=1)["Work-item"])["state"] == "waiting at a barrier"
    assert client.number("sum", thread=1) == stored(128)
    assert variables["tile"]["indexedVariables"] == 128
    assert client.open(variables["tile"], filter="named") == {}
    page = client.values(variables["tile"], filter="indexed", start=62, count=3)
    assert page == {"[62]": str(stored(190)), "[63]": str(stored(191)), "[64]": "<uninitialised>"}

    assert client.run_to_end() == 0
    client("disconnect")
    assert client.process.wait(TIME_OUT_S) == 0


@on_each_family
def test_steps_follow_the_wave_forwards_and_back(launch, source, device):
    client = launch(at(IF, 0), device=device)
    client.stop()

    def step(command):
        assert client.move(command)["reason"] == "step"
        return client.stack()

    # The wave runs the `else` side first.
    assert step("next") == [("demo", CALL)]
    assert step("stepIn") == [("twice", DOUBLE), ("demo", CALL)]
    assert step("next") == [("twice", RETURN), ("demo", CALL)]
    assert client.number("y") == 2 * sum_after(3, 0)
    assert client.number("sum", frame=1) == sum_after(3, 0)
    page = client("stackTrace", threadId=1, startFrame=1, levels=1)
    assert ([each["name"] for each in page["stackFrames"]], page["totalFrames"]) == (["demo"], 2)
    assert step("stepOut") == [("demo", CALL)]
    assert f"Value returned: {stored(0)}\n" in client.output("console")
    assert step("next") == [("demo", SUBTRACT)]
    assert client.number("i") == 1
    assert step("next") == [("demo", STORE)]
    assert step("stepBack") == [("demo", SUBTRACT)]
    assert step("stepBack") == [("demo", CALL)]
    assert client.number("sum") == sum_after(3, 0)

    client.break_in(source, ADD)
    for trips in (2, 1, 0):
        assert client.move("reverseContinue")["reason"] == "breakpoint"
        assert client.number("sum") == sum_after(trips, 0)
    assert client.move("reverseContinue")["reason"] == "entry"
    client.break_in(source)

    # A step may be in another wave than the one that stopped.
    assert client.move("next", threadId=2)["threadId"] == 2
    client.move("next")
    assert client.number("i") == LANES[device]
    assert client.run_to_end() == 0


@on_each_family
def test_a_program_is_stopped_in_its_own_file_in_vs_codes_order(clscope, connect, device):
    _, python, script = clscope.program(PROGRAM)
    line = line_of("out[i]", script.read_text())
    (clscope.folder / "work").mkdir()
    client = connect()
    client.initialize(clientID="vscode", pathFormat="path", linesStartAt1=True, locale="en")
    # It sends these without waiting for their responses.
    requests = [
        client.send(
            "launch",
            name="A program",
            type="clscope",
            request="launch",
            __sessionId="1",
            program=python,
            args=[str(script), "two words"],
            cwd=str(clscope.folder / "work"),
            env={"GREETING": "grüß"},
            device=device,
        ),
        client.send(
            "setBreakpoints",
            source={"name": script.name, "path": str(script)},
            lines=[line, 2],
            breakpoints=[{"line": line, "condition": "n == 3 && i == 130"}, {"line": 2}],
            sourceModified=False,
        ),
        client.send("setFunctionBreakpoints", breakpoints=[]),
        client.send("setDataBreakpoints", breakpoints=[]),
        client.send("setExceptionBreakpoints", filters=[]),
    ]
    responses = [client.response(number) for number in requests]
    assert all(each["success"] for each in responses)
    in_kernel, in_python = responses[1]["body"]["breakpoints"]
    assert (in_python["verified"], in_python["reason"]) == (False, "pending")
    client("configurationDone")

    assert client.stop()["hitBreakpointIds"] == [in_kernel["id"]]
    assert client.events("breakpoint") == [
        {"reason": "changed", "breakpoint": {"id": in_kernel["id"], "verified": True}}
    ]
    assert client.output("stdout") == f"before ['two words'] grüß {clscope.folder / 'work'}\n"
    (frame,) = client.frames()
    assert (frame["source"]["path"], frame["line"]) == (str(script), line)
    assert client.number("tile[127 - l]") == stored(253)
    assert client.run_to_end() == 7
    assert client.output("stdout").endswith(f"\n{[result(i) for i in range(256)]}\n")
    assert client.output("stderr") == "to the other stream\n"


def test_a_source_in_no_file_is_sent_and_takes_breakpoints(clscope, launch):
    _, python, script = clscope.program(PROGRAM)
    client = launch(program=python, args=["-m", script.stem], stopOnEntry=True)
    assert client.stop()["reason"] == "entry"
    source = client.frames()[0]["source"]
    assert source["name"].endswith(".cl") and "path" not in source
    text = client("source", source=source, sourceReference=source["sourceReference"])["content"]
    assert KERNEL in text
    assert client.frames()[0]["line"] == line_of("int i =", text)
    (breakpoint,) = client.break_in(source, {"line": line_of("if (", text), "condition": "n == 2"})
    assert breakpoint["verified"]
    client.move("continue")
    assert client.frames()[0]["source"] == source
    assert client.number("sum") == sum_after(2, 0)


def test_a_kernel_is_found_in_a_script_that_has_no_breakpoint(clscope, launch):
    _, python, script = clscope.program(PROGRAM)
    client = launch(program=python, args=[script.name], functions=[{"name": "twice launch 2"}])
    client.stop()
    assert [(each["source"]["path"], each["line"]) for each in client.frames()] == [
        (str(script), line_of(text, script.read_text())) for text in ("int y", "= twice")
    ]
    assert client.number("x") == sum_after(2, 0)


def test_breakpoints_may_come_before_the_launch_and_count_from_0(connect, source):
    client = connect("--device", "rx5700xt", source.with_suffix(".toml"))
    client.initialize(linesStartAt1=False, columnsStartAt1=False)
    client.break_in(source, at(IF - 1, 40))
    client("configurationDone")
    client("launch")
    assert client.stop()["threadId"] == 2
    assert (client.frames()[0]["line"], client.frames()[0]["column"]) == (IF - 1, 0)
    assert client.number("sum") == sum_after(3, 40)
    assert client.run_to_end() == 0
    client("configurationDone")
    assert "not running" in client.refusal("pause", threadId=1)


def test_a_breakpoint_in_a_launch_files_own_code(clscope, connect):
    path = clscope.scale()
    line = line_of("out[get", path.read_text())
    client = connect()
    client.initialize()
    client("launch", program=str(path), options=["-D", "N=128"])
    client.break_in(path, at(line, 70))
    client("configurationDone")
    client.stop()
    (frame,) = client.frames()
    assert (frame["source"]["path"], frame["line"]) == (str(path), line)
    assert client.number("factor * in[get_global_id(0)] + get_global_size(0)") == 2 * 70 + 128


def test_a_frame_in_a_header_names_the_header(clscope, launch, source):
    split = KERNEL.index("kernel void")
    header = clscope.write("käse dir/twice.h", KERNEL[:split])
    source.write_text('#include "twice.h"\n' + KERNEL[split:])
    client = launch(functions=[{"name": "twice"}])
    client.stop()
    assert [(each["source"]["path"], each["line"]) for each in client.frames()] == [
        (str(header), DOUBLE),
        (str(source), line_of("= twice", source.read_text())),
    ]
    client.break_in(header, RETURN)
    assert client.move("continue")["reason"] == "breakpoint"
    assert client.number("y") == 2 * sum_after(3, 0)


@on_each_family
def test_hit_counts_and_function_breakpoints(launch, source, device):
    fifth = {"line": ADD, "hitCondition": ">= 5"}
    function = {"name": "twice group 1", "condition": f"x == {sum_after(3, 255)}"}
    client = launch(fifth, functions=[function], device=device)
    # Each wave comes to the line three times.
    first = client.stop()
    assert (client.thread, client.number("k")) == (2, 1)
    # It keeps its hits when the editor sends it again.
    again, _ = client.break_in(source, fifth, at(LAST, 999))
    assert [again["id"]] == first["hitBreakpointIds"]
    client.move("continue")
    assert (client.thread, client.number("k")) == (2, 2)
    client.break_in(source)
    assert client.move("continue")["reason"] == "function breakpoint"
    assert client.stack() == [("twice", DOUBLE), ("demo", CALL)]
    assert client.number("i", frame=1) == 255
    assert client.run_to_end() == 0


def test_a_hit_that_is_passed_over_leaves_a_step_as_it_was(launch):
    never = [{"line": line, "hitCondition": "1000"} for line in (CALL, DOUBLE, RETURN)]
    client = launch(at(IF, 0), *never)
    client.stop()
    for command, line in [
        ("next", CALL),
        ("next", SUBTRACT),
        ("stepBack", CALL),
        ("stepIn", DOUBLE),
        ("stepOut", CALL),
    ]:
        assert client.move(command)["reason"] == "step"
        assert client.frames()[0]["line"] == line


@on_each_family
def test_data_breakpoints(launch, device):
    client = launch(at(LOOP, 0), device=device)
    client.stop()
    client.break_in(client.frames()[0]["source"])
    variables = client.open(client.scopes()["Locals"])

    def wanted(name, parent=None, **arguments):
        where = {"variablesReference": parent["variablesReference"]} if parent else {}
        info = client("dataBreakpointInfo", name=name, **where)
        return {"dataId": info["dataId"], "accessType": "write", **arguments}

    watched = [
        wanted("lane 5", variables["sum"], hitCondition="2"),
        wanted("[100]", variables["tile"]),
        wanted("out[200]"),
    ]
    made = client("setDataBreakpoints", breakpoints=watched)["breakpoints"]
    assert [each["verified"] for each in made] == [True] * 3
    private, local, in_buffer = (each["id"] for each in made)

    def next_change(breakpoint):
        stop = client.move("continue")
        assert (stop["reason"], stop["hitBreakpointIds"]) == ("data breakpoint", [breakpoint])
        return stop["text"]

    assert f"{sum_after(1, 5)} -> {sum_after(2, 5)}" in next_change(private)
    assert client.number("i") == 5
    kept = client("setDataBreakpoints", breakpoints=watched[1:])["breakpoints"]
    assert [each["id"] for each in kept] == [local, in_buffer]
    assert f"-> {stored(100)}, written by work-item (100)" in next_change(local)
    assert f"-> {result(200)}, written by work-item (200)" in next_change(in_buffer)
    assert [
        each["breakpoint"]["id"]
        for each in client.events("breakpoint")
        if each["reason"] == "removed"
    ] == [local]

    info = client("dataBreakpointInfo", name="nothing")
    assert info["dataId"] is None and "no 'nothing'" in info["description"]
    faulty = [wanted("i + 1"), wanted("i", condition="i > 1"), {"dataId": "old"}]
    faulty.append(wanted("i") | {"accessType": "read"})
    made = client("setDataBreakpoints", breakpoints=faulty)["breakpoints"]
    assert [each["reason"] for each in made] == ["failed"] * 4
    assert client.run_to_end() == 0


@on_each_family
def test_expressions_and_commands(launch, device):
    client = launch(at(IF, 10), device=device)
    client.stop()
    hover = client.evaluate("cell.at", "hover")
    assert (hover["result"], hover["type"]) == ("(10, 0.5)", "float2")
    assert client.values(hover)["lane 31"] == "(31, 0.5)"
    assert client.evaluate("sum * 2", format={"hex": True})["result"] == hex(2 * sum_after(3, 10))
    assert client("evaluate", expression="in[i + 1]")["result"] == str(data(11))
    array = client.evaluate("in[0]@2000")
    assert array["indexedVariables"] == 2000
    assert list(client.values(array).values()) == [str(data(i)) for i in range(2000)]

    def command(text):
        return client.evaluate(text, "repl")["result"]

    assert command("l + 1") == "11"
    numbers = re.findall(r"\d+\b(?!:)", command("lanes sum"))
    assert numbers == [str(sum_after(3, i)) for i in range(LANES[device])]
    assert "LDS" in command(" where tile")
    assert "Syntax error" in client.refusal("evaluate", expression="lanes sum", context="hover")
    assert "no 'nope'" in client.refusal("evaluate", expression="nope", context="repl")
    assert "editor" in client.refusal("evaluate", expression="continue", context="repl")

    # nvim-dap resumes a second thread that stops, and fetches threads only when told of new ones.
    waves = len(client("threads")["threads"])
    seen = len(client.messages)
    command("item 250")
    stop = client.stop()
    events = [each.get("event") for each in client.messages[seen:] if each["type"] == "event"]
    assert events == ["continued"] + ["thread"] * 2 * waves + ["stopped"]
    assert (stop["reason"], stop["threadId"]) == ("goto", waves)
    assert client.number("sum") == sum_after(3, 250)
    command("last-write sum")
    client.stop()
    assert (client.stack(), client.number("sum")) == ([("demo", ADD)], sum_after(2, 250))


@on_each_family
def test_an_endless_kernel_is_paused(clscope, launch, device):
    client = launch(program=clscope.write("spin.toml", ENDLESS), device=device, stopOnEntry=True)
    client.stop()
    for _ in range(2):
        assert client("continue", threadId=client.thread)["allThreadsContinued"]
        (thread,) = client("threads")["threads"]
        assert "No kernel is stopped" in client.refusal("stackTrace", threadId=thread["id"])
        assert client.move("pause", threadId=thread["id"])["reason"] == "pause"
        assert client.stack()[0][0] == "spin"
    while client.frames()[0]["line"] != line_of("trips +=", ENDLESS):
        client.move("next")
    trips = client.number("trips")
    client.move("next")
    assert client.number("trips") == trips + 1


def test_a_program_that_has_never_stopped_is_paused(clscope, launch):
    _, python, script = clscope.program(f"""
spin = kernel({tomllib.loads(ENDLESS)["code"]!r})
print("ready", flush=True)
spin(queue, (64,), (64,), buffer(np.zeros(2, np.int32))).wait()
""")
    client = launch(program=python, args=[str(script)])
    thread = client.event("thread")
    assert thread["reason"] == "started"
    client.wait_for_output("ready")
    assert client.move("pause", threadId=thread["threadId"])["reason"] == "pause"
    assert client.stack()[0][0] == "spin"


@on_each_family
def test_a_kernel_error_is_an_exception(clscope, launch, device):
    path = clscope.scale(("SHIFT = 0", "SHIFT = 1"))
    client = launch(program=path, device=device)
    stop = client.stop()
    assert stop["reason"] == "exception"
    info = client("exceptionInfo", threadId=client.thread)
    assert info["description"] == stop["text"]
    assert f"out-of-bounds write of 4 bytes at byte {4 * 4096} of 'out'" in stop["text"]
    assert client.number("get_global_id(0)") == 4095
    assert client.frames()[0]["line"] == line_of("out[get", path.read_text())
    assert client.run_to_end() != 0


def test_no_debug_stops_nowhere_and_still_tells_of_errors(clscope, launch):
    path = clscope.scale(("SHIFT = 0", "SHIFT = 1"))
    client = launch(program=path, functions=[{"name": "scale"}], noDebug=True, stopOnEntry=True)
    assert client.exit_code() != 0
    assert "out-of-bounds" in client.output("console")


@on_each_family
def test_machine_code(launch, source, device):
    lanes = LANES[device]
    client = launch(at(STORE, 70), device=device, machine=True)
    client.stop()
    registers = client.open(client.scopes()["Registers"])
    assert int(registers["exec"]["value"], 16) == 2**lanes - 1
    holder = next(each for each in registers.values() if re.search(r"\bl = 70", each["value"]))
    first = 70 // lanes * lanes
    values = [int(each, 0) for each in client.values(holder).values()]
    assert values == list(range(first, first + lanes))

    def position():
        return int(client.frames()[0]["instructionPointerReference"])

    start = position()
    listing = client(
        "disassemble", memoryReference=str(start), instructionOffset=-500, instructionCount=1000
    )["instructions"]
    assert len(listing) == 1000
    assert listing[0]["presentationHint"] == listing[-1]["presentationHint"] == "invalid"
    here = listing[500]
    assert (here["address"], here["line"]) == (str(start), STORE)
    assert here["location"]["path"] == str(source)
    later = [each for each in listing[500:] if "presentationHint" not in each]
    text = "\n".join(each["instruction"] for each in later).lower()
    assert re.search(r"ds_write.*barrier", text, re.DOTALL)
    shifted = client("disassemble", memoryReference=hex(start), offset=1, instructionCount=1)
    assert shifted["instructions"] == [listing[501]]

    for command, index in [("next", 1), ("stepIn", 2), ("stepBack", 1)]:
        assert client.move(command, granularity="instruction")["reason"] == "step"
        assert position() == int(later[index]["address"])
    client.break_in(source)
    assert client.run_to_end() == 0


def test_output_is_passed_on_whole(launch):
    # The pipe's reads end in the middle of characters.
    script = r"import os; os.write(1, '€'.encode() * 100000 + b'\xff!\xe2'); os.abort()"
    client = launch(program=sys.executable, args=["-c", script])
    assert client.exit_code() == 128 + signal.SIGABRT
    assert client.output("stdout") == "€" * 100000 + "\ufffd!\ufffd"
    assert "ended by signal" in client.output("console")


def test_a_target_that_cannot_run_says_why(clscope, launch):
    client = launch(program="./absent")
    assert client.exit_code() == 2
    assert "cannot run ./absent" in client.output("console")
    client = launch(program=clscope.scale(("factor * in", "factr * in")))
    assert client.exit_code() == 2
    assert "factr" in client.output()


def test_bad_requests_are_refused_and_the_session_goes_on(connect, source):
    client = connect()
    good = str(source.with_suffix(".toml"))
    assert "URI" in client.refusal("initialize", adapterID="clscope", pathFormat="uri")
    client.initialize()
    for command, arguments, words in [
        ("initialize", {}, "already"),
        ("attach", {}, "no request 'attach'"),
        ("continue", {"threadId": 1}, "not running"),
        ("evaluate", {"expression": "1"}, "not running"),
        ("launch", {}, "needs a `program`"),
        ("launch", {"program": "absent.toml"}, "absent.toml"),
        ("launch", {"program": str(source)}, "needs a launch file"),
        ("launch", {"program": good, "device": "hd7971"}, "HD 7970"),
        ("launch", {"program": good, "cwd": "absent"}, "cannot work in absent"),
        ("launch", {"program": good, "args": ["1"]}, "takes no `args`"),
        ("launch", {"program": good, "args": "1"}, "args should be a list"),
        ("launch", {"program": good, "options": ["--chek"]}, "--check"),
        ("launch", {"program": good, "options": [good]}, "only options"),
        ("launch", {"program": good, "options": ["--break=1", "--break=0"]}, "no line 0"),
        ("setBreakpoints", {"source": {}}, "neither a path"),
    ]:
        assert words in client.refusal(command, **arguments)
    faulty = [0, 999, {}, {"line": IF, "condition": "i =="}, {"line": IF, "hitCondition": "odd"}]
    made = client.break_in(source, *faulty, FIRST)
    assert [each["reason"] for each in made] == ["failed"] * len(faulty) + ["pending"]
    client("launch", program=good)
    client("configurationDone")
    assert client.stop()["hitBreakpointIds"] == [made[-1]["id"]]
    for command, arguments, words in [
        ("launch", {"program": good}, "already"),
        ("stackTrace", {"threadId": 0}, "no thread 0"),
        ("stackTrace", {"threadId": 99}, "no such wave"),
        ("stackTrace", {"threadId": "1"}, "threadId should be"),
        ("scopes", {"frameId": 2**31 - 1}, "not one of this stop"),
        ("variables", {"variablesReference": -1}, "not one of this stop"),
        ("source", {"sourceReference": 9}, "no such source"),
        ("exceptionInfo", {"threadId": 1}, "not stopped at a kernel error"),
        ("disassemble", {"memoryReference": "here", "instructionCount": 1}, "not the address"),
        ("evaluate", {"expression": "(" * 5000}, ""),
    ]:
        assert words in client.refusal(command, **arguments)
    # The stop is told again, for an editor that takes the thread for running once it has asked.
    for command, words in [("stepOut", "no caller"), ("stepBack", "at the start")]:
        assert words in client.refusal(command, threadId=1)
        assert client.stop()["threadId"] == 1
        assert client.stack() == [("demo", FIRST)]
    (breakpoint,) = client.break_in(source, {"line": IF, "condition": "nope > 1"})
    assert "no 'nope'" in breakpoint["message"]
    assert client.run_to_end() == 0


def test_damaged_messages_are_passed_over(launch):
    client = launch(at(IF, 3))
    client.stop()
    threads = b'{"seq": 900, "type": "request", "command": "threads"}'
    damaged = [
        *map(framed, [b"", b"{", b"[1]", b"\xff\xfe", b"[" * 5000, b'{"seq": "x"}']),
        framed(b'{"type": "request", "command": "threads"}'),
        framed(b'{"seq": 1, "type": "event"}'),
        b"Content-Length: 9\r\n\r\n" + threads,
        b"Content-Length: -1\r\n\r\n",
        b"Content-Length: 99999999999\r\n\r\n",
        b"Content-Type: text\r\n\r\n" + threads,
        b"x" * 20000 + b"\r\n\r\n",
    ]
    for count, message in enumerate(damaged, 1):
        client.write(message)
        assert client.number("i") == 3
        assert client.output("console").count("is ignored") == count, message
    client.write(framed(b'{"seq": 901, "type": "request", "command": "threads", "arguments": 4}'))
    assert not client.response(901)["success"]
    # This one is sound, with another field in its header, and comes a byte at a time.
    for byte in b"content-length:%d\r\nOther: 1\r\n\r\n%s" % (len(threads), threads):
        client.write(bytes([byte]))
    assert client.response(900)["success"]
    assert client.run_to_end() == 0


def disconnect(client):
    client("disconnect")
    client.event("terminated")


def close_input(client):
    client.process.stdin.close()


def close_output(client):
    client.process.stdout.close()
    client.send("threads")


def be_killed(client):
    """The pipes' only other ends go to a process that is then killed."""
    pipes = client.process.stdout, client.process.stdin
    with subprocess.Popen(["sleep", "1000"], stdin=pipes[0], stdout=pipes[1]) as editor:
        for pipe in pipes:
            pipe.close()
        editor.kill()


def terminate_adapter(client):
    client.process.terminate()


def kill_adapter(client):
    client.process.kill()


@pytest.mark.parametrize("is_running", [False, True], ids=["stopped", "running"])
@pytest.mark.parametrize(
    "leave", [disconnect, close_input, close_output, be_killed, terminate_adapter, kill_adapter]
)
def test_the_program_ends_when_the_editor_goes_away(clscope, launch, leave, is_running):
    clscope.environment["TMPDIR"] = str(clscope.folder)
    client = launch(program=clscope.write("spin.toml", ENDLESS), stopOnEntry=True)
    client.stop()
    adapter = client.process.pid
    with open(f"/proc/{adapter}/task/{adapter}/children") as children:
        program = os.pidfd_open(int(children.read()))
    if is_running:
        client("continue", threadId=1)
    leave(client)
    client.process.wait(TIME_OUT_S)
    assert select.select([program], [], [], TIME_OUT_S)[0]
    os.close(program)
    assert leave is kill_adapter or not list(clscope.folder.glob("clscope-*"))


def test_a_disconnect_ends_the_programs_children_too(clscope, launch):
    lingering = "import atexit, time; atexit.register(time.sleep, 1000)\n"
    _, python, script = clscope.program(lingering + PRINT_PID + PROGRAM)
    client = launch(program="sh", args=["-c", f"{python} {script}; echo done"], stopOnEntry=True)
    client.stop()
    child = os.pidfd_open(int(client.output("stdout").split()[0]))
    disconnect(client)
    assert select.select([child], [], [], TIME_OUT_S)[0]
    os.close(child)


def test_a_program_that_is_killed_at_a_stop_ends_the_session(clscope, launch):
    _, python, script = clscope.program(PRINT_PID + PROGRAM)
    client = launch(program=python, args=[str(script)], stopOnEntry=True)
    client.stop()
    os.kill(int(client.output("stdout").split()[0]), signal.SIGKILL)
    assert client.refusal("next", threadId=1)
    assert client.exit_code() == 128 + signal.SIGKILL


def test_vs_codes_files_start_a_session(clscope, connect, source):
    folder = clscope.source / "editors/vscode"
    (debugger,) = json.loads((folder / "package.json").read_text())["contributes"]["debuggers"]
    assert [debugger["runtime"], *debugger["runtimeArgs"]] == ["clscope", "debug", "--dap"]
    known = {
        "name",
        "type",
        "request",
        *debugger["configurationAttributes"]["launch"]["properties"],
    }
    configurations = json.loads((folder / "launch.json").read_text())["configurations"]
    assert configurations[0] in debugger["initialConfigurations"]
    for configuration in configurations:
        assert set(configuration) <= known and configuration["type"] == debugger["type"]
        is_python = configuration["program"] == "python3"
        file = clscope.program(PROGRAM)[-1] if is_python else source.with_suffix(".toml")
        text = json.dumps(configuration).replace("python3", sys.executable)
        for name, value in [("file", file), ("workspaceFolder", clscope.folder)]:
            text = text.replace(f"${{{name}}}", str(value))
        client = connect()
        client.initialize()
        client("launch", **json.loads(text))
        client("setFunctionBreakpoints", breakpoints=[{"name": "demo"}])
        client("configurationDone")
        client.stop()
        assert ("Registers" in client.scopes()) == configuration.get("machine", False)
