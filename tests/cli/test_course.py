"""Takes every lesson in the playground: the simulator must bear out the right prediction and no
other, and each exercise must start unsolved and have a solution."""

import pytest
from browsing import serving
from playground import Playground

TILE_B = """__local float near[16][16];
  for (int start = 0; start < N; start += 16) {
    near[get_local_id(1)][get_local_id(0)] = b[(start + get_local_id(1)) * N + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; ++k) sum += a[row * N + start + k] * near[k][get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
  }"""
COPY_TAPS = """__local float near[1024];
  for (int i = get_local_id(0); i < 1024; i += 256) near[i] = taps[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = 0; i < n; ++i) sum += near["""
HALVES = """for (int left = GROUP; left > 1; left = (left + 1) / 2) {
    const int half_way = (left + 1) / 2;
    if (lid + half_way < left)"""

# The prediction that holds, from 0, and the steps of a solution: a method of Playground, or a tab.
LESSONS = {
    1: (2, [("edit", "history[(id + offset) % SIZE]", "in[id + (id + offset) % SIZE]")]),
    2: (1, [("edit", "id * STRIDE", "id")]),
    3: (
        0,
        [
            (
                "edit",
                "for (int k = 0; k < N; ++k) sum += a[row * N + k] * b[k * N + column];",
                TILE_B,
            )
        ],
    ),
    4: (2, [("edit", "row][column]", "row][(column + row) % 32]")] * 2),
    5: (0, [("edit", "for (int i = 0; i < n; ++i) sum += taps[", COPY_TAPS)]),
    6: (1, [("type", "LIVE", "64")]),
    7: (1, [("type", "BALLAST", "4096")]),
    8: (
        0,
        [
            (
                "edit",
                "id = get_global_id(0)",
                "own = get_global_id(0), id = (own & ~127) + own % 64 * 2 + own / 64 % 2",
            )
        ],
    ),
    9: (1, ["Card", ("type", "vliw.transcendental_slots", "2")]),
    10: (1, ["Card", ("type", "l2.size_kib", "8192")]),
    11: (
        0,
        ["Buffers", ("type", "fill", "0"), ("type", "channel", "float"), ("type", "fill", "0.2")],
    ),
    12: (1, ["Card", ("type", "link.pcie_gen", "6")]),
    13: (
        1,
        [
            (
                "edit",
                "for (int half_way = GROUP / 2; half_way > 0; half_way /= 2) {\n"
                "    if (lid < half_way)",
                HALVES,
            )
        ],
    ),
    14: (2, ["Debugger", ("command", "break 4"), ("command", "run"), ("command", "stepi 20")]),
}


@pytest.mark.parametrize("number", LESSONS)
def test_lesson(browser, clscope, number):
    right, solution = LESSONS[number]
    assert len(list((clscope.source / "docs/course").glob("[0-9]*.md"))) == len(LESSONS)
    page = Playground(browser, clscope)
    with serving(clscope, "--time-limit", "60") as server:
        page.enter(server.address, f"#lesson={number}")
        page.predict(right)
        page.run_steps()
        assert page.text(".verdict").startswith("As you predicted.")
        page.button("On to the exercise").click()
        page.standing("Not yet.")
        for step in solution:
            page.button(step).click() if isinstance(step, str) else getattr(page, step[0])(
                *step[1:]
            )
        page.standing("Goal met.")
        if "Debugger" in solution:
            page.button("1 Predict").click()
            page.button("3 Exercise").click()
            page.standing("Not yet.")
            page.show("Debugger")
            page.standing("Goal met.")
        page.script("localStorage.clear()")
    assert browser.get_log("browser") == []
