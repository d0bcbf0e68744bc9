"""Holds the tree to what docs/code.md says of it, where the build cannot."""

import re
from collections import Counter
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
FOLDERS = ["arch", "cli", "frontend", "program", "report", "results", "runtime", "sim", "support"]
CODE = [path for name in FOLDERS for path in (SOURCE / name).rglob("*.*")]
CODE = [path for path in CODE if path.suffix in (".cpp", ".h")]


def files_that_match(pattern):
    found = [str(path.relative_to(SOURCE)) for path in CODE if re.search(pattern, path.read_text())]
    assert found, f"nothing matches {pattern}"
    return found


def test_the_map_names_only_files_that_exist():
    paths = re.findall(r"`([\w.]+/[\w./]*)`", (SOURCE / "docs/code.md").read_text())
    assert len(paths) > 50
    assert [path for path in paths if not (SOURCE / path).exists()] == []


def test_no_folder_has_more_than_16_sources():
    sizes = Counter(path.parent for path in CODE if path.suffix == ".cpp")
    assert max(sizes.values()) <= 16, sizes.most_common(3)


def test_the_engine_names_no_opencl_type():
    found = files_that_match(r"\bcl_\w+|\bCL_\w+|<CL/")
    assert [name for name in found if name.startswith("runtime/engine/")] == []


def test_only_the_reader_sees_untyped_json():
    assert files_that_match(r"boost/json") == ["results/json/record_reader.h"]


def test_only_the_frontend_sees_llvm():
    found = files_that_match(r"#include <(llvm|clang)/")
    assert [name for name in found if not re.match(r"frontend/(?!vliw/)", name)] == []


def test_the_simulator_asks_for_rules_and_never_for_the_family():
    assert [name for name in files_that_match(r"\bCore::") if name.startswith("sim/")] == []
