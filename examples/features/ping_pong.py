"""The host and a running kernel take turns, through atomics on shared memory."""

import time

import numpy as np
import pyopencl as cl
from common import CONTEXT, build, new_queue, show

ROUNDS = 5
SQUARE = """
__kernel void square(__global atomic_int* mailbox, int rounds) {
  for (int round = 1; round <= rounds; ++round) {
    int asked;
    do {
      asked = atomic_load_explicit(&mailbox[0], memory_order_acquire, memory_scope_all_svm_devices);
    } while (asked != round);
    atomic_store_explicit(&mailbox[1], asked * asked, memory_order_release,
                          memory_scope_all_svm_devices);
  }
}"""

flags = cl.svm_mem_flags
shared = flags.READ_WRITE | flags.SVM_FINE_GRAIN_BUFFER | flags.SVM_ATOMICS
mailbox = cl.svm_empty(CONTEXT, shared, 2, np.int32)
mailbox[:] = 0
queue = new_queue()
running = build(SQUARE, "-cl-std=CL2.0")(queue, (1,), (1,), cl.SVM(mailbox), np.int32(ROUNDS))
queue.flush()
for question in range(1, ROUNDS + 1):
    mailbox[0] = question
    while mailbox[1] != question * question:
        time.sleep(0.001)
show(f"{ROUNDS} answers from one launch", [running])
