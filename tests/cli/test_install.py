"""An installation works wherever it is moved."""

import re
import subprocess
from pathlib import Path


def test_building_the_command_alone_makes_all_that_is_installed(clscope):
    """scripts/demo builds only that target."""
    build = clscope.build.resolve()
    script = (build / "cmake_install.cmake").read_text()
    built = re.findall(f'FILES "({re.escape(str(build))}/[^"]*[^/"])"', script)
    names = {Path(each).name for each in built}
    assert {"clscope.1", "clscope.bash", "libclscope.so"} <= names
    steps = subprocess.check_output(["ninja", "-C", build, "-t", "commands", "clscope"], text=True)
    assert [name for name in names if name not in steps] == []


def test_an_installed_copy_stands_alone(clscope):
    subprocess.run(
        ["cmake", "--install", clscope.build, "--prefix", clscope.folder / "first"], check=True
    )
    prefix = (clscope.folder / "first").rename(clscope.folder / "moved here")
    clscope.command = prefix / "bin/clscope"
    clscope("run", "--cache", "off", "--html", "r.html", clscope.scale())
    assert "Memory map" in (clscope.folder / "r.html").read_text()
    assert ".TH CLSCOPE 1" in (prefix / "share/man/man1/clscope.1").read_text()
    script = (
        '. "$0"; COMP_WORDS=(clscope run --no-s); COMP_CWORD=2; _clscope; echo "${COMPREPLY[@]}"'
    )
    completion = prefix / "share/bash-completion/completions/clscope"
    assert (
        subprocess.check_output(["bash", "-c", script, completion], text=True) == "--no-sampling\n"
    )

    helper = prefix / "lib/clscope/clscope-compile"
    helper.write_text("#!/bin/sh\nkill -KILL $$\n")
    assert (
        "the compiler died of signal 9"
        in clscope("run", "--cache", "off", clscope.scale(), status=2).stderr
    )
    helper.unlink()
    assert "cannot start" in clscope("run", "--cache", "off", clscope.scale(), status=2).stderr
