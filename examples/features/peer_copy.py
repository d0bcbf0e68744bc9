"""A copy from one GPU to another: through the host, then directly with cl_amd_copy_buffer_p2p."""

import ctypes
from ctypes import c_char_p, c_int, c_size_t, c_uint, c_void_p

import numpy as np
import pyopencl as cl
from common import CONTEXT, DEVICES, check, new_queue, ones_on, show

COUNT = 1 << 22

look_up = ctypes.CDLL("libOpenCL.so.1").clGetExtensionFunctionAddressForPlatform
look_up.restype, look_up.argtypes = c_void_p, [c_void_p, c_char_p]
Copy = ctypes.CFUNCTYPE(c_int, *[c_void_p] * 3, *[c_size_t] * 3, c_uint, c_void_p, c_void_p)
copy_to_peer = Copy(look_up(DEVICES[0].platform.int_ptr, b"clEnqueueCopyBufferP2PAMD"))

sender, receiver = new_queue(0), new_queue(1)
source = ones_on(sender, COUNT)

target = cl.Buffer(CONTEXT, cl.mem_flags.READ_WRITE, source.size)
staging = cl.Buffer(CONTEXT, cl.mem_flags.ALLOC_HOST_PTR, source.size)
fetched = cl.enqueue_copy(sender, staging, source)
show("through the host", [fetched, cl.enqueue_copy(receiver, target, staging, wait_for=[fetched])])
check(receiver, target, 1)

cl.enqueue_copy(receiver, target, np.zeros(COUNT, np.float32))
event = c_void_p()
handles = sender.int_ptr, source.int_ptr, target.int_ptr
assert copy_to_peer(*handles, 0, 0, source.size, 0, None, ctypes.byref(event)) == 0
show("direct", [cl.Event.from_int_ptr(event.value, retain=False)])
check(receiver, target, 1)
