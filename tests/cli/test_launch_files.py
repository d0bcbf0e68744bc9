"""Launch files, their data, and capture."""

import numpy as np
import pytest

COPY = """
code = '''__kernel void copy(__global float* in, __global float* out) {
  out[get_global_id(0)] = in[get_global_id(0)];
}'''
global = 4
buffers.out = { count = 4, expect = [1.5, -2.25, 3, 4000] }
buffers.in = { file = "data.csv"%s }
"""


def test_a_file_of_format_1_with_every_kind_of_argument(clscope):
    path = clscope.write(
        "all.toml", (clscope.source / "tests/cli/samples/format1.toml").read_text()
    )
    np.save(clscope.folder / "numbers.npy", np.arange(8, dtype=">i2").reshape(2, 4))
    launches = clscope.json("run", path)["launches"]
    assert [each["kernel"] for each in launches] == ["values", "look_up", "twice", "twice"]
    assert np.load(clscope.folder / "twice.npy").tolist() == [[0, 4, 8, 12], [16, 20, 24, 28]]
    assert (clscope.folder / "seen.csv").read_text().split() == [
        "-7",
        "2",
        "4",
        "65",
        "2.5",
        "9",
        "11",
        "1",
    ]


def test_random_data_follows_its_seed_and_bounds(clscope):
    def drawn(seed):
        source = f'random = {{ seed = {seed}, min = -3, max = 5 }}, save = "in.npy"'
        clscope(
            "run",
            clscope.scale(("range = {} ", source), (", expect = { range = { step = 2 } }", "")),
        )
        return np.load(clscope.folder / "in.npy")

    first = drawn(1)
    assert -3 <= first.min() < -2.9 and 4.9 < first.max() <= 5
    assert (drawn(1) == first).all() and (drawn(2) != first).any()


def test_a_wrong_result_is_named_unless_it_is_within_the_tolerance(clscope):
    change = ("factor = 2", "factor = 2.001")
    assert "out[1] = 2.001, not 2" in clscope("run", clscope.scale(change), status=1).stderr
    clscope("run", clscope.scale(change, ("expect =", "tolerance = 1e-3, expect =")))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("args = { factor = 2 }", "", "argument 2 (float factor) of the kernel is missing"),
        ("factor = 2", "facter = 2", "Did you mean 'factor'"),
        ("factor = 2", 'factor = "in"', "it takes a value"),
        ("group =", "gruop =", "scale.toml:8: 'gruop' is not a key here. Did you mean 'group'"),
        ("group = 64", "group = [8, 8]", "'global' has 1 dimension"),
        ('global = "N"', 'global = "N / 3"', "whole number"),
        ("N = 4096", 'N = "N"', "refers to itself"),
        ("N = 4096", "N = 1e14", "over the limit"),
        ("range = {}", 'type = "uchar", range = {}', "256 is not a value of type uchar"),
        ("range = {}", 'file = "none.npy"', "none.npy: No such file"),
        ("range = {}", "values = [1, 2]", "has 2 numbers, and the buffer holds 4096"),
        ("range = {}", 'save = "scale.toml"', "would overwrite"),
        ("[defines]", "format = 2\n[defines]", "format 1"),
        ("[defines]", "[defines", "scale.toml:10"),
        ("[defines]", "a." * 100000 + "a = 1\n[defines]", "over 256 parts"),
    ],
    ids=range(15),
)
def test_a_mistake_names_its_place_and_cause(clscope, old, new, message):
    assert message in clscope("run", clscope.scale((old, new)), status=2).stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_launch_file_as_windows_saves_it(clscope, encoding):
    path = clscope.scale(
        ("group", "Group"), ("[buffers]", "\n\n[BUFFERS]"), ("factor = 2", "FACTOR = 2")
    )
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    clscope("run", path)


@pytest.mark.parametrize(
    ("data", "keys"),
    [
        ("1.5\n-2.25\n3\n4e3", ""),
        ("\ufeffx,y\r\n1.5,-2.25\r\n\r\n,\r\n3,4000\r\n", ""),
        ('Run of 2024\n\n"x";"y"\n1,5;-2,25\n3;4000\n', ""),
        ("1.5\t-2.25\r3\t4000".encode("utf-16"), ""),
        ('"1,5","-2,25"\n3,4000', ""),
        ("  1.5   -2.25\n  3  4000\n", ""),
        ("Name,Value\na,1.5\nb,-2.25\nc,3\nd,4000", ', column = "value"'),
        ("x\n1,5\n-2,25\n3\n4.000", ', decimal = ","'),
        ("0,1\n1.5,-2.25\n3,4000", ", skip_rows = 1"),
    ],
)
def test_csv_as_people_save_it(clscope, data, keys):
    clscope.write("data.csv", data)
    clscope("run", clscope.write("copy.toml", COPY % keys))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("1.5;-2.25\n3;4,000", "data.csv:2: '4,000' is ambiguous"),
        ("1,5;-2,25\n3;4.000", "data.csv:2: '4.000' is ambiguous"),
        ("x\n1,5\n-2,25", "decimal commas"),
        ("1.5,oops\n3,4000", "data.csv:1: 'oops' is not a number"),
        ("1.5,-2.25,3\n4000,1", "data.csv:2: the row has 2 cells"),
        ("x,y\n", "has no numbers"),
        ("x,y\n#N/A,1\n3,4", "data.csv:2: '#N/A' is not a number"),
    ],
)
def test_unclear_csv_is_refused(clscope, data, message):
    clscope.write("data.csv", data)
    assert message in clscope("run", clscope.write("copy.toml", COPY % ""), status=2).stderr


def test_a_truncated_numpy_file_is_refused(clscope):
    np.save(clscope.folder / "in.npy", np.zeros(4096, np.float32))
    clscope.write("in.npy", (clscope.folder / "in.npy").read_bytes()[:-4])
    assert (
        "needs 16384 bytes"
        in clscope("run", clscope.scale(("range = {}", 'file = "in.npy"')), status=2).stderr
    )


def test_a_capture_replays_to_the_same_buffers_and_cycles(clscope):
    path = clscope.write(
        "all.toml", (clscope.source / "tests/cli/samples/format1.toml").read_text()
    )
    np.save(clscope.folder / "numbers.npy", np.arange(8).reshape(2, 4))
    original = clscope.json(
        "run", "-d", "hd7970", "--set", "l2.size_kib=384", "--capture", "c", path
    )
    captures = sorted((clscope.folder / "c").iterdir())
    assert [each.name for each in captures] == ["look_up-1", "twice-1", "values-1"]
    replays = [clscope.json("run", each / "launch.toml")["launches"][0] for each in captures]
    assert all("expect =" in (each / "launch.toml").read_text() for each in captures)
    assert replays[2]["cycles"] == original["launches"][0]["cycles"]

    clscope("run", "--capture", "c", "--capture-only", "twice:2", path)
    assert np.fromfile(clscope.folder / "c/twice-2/data.bin", np.int32)[1] == 2


def test_a_write_to_a_read_only_buffer_is_reported_and_happens(clscope):
    path = clscope.scale(("expect =", 'access = "read_only", save = "out.npy", expect ='))
    assert [each["kind"] for each in clscope.json("run", path, status=3)["errors"]] == ["read-only"]
    assert np.load(clscope.folder / "out.npy")[5] == 10
