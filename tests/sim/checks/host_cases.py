"""Host programs that use buffers rightly and wrongly, for test_command_checks.py.

Each case runs in a process of its own, so that errors at one place do not fold across cases, and
leaves NAME.json. The processes are forked, since importing NumPy takes longer than any case.
"""

import os
import sys
import threading

import numpy as np
import pyopencl as cl

SOURCE = """
kernel void put(global int* x, int first) { x[first + get_global_id(0)] = 7; }
kernel void move(global const int* x, global int* y) {
  int value = x[get_global_id(0)];
  y[get_global_id(0)] = value;
}
kernel void count(global int* x) { atomic_inc(x); }
kernel void swap(global int* x) { atomic_xchg(x + get_global_id(0), 1); }
kernel void bump(global int* x) { x[get_global_id(0)] += 1; }
kernel void ignore(global const int* x, global int* y, int n) {
  int value = x[get_global_id(0)];
  y[get_global_id(0)] = get_global_id(0) < n ? value : 0;
}
"""
# Errors, as (kind, kernel, line). An error between two transfers has no kernel.
UNWRITTEN = ("uninitialized", "move", 4)
RACE_OF_READ = ("race", "move", 4)
RACE_OF_PUT = ("race", "put", 2)
RACE_OF_HOST = ("race", "", 0)
MAPPED_BY_HOST = ("mapped", "", 0)

READ, WRITE = cl.map_flags.READ, cl.map_flags.WRITE
INVALIDATE = cl.map_flags.WRITE_INVALIDATE_REGION

