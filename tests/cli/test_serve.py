"""The playground's server, as a client on loopback meets it."""

import contextlib
import http.client
import json
import shutil
import socket
import subprocess
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from browsing import serving

LAUNCH = "code = '''\n{code}\n'''\nglobal = 64\n{more}\n[buffers]\nout = {{ {out} }}\n"
STORE = "__kernel void k(__global int* out) { out[get_global_id(0)] = VALUE; }"
ENDLESS = (
    "__kernel void k(__global volatile uint* out) {\n  while (out[0] % 2 == 0) out[0] += 2;\n}"
)
SECRET = "words_that_nobody_may_see"


def launch(code=f"#define VALUE 7\n{STORE}", more="", out='type = "int", count = 64, expect = 7'):
    return LAUNCH.format(code=code, more=more, out=out)


class Client:
    def __init__(self, server):
        parts = urlsplit(server.address)
        self.server, self.port, self.token = server, parts.port, parts.query.removeprefix("token=")

    def send(self, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        headers = {"Authorization": f"Bearer {self.token}"} | headers
        connection.request(
            "GET" if body is None else "POST", path, body, {k: v for k, v in headers.items() if v}
        )
        return connection

    def ask(self, *request, **headers):
        response = self.send(*request, **headers).getresponse()
        return response.status, response.read().decode()

    def job(self, text, **more):
        return json.dumps({"name": "k.toml", "launch": text, "card": "hd7970"} | more)

    def run(self, text, path="/run", **more):
        status, body = self.ask(path, self.job(text, **more))
        assert status == 200, body
        return json.loads(body)

    def works(self):
        results = self.run(launch())["results"]
        return results["time_ns"] > 0 and "failed_expectations" not in results

    def runs(self):
        """The processes that it has started, and those that they have."""
        mark = (
            b"CLSCOPE_SERVED_FOLDER="
            + bytes(Path(f"/proc/{self.server.pid}/cwd").resolve())
            + b"\0"
        )
        found = []
        for path in Path("/proc").glob("[0-9]*/environ"):
            with contextlib.suppress(OSError):
                found += [path.parent] * (mark in path.read_bytes())
        return found


@pytest.fixture
def served(clscope):
    (clscope.folder / "served").mkdir()
    return clscope.folder / "served"


@pytest.fixture
def client(clscope, served, request):
    temporary = clscope.folder / "temporary"
    temporary.mkdir()
    # The user's options for other runs must not reach the playground's.
    environment = {"TMPDIR": str(temporary), "CLSCOPE_MODE": "fast"}
    words = getattr(request, "param", ["--time-limit", "30"])
    with serving(clscope, *words, cwd=served, env=environment) as server:
        yield Client(server)
    assert list(temporary.iterdir()) == []


def wait_for(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_it_listens_on_loopback_alone(client):
    tables = Path("/proc/net/tcp").read_text() + Path("/proc/net/tcp6").read_text()
    rows = [line.split() for line in tables.splitlines()]
    listening = [
        row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{client.port:04X}")
    ]
    assert listening == [f"0100007F:{client.port:04X}"]


def test_a_request_needs_the_token_and_our_host_and_origin(client):
    job, own = client.job(launch()), f"127.0.0.1:{client.port}"
    for headers in (
        {"Authorization": ""},
        {"Authorization": "Bearer "},
        {"Authorization": "Bearer " + "0" * len(client.token)},
        {"Authorization": "Bearer " + client.token[:-1]},
        {"Host": f"rebound.example:{client.port}"},
        {"Host": f"{own}.example"},
        {"Origin": "http://other.example"},
        {"Origin": f"http://127.0.0.1:{client.port + 1}"},
        {"Origin": "null"},
    ):
        for request in ("/",), ("/start",), ("/report",), ("/run", job), ("/debug", job):
            status, body = client.ask(*request, **headers)
            assert status == 403 and len(body) < 200 and client.token not in body, headers
    assert client.ask(f"/?token={client.token}", Authorization="")[0] == 200
    assert client.ask("/run", job, Origin=f"http://{own}")[0] == 200
    assert client.ask("/start", Host=f"localhost:{client.port}")[0] == 200
    assert client.works()


def test_bad_requests_leave_it_working(client):
    with socket.create_connection(("127.0.0.1", client.port)) as idle:
        idle.sendall(b"POST /run HTTP/1.1\r\nContent-Length: 10\r\n\r\nhalf")
        with socket.create_connection(("127.0.0.1", client.port)) as rude:
            rude.sendall(b"\x16\x03\x01 not HTTP\r\n\r\n")
            assert rude.recv(100).startswith(b"HTTP/1.1 400")
        assert client.ask("/../../etc/passwd")[0] == 404
        assert client.ask("/run", "{")[0] == 400
        assert "launch should be a string" in client.ask("/run", '{"launch": 3}')[1]
        assert "Radeon HD 7970" in client.ask("/run", client.job(launch(), card="hd797O"))[1]
        assert "lds.banks" in client.run(launch(), settings=["lds.banks=3"])["log"]
        assert "k.toml:1:" in client.run("= not TOML")["log"]
        assert client.works()


@pytest.mark.parametrize("client", [["--time-limit", "1"]], indirect=True)
def test_an_endless_kernel_is_stopped_at_its_line(client):
    [error] = client.run(launch(ENDLESS))["results"]["errors"]
    assert (error["kind"], error["line"]) == ("stopped", 2) and "1 s" in error["message"]
    assert "stopped after 4 s" in client.run(launch(more="repeat = 1000000000"))["stopped"]
    wait_for(lambda: not client.runs())
    assert client.works()


@pytest.mark.parametrize("client", [["--memory-limit", "300", "--time-limit", "30"]], indirect=True)
def test_a_run_is_stopped_at_the_limit_of_memory(client):
    outcome = client.run(launch(out='type = "int", count = 200000000, random = {}'))
    assert "300 MiB" in outcome["stopped"] and "--memory-limit" in outcome["stopped"]
    assert client.works()


def test_a_crash_of_the_compiler_is_reported(client):
    assert "the compiler died of signal" in client.run(launch("#pragma clang __debug crash"))["log"]
    assert client.works()


@pytest.mark.parametrize("client", [["--time-limit", "0"]], indirect=True)
def test_a_client_that_leaves_cancels_its_run(client):
    connection = client.send("/run", client.job(launch(ENDLESS)))
    wait_for(lambda: len(client.runs()) >= 2)
    assert client.works()
    assert client.runs()
    connection.close()
    wait_for(lambda: not client.runs())


def test_only_the_served_folder_can_be_read(clscope, served, client):
    secret = clscope.write("secret.h", SECRET)
    (served / "inner").mkdir()
    (served / "inner/value.h").write_text("#define VALUE 7\n")
    (served / "link.h").symlink_to(secret)
    (served / "up").symlink_to(clscope.folder)
    (clscope.folder / "served too").mkdir()
    (clscope.folder / "served too/secret.h").write_text(SECRET)
    results = client.run(launch(f'#include "inner/value.h"\n{STORE}'))["results"]
    assert "failed_expectations" not in results

    through_library = clscope.build / "lib/clscope" / (".." + "/.." * 20 + str(secret))
    paths = [
        secret,
        "../secret.h",
        "link.h",
        "up/secret.h",
        "../served too/secret.h",
        through_library,
    ]
    for path in paths:
        assert "file not found" in client.run(launch(f'#include "{path}"'))["log"], path
    assembly = (
        f'__kernel void k(__global int* out) {{ __asm volatile(".include \\"{secret}\\""); }}'
    )
    for text, complaint in (
        (launch('#include "secret.h"', f'options = "-I {clscope.folder}"'), "file not found"),
        (launch('#include "secret.h"', f'name = "{clscope.folder}/k.cl"'), "file not found"),
        (launch(f'constant char text[] = {{\n#embed "{secret}"\n}};'), "file not found"),
        (launch(assembly), "Could not find include file"),
        (launch(more='headers = { "a.h" = "link.h" }'), "outside the folder"),
        (launch(out=f'type = "char", file = "{secret}"'), "outside the folder"),
        ('source = "../secret.h"\nglobal = 1', "outside the folder"),
    ):
        for path in "/run", "/debug":
            outcome = client.run(text, path, commands=["run"])
            assert complaint in outcome["log"] + outcome["output"] and SECRET not in str(outcome), (
                text
            )
    (served / "k.toml").write_text('source = "link.h"')
    assert "outside" in client.ask("/open", client.job('source = "link.h"'))[1]
    assert "outside" in client.ask("/open", '{"name": "../secret.h"}')[1]
    assert "outside" in client.ask("/card", client.job("", card=str(secret)))[1]


def test_nothing_is_written_into_the_served_folder(served, client):
    text = launch(more='options = "-save-temps"', out='type = "int", count = 64, save = "out.npy"')
    assert "results" in client.run(text)
    assert list(served.iterdir()) == []


def test_the_command_line_is_checked(clscope, client):
    for words, complaint in (
        (["kernel.cl"], "one .toml launch file"),
        (["missing.toml"], "missing.toml"),
        ([clscope.write("bad.toml", "code = \n")], "bad.toml:1"),
        ([clscope.write("binary.toml", 'binary = "a.bin"')], "no 'source' or 'code'"),
        (["-d", "hd797O"], "Radeon HD 7970"),
        (["--port", "70000"], "--port"),
        (["--port", client.port], "Address already in use"),
    ):
        assert complaint in clscope("serve", "--no-open", *words, status=2).stderr


def test_the_browser_gets_the_token_in_a_private_file(clscope):
    opener = clscope.write(
        "xdg-open", '#!/bin/sh\nstat -c %a "${1%/*}" | cat - "$1" >opening\nmv opening opened\n'
    )
    opener.chmod(0o755)
    path = f"{clscope.folder}:{clscope.environment['PATH']}"
    with clscope.start("serve", "--port", "0", env={"PATH": path}) as server:
        try:
            address = server.stdout.readline().split()[-1]
            wait_for((clscope.folder / "opened").exists)
        finally:
            server.terminate()
    opened = (clscope.folder / "opened").read_text()
    assert opened.startswith("700\n") and f"url={address}" in opened


def test_it_works_from_an_installation(clscope):
    subprocess.run(
        ["cmake", "--install", clscope.build, "--prefix", clscope.folder / "prefix"], check=True
    )
    shutil.rmtree(clscope.folder / "prefix/share")
    clscope.command = clscope.folder / "prefix/bin/clscope"
    with serving(clscope, "--time-limit", "30") as server:
        client = Client(server)
        assert len(json.loads(client.ask("/start")[1])["lessons"]) == 14
        assert client.works()
