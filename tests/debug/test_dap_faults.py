"""clscope debug --dap when a request, the program or the editor goes wrong."""

import os
import select
import signal
import subprocess
import sys

import pytest
from dap_client import TIME_OUT_S, framed
from dap_demo import (
    ENDLESS,
    FIRST,
    IF,
    PRINT_PID,
    PROGRAM,
    at,
)

pytest_plugins = ["dap_demo"]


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
