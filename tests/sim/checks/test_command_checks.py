"""--check across commands: unwritten, write-only and mapped buffers, and races that no event
orders. The cases are in host_cases.py."""

import json
import subprocess
import sys

import host_cases
import pytest
from conftest import Clscope


@pytest.fixture(scope="module")
def errors_of(tmp_path_factory):
    clscope = Clscope(tmp_path_factory.mktemp("cases"))
    variables = {
        "OCL_ICD_VENDORS": str(clscope.build / "icd/clscope.icd"),
        "CLSCOPE_CHECK": "1",
        "CLSCOPE_QUIET": "1",
    }
    done = subprocess.run(
        [sys.executable, host_cases.__file__],
        cwd=clscope.folder,
        env=clscope.environment | variables,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr[-4000:]
    return lambda name: json.loads((clscope.folder / f"{name}.json").read_text())["errors"]


@pytest.mark.parametrize("name", host_cases.CASES)
def test_a_case_draws_exactly_its_errors(errors_of, name):
    _, *expected = host_cases.CASES[name]
    assert [(each["kind"], each["kernel"], each["line"]) for each in errors_of(name)] == expected


@pytest.mark.parametrize(
    ("name", "item", "count"),
    [
        ("write_falls_short", 127, 1),
        ("copy_of_unwritten", 127, 1),
        ("rect_leaves_columns", 8, 64),
        ("kernel_touches_end_of_map", 0, 1),
        ("halves_overlap", 0, 1),
    ],
)
def test_only_the_work_items_at_fault_are_blamed(errors_of, name, item, count):
    [error] = errors_of(name)
    assert (error["variable"], error["work_item"], error["count"]) == ("x", [item, 0, 0], count)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("nothing_written", "written to global memory at line 5"),
        ("event_comes_too_early", "the write at line 2 in launch 2 of 'put'"),
        ("launch_beside_write", "write command 1"),
        ("read_beside_launch", "read command 2"),
        ("second_map_writes", "mapped for reading"),
    ],
)
def test_a_message_names_the_other_side(errors_of, name, words):
    assert words in errors_of(name)[0]["message"]
