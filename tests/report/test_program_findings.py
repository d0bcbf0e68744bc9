"""The findings for a whole program, against what their cures really gain."""

import pytest

SETUP = """
step = kernel('''kernel void step_(global float* x, int n) {
  float v = x[get_global_id(0)];
  for (int i = 0; i < n; ++i) v = v * v + 1;
  x[get_global_id(0)] = v; }''')
data = np.zeros(1 << 16, np.float32)
new_buffer = lambda: cl.Buffer(context, cl.mem_flags.READ_WRITE, data.nbytes)
on_card = new_buffer()
def launch(queue, memory, trips=1, **more):
    return step(queue, (64,), (64,), memory, np.int32(trips), **more)
"""
WAITS = """
sent = cl.enqueue_copy(queue, on_card, data, is_blocking=False)
for _ in range(20):
    launch(queue, on_card)
    if not CURED: queue.finish()
"""
REPEATS = """
for turn in range(12):
    if turn == 0 or not CURED: cl.enqueue_copy(queue, on_card, data)
    launch(queue, on_card, 300)
    if turn == 11 or not CURED: cl.enqueue_copy(queue, data, on_card)
"""
# No two pieces have the same size, so none can be a repeat.
TURNS = """
down, compute = (cl.CommandQueue(context) if CURED else queue for _ in range(2))
events = []
for piece in range(12):
    part, memory = data[piece:], new_buffer()
    sent = cl.enqueue_copy(queue, memory, part, is_blocking=False)
    done = launch(compute, memory, 1500, wait_for=[sent])
    events += [sent, cl.enqueue_copy(down, part.copy(), memory, wait_for=[done], is_blocking=False)]
down.finish()
"""


def run(clscope, card, body, is_cured, *options):
    words = clscope.program(f"CURED = {is_cured}\n{SETUP}{body}queue.finish()")
    return clscope.json("run", "-d", card, "--no-trials", *options, *words)


@pytest.mark.parametrize(
    ("card", "body", "kind", "words"),
    [
        ("rx6800xt", WAITS, "launch-gaps", "idle 19 times"),
        ("hd5870", REPEATS, "transfers", "`write` of 256 KiB (11 times)"),
        ("hd7970", TURNS, "transfers", "take turns with 24 transfers"),
    ],
    ids=["waits", "repeats", "turns"],
)
def test_the_speedup_is_that_of_the_cure(clscope, card, body, kind, words):
    before, after = (run(clscope, card, body, is_cured) for is_cured in (False, True))
    finding = before["findings"][0]
    assert finding["kind"] == kind and words in finding["message"]
    assert finding["speedup"] > 1.3
    assert finding["speedup"] == pytest.approx(before["end_ns"] / after["end_ns"], rel=0.1)
    assert after["findings"] == []
    assert sum(before["time_split"].values()) == before["end_ns"]


def test_a_timeline_with_launches_that_were_not_timed_is_not_judged(clscope):
    results = run(clscope, "hd7970", WAITS, False, "--time-only", "step_:3-4")
    assert "findings" not in results and "time_split" not in results
    text = " ".join(clscope("report", "results.json").stdout.split())
    assert "in 2 timed launches of 20" in text and "Figures are for launch 3" in text