# Each case is a line of Python, with the errors that it must draw. `x` and `y` hold 128 integers
# that nothing has written. `a` and `b` are queues in order, and `any_order` is not.
CASES = {
    # Each way of writing a buffer
    "nothing_written": ("move()", UNWRITTEN),
    "written_by_write": ("write(); move()",),
    "write_falls_short": ("write(count=127); move()", UNWRITTEN),
    "written_by_fill": ("fill(128); move()",),
    "fill_falls_short": ("fill(127); move()", UNWRITTEN),
    "written_by_copy": ("write(to=y); copy(x, y); move()",),
    "copy_of_unwritten": ("write(to=y, count=127); copy(x, y); move()", UNWRITTEN),
    "written_by_map": ("unmap(map_(WRITE)); move()",),
    "written_by_invalidating_map": ("unmap(map_(INVALIDATE)); move()",),
    "map_falls_short": ("unmap(map_(WRITE, count=127)); move()", UNWRITTEN),
    "mapped_only_to_read": ("unmap(map_(READ)); move()", UNWRITTEN),
    "written_by_rect": ("rect(0); rect(8); move()",),
    "rect_leaves_columns": ("rect(0); move()", UNWRITTEN),
    "copied_from_host_pointer": ("move(source=buffer(flags.COPY_HOST_PTR, data))",),
    "uses_host_pointer": ("move(source=buffer(flags.USE_HOST_PTR, data))",),
    "allocated_on_host": ("move(source=buffer(flags.ALLOC_HOST_PTR))", UNWRITTEN),
    "written_by_kernel": ("put(); move()",),
    "kernel_falls_short": ("put(count=127); move()", UNWRITTEN),
    "written_by_sub_buffers": ("put(to=x[:256], count=64); write(to=x[256:], count=64); move()",),
    "other_sub_buffer_written": (
        "put(to=x[:256], count=64); move(source=x[256:], count=64)",
        UNWRITTEN,
    ),
    "sub_buffer_of_written": ("put(first=64, count=64); move(source=x[256:], count=64)",),
    "written_by_image_copy": ("copy_from_image(); move()",),
    "unwritten_value_is_ignored": ("put(count=100); run('ignore', x, y, np.int32(100))",),
    "update_of_unwritten": ("run('bump', x)", ("uninitialized", "bump", 9)),
    "atomic_on_unwritten": ("run('count', x)", ("uninitialized", "count", 7)),
    "atomic_on_written": ("fill(1); run('count', x)",),
    "written_by_exchange": ("run('swap', x); move()",),
    # Write-only buffers
    "write_only_is_read": (
        "z = buffer(flags.WRITE_ONLY); put(to=z); move(source=z)",
        ("write-only", "move", 4),
    ),
    "write_only_is_updated": (
        "z = buffer(flags.WRITE_ONLY); put(to=z); run('count', z)",
        ("write-only", "count", 7),
    ),
    "write_only_is_inherited": (
        "z = buffer(flags.WRITE_ONLY); put(to=z); move(source=z[:512])",
        ("write-only", "move", 4),
    ),
    "write_only_is_read_by_host": (
        "z = buffer(flags.WRITE_ONLY); put(to=z); read(source=z); copy(y, z)",
    ),
    # Maps
    "kernel_reads_mapped_for_writing": ("m = map_(WRITE); move()", ("mapped", "move", 4)),
    "kernel_writes_mapped_for_reading": ("m = map_(READ); put()", ("mapped", "put", 2)),
    "kernel_reads_mapped_for_reading": ("put(); m = map_(READ); move()",),
    "kernel_beside_map": ("m = map_(WRITE, count=64); put(first=64, count=64)",),
    "kernel_touches_end_of_map": (
        "m = map_(WRITE, count=65); put(first=64, count=64)",
        ("mapped", "put", 2),
    ),
    "second_map_writes": ("m = map_(READ); n = map_(WRITE)", MAPPED_BY_HOST),
    "second_map_reads_written": ("m = map_(WRITE); n = map_(READ)", MAPPED_BY_HOST),
    "two_maps_read": ("m = map_(READ); n = map_(READ)",),
    "two_maps_apart": ("m = map_(WRITE, count=64); n = map_(WRITE, first=64, count=64)",),
    "one_of_two_maps_left": ("m = map_(READ); unmap(map_(READ)); put()", ("mapped", "put", 2)),
    "write_to_mapped": ("m = map_(READ); write()", MAPPED_BY_HOST),
    # Launches that nothing orders, and each way of ordering them
    "two_queues": ("put(a); move(b)", RACE_OF_READ),
    "flush_orders_nothing": ("put(a); a.flush(); move(b)", RACE_OF_READ),
    "two_writers": ("put(a); put(b)", RACE_OF_PUT),
    "writer_after_reader": ("write(); move(a); put(b)", RACE_OF_PUT),
    "two_readers": ("write(); move(a); move(b, to=buffer(0))",),
    "halves_apart": ("put(a, count=64); put(b, first=64, count=64)",),
    "halves_overlap": ("put(a, count=65); put(b, first=64, count=64)", RACE_OF_PUT),
    "atomics_of_two_queues": ("write(); run('count', x, queue=a); run('count', x, queue=b)",),
    "ordered_by_event": ("move(b, after=[put(a)])",),
    "ordered_by_later_event": ("put(a); move(b, after=[put(a, to=buffer(0))])",),
    "event_comes_too_early": ("e = put(a, to=buffer(0)); put(a); move(b, after=[e])", RACE_OF_READ),
    "ordered_by_finish": ("put(a); a.finish(); move(b)",),
    "other_queue_finished": ("put(a); b.finish(); move(b)", RACE_OF_READ),
    "finish_comes_too_late": ("put(a); move(b); a.finish()", RACE_OF_READ),
    "ordered_by_wait": ("put(a).wait(); move(b)",),
    "ordered_by_polling": ("poll(put(a)); move(b)",),
    "ordered_by_callback": ("await_callback(put(a)); move(b)",),
    "ordered_by_blocking_read": ("put(a); read(a, source=buffer(0)); move(b)",),
    "ordered_by_user_event": (
        "u = user_event(); move(b, after=[u]); put(a).wait(); u.set_status(0)",
    ),
    "user_event_set_too_early": (
        "write(); u = user_event(); put(b, after=[u]); put(a); u.set_status(0)",
        RACE_OF_PUT,
    ),
    "out_of_order": ("put(any_order); move(any_order)", RACE_OF_READ),
    "out_of_order_with_event": ("move(any_order, after=[put(any_order)])",),
    "out_of_order_with_barrier": ("put(any_order); barrier(); move(any_order)",),
    "barrier_for_another_event": (
        "put(any_order); barrier([put(any_order, to=buffer(0))]); move(any_order)",
        RACE_OF_READ,
    ),
    "marker_is_no_barrier": ("put(any_order); marker(); move(any_order)", RACE_OF_READ),
    "ordered_by_marker": ("put(any_order); move(any_order, after=[marker()])",),
    "ordered_by_marker_after_marker": ("put(any_order); marker(); move(b, after=[marker()])",),
    "out_of_order_with_finish": ("put(any_order); any_order.finish(); move(any_order)",),
    # Transfers
    "launch_beside_write": ("e = write(a, blocks=False); move(b)", RACE_OF_READ),
    "launch_after_blocking_write": ("write(a); move(b)",),
    "launch_waits_for_write": ("move(b, after=[write(a, blocks=False)])",),
    "read_beside_launch": ("put(a); read(b)", RACE_OF_PUT),
    "blocking_read_out_of_order": ("put(any_order); read(any_order)", RACE_OF_PUT),
    "read_waits_for_launch": ("read(b, after=[put(a)])",),
    "write_beside_reading_launch": ("write(); move(a); write(b)", RACE_OF_READ),
    "read_beside_reading_launch": ("write(); move(a); read(b)",),
    "map_beside_launch": ("put(a); m = map_(READ, b)", RACE_OF_PUT),
    "launch_beside_unmap": ("unmap(map_(WRITE, a)); move(b)", RACE_OF_READ),
    "launch_waits_for_unmap": ("move(b, after=[unmap(map_(WRITE, a))])",),
    "read_beside_write": ("e = write(a, blocks=False); read(b)", RACE_OF_HOST),
}


