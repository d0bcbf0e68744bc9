"""Data files as NumPy, pandas, R and spreadsheets save them: read right, or refused by name."""

import io

import numpy as np
import pytest

MATRIX = np.arange(12, dtype=np.float32).reshape(4, 3)
PADDED = [[*row, 0] for row in MATRIX.tolist()]


def saved(save, *arrays, **named):
    file = io.BytesIO()
    save(file, *arrays, **named)
    return file.getvalue()


def run(clscope, name, data, keys, status=0, save="out.npy"):
    clscope.write(name, data)
    text = f"""code = "kernel void k(global char* x) {{}}"
global = 1
buffers.x = {{ file = "{name}", save = "{save}"{", " + keys if keys else ""} }}
"""
    return clscope("run", "-q", "--mode", "fast", clscope.write("l.toml", text), status=status)


def read(clscope, name, data, keys=""):
    assert run(clscope, name, data, keys).stderr == ""
    return np.load(clscope.folder / "out.npy")


@pytest.mark.parametrize(
    ("name", "data", "keys"),
    [
        ("a.npz", saved(np.savez, MATRIX), ""),
        ("a.npz", saved(np.savez_compressed, weights=MATRIX), ""),
        ("a.npz", saved(np.savez, a=MATRIX + 1, b=MATRIX), 'array = "b"'),
        ("a.dat", saved(np.savez, MATRIX), ""),
        ("a.bin", saved(np.save, MATRIX), ""),
        ("a.txt", saved(np.save, MATRIX), ""),
        ("a.npy", saved(np.save, np.asfortranarray(MATRIX)), ""),
        ("a.npy", saved(np.save, np.asfortranarray(MATRIX.reshape(2, 3, 2).astype(">i2"))), ""),
        ("a.dat", saved(np.savetxt, MATRIX), 'format = "csv"'),
        ("a.dat", MATRIX.tobytes(), ""),
    ],
    ids=range(10),
)
def test_an_array_is_read_in_c_order_under_any_name(clscope, name, data, keys):
    assert read(clscope, name, data, keys).tolist() == list(range(12))


def test_raw_takes_even_a_numpy_files_bytes(clscope):
    data = saved(np.save, MATRIX)
    assert read(clscope, "a.bin", data, 'type = "uchar", format = "raw"').tobytes() == data


@pytest.mark.parametrize(
    ("kind", "keys", "result"),
    [("<c8", "", "f4"), (">c16", "count = 4", "f8"), ("<c16", 'type = "float2"', "f4")],
)
def test_complex_numbers_are_pairs(clscope, kind, keys, result):
    numbers = np.array([[1 + 2j, 3 - 4j], [5j, 6]], kind, order="F")
    found = read(clscope, "a.npy", saved(np.save, numbers), keys)
    assert (found.tolist(), found.dtype) == ([[1, 2], [3, -4], [0, 5], [6, 0]], result)


@pytest.mark.parametrize(
    ("name", "data", "keys"),
    [
        ("a.npy", saved(np.save, MATRIX), ""),
        ("a.npy", saved(np.save, MATRIX.astype(float)), ', count = 4, expect = "a.npy"'),
        ("a.npy", saved(np.save, np.array(PADDED)), ""),
        ("a.csv", "x,y,z\n0,1,2\n3,4,5\n6,7,8\n9,10,11\n", ""),
        ("a.bin", MATRIX.tobytes(), ", count = 4"),
    ],
    ids=range(5),
)
def test_rows_of_three_are_vectors_of_three(clscope, name, data, keys):
    assert read(clscope, name, data, 'type = "float3"' + keys).tolist() == PADDED


def test_a_result_is_saved_as_npz(clscope):
    run(clscope, "a.npy", saved(np.save, MATRIX), "count = [4, 3]", save="out.npz")
    assert np.load(clscope.folder / "out.npz")["arr_0"].tolist() == MATRIX.tolist()


