"""An error names its launch, and its commands capture and debug exactly that one."""

import shlex

import pytest

# Of the 9 launches of `shift`, only the sixth goes wrong. Those of `clear` lie between them.
PROGRAM = """
clear = kernel("kernel void clear(global int* x) { x[get_global_id(0)] = 0; }")
shift = kernel('''
kernel void shift(global int* x, local int* spare, int by, float2 gain) {
  int at = get_global_id(1) * 16 + get_global_id(0);
  x[FAULT] = at * gain.x;
}''')
x = buffer(np.zeros(64, np.int32))
for turn in range(1, 10):
    clear(queue, (64,), None, x)
    gain = np.array([turn, 0.5], "f4")
    shift(queue, (16, 4), (8, 2), x, cl.LocalMemory(32), np.int32(turn == 6), gain)
queue.finish()
"""

FAULTS = {
    "out-of-bounds": ("at + by", [], [15, 3, 0]),
    "division-by-zero": ("at + 0 / (at - 37 * by + 1 - by)", ["--check-values"], [5, 2, 0]),
}


@pytest.fixture(params=FAULTS)
def error(clscope, request):
    index, options, item = FAULTS[request.param]
    # The last word needs quoting.
    words = [*clscope.program(PROGRAM.replace("FAULT", index)), "it's a word"]
    [error] = clscope.json("run", "-q", "-d", "HD 5870", *options, *words, status=3)["errors"]
    assert (error["kind"], error["line"], error["work_item"]) == (request.param, 4, item)
    return error


def words_of(command):
    name, *words = shlex.split(command)
    assert name == "clscope"
    assert words[-1] == "it's a word"
    return words


def test_an_error_gives_its_launch(error):
    assert (error["launch"], error["global_size"], error["group_size"]) == (6, [16, 4], [8, 2])
    assert error["arguments"] == {
        "x": "256 bytes",
        "spare": "32 local bytes",
        "by": "1",
        "gain": "(6, 0.5)",
    }


def test_the_capture_command_saves_a_launch_that_repeats_the_error(clscope, error):
    is_always_checked = error["kind"] == "out-of-bounds"
    clscope(*words_of(error["capture_command"]), status=3 if is_always_checked else 0)
    [path] = clscope.folder.glob("captures/*/launch.toml")
    [again] = clscope.json("run", "-q", "--check-values", path, status=3)["errors"]
    for field in "kind", "kernel", "line", "work_item", "arguments":
        assert again[field] == error[field]


def test_the_debug_command_stops_in_that_launch_and_work_item(clscope, error):
    script = clscope.write("script", "run\nprint gain.x * 111\nnext\nprint at + 1000\ncontinue\n")
    debug, *words = words_of(error["debug_command"])
    with clscope.start(debug, "--commands", script, *words) as process:
        out, _ = process.communicate()
    column, row, _ = error["work_item"]
    assert "= 666" in out
    assert f"= {1000 + 16 * row + column}" in out
    assert error["message"] in " ".join(out.split())
