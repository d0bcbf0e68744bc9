"""Types at `clscope debug` in a pseudo-terminal."""

import os
import pty
import re
import select
import signal
import termios
import time

PROMPT = "(clscope) "
PATIENCE_S = 120


class Terminal:
    def __init__(self, clscope, *words):
        self.process, self.descriptor = pty.fork()
        if self.process == 0:
            os.chdir(clscope.folder)
            environment = clscope.environment | {"TERM": "dumb"}
            os.execve(clscope.command, ["clscope", "debug", *map(str, words)], environment)
        self.pending, self.status = "", None
        self.read()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.status is None:
            os.kill(self.process, signal.SIGTERM)
            self.wait()
        if self.descriptor is not None:
            self.hang_up()

    def type(self, keys):
        os.write(self.descriptor, keys.encode())

    def edit(self, keys):
        """The line editor takes over the terminal just after it has written the prompt."""
        deadline = time.monotonic() + PATIENCE_S
        while termios.tcgetattr(self.descriptor)[3] & termios.ICANON:
            assert time.monotonic() < deadline
            time.sleep(0.001)
        self.type(keys)

    def read(self, until=PROMPT):
        while until not in self.pending:
            assert select.select([self.descriptor], [], [], PATIENCE_S)[0], self.pending
            self.pending += os.read(self.descriptor, 1 << 16).decode().replace("\r", "")
        text, _, self.pending = self.pending.partition(until)
        return text

    def __call__(self, keys):
        """Gives what the command prints, without its echo."""
        self.edit(keys + "\n")
        self.read("\n")
        return self.read()

    def value(self, expression):
        return self("print " + expression).removeprefix(expression + " = ").rstrip("\n")

    def lanes(self, expression):
        """Gives the integer in each active lane, and None in the others."""
        rows = "".join(re.findall(r"^ ?\d+:(.*)", self("lanes " + expression), re.MULTILINE))
        return [None if off else int(text) for off, text in re.findall(r"(\[?)([^][ ]+)", rows)]

    def hang_up(self):
        os.close(self.descriptor)
        self.descriptor = None

    def wait(self):
        with os.fdopen(os.pidfd_open(self.process)) as end:
            assert select.select([end], [], [], PATIENCE_S)[0], "it has not ended"
        self.status = os.waitstatus_to_exitcode(os.waitpid(self.process, 0)[1])
        return self.status
