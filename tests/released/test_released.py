"""What a release wrote must open, whole, in every later one. Each folder here holds the files that
the release of one version of the formats wrote. They are never rewritten; only the text that is
rendered from them may change."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest

SAMPLES = Path(__file__).resolve().parent / "format1"
# The objects whose keys are names, and whose values are all of one type.
BY_NAME = {
    "counters",
    "causes",
    "units",
    "served",
    "bounds",
    "rates",
    "transferred_bytes",
    "levels",
}


def each(pattern):
    paths = sorted(SAMPLES.glob(pattern))
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def dotted(table, prefix=""):
    for name, value in table.items():
        yield from (
            dotted(value, f"{name}.") if isinstance(value, dict) else [(prefix + name, value)]
        )


@each("devices/*.toml")
def test_a_device_file_keeps_every_value_and_runs(clscope, path):
    saved = dict(dotted(tomllib.loads(path.read_text())))
    del saved["format"]
    keys = clscope.json("devices", "-d", path)["devices"][0]["keys"]
    assert {name: keys[name] for name in saved} == pytest.approx(saved)
    assert clscope.json("run", "-d", path, clscope.scale())["cycles"] > 0


@each("captures/*")
def test_a_capture_replays_to_the_results_that_it_holds(clscope, path):
    folder = shutil.copytree(path, clscope.folder / path.name)
    clscope("run", folder / "launch.toml")
    (expected,) = folder.glob("*.result.bin")
    expected.write_bytes(b"\x55" * len(expected.read_bytes()))
    clscope("run", folder / "launch.toml", status=1)


@pytest.mark.parametrize("card", ["hd5870", "rx5700xt"])
@pytest.mark.parametrize("version", ["format1", "format2"])
def test_a_program_binary_runs_without_its_header(clscope, card, version):
    body = f"""
binary = open({str(SAMPLES.with_name(version) / "add.bin")!r}, "rb").read()
numbers = np.arange(4, dtype=np.int32)
data = buffer(numbers)
cl.Program(context, context.devices, [binary]).build().add(queue, (4,), None, data)
cl.enqueue_copy(queue, numbers, data)
print(*numbers)
"""
    assert clscope("run", "-q", "-d", card, *clscope.program(body)).stdout == "3 4 5 6\n"


@each("results/*.json")
def test_results_are_written_again_whole(clscope, path):
    assert clscope.json("report", path, "--html", "page.html") == json.loads(path.read_text())


@each("results/*.txt")
def test_results_give_this_report(clscope, path):
    assert clscope("report", path.with_suffix(".json")).stdout == path.read_text()


def test_shards_merge_to_the_sweep(clscope):
    shards = sorted(SAMPLES.glob("results/sweep_shard_*.json"))
    whole = json.loads((SAMPLES / "results/sweep.json").read_text())
    assert clscope.json("merge", *shards) == whole


def as_a_later_release_might_write(value):
    """Adds a field to every record, a name to every table and a column to every row."""
    if isinstance(value, list):
        rows = [[*item, "later"] if isinstance(item, list) else item for item in value]
        return [as_a_later_release_might_write(item) for item in rows]
    if not isinstance(value, dict):
        return value
    grown = {key: as_a_later_release_might_write(item) for key, item in value.items()}
    if "homes" in value:
        grown["homes"] = [*value["homes"], "later-home"]
    for key in BY_NAME & value.keys():
        grown[key] = value[key] and value[key] | {"later-name": next(iter(value[key].values()))}
    return grown | {"later_field": {"range": [0.25, 1e300, None], "text": "<\u00e9>"}}


@each("results/*.json")
def test_fields_of_a_later_release_survive(clscope, path):
    later = as_a_later_release_might_write(json.loads(path.read_text()))
    saved = clscope.write("later.json", json.dumps(later))
    assert clscope.json("report", saved, "--html", "page.html") == later
