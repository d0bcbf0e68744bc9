"""Code has a file, a line and the calls that it was inlined through."""

from typing import Any

import pytest

Record = dict[str, Any]
FAMILIES = ["hd5870", "hd7970", "rx5700xt"]

ROWS = """\
// Sums over the rows of a table.
inline float wave(float x) { return native_sin(x) * x; }

inline float row_sum(global const float* table, int row) {
  float sum = 0;
  for (int n = 0; n < 32; ++n)
    sum += wave(table[row * 32 + n]);
  return sum + table[row * 32 + BEYOND];
}
"""
KERNEL = """\
kernel void sums(global const float* table, global float* out) {
  int row = get_global_id(0);
  float sum = row_sum(table, row);
  out[row] = wave(sum);
}
"""
LAUNCH = """
source = "sums.cl"
global = 4096
group = 64
[defines]
BEYOND = 0
[buffers]
table = { count = "4096 * 32", fill = 1 }
out = { count = 4096 }
"""


def with_header(clscope, source='#include "rows.h"\n' + KERNEL):
    clscope.write("rows.h", ROWS)
    clscope.write("sums.cl", source)
    return clscope.write("sums.toml", LAUNCH)


def frames(record: Record) -> list[tuple[str, int, str]]:
    stack = record.get("stack", [])
    return [(each["file"].split("/")[-1], each["line"], each["function"]) for each in stack]


def operations(kernel: Record) -> list[Record]:
    """The instructions, or on TeraScale what their slots hold."""
    return [slot for each in kernel["code"] for slot in each.get("slots", [each])]


def compiled(clscope, card: str, source: str) -> Record:
    return clscope.json("inspect", "-d", card, clscope.write("k.cl", source))["kernels"][0]


@pytest.mark.parametrize("card", FAMILIES)
def test_a_profile_sees_into_headers(clscope, card):
    # A trial would drop the finding: so small a launch gains nothing from coalescing.
    results = clscope.json("run", "--no-trials", "-d", card, with_header(clscope))
    launch = results["launches"][0]
    hottest = max(launch["lines"][1:], key=lambda line: line["cycles"])
    assert frames(hottest) == [("rows.h", 7, "row_sum"), ("sums.cl", 4, "sums")]
    assert hottest["line"] == 4
    assert [
        frames(each) for each in launch["lines"] if frames(each)[:1] == [("rows.h", 2, "wave")]
    ] == [
        [("rows.h", 2, "wave"), ("rows.h", 7, "row_sum"), ("sums.cl", 4, "sums")],
        [("rows.h", 2, "wave"), ("sums.cl", 5, "sums")],
    ]
    finding = next(each for each in launch["findings"] if each["kind"] == "poor-coalescing")
    assert (finding["line"], frames(finding)) == (4, frames(hottest))
    (header,) = results["sources"][0]["headers"]
    assert (header["name"], header["text"]) == (hottest["stack"][0]["header"], ROWS)

    for function in launch["functions"]:
        depths = [(line["cycles"], [name for *_, name in frames(line)]) for line in launch["lines"]]
        name = function["function"]
        assert function["cycles"] == sum(cycles for cycles, names in depths if name in names)
        assert function["own_cycles"] == sum(
            cycles for cycles, names in depths if names[:1] == [name]
        )
    assert [each["function"] for each in launch["functions"]] == ["sums", "row_sum", "wave"]


def test_only_the_first_launch_keeps_hundreds_of_stacks(clscope):
    clscope.write(
        "deep.h", "float deep(float x) {\n" + "x = native_sin(x);\n" * 150 + "return x; }"
    )
    code = '#include "deep.h"\nkernel void k(global float* x) {\n*x = deep(*x);\nx[1] = deep(*x); }'
    clscope.write("k.cl", code)
    launch = 'source = "k.cl"\nglobal = 1\nrepeat = 2\n[buffers]\nx = { count = 2 }'
    first, second = clscope.json("run", clscope.write("k.toml", launch))["launches"]
    assert len(first["lines"]) > 300
    assert [line["line"] for line in second["lines"]] == [0, 2, 3, 4]
    assert sum(line["cycles"] for line in second["lines"]) == second["cycles"]
    assert sum(line["wave_instructions"] for line in second["lines"]) == first["wave_instructions"]
    assert [each["function"] for each in second["functions"]] == ["k", "deep"]


def test_a_saved_report_quotes_its_headers(clscope):
    clscope.json("run", with_header(clscope))
    (clscope.folder / "rows.h").unlink()
    text = clscope("report", "--full", "results.json").stdout
    rows = [row.split() for row in text.splitlines()]
    assert any(row[:1] == ["rows.h:7"] and "wave(table[row" in row for row in rows)
    assert ["Function", "With", "callees", "Alone", "Declared"] in rows
    assert any(row[:4] == ["sum", "in", "row_sum", "rows.h:5"] for row in rows)


