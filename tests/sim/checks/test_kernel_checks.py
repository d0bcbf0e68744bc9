"""The checks within one launch that bugs.cl and correct.cl cannot hold: those that need an option,
OpenCL C 2.0 or a certain card."""

import pytest

HEAD = """
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#define KERNEL(name) kernel void name(global float* out, global const float* in, int n)
#define I get_global_id(0)
#define L get_local_id(0)
"""

LAUNCH = """
names = program.kernel_names.split(";")
for name in names:
    data = buffer(np.zeros(256, "f4")), buffer(np.arange(256, dtype="f4"))
    cl.Kernel(program, name)(queue, (256,), (128,), *data, np.int32(8)).wait()
"""


def errors_in(clscope, source, *options, device="rx5700xt", status=3):
    """Launches each kernel of the source, with in[i] = i and n = 8."""
    build = f"program = cl.Program(context, {source!r}).build('-w -cl-std=CL2.0', cache_dir=False)"
    words = ["-q", "--mode=fast", "-d", device, *options, *clscope.program(build + LAUNCH)]
    return clscope.json("run", *words, status=status)["errors"]


def places(errors):
    return sorted((error["line"], error["kind"]) for error in errors)


def marks(source):
    """The lines that end in a comment, each with the kind of error that the comment names."""
    lines = enumerate(source.splitlines(), 1)
    return [(number, line.split("  // ")[1]) for number, line in lines if "  // " in line]


VALUES = (
    HEAD
    + """
KERNEL(root) {
  float shifted = in[I] - 2;
  float root = sqrt(shifted);  // nan
  out[I] = root * 2 + sin(root);
}
KERNEL(guarded_root) { out[I] = in[I] >= 2 ? sqrt(in[I] - 2) : 0; }
KERNEL(reciprocal) {
  float large = 1 / (in[I] - 5);  // nan
  out[I] = large - large;
}
KERNEL(zero_by_zero) { out[I] = in[I] / in[I]; }  // nan
KERNEL(overflow) { out[I] = exp(in[I]); }  // nan
KERNEL(product) { out[I] = in[I] * 1e37f + 1; }  // nan
KERNEL(narrowed) { out[I] = (float)(in[I] * 1e300); }  // nan
KERNEL(infinity_is_given) { out[I] = fmin(INFINITY + in[I], in[I]) + (I < n ? NAN : 0); }
KERNEL(used_component) { out[I] = log((float2)(in[I] + 1, in[I])).y; }  // nan
KERNEL(unused_component) { out[I] = log((float2)(in[I] + 1, in[I])).x; }
KERNEL(quotient) { out[I] = 100 / ((int)I - n); }  // division-by-zero
KERNEL(rest) { out[I] = I % (uint)(n - 8); }  // division-by-zero
KERNEL(guarded_quotient) { out[I] = I != n ? 100 / ((int)I - n) : 0; }
KERNEL(unused_quotient) { out[I] = ((int2)n / (int2)(I + 1, I)).x; }
"""
)


def test_check_values_finds_where_a_bad_value_is_first_made(clscope):
    errors = errors_in(clscope, VALUES, "--check-values")
    assert places(errors) == marks(VALUES)
    by_kernel = {error["kernel"]: error for error in errors}
    for kernel, item, count, words in [
        ("root", 0, 2, "a NaN is made from finite values by sqrt(-2)"),
        ("reciprocal", 5, 1, "an infinity is made from finite values by 1 / 0"),
        ("overflow", 89, 256 - 89, "exp(89)"),
        ("quotient", 8, 1, "100 / 0"),
    ]:
        error = by_kernel[kernel]
        assert (error["work_item"][0], error["count"]) == (item, count)
        assert words in error["message"]


def test_check_alone_lets_values_be(clscope):
    assert errors_in(clscope, VALUES, "--check", status=0) == []


