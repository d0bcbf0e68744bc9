"""A client of the Debug Adapter Protocol, as far as the tests need one.

If DAP_SCHEMA names the specification's debugAdapterProtocol.json, every message from the adapter is
also validated against it, with the jsonschema package.
"""

import functools
import json
import os
import select
import subprocess
from pathlib import Path

TIME_OUT_S = 120


@functools.cache
def validator(name):
    import jsonschema

    definitions = json.loads(Path(os.environ["DAP_SCHEMA"]).read_text())["definitions"]
    return jsonschema.Draft4Validator({"$ref": f"#/definitions/{name}", "definitions": definitions})


def validate(message):
    if message["type"] == "event":
        name = message["event"] + "Event"
    else:
        name = (message["command"] if message["success"] else "error") + "Response"
    validator(name[0].upper() + name[1:]).validate(message)


def framed(content):
    return b"Content-Length: %d\r\n\r\n%s" % (len(content), content)


class Client:
    def __init__(self, clscope, *words):
        self.process = subprocess.Popen(
            [clscope.command, "debug", "--dap", *map(str, words)],
            cwd=clscope.folder,
            env=clscope.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.unread = b""
        self.sent = 0
        self.messages = []  # All that have come.
        self.untaken = []
        self.thread = None  # Of the last stop.

    def close(self):
        self.process.stdin.close()
        self.process.stdout.close()
        try:
            self.process.wait(TIME_OUT_S)
        finally:
            self.process.kill()

    def write(self, data):
        self.process.stdin.write(data)

    def send(self, command, /, **arguments):
        """Gives the request's number, and does not wait for its response."""
        self.sent += 1
        request = {"seq": self.sent, "type": "request", "command": command}
        if arguments:
            request["arguments"] = arguments
        self.write(framed(json.dumps(request, ensure_ascii=False).encode()))
        return self.sent

    def read_more(self):
        ready, _, _ = select.select([self.process.stdout], [], [], TIME_OUT_S)
        data = self.process.stdout.read(1 << 16) if ready else b""
        assert data, f"the adapter says no more after {self.messages[-5:]}"
        self.unread += data

    def receive(self):
        while b"\r\n\r\n" not in self.unread:
            self.read_more()
        header, self.unread = self.unread.split(b"\r\n\r\n", 1)
        length = int(header.removeprefix(b"Content-Length: "))
        while len(self.unread) < length:
            self.read_more()
        message, self.unread = json.loads(self.unread[:length].decode()), self.unread[length:]
        self.messages.append(message)
        self.untaken.append(message)
        assert message["seq"] == len(self.messages)
        if "DAP_SCHEMA" in os.environ:
            validate(message)

    def take(self, is_wanted):
        while not any(map(is_wanted, self.untaken)):
            self.receive()
        message = next(filter(is_wanted, self.untaken))
        self.untaken.remove(message)
        return message

    def response(self, number):
        return self.take(lambda each: each.get("request_seq") == number)

    def event(self, *names):
        """The body of the next of these events, which must be the first that is named."""
        event = self.take(lambda each: each.get("event") in names)
        assert event["event"] == names[0], self.output()
        return event["body"]

    def __call__(self, command, /, **arguments):
        response = self.response(self.send(command, **arguments))
        assert response["success"] and response["command"] == command, response
        return response["body"]

    def refusal(self, command, /, **arguments):
        response = self.response(self.send(command, **arguments))
        assert not response["success"], response
        return response["body"]["error"]["format"]

    def events(self, name):
        """The bodies of all those that have come."""
        return [each["body"] for each in self.messages if each.get("event") == name]

    def output(self, category=None):
        events = self.events("output")
        return "".join(each["output"] for each in events if category in (None, each["category"]))

    def wait_for_output(self, text):
        while text not in self.output():
            self.receive()

    def initialize(self, **arguments):
        capabilities = self("initialize", adapterID="clscope", **arguments)
        self.event("initialized")
        return capabilities

    def break_in(self, source, *breakpoints):
        """`source` may be a path, and a breakpoint a line."""
        return self(
            "setBreakpoints",
            source=source if isinstance(source, dict) else {"path": str(source)},
            breakpoints=[{"line": each} if isinstance(each, int) else each for each in breakpoints],
        )["breakpoints"]

    def stop(self):
        stopped = self.event("stopped", "exited")
        self.thread = stopped["threadId"]
        return stopped

    def exit_code(self):
        code = self.event("exited", "stopped")["exitCode"]
        self.event("terminated")
        return code

    def move(self, command, **arguments):
        """Gives the stop that follows the response."""
        self(command, **{"threadId": self.thread} | arguments)
        assert not any(each.get("event") == "stopped" for each in self.untaken)
        return self.stop()

    def run_to_end(self):
        self("continue", threadId=self.thread)
        return self.exit_code()

    def frames(self, thread=None):
        return self("stackTrace", threadId=thread or self.thread)["stackFrames"]

    def stack(self, thread=None):
        return [(frame["name"], frame["line"]) for frame in self.frames(thread)]

    def scopes(self, frame=0, thread=None):
        scopes = self("scopes", frameId=self.frames(thread)[frame]["id"])["scopes"]
        return {scope["name"]: scope for scope in scopes}

    def open(self, parent, **arguments):
        """The variables in a scope, a variable or a result, by name."""
        reference = parent["variablesReference"]
        variables = self("variables", variablesReference=reference, **arguments)["variables"]
        return {variable["name"]: variable for variable in variables}

    def values(self, parent, **arguments):
        return {name: each["value"] for name, each in self.open(parent, **arguments).items()}

    def evaluate(self, expression, context="watch", frame=0, thread=None, **arguments):
        frame_id = self.frames(thread)[frame]["id"]
        return self(
            "evaluate", expression=expression, context=context, frameId=frame_id, **arguments
        )

    def number(self, expression, **where):
        return float(self.evaluate(expression, **where)["result"])
