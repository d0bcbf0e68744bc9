"""--host-clock simulated, as a program sees it. The card's round trip is made long, and every bound
holds however slow this machine is: the program's clock can gain on real time only by waiting."""

import shutil
import subprocess
import sys

import pytest

TRIP = 0.1
LONG_TRIP = "dispatch.round_trip_ns=100000000"
SIMULATED = ["run", "-q", "--host-clock", "simulated", "--set", LONG_TRIP]

PRELUDE = """
import ctypes, subprocess, sys, threading, time
add = kernel("kernel void add(global int* p) { *p += 1; }")
data = buffer(np.zeros(2, np.int32))
def launch(on=queue):
    return add(on, (1,), None, data)
launch().wait()
libc = ctypes.CDLL("libc.so.6")
def real_time():
    parts = (ctypes.c_long * 2)()
    libc.clock_gettime(time.CLOCK_MONOTONIC, parts)
    return parts[0] + parts[1] / 1e9
def timed(work, clock=time.perf_counter):
    real_start, start = real_time(), clock()
    work()
    print(clock() - start, real_time() - real_start)
"""


def timings(clscope, body):
    """For each piece of timed work, the program's time and the real one, in round trips."""
    done = clscope(*SIMULATED, *clscope.program(PRELUDE + body))
    assert done.stderr == ""
    return [[float(word) / TRIP for word in line.split()] for line in done.stdout.splitlines()]


def lasts(timing, trips, waiting):
    """Whether it took this many round trips at least, and the wait added no more than `waiting`."""
    shown, real = timing
    return trips <= shown <= real + waiting + 0.01


def test_each_way_of_waiting_moves_the_clock_by_the_cards_time(clscope):
    body = """
def poll():
    event = launch()
    while event.command_execution_status != cl.command_execution_status.COMPLETE:
        time.sleep(0.001)
def be_called_back():
    done = threading.Event()
    launch().set_callback(cl.command_execution_status.COMPLETE, lambda status: done.set())
    queue.flush()
    done.wait()
def finish_three():
    launch(), launch(), launch(), queue.finish()
def read():
    cl.enqueue_copy(queue, np.zeros(1, np.int32), data)
for work in (poll, be_called_back, finish_three, read):
    timed(work)
for clock in (time.time, time.monotonic, time.process_time, time.thread_time):
    timed(lambda: launch().wait(), clock)
"""
    *waits, process, thread = timings(clscope, body)
    assert [lasts(each, 1, waiting=1) for each in waits] == [True] * 6, waits
    assert all(shown + real >= 1 for shown, real in (process, thread))


def test_what_the_host_does_meanwhile_overlaps_the_cards_work(clscope):
    body = """
timed(launch)
queue.finish()
timed(lambda: (launch(), time.sleep(0.1), queue.finish()))
timed(lambda: (launch(), time.sleep(0.1), launch().wait()))
"""
    enqueued, hidden, half_hidden = timings(clscope, body)
    assert lasts(enqueued, 0, waiting=0)
    assert lasts(hidden, 1, waiting=0)
    assert lasts(half_hidden, 2, waiting=1)


def test_a_copy_within_the_hosts_memory_takes_time(clscope):
    body = """
pinned = cl.Buffer(context, cl.mem_flags.ALLOC_HOST_PTR, 10**6)
start = time.perf_counter()
copy = cl.enqueue_copy(queue, pinned, np.zeros(10**6, np.uint8))
print(copy.profile.end - copy.profile.start, time.perf_counter() - start >= 0.1)
"""
    slow = ["--set", "link.pinning_gbs=0.01"]
    assert clscope(*SIMULATED, *slow, *clscope.program(PRELUDE + body)).stdout == "100000000 True\n"


def test_a_parent_sees_the_time_that_its_child_waited(clscope):
    body = """
if len(sys.argv) == 1:
    timed(lambda: subprocess.run([sys.executable, sys.argv[0], "child"], check=True, timeout=600))
else:
    for _ in range(99):
        launch().wait()
"""
    (child,) = timings(clscope, body)
    assert lasts(child, 100, waiting=101)


SPIN = """
spin = kernel("kernel void spin(volatile global int* p) { while (p[0] != -1) ++p[1]; }")
"""


def test_simulating_is_left_out_and_the_time_limit_is_real(clscope):
    body = """
ended = []
timer = threading.Timer(0.9, lambda: ended.append(time.monotonic()))
real_start, start = real_time(), time.monotonic()
timer.start()
try:
    spin(queue, (1,), None, data).wait()
except cl.RuntimeError:
    print(real_time() - real_start - (time.monotonic() - start))
timer.join()
print(ended[0] - start)
"""
    options = ["run", "-q", "--host-clock", "simulated", "--time-limit", 1, "--time-only", "add"]
    done = clscope(*options, *clscope.program(PRELUDE + SPIN + body), status=3)
    left_out, timer = map(float, done.stdout.split())
    assert left_out > 0.9
    assert timer >= 0.9
    assert "the time limit is 1 s" in done.stderr