ORDERS = (
    HEAD
    + """
#define EXCHANGE(partner, between) \\
  local float tile[128]; \\
  tile[L] = 0; \\
  barrier(CLK_LOCAL_MEM_FENCE); \\
  tile[L] = in[I]; \\
  between; \\
  out[I] = tile[partner];
KERNEL(within_sub_group) { EXCHANGE(L ^ 31, sub_group_barrier(CLK_LOCAL_MEM_FENCE)) }
KERNEL(across_sub_groups) { EXCHANGE(L ^ 64, sub_group_barrier(CLK_LOCAL_MEM_FENCE)) }  // race
KERNEL(without_fence) { EXCHANGE(L ^ 31, sub_group_barrier(0)) }  // race

#define HAND_OVER(store_order, load_order, afterwards) \\
  local atomic_int is_ready; \\
  local float message; \\
  if (L == 0) atomic_init(&is_ready, 0); \\
  barrier(CLK_LOCAL_MEM_FENCE); \\
  if (L == 0) { \\
    message = in[I]; \\
    atomic_store_explicit(&is_ready, 1, store_order, memory_scope_work_group); \\
    afterwards; \\
  } \\
  if (L == 127) { \\
    while (atomic_load_explicit(&is_ready, load_order, memory_scope_work_group) == 0) {} \\
    out[I] = message; \\
  }
KERNEL(released) { HAND_OVER(memory_order_release, memory_order_acquire, ) }
KERNEL(relaxed) { HAND_OVER(memory_order_relaxed, memory_order_relaxed, ) }  // race
KERNEL(changed) { HAND_OVER(memory_order_release, memory_order_acquire, ++message) }  // race
"""
)


@pytest.mark.parametrize("device", ["r9-290x", "rx5700xt"])
def test_sub_group_barriers_and_atomics_order_what_they_promise_to(clscope, device):
    assert places(errors_in(clscope, ORDERS, "--check", device=device)) == marks(ORDERS)


LOCK_STEP = (
    HEAD
    + """
#define SWAP(distance) \\
  local volatile float tile[128]; \\
  tile[L] = 0; \\
  barrier(CLK_LOCAL_MEM_FENCE); \\
  tile[L] = in[I]; \\
  out[I] = tile[L ^ distance];
KERNEL(near) { SWAP(1) }
KERNEL(middle) { SWAP(32) }
KERNEL(far) { SWAP(64) }
KERNEL(colliding) { out[I / 2] = in[I]; }
"""
)


@pytest.mark.parametrize(
    ("device", "hidden"), [("r9-290x", {"near", "middle"}), ("rx5700xt", {"near"})]
)
def test_lock_step_silences_only_the_races_within_one_of_the_cards_waves(clscope, device, hidden):
    everything = {"near", "middle", "far", "colliding"}
    errors = errors_in(clscope, LOCK_STEP, "--check", device=device)
    assert {error["kernel"] for error in errors} == everything
    assert {error["kernel"] for error in errors if error.get("hidden_by_lock_step")} == hidden
    left = errors_in(clscope, LOCK_STEP, "--check", "--suppress", "lock-step", device=device)
    assert {error["kernel"] for error in left} == everything - hidden


def test_lock_step_can_be_silenced_in_one_kernel(clscope):
    left = errors_in(clscope, LOCK_STEP, "--check", "--suppress=lock-step:near", device="r9-290x")
    assert {error["kernel"] for error in left} == {"middle", "far", "colliding"}


CHILD = """
program = cl.Program(context, '''
kernel void parent(global int* x) {
  enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(64),
                 ^{ x[get_global_id(0)] = 1; });
}
kernel void add(global int* x) { x[get_global_id(0)] += 1; }
''').build("-cl-std=CL2.0", cache_dir=False)
kinds = cl.command_queue_properties
on_device = kinds.ON_DEVICE | kinds.ON_DEVICE_DEFAULT | kinds.OUT_OF_ORDER_EXEC_MODE_ENABLE
device_queue = cl.CommandQueue(context, properties=[cl.queue_properties.PROPERTIES, on_device])
x = cl.Buffer(context, 0, 256)
program.parent(queue, (1,), None, x)
program.add(queue, (64,), None, x).wait()
"""


def test_what_a_child_kernel_writes_counts_as_written(clscope):
    assert clscope("run", "-q", "--check", "-d", "rx5700xt", *clscope.program(CHILD)).stderr == ""


def test_a_launch_files_buffer_without_data_counts_as_written(clscope):
    path = clscope.scale((", range = {}", ""), (", expect = { range = { step = 2 } }", ""))
    assert clscope("run", "-q", "--check", path).stderr == ""
