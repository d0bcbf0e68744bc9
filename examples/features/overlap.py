"""Upload, compute and download: one piece after another, then overlapped on two queues."""

import numpy as np
import pyopencl as cl
from common import CONTEXT, COUNT_UP, build, check, new_queue, show

PIECES = 8
COUNT = 1 << 20

count_up = build(COUNT_UP)
up, down, compute = new_queue(), new_queue(), new_queue()


def pinned_ones() -> cl.Buffer:
    flags = cl.mem_flags.ALLOC_HOST_PTR | cl.mem_flags.COPY_HOST_PTR
    return cl.Buffer(CONTEXT, flags, hostbuf=np.ones(COUNT, np.float32))


def pipeline(label: str, queues: list[cl.CommandQueue]) -> None:
    pieces = [pinned_ones() for _ in range(PIECES)]
    events = []
    for piece in pieces:
        on_card = cl.Buffer(CONTEXT, cl.mem_flags.READ_WRITE, piece.size)
        sent = cl.enqueue_copy(queues[0], on_card, piece)
        done = count_up(queues[1], (COUNT,), (256,), on_card, np.int32(20), wait_for=[sent])
        events += [sent, cl.enqueue_copy(queues[2], piece, on_card, wait_for=[done])]
    show(label, events)
    for piece in pieces:
        check(up, piece, 21)


pipeline("one queue", [up, up, up])
pipeline("overlapped", [up, compute, down])