def test_the_table_of_lines_adds_up(clscope):
    text = clscope("run", "-d", "hd7970", with_header(clscope)).stdout
    table = text.partition("Line  Cycles")[2].partition("\n\n")[0].splitlines()[1:]
    shares = {row.split()[0]: int(row.split()[1][:-1]) for row in table}
    assert {"other", "launch"} <= shares.keys()
    # Each share is rounded to a whole number.
    assert abs(sum(shares.values()) - 100) <= len(shares) / 2


@pytest.mark.parametrize("options", [["--mode", "fast"], ["-d", "hd5870"], ["--check"]])
def test_an_error_in_a_header_names_its_line(clscope, options):
    words = [*options, "-D", "BEYOND=32", with_header(clscope)]
    (error,) = clscope.json("run", *words, status=3)["errors"]
    assert frames(error) == [("rows.h", 8, "row_sum"), ("sums.cl", 4, "sums")]
    assert (error["line"], error["source"]) == (4, "float sum = row_sum(table, row);")
    text = clscope("run", *words, status=3).stderr
    assert "rows.h:8\n" in text and "| return sum + table[row * 32 + BEYOND];" in text


@pytest.mark.parametrize(
    ("source", "inner", "outer"),
    [
        (f'#line 100 "made.h"\n{ROWS}#line 1 "main.cl"\n{KERNEL}', ("made.h", 107), ("main.cl", 3)),
        # Both functions have a line 8.
        (f"{ROWS}#line 6\n{KERNEL}", ("sums.cl", 8), ("sums.cl", 8)),
    ],
)
def test_the_right_text_is_quoted_after_a_line_directive(clscope, source, inner, outer):
    results = clscope.json("run", "-D", "BEYOND=32", with_header(clscope, source), status=3)
    (error,) = results["errors"]
    assert [frame[:2] for frame in frames(error)] == [inner, outer]
    quoted = ["return sum + table[row * 32 + BEYOND];", "float sum = row_sum(table, row);"]
    assert [frame["source"] for frame in error["stack"]] == quoted
    lines = results["sources"][0]["text"].splitlines()
    assert [
        lines[each.get("text_line", each["line"]) - 1].strip() for each in error["stack"]
    ] == quoted
    assert "sum += wave(table" in clscope("report", "results.json").stdout


def test_a_kernel_may_stand_in_a_header(clscope):
    clscope.write("all.h", ROWS + KERNEL)
    launch = with_header(clscope, '#include "all.h"\n')
    (error,) = clscope.json("run", "-D", "BEYOND=32", launch, status=3)["errors"]
    assert frames(error) == [("all.h", 8, "row_sum"), ("all.h", 12, "sums")]
    assert error["source"] == "return sum + table[row * 32 + BEYOND];"


LINKED = """
def unit(source, headers=()):
    return cl.Program(context, source).compile(headers=list(headers))
header = cl.Program(context, "\\n\\nint at(global int* x, int n) { return x[n]; }")
text = '#include "at.h"\\nint beyond(global int* x) { return at(x, 64); }'
library = unit(text, [("at.h", header)])
main = unit("int beyond(global int*);\\nkernel void k(global int* x) { *x = beyond(x); }")
cl.link_program(context, [library, main]).k(queue, (1,), None, buffer(np.zeros(4, np.int32)))
queue.finish()
"""


def test_linked_sources_and_embedded_headers_are_told_apart(clscope):
    (error,) = clscope.json("run", *clscope.program(LINKED), status=3)["errors"]
    assert frames(error) == [("at.h", 3, "at"), ("<source>", 2, "beyond"), ("<source>", 2, "k")]
    assert [frame["source"].split("(")[0] for frame in error["stack"]] == [
        "int at",
        "int beyond",
        "kernel void k",
    ]


def test_a_race_in_a_header_names_both_lines(clscope):
    clscope.write(
        "swap.h",
        "void put(local int* t, int n) { t[n] = n; }\nint get(local int* t, int n)"
        " { return t[n]; }",
    )
    code = """#include "swap.h"
        kernel void k(global int* out) {
          local int t[128];
          put(t, get_local_id(0));
          out[get_local_id(0)] = get(t, 127 - get_local_id(0));
        }"""
    clscope.write("k.cl", code)
    launch = clscope.write(
        "k.toml", 'source = "k.cl"\nglobal = 128\ngroup = 128\n[buffers]\nout = { count = 128 }'
    )
    errors = clscope.json("run", "--check", launch, status=3)["errors"]
    (race,) = (error for error in errors if error["kind"] == "race")
    assert frames(race) == [("swap.h", 2, "get"), ("k.cl", 5, "k")]
    assert "write at swap.h:1" in race["message"] and "read at swap.h:2" in race["message"]