def test_a_host_that_sleeps_before_it_lets_the_card_go_on_still_wakes(clscope):
    body = """
gate = cl.UserEvent(context)
threading.Timer(0.05, gate.set_status, [cl.command_execution_status.COMPLETE]).start()
timed(lambda: cl.enqueue_marker(queue, wait_for=[gate]).wait())

flags = cl.svm_mem_flags
shared = cl.svm_empty(
    context, flags.READ_WRITE | flags.SVM_FINE_GRAIN_BUFFER | flags.SVM_ATOMICS, 2, np.int32)
shared[0] = 0
threading.Timer(0.05, shared.fill, [-1]).start()
timed(lambda: spin(queue, (1,), None, cl.SVM(shared)).wait())
"""
    gated, spinning = timings(clscope, SPIN + body)
    assert lasts(gated, 0, waiting=0)
    assert spinning[0] >= 1


def test_the_library_preloaded_by_hand_is_shared_with_children(clscope):
    folder = clscope.build / "lib/clscope"
    clscope.write("clscope.icd", f"{folder}/libclscope.so\n")
    environment = clscope.environment | {
        "OCL_ICD_VENDORS": f"{clscope.folder}/",
        "CLSCOPE_HOST_CLOCK": "simulated",
        "CLSCOPE_SET": LONG_TRIP,
        "CLSCOPE_QUIET": "1",
    }
    program = clscope.program(PRELUDE + "for _ in range(200): launch().wait()")[2]
    script = f"date +%s; {sys.executable} {program}; date +%s"

    def run(**variables):
        done = subprocess.run(
            ["bash", "-c", script],
            env=environment | variables,
            capture_output=True,
            text=True,
            check=True,
        )
        start, end = map(int, done.stdout.split())
        return end - start, done.stderr

    seconds, warning = run(LD_PRELOAD=str(folder / "libclscope-clock.so"))
    assert seconds >= 200 * TRIP
    assert warning == ""
    _, warning = run()
    assert f"must start with {folder.resolve()}/libclscope-clock.so in LD_PRELOAD" in warning


def test_a_program_that_the_library_cannot_reach_gets_a_message(clscope):
    clscope.write("static.c", "int main(void) { return 0; }")
    subprocess.run(
        ["clang-22", "-static", "static.c", "-o", "static"], cwd=clscope.folder, check=True
    )
    assert "statically linked" in clscope(*SIMULATED, "--", "./static").stderr
    dropped = ["--", "env", "-u", "LD_PRELOAD", *clscope.program("")[1:]]
    assert "has no effect on python" in clscope(*SIMULATED, *dropped).stderr
    assert clscope(*SIMULATED, clscope.scale()).stderr == ""


def test_the_library_is_added_to_others_and_from_any_folder(clscope):
    prefix = clscope.folder / "a b"
    (prefix / "bin").mkdir(parents=True)
    (prefix / "lib/clscope").mkdir(parents=True)
    clscope.command = shutil.copy(clscope.command, prefix / "bin")
    shutil.copy(clscope.build / "lib/clscope/libclscope-clock.so", prefix / "lib/clscope")
    done = clscope(*SIMULATED, "--", "cat", "/proc/self/maps", env={"LD_PRELOAD": "libm.so.6"})
    assert done.stderr == ""
    assert "a b/lib/clscope/libclscope-clock.so" in done.stdout
    assert "libm.so.6" in done.stdout


def test_the_driver_calls_no_clock_or_timed_wait_but_through_its_own_wrappers(clscope):
    """runtime/opencl/real_time.cpp needs a wrapper for any other. Only the debugger polls."""

    def symbols(option, name):
        path = clscope.build / "lib/clscope" / name
        lines = subprocess.check_output(["nm", "-DCj", option, path], text=True).splitlines()
        return {line.split("@")[0] for line in lines}

    called = symbols("--undefined-only", "libclscope.so")
    interposed = symbols("--defined-only", "libclscope-clock.so") - {"clscope_host_clock", "exit"}
    assert called & interposed <= {"clock_gettime", "nanosleep", "pthread_cond_clockwait", "poll"}
    assert [name for name in called if "clock::now" in name] == []


@pytest.mark.parametrize(
    ("words", "message"),
    [(["card"], "real or simulated"), (["simulated", "--mode", "fast"], "--time-only KERNEL")],
)
def test_a_mistake_in_the_option_is_refused(clscope, words, message):
    assert message in clscope("run", "--host-clock", *words, "--", "true", status=2).stderr