@pytest.mark.parametrize(
    ("text", "keys", "numbers"),
    [
        (",a,b\n0,1.5,2.5\n1,3.5,4.5\n", "", [1.5, 2.5, 3.5, 4.5]),
        (",0,1\n7,1.5,2.5\n3,3.5,4.5\n", "", [1.5, 2.5, 3.5, 4.5]),
        (",0\n0,1\n1,3\n", "", [1, 3]),
        ("\ta\nfirst\t1.5\nsecond\t3\n", "", [1.5, 3]),
        (",Unnamed: 0,a\n0,0,1.5\n1,1,3\n", "", [1.5, 3]),
        (",a,b\n0,1.5,2.5\n1,3.5,4.5\n", 'column = "b"', [2.5, 4.5]),
        ('"";"a"\n"1";1,5\n"2";3\n', "", [1.5, 3]),
        ('"a" "b"\n"1" 1.5 2\n"2" 3 4\n', "", [1.5, 2, 3, 4]),
        ('"a" "b"\n"1" 1.5 2\n"2" 3 4\n', 'column = "a"', [1.5, 3]),
        ("id,length\n,m\n1,2.5\n", "", [1, 2.5]),
        ("id,length\n-,m\n1,2.5\n", "", [1, 2.5]),
        ('Title\n""\nx\n1\n2.5\n', "", [1, 2.5]),
        ("1,5\n2,25\n", 'decimal = ","', [1.5, 2.25]),
        ("1,5\n2,25\n", 'separator = ","', [1, 5, 2, 25]),
        ("1,5\n2,25\n", "count = 4", [1, 5, 2, 25]),
        ("a,b\n1,5\n2,25\n", "", [1, 5, 2, 25]),
        ("1,234\n12\n5,678,901.5\n", 'decimal = "."', [1234, 12, 5678901.5]),
        ('"1,234.5"\n"2,000"\n', 'decimal = "."', [1234.5, 2000]),
        ("1 234,5\n2 000\n", 'decimal = ","', [1234.5, 2000]),
        ("0\n0.5\n", "skip_rows = 0", [0, 0.5]),
        ("x\n1\n\n2\n", "count = 2", [1, 2]),
        ("x,y\n1,NA\n2,\n", 'column = "x"', [1, 2]),
    ],
)
def test_a_table_gives_its_numbers(clscope, text, keys, numbers):
    assert read(clscope, "a.csv", text, keys).tolist() == numbers


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        ("1,5\n2,25\n3,75\n", "", "a.csv:1: '1,5' may be one number or several"),
        ("7\n1,234\n5,678,901\n", "", "a.csv:2: '1,234' may be one number or several"),
        ("Title\n\n-1.234,5\n2,5e3\n", "", "a.csv:3: '-1.234,5' may be one number or several"),
        ("1 234\n5 678\n", "", "a.csv:1: '1 234' may be one number or several"),
        ('"1,234.5"\n2\n', "", "a.csv:1: '1,234.5' is ambiguous"),
        ("1.5\n2,5\n", 'decimal = ","', "a.csv:1: '1.5' is not a number with decimal"),
        ("$1.50\n2\n", "", "a.csv:1: '$1.50' is not a number"),
        ("x\n\uff11\n2\n", "", "a.csv:2: '\uff11' is not a number"),
        ("x,y\nNA,NA\n1.5,2\n", "", "a.csv:2: 'NA' is not a number"),
        ("x\n#DIV/0!\n1.5\n", "", "a.csv:2: '#DIV/0!' is not a number"),
        ("name,x\na,\nb,1.5\n", "column = 2", "a.csv:2: a cell is empty"),
        ('x\n1.5\n""\n2.5\n', "", "a.csv:3: a cell is empty"),
        ('x\n""\n2.5\n', "", "a.csv:2: a cell is empty"),
        ("x,y\n1.5,\n2.5,\n", "", "a.csv:2: a cell is empty"),
        (",x\n0,\n1,2.5\n", "", "a.csv:2: a cell is empty"),
        ("0,1\n1.5,2.0\n", "", "a.csv:1: the row may be a header"),
    ],
)
def test_an_unclear_table_is_refused(clscope, text, keys, message):
    assert message in run(clscope, "a.csv", text, keys, status=2).stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x\n1.5\n\n2.5\n", "a.csv:3: an empty row is passed over"),
        ("x,y\n1,2\n,\n3,4\n", "a.csv:3: an empty row is passed over"),
        ("x\nabout 1.5\n2.5\n", "a.csv:2: 'about 1.5' is passed over as a header"),
    ],
)
def test_a_row_that_is_passed_over_and_may_be_data_is_named(clscope, text, message):
    assert message in run(clscope, "a.csv", text, "").stderr


@pytest.mark.parametrize(
    ("name", "data", "keys", "message"),
    [
        ("a.npz", saved(np.savez, a=MATRIX, b=MATRIX), "", "several arrays (a, b); 'array' picks"),
        ("a.npz", saved(np.savez, a=MATRIX), 'array = "c"', "no array 'c', only a"),
        (
            "a.npz",
            saved(np.savez, MATRIX)[:-30],
            "",
            "a.npz: it is not a zip archive, or it is cut",
        ),
        ("a.npz", saved(np.savez, MATRIX).replace(b"\x80?", b"\x80@"), "", "its data is damaged"),
        ("a.npy", saved(np.save, np.zeros(2, "f4,i4")), "", "records with named fields"),
        ("a.npy", saved(np.save, MATRIX), 'type = "float4"', "rows of 3 numbers"),
        ("a.npy", saved(np.save, MATRIX), 'type = "float3", count = 3', "4 rows of 3 numbers"),
        ("a.npy", saved(np.save, np.zeros((3, 8))), 'type = "float3"', "rows of 8 numbers"),
        ("a.npy", saved(np.save, np.zeros((3, 8))), 'type = "float3", count = 8', "24 numbers"),
        ("a.npy", saved(np.save, MATRIX), "column = 2", "are for CSV files"),
        ("a.dat", "1.5\n2.5\n", "", 'a.dat holds text. Set format = "csv"'),
        ("a.xlsx", b"PK\3\4", "", "does not read .xlsx files"),
    ],
    ids=range(12),
)
def test_an_unclear_array_is_refused(clscope, name, data, keys, message):
    assert message in run(clscope, name, data, keys, status=2).stderr
