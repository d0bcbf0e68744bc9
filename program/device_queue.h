// The memory through which a kernel enqueues others. Both the built-in library, in OpenCL C, and
// the simulator include this file.
#pragma once

#ifdef __cplusplus
namespace clscope::program {
#endif

enum { kDeviceEvents = 1 << 14 };

// An event's handle is its index plus 1.
struct DeviceEvent {
  int status;
  unsigned references;
  // Where the kernel wants the command's two profiling times. Once the command is complete, it
  // holds those times instead, as two floats.
  unsigned long profile_address;
};

// The header of the queue's memory. The enqueued commands follow it.
struct DeviceQueue {
  unsigned used_bytes;  // Counted from the first command.
  unsigned room_bytes;
  int free_event_count;
  unsigned max_group_size;
  unsigned long default_queue;
  unsigned long max_local_bytes;
  unsigned free_events[kDeviceEvents];
  struct DeviceEvent events[kDeviceEvents];
};

// One enqueued block or marker. It is followed by the events to wait for and the sizes of the
// __local arguments, 8 bytes each, and then by the block's captured variables.
struct DeviceCommand {
  unsigned bytes;  // In all: a multiple of 8.
  unsigned block;  // Its kernel's index plus 1; 0 for a marker.
  unsigned event;  // 0 for none.
  unsigned wait_count;
  unsigned local_count;
  unsigned dimensions;
  unsigned long offset[3];
  unsigned long global_size[3];
  unsigned long group_size[3];  // Zeros leave the choice to the device.
};

#ifdef __cplusplus
}  // namespace clscope::program
#endif
