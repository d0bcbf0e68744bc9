"""Fixtures of the tests that use clscope as its users do."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("CLSCOPE_BUILD_DIR", SOURCE / "build"))

SCALE = """
code = '''
__kernel void scale(__global const float* in, __global float* out, float factor) {
  out[get_global_id(0) + SHIFT] = factor * in[get_global_id(0)];
}
'''
global = "N"
group = 64
args = { factor = 2 }
[defines]
N = 4096
SHIFT = 0
[buffers]
in = { count = "N", range = {} }
out = { count = "N", expect = { range = { step = 2 } } }
"""

PYOPENCL = """
import numpy as np, pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
def kernel(source):
    return cl.Program(context, source).build(cache_dir=False).all_kernels()[0]
def buffer(data):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=data)
"""


def consistent(record):
    """Fails on any launch in which the model's checks of itself found a fault."""
    assert not record.get("inconsistencies"), record["inconsistencies"]
    return record


class Clscope:
    source = SOURCE
    build = BUILD

    def __init__(self, folder):
        self.folder = folder
        self.command = str(BUILD / "bin/clscope")
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("CLSCOPE_")}
        self.environment |= {
            "CLSCOPE_CACHE": str(BUILD / "test-cache"),
            "CLSCOPE_VERIFY_ACCESSES": "1",
            "PYTHONDONTWRITEBYTECODE": "1",
        }

    def start(self, *words, cwd=None, env=None):
        return subprocess.Popen(
            [self.command, *map(str, words)],
            cwd=cwd or self.folder,
            env=self.environment | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def __call__(self, *words, status=0, **options):
        with self.start(*words, **options) as process:
            out, err = process.communicate()
        assert process.returncode == status, (out + err)[-4000:]
        assert "contradicts itself" not in out + err, (out + err)[-4000:]
        return subprocess.CompletedProcess(words, status, out, err)

    def json(self, command, *words, **options):
        path = self.folder / "results.json"
        self(command, "--json", path, *words, **options)
        return json.loads(path.read_text(), object_hook=consistent)

    def write(self, name, text):
        (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return self.folder / name

    def scale(self, *replacements):
        """A small launch file, with each (old, new) pair replaced."""
        text = SCALE
        for old, new in replacements:
            assert old in text
            text = text.replace(old, new)
        return self.write("scale.toml", text)

    def program(self, body):
        """The words that run a pyopencl program, which has a context, a queue and two helpers."""
        return ["--", sys.executable, self.write("program.py", PYOPENCL + body)]


@pytest.fixture
def clscope(tmp_path):
    return Clscope(tmp_path)


@pytest.fixture(scope="module")
def browser():
    # Selenium is slow to import, and few tests need it.
    from browsing import chromium  # noqa: PLC0415

    with chromium() as driver:
        yield driver


@pytest.fixture
def page(browser, clscope):
    """A report, which may neither log a fault nor fetch anything."""
    from browsing import Page  # noqa: PLC0415

    yield Page(browser, clscope)
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
