"""Whole sessions of clscope debug --dap, as editors hold them."""

import json
import re
import sys
import tomllib

from dap_client import TIME_OUT_S
from dap_demo import (
    ADD,
    BARRIER,
    CALL,
    DOUBLE,
    ENDLESS,
    IF,
    KERNEL,
    LANES,
    LAST,
    LOOP,
    PROGRAM,
    RETURN,
    STORE,
    SUBTRACT,
    at,
    data,
    line_of,
    on_each_family,
    result,
    stored,
    sum_after,
)

pytest_plugins = ["dap_demo"]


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