def play(case):
    flags, data = cl.mem_flags, np.arange(128, dtype=np.int32)
    context = cl.Context(cl.get_platforms()[0].get_devices())
    program = cl.Program(context, SOURCE).build(cache_dir=False)
    a, b = cl.CommandQueue(context), cl.CommandQueue(context)
    out_of_order = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    any_order = cl.CommandQueue(context, properties=out_of_order)

    def buffer(how, host=None):
        return cl.Buffer(context, how, data.nbytes, host)

    x, y = buffer(0), buffer(0)

    def run(name, *arguments, queue=a, count=128, after=None):
        kernel = cl.Kernel(program, name)
        for index, argument in enumerate(arguments):
            kernel.set_arg(index, argument)
        return cl.enqueue_nd_range_kernel(queue, kernel, (count,), None, wait_for=after)

    def put(queue=a, to=x, first=0, **more):
        return run("put", to, np.int32(first), queue=queue, **more)

    def move(queue=a, source=x, to=y, **more):
        return run("move", source, to, queue=queue, **more)

    def write(queue=a, to=x, count=128, blocks=True):
        return cl.enqueue_copy(queue, to, data[:count], is_blocking=blocks)

    def read(queue=a, source=x, after=None):
        cl.enqueue_copy(queue, data.copy(), source, wait_for=after)

    def fill(count):
        cl.enqueue_fill_buffer(a, x, np.int32(1), 0, 4 * count)

    def copy(to, source):
        cl.enqueue_copy(a, to, source)

    def rect(column):
        """Writes 8 of the 16 columns."""
        cl.enqueue_copy(a, x, data, buffer_origin=(4 * column, 0), host_origin=(0, 0),
                        region=(32, 8), buffer_pitches=(64,))  # fmt: skip

    def copy_from_image():
        texel = cl.ImageFormat(cl.channel_order.R, cl.channel_type.SIGNED_INT32)
        image = cl.Image(context, flags.COPY_HOST_PTR, texel, (16, 8), hostbuf=data)
        cl.enqueue_copy(a, x, image, offset=0, origin=(0, 0), region=(16, 8))

    def map_(how, queue=a, first=0, count=128):
        return cl.enqueue_map_buffer(queue, x, how, 4 * first, count, np.int32)[0]

    def unmap(array):
        return array.base.release()

    def barrier(after=None):
        cl.enqueue_barrier(any_order, after)

    def marker():
        return cl.enqueue_marker(any_order)

    def user_event():
        return cl.UserEvent(context)

    def poll(event):
        a.flush()
        while event.command_execution_status != cl.command_execution_status.COMPLETE:
            pass

    def await_callback(event):
        called = threading.Event()
        event.set_callback(cl.command_execution_status.COMPLETE, lambda _: called.set())
        a.flush()
        called.wait()

    names = globals() | locals()  # They keep the case's maps and events alive.
    exec(case, names)
    for queue in a, b, any_order:
        queue.finish()


if __name__ == "__main__":
    for name, (case, *_) in CASES.items():
        if os.fork() == 0:
            os.environ["CLSCOPE_JSON"] = name + ".json"
            play(case)
            sys.exit()
        assert os.wait()[1] == 0, name
