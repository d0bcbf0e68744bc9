"""Drives Debian's Firefox through Marionette, its own protocol: Debian has no geckodriver.
A message is its length, a colon, and JSON."""

import contextlib
import json
import os
import socket
import subprocess
import time

PATIENCE_S = 120


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


class Marionette:
    def __init__(self, stream):
        self.stream = stream
        self.receive()
        self.send("WebDriver:NewSession")

    def receive(self):
        length = b""
        while (byte := self.stream.read(1)) not in b":":
            length += byte
        return json.loads(self.stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 1, command, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error
        return result

    def visit(self, address):
        self.send("WebDriver:Navigate", url=address)

    def script(self, code):
        return self.send("WebDriver:ExecuteScript", script=code, args=[])["value"]

    def wait_for(self, code):
        wait_for(lambda: self.script(code))


@contextlib.contextmanager
def firefox(folder):
    profile = folder / "profile"
    profile.mkdir()
    (profile / "user.js").write_text('user_pref("marionette.port", 0);\n')
    port_file = profile / "MarionetteActivePort"
    words = ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(words, env=os.environ | {"HOME": str(folder)}) as process:
        try:
            port = int(wait_for(lambda: port_file.exists() and port_file.read_text()))
            with socket.create_connection(("127.0.0.1", port), PATIENCE_S) as connection:
                yield Marionette(connection.makefile("rwb"))
        finally:
            process.terminate()
