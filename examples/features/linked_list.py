"""The host builds a linked list, and a kernel walks it through shared virtual memory."""

import numpy as np
import pyopencl as cl
from common import CONTEXT, DEVICES, build, check, new_queue, ones_on, show
from numpy.typing import NDArray

NODES = 1000
NODE = np.dtype([("next", np.uint64), ("value", np.int64)])
WALK = """
typedef struct Node { __global struct Node* next; long value; } Node;
__kernel void walk(__global Node* node, __global float* total) {
  long sum = 0;
  for (; node != 0; node = node->next) sum += node->value;
  *total = sum;
}"""

queue = new_queue()
walk = build(WALK, "-cl-std=CL2.0")


def link(nodes: NDArray[np.void]) -> None:
    order = np.concatenate([[0], 1 + np.random.default_rng(1).permutation(NODES - 1)])
    nodes["next"][order] = np.append(nodes.ctypes.data + NODE.itemsize * order[1:], 0)
    nodes["value"] = np.arange(NODES)


def time_walk(label: str, nodes: NDArray[np.void]) -> None:
    total = ones_on(queue, 1)
    show(label, [walk(queue, (1,), (1,), cl.SVM(nodes), total)])
    check(queue, total, NODES * (NODES - 1) / 2)


coarse = cl.csvm_empty(CONTEXT, NODES, NODE, alignment=16)
with cl.SVM(coarse).map_rw(queue) as mapped:
    link(mapped)
time_walk("coarse grain, in video memory", coarse)

fine = cl.fsvm_empty(CONTEXT, NODES, NODE, alignment=16)
link(fine)
time_walk("fine grain, in host memory", fine)

if DEVICES[0].svm_capabilities & cl.device_svm_capabilities.FINE_GRAIN_SYSTEM:
    plain = np.empty(NODES, NODE)
    link(plain)
    time_walk("the host's own array", plain)