def test_a_build_error_in_a_header_names_its_line_and_its_call(clscope):
    clscope.write("bytes.h", "\n\nvoid put(global char* p) { *p = 1; }")
    source = clscope.write("k.cl", '#include "bytes.h"\nkernel void k(global char* p) { put(p); }')
    log = clscope("inspect", "-d", "hd4870", source, status=2).stderr
    assert "bytes.h:3: error: " in log and "k.cl:2: note: 'put' is called here" in log


@pytest.mark.parametrize("card", FAMILIES)
def test_code_that_is_lifted_out_of_a_branch_keeps_its_line(clscope, card):
    kernel = compiled(
        clscope,
        card,
        """kernel void k(global float* x, float nearest) {
          float square = x[get_global_id(0)];
          if (square > 0) {
            float root = native_sqrt(square);
            if (3 - root < nearest) nearest = 3 - root;
          }
          x[get_global_id(0)] = nearest;
        }""",
    )
    assert [each["line"] for each in operations(kernel) if "sqrt" in each["text"].lower()] == [4]
    assert 5 in {each["line"] for each in operations(kernel)}


@pytest.mark.parametrize("card", FAMILIES)
def test_a_load_that_is_lifted_out_of_a_loop_keeps_its_line(clscope, card):
    kernel = compiled(
        clscope,
        card,
        """kernel void k(global const int* restrict in, global int* restrict out) {
          int id = get_global_id(0);
          for (int n = 0; n < 4; ++n)
            out[id * 4 + n] = n +
                in[id];
        }""",
    )
    loads = ("buffer_load", "global_load", "VFETCH")
    assert [each["line"] for each in kernel["code"] if each["text"].startswith(loads)] == [5]


def spilling_source(count: int) -> tuple[str, range]:
    """A kernel whose loop updates more vectors than fit, one on each of the lines that it gives."""
    lines = ["kernel void k(global float8* io, int trips) {", "int id = get_global_id(0);"]
    lines += [f"float8 a{n} = io[id + {n}];" for n in range(count)]
    lines += ["for (int trip = 0; trip < trips; ++trip) {", "float8 x = io[id + trip];"]
    updates = range(len(lines) + 1, len(lines) + 1 + count)
    lines += [f"a{n} = mad(a{n}, x, a{(n + 1) % count});" for n in range(count)]
    lines += ["}", f"io[id] = {' + '.join(f'a{n}' for n in range(count))};", "}"]
    return "\n".join(lines), updates


def test_a_spill_is_at_the_line_of_its_value_and_a_reload_at_that_of_its_use(clscope):
    source, updates = spilling_source(40)
    code = compiled(clscope, "hd7970", source)["code"]
    words = [each["text"].replace(",", "").split() for each in code]
    stores = reloads = 0
    for index, (opcode, *operands) in enumerate(words):
        if opcode == "buffer_store_dword" and "off" in operands:
            writer = next(
                n
                for n in range(index, -1, -1)
                if n < index
                and words[n][1:2] == operands[:1]
                and "store" not in words[n][0]
                or n == 0
            )
            if words[writer][0].startswith("v_ma") and index - writer < 16:
                assert (
                    code[index]["line"] == code[writer]["line"] and code[index]["line"] in updates
                )
                stores += 1
        if opcode == "buffer_load_dword" and "off" in operands:
            reader = next(
                (n for n in range(index + 1, len(code)) if operands[0] in words[n][1:]), index
            )
            if words[reader][0].startswith("v_ma") and reader - index < 16:
                assert code[index]["line"] == code[reader]["line"]
                reloads += 1
    assert stores >= 16 and reloads >= 16


@pytest.mark.parametrize("card", ["hd5870", "hd7970", "rxvega64", "rx7900xt"])
def test_every_cycle_but_the_launchs_own_has_a_position(clscope, card):
    clscope.write("spills.cl", spilling_source(40)[0])
    spills = (
        'source = "spills.cl"\nglobal = 256\nargs = { trips = 2 }\n[buffers]\n'
        'io = { type = "float8", count = 400 }'
    )
    launch_files = sorted((clscope.source / "examples").glob("course/*.toml"))
    for path in [clscope.write("spills.toml", spills), *launch_files]:
        results = clscope.json("run", "-d", card, "--mode", "estimate", path)
        for kernel in results["kernels"]:
            assert all(each["line"] > 0 and each["stack"] for each in operations(kernel)), path
        for launch in results["launches"]:
            fixed, *lines = launch["lines"]
            assert fixed["line"] == 0 and all(line["stack"] for line in lines), path
            assert (
                sum(line["cycles"] for line in lines) + launch["causes"]["launch"]
                == launch["cycles"]
            ), path
