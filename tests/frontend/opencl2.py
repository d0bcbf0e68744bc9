"""Run by test_language.py under clscope: pipes, and kernels that enqueue kernels."""

import numpy as np
import pyopencl as cl

SOURCE = """
kernel void put(write_only pipe int channel, global int* granted) {
  int i = get_global_id(0), size = 1 + i % 7;
  reserve_id_t id = reserve_write_pipe(channel, size);
  granted[i] = is_valid_reserve_id(id) ? size : 0;
  for (int n = 0; n < granted[i]; ++n) write_pipe(channel, id, n, &i);
  if (granted[i]) commit_write_pipe(channel, id);
}
kernel void take(read_only pipe int channel, global int* taken) {
  int packet;
  taken[get_global_id(0)] = read_pipe(channel, &packet) == 0 ? packet : -1;
}
kernel void parent(global int* x) {
  int i = get_global_id(0);
  x[4 * i] = i;
  enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(3),
                 ^{ x[4 * i + 1 + get_global_id(0)] = x[4 * i] + 100; });
}"""
context = cl.Context(cl.get_platforms()[0].get_devices())
flags = cl.command_queue_properties
queue = cl.CommandQueue(context, properties=flags.PROFILING_ENABLE)
program = cl.Program(context, SOURCE).build("-cl-std=CL2.0", cache_dir=False)


def run(kernel, items, *arguments, words=1):
    out = np.zeros(items * words, np.int32)
    buffer = cl.Buffer(context, 0, out.nbytes)
    event = kernel(queue, (items,), (64,), *arguments, buffer)
    cl.enqueue_copy(queue, out, buffer)
    return out, event.profile.end - event.profile.start


def pipe(capacity):
    return cl.Pipe(context, 0, 4, capacity, ())


# More is offered than fits, and more is asked for than is there. The second round wraps.
ITEMS, CAPACITY = 2048, 1001
channel = pipe(CAPACITY)
for _ in range(2):
    granted, _ = run(program.put, ITEMS, channel)
    assert granted.sum() == CAPACITY
    taken, _ = run(program.take, ITEMS, channel)
    assert (np.bincount(taken[taken >= 0], minlength=ITEMS) == granted).all()

# Reservations do not make each other try again.
few, many = (run(program.put, items, pipe(8 * items))[1] for items in (256, 2048))
assert many <= 8 * few

properties = flags.ON_DEVICE | flags.ON_DEVICE_DEFAULT | flags.OUT_OF_ORDER_EXEC_MODE_ENABLE
children = cl.CommandQueue(context, properties=[cl.queue_properties.PROPERTIES, properties])
family, _ = run(program.parent, 64, words=4)
assert (family.reshape(64, 4) == np.arange(64)[:, None] + [0, 100, 100, 100]).all()
print("all agree")
